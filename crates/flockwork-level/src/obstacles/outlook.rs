//! What a map needs to know of the solid obstacles. Those that move count at their present place.

use flockwork_core::Space;
use flockwork_core::plane::{from_plane, to_plane};
use flockwork_routes::Wall;
use glam::{Vec2, Vec3};
use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::cover::Cover;
use super::footprint::{Fence, Footprint};
use super::geometry::Geometry;
use super::grid::Grid;
use super::hierarchy::cube;
use super::pieces::Store;
use super::placed::PlacedObstacle;
use super::rectangle::Rectangle;
use crate::stature::{Stature, at_height};

/// Ground that has no edge within some rectangle.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Plain {
    /// All is level. These are the ascending heights of the floors that have headroom.
    Level(SmallVec<[f32; 4]>),
    /// There is one floor, which is everywhere gentle enough to stand on.
    Rolling,
}

impl Geometry {
    /// A number that is the same for equal solid obstacles at equal places, and all but surely differs
    /// for others.
    pub(crate) fn fingerprint(&self) -> u64 {
        self.fixed.fingerprint.wrapping_add(self.moving.fingerprint)
    }

    /// Boxes that cover all that differs from what the last call saw.
    pub(crate) fn take_changes(&mut self) -> Vec<(Vec3, Vec3)> {
        let mut boxes = Vec::new();
        for set in [&mut self.fixed, &mut self.moving] {
            if let Some(before) = set.before_changes.take() {
                super::changes::between(&before, &set.placed, &mut boxes);
            }
        }
        boxes
    }

    /// Calls `visit` with the walls of a planar `space` whose boxes reach into the rectangle, until it
    /// returns false. Returns whether it never did. Of a half space, it gives the line within the rectangle.
    pub(crate) fn walls_in(
        &self,
        space: Space,
        min: Vec2,
        max: Vec2,
        visit: &mut dyn FnMut(Wall) -> bool,
    ) -> bool {
        let bounds = Aabb::new(from_plane(space, min), from_plane(space, max));
        let mut offer = |wall: Wall| {
            let [a, b] = wall.ends;
            let is_beside =
                (a.min(b) - wall.radius).cmpgt(max) | (a.max(b) + wall.radius).cmplt(min);
            is_beside.any() || visit(wall)
        };
        self.near(&bounds).filter(|placed| placed.is_solid).all(|placed| {
            if let Store::Tiles(tiles) = &placed.pieces.store {
                let Some(span) = tiles.span(placed.local(&bounds)) else { return true };
                let place = |end: Vec3| to_plane(space, end + placed.position);
                let wall = |part| Wall { ends: tiles.ends(&part).map(place), radius: 0.0 };
                return tiles.sides(span, |side| side.parts(span).map(wall).all(&mut offer));
            }
            placed.pieces_in(&bounds, |piece, _| {
                match Footprint::of(piece, placed.position, space) {
                    Some(Footprint::Wall(wall)) => offer(wall),
                    Some(Footprint::Box(corners)) => {
                        corners.array_windows().all(|&ends| offer(Wall { ends, radius: 0.0 }))
                    }
                    Some(Footprint::Fence(Fence { point, normal })) => Rectangle { min, max }
                        .cut_line(point, normal.perp())
                        .is_none_or(|ends| offer(Wall { ends, radius: 0.0 })),
                    None => true,
                }
            })
        })
    }

    /// Whether `point` lies inside a solid obstacle.
    pub fn is_in_solid(&self, point: Vec3) -> bool {
        self.near(&cube(point, 0.0)).any(|placed| placed.is_solid && placed.contains(point))
    }

    /// The floors over a rectangle of the map, if they are surely plain for a walker of this `stature`.
    pub(crate) fn plain_floors(&self, min: Vec2, max: Vec2, stature: &Stature) -> Option<Plain> {
        let mut cover = Cover::new(Rectangle { min, max }, stature);
        // Only these can be the ground in which others are buried, so they come first.
        let spans_all = |placed: &PlacedObstacle| {
            placed.reaches_into(min, min) && placed.reaches_into(max, max)
        };
        let corner = Aabb::new(at_height(min, f32::MIN), at_height(min, f32::MAX));
        self.near(&corner).filter(|it| it.is_solid && spans_all(it)).for_each(|it| cover.add(it));
        let above = Aabb::new(at_height(min, cover.ground()), at_height(max, f32::MAX));
        let mut others = self.near(&above).filter(|it| it.is_solid && !spans_all(it));
        while !cover.has_edge() {
            match others.next() {
                Some(placed) => cover.add(placed),
                None => {
                    return match cover.level_floors() {
                        Some(heights) => Some(Plain::Level(heights)),
                        None => cover.is_one_slope().then_some(Plain::Rolling),
                    };
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use bevy_ecs::prelude::*;
    use flockwork_core::{Position, Velocity};
    use glam::Quat;

    use super::*;
    use crate::obstacles::{Obstacle, Shape, update_geometry};

    const WALKER: Stature =
        Stature { radius: 0.5, step: 0.3, height: 1.0, least_up: 0.7, climb: 1.0 };

    fn cuboid(min: [f32; 3], max: [f32; 3]) -> Obstacle {
        Obstacle::new(Shape::cuboid(min.into(), max.into()).unwrap())
    }

    fn ground(normal: Vec3) -> Obstacle {
        Obstacle::new(Shape::plane(Vec3::ZERO, normal).unwrap())
    }

    fn as_mesh(obstacle: &Obstacle) -> Obstacle {
        let corners = obstacle.triangles(Vec3::ZERO, 50.0).concat();
        let triangles =
            Vec::from_iter((0..corners.len() as u32).step_by(3).map(|n| [n, n + 1, n + 2]));
        Obstacle::new(Shape::mesh(&corners, &triangles).unwrap())
    }

    fn floors(obstacles: &[Obstacle], min: [f32; 2], max: [f32; 2]) -> Option<Plain> {
        let geometry = Geometry::of(obstacles.iter().map(|it| (it, Vec3::ZERO)), Space::Xyz);
        geometry.plain_floors(min.into(), max.into(), &WALKER)
    }

    fn level(heights: &[f32]) -> Option<Plain> {
        Some(Plain::Level(heights.into()))
    }

    #[test]
    fn boxes_and_meshes_have_the_floors_that_are_worked_out_on_paper() {
        for make in [Obstacle::clone, as_mesh] {
            let decks = [
                ground(Vec3::Y),
                cuboid([0.0, 2.0, 0.0], [8.0, 2.5, 8.0]),
                cuboid([0.0, 3.0, 0.0], [4.0, 4.0, 8.0]),
            ]
            .map(|it| make(&it));
            assert_eq!(floors(&decks, [1.0, 1.0], [3.0, 7.0]), level(&[0.0, 4.0]));
            assert_eq!(floors(&decks, [5.0, 1.0], [7.0, 7.0]), level(&[0.0, 2.5]));
            assert_eq!(floors(&decks, [9.0, 1.0], [20.0, 7.0]), level(&[0.0]));
            assert_eq!(floors(&decks, [3.0, 1.0], [5.0, 2.0]), None);
            assert_eq!(floors(&decks, [-1e7; 2], [1e7; 2]), None);
            assert_eq!(floors(&decks[1..], [9.0, 1.0], [20.0, 7.0]), level(&[]));

            let ramp = cuboid([0.0, -0.25, 0.0], [20.0, 0.0, 4.0])
                .with_rotation(Quat::from_rotation_z(0.3));
            let ramp = [ground(Vec3::Y), make(&ramp)];
            assert_eq!(floors(&ramp, [1.0, 1.0], [3.0, 3.0]), Some(Plain::Rolling));
            assert_eq!(floors(&ramp, [9.0, 1.0], [11.0, 3.0]), None, "there is room under it");

            let wall = cuboid([-20.0, 0.0, 0.0], [20.0, 2.0, 1.0])
                .with_rotation(Quat::from_rotation_y(0.8));
            assert_eq!(floors(&[ground(Vec3::Y), make(&wall)], [3.0; 2], [9.0; 2]), level(&[0.0]));
        }
    }

    #[test]
    fn a_slope_is_rolling_if_it_is_gentle_and_nothing_sticks_out() {
        let hill = |top| {
            let heights = [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 0.0]];
            Obstacle::new(Shape::terrain(Vec3::ZERO, Vec3::new(20.0, top, 20.0), &heights).unwrap())
        };
        let rock = |top| cuboid([5.0, -3.0, 5.0], [6.0, top, 6.0]);
        let on = |obstacles: &[Obstacle]| floors(obstacles, [1.0; 2], [19.0; 2]);
        assert_eq!(on(&[hill(2.0), ground(Vec3::Y), rock(-1.0)]), Some(Plain::Rolling));
        assert_eq!(on(&[hill(2.0), rock(3.0)]), None);
        assert_eq!(on(&[hill(30.0)]), None);
        assert_eq!(on(&[ground(Vec3::new(-0.1, 1.0, 0.0)), rock(-1.0)]), Some(Plain::Rolling));
        assert_eq!(on(&[ground(Vec3::new(-2.0, 1.0, 0.0))]), None);
    }

    #[test]
    fn walls_are_those_near_the_rectangle() {
        let obstacles = [cuboid([0.0; 3], [4.0, 4.0, 0.0]), ground(Vec3::new(1.0, 1.0, 0.0))];
        let geometry = Geometry::of(obstacles.iter().map(|it| (it, Vec3::ZERO)), Space::Xy);
        let walls = |min: [f32; 2], max: [f32; 2]| {
            let mut ends = Vec::new();
            assert!(geometry.walls_in(Space::Xy, min.into(), max.into(), &mut |wall| {
                ends.push(wall.ends.map(|end| end.to_array()));
                true
            }));
            ends
        };
        assert_eq!(walls([3.0, 1.0], [5.0, 2.0]), [[[4.0, 0.0], [4.0, 4.0]]]);
        assert_eq!(walls([-9.0, 5.0], [-2.0, 7.0]), [[[-5.0, 5.0], [-7.0, 7.0]]]);
        assert!(!geometry.walls_in(Space::Xy, Vec2::splat(-1e7), Vec2::splat(1e7), &mut |_| false));
        let inside = [[1.0, 1.0], [5.0, 1.0], [-3.0, 1.0]];
        assert_eq!(
            inside.map(|[x, y]| geometry.is_in_solid(Vec3::new(x, y, 0.0))),
            [true, false, true]
        );
    }

    #[test]
    fn changes_and_fingerprints_follow_the_entities() {
        let mut world = World::new();
        world.init_resource::<flockwork_core::snapshot::Snapshot>();
        world.init_resource::<flockwork_core::Faults>();
        world.init_resource::<flockwork_core::SeenMotions>();
        world.init_resource::<Geometry>();
        let look = |world: &mut World| {
            world.run_system_cached(update_geometry).unwrap();
            let mut geometry = world.resource_mut::<Geometry>();
            let mut starts = Vec::from_iter(geometry.take_changes().iter().map(|it| it.0.x));
            starts.sort_by(f32::total_cmp);
            (starts, geometry.fingerprint())
        };
        let block = |x: f32| (cuboid([0.0; 3], [1.0; 3]), Position(Vec3::X * x));
        let fixed = world.spawn(block(10.0)).id();
        let moving = world.spawn((block(20.0), Velocity(Vec3::X))).id();
        let (starts, first) = look(&mut world);
        assert_eq!(starts, [10.0, 20.0]);
        assert_eq!(look(&mut world), (vec![], first));
        world.entity_mut(fixed).insert(block(10.0));
        world.spawn(cuboid([0.0; 3], [1.0; 3]).with_solid(false));
        assert_eq!(look(&mut world), (vec![], first));
        world.entity_mut(moving).insert(Position(Vec3::X * 21.0));
        world.despawn(fixed);
        let (starts, second) = look(&mut world);
        assert!(starts == [10.0, 20.0, 21.0] && second != first);
        world.entity_mut(moving).insert(Position(Vec3::X * 10.0));
        world.spawn(block(20.0));
        assert_eq!(look(&mut world).1, first);
    }
}
