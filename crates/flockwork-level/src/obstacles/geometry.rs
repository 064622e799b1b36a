//! The obstacles in a two-level hierarchy of bounding volumes.
//!
//! Each obstacle has a tree over its own pieces, which lasts until its shape changes. Above those
//! stand one tree for the fixed obstacles and one for the moving, each rebuilt only if one of its
//! own has changed.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use bevy_ecs::prelude::*;
use flockwork_core::rotation::normalized;
use flockwork_core::steering::{Hit, Layers, Ray};
use flockwork_core::{Random, Space};
use glam::{Vec3, Vec3A};
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, TraversalAction};

use super::piece::{Gap, Piece, PieceHit};
use super::plan_grid::PlanGrid;
use super::slabs::Slabs;
use super::{Obstacle, section};

/// The obstacles as the last tick saw them, for your own queries.
#[derive(Resource, Default)]
pub struct Geometry {
    pub(super) fixed: Set,
    pub(super) moving: Set,
    /// The corners of the box around them all.
    bounds: (Vec3A, Vec3A),
    /// The speed of the fastest solid obstacle, if there is any.
    fastest: Option<f32>,
}

#[derive(Default)]
pub(super) struct Set {
    /// The obstacles stand in an order that does not depend on how entities are stored.
    pub placed: Vec<PlacedObstacle>,
    pub tree: Bvh,
    /// The number of the solid obstacle with the most pieces, if it is too large to stay in the cache.
    pub largest: Option<usize>,
}

#[derive(Clone)]
pub(super) struct PlacedObstacle {
    pub entity: Entity,
    pub pieces: Arc<Pieces>,
    pub position: Vec3,
    pub velocity: Vec3,
    /// The box covers the whole of this tick's move.
    pub bounds: Aabb,
    pub layers: Layers,
    pub is_solid: bool,
}

pub(super) struct Pieces {
    pub list: Vec<Piece>,
    pub tree: Bvh,
    /// It is made when a walker first needs it.
    plan_grid: OnceLock<Option<PlanGrid>>,
    /// See [`Pieces::fingerprint`].
    fingerprint: OnceLock<u64>,
    pub is_terrain: bool,
    /// How many of the first in the list together enclose a solid.
    pub enclosing: usize,
    pub space: Space,
    /// The obstacle's coordinate outside a planar space, which decides the cross-section.
    pub outside: Vec3,
}

pub(super) fn is_finite(obstacle: &Obstacle, position: Vec3, velocity: Vec3) -> bool {
    [position, velocity].iter().all(|&vector| flockwork_core::check::vector("", vector).is_ok())
        && normalized(obstacle.rotation).is_finite()
}

impl Pieces {
    pub(super) fn new(obstacle: &Obstacle, outside: Vec3, space: Space) -> Arc<Self> {
        let [mut list, others] = section::pieces_in(obstacle, outside, space);
        let enclosing = list.len();
        list.extend(others);
        let tree = hierarchy(list.iter().map(Piece::bounds));
        // A terrain that lies on its side has no ground under it.
        let is_terrain = obstacle.shape.is_terrain && (obstacle.rotation * Vec3::Y).y > 0.7;
        let (plan_grid, fingerprint) = Default::default();
        Arc::new(Self { enclosing, list, tree, plan_grid, fingerprint, is_terrain, space, outside })
    }

    /// The grid of a shape that is made of triangles.
    #[inline(always)]
    pub fn plan_grid(&self) -> Option<&PlanGrid> {
        let is_mesh = || matches!(self.list[0], Piece::Triangle { .. });
        self.plan_grid
            .get_or_init(|| is_mesh().then(|| PlanGrid::new(&self.list, self.tree.root_aabb())))
            .as_ref()
    }

    /// A number that is the same for equal shapes, and all but surely differs for others.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let numbers = self.list.iter().flat_map(Piece::numbers).map(|it| it.to_bits().into());
            Random::keyed(numbers.chain([self.enclosing as u64, self.is_terrain.into()])).bits()
        })
    }

    /// How many more times a ray leaves the solid than it enters, which is the number of its parts
    /// that `origin` is inside.
    fn exits(&self, origin: Vec3, way: Vec3) -> i32 {
        const ENDLESS: f32 = f32::MAX / 2.0;
        let slabs = Slabs::new(self.space.flatten(way).normalize());
        let passed =
            self.tree.leaves(|node| slabs.entry(corners(node), origin, ENDLESS) < f32::MAX);
        let hits = passed.filter_map(|piece| {
            self.list[..self.enclosing].get(piece as usize)?.cast(origin, slabs.direction, ENDLESS)
        });
        hits.map(|hit| if hit.is_behind { 1 } else { -1 }).sum()
    }
}

impl Set {
    pub(super) fn update(&mut self, mut placed: Vec<PlacedObstacle>) {
        placed.sort_by_cached_key(|placed| {
            // Two shapes with one box, such as the arms of an X, differ in their first pieces.
            let probe = placed.pieces.list[0].gap(Vec3::new(1.0, 2.0, 3.0));
            let traits = Vec3::new(
                probe.distance,
                placed.pieces.list.len() as f32,
                f32::from(placed.is_solid),
            );
            [
                placed.bounds.mins,
                placed.bounds.maxs,
                placed.position,
                placed.velocity,
                probe.normal,
                traits,
            ]
            .map(|v| v.to_array().map(f32::to_bits))
        });
        if !placed.iter().map(|new| new.bounds).eq(self.placed.iter().map(|old| old.bounds)) {
            self.tree = hierarchy(placed.iter().map(|placed| placed.bounds));
        }
        let sizes = placed.iter().map(|it| it.pieces.list.len() * usize::from(it.is_solid));
        self.largest =
            sizes.zip(0..).max().filter(|&(size, _)| size > 2000).map(|(_, number)| number);
        self.placed = placed;
    }

    pub fn near<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = &'a PlacedObstacle> {
        self.tree.intersect_aabb(bounds).map(|number| &self.placed[number as usize])
    }
}

/// parry divides by the spread of the boxes' centers, and panics if that is tiny but not zero. So the
/// corners are rounded outward to a grid, which changes only those that are next to zero.
fn hierarchy(boxes: impl Iterator<Item = Aabb>) -> Bvh {
    const STEP: f32 = 1.0 / (1_u128 << 70) as f32;
    let snap = |corner: Vec3, round: fn(f32) -> f32| {
        corner.map(|at| if at.abs() < 1.0 { round(at / STEP) * STEP } else { at })
    };
    let boxes = boxes.map(|it| Aabb::new(snap(it.mins, f32::floor), snap(it.maxs, f32::ceil)));
    Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate())
}

pub(super) fn cube(center: Vec3, reach: f32) -> Aabb {
    Aabb::new(center - reach, center + reach)
}

fn corners(node: &BvhNode) -> (Vec3A, Vec3A) {
    (node.mins().into(), node.maxs().into())
}

impl PlacedObstacle {
    #[inline]
    pub fn hit(&self, distance: f32, normal: Vec3) -> Hit {
        let hit = Hit::new(distance, normal).with_entity(self.entity);
        hit.with_passable(!self.is_solid)
    }

    /// The result is `None` if nothing of the obstacle lies in the space.
    pub(super) fn new(
        entity: Entity,
        obstacle: &Obstacle,
        pieces: &Arc<Pieces>,
        position: Vec3,
        velocity: Vec3,
        dt: f32,
    ) -> Option<Self> {
        pieces.list.first()?;
        let position = pieces.space.flatten(position);
        let start = pieces.tree.root_aabb().translated(position);
        Some(Self {
            entity,
            pieces: pieces.clone(),
            position,
            velocity,
            bounds: start.merged(&start.translated(velocity * dt)),
            layers: obstacle.layers,
            is_solid: obstacle.solid,
        })
    }

    /// Whether a point can be inside it without being near any piece.
    pub fn encloses(&self) -> bool {
        self.pieces.enclosing > 0
    }

    /// Calls `visit` with each piece whose box reaches into `bounds`, and that box in the world,
    /// until it returns false. Returns whether it never did.
    #[inline]
    pub fn pieces_in<'a>(
        &'a self,
        bounds: &Aabb,
        mut visit: impl FnMut(&'a Piece, (Vec3A, Vec3A)) -> bool,
    ) -> bool {
        let position = Vec3A::from(self.position);
        let (min, max) = (Vec3A::from(bounds.mins) - position, Vec3A::from(bounds.maxs) - position);
        let mut is_complete = true;
        self.pieces.tree.traverse(|node| {
            let (low, high) = corners(node);
            if (low.cmpgt(max) | high.cmplt(min)).any() {
                return TraversalAction::Prune;
            }
            is_complete = node.leaf_data().is_none_or(|piece| {
                visit(&self.pieces.list[piece as usize], (low + position, high + position))
            });
            if is_complete { TraversalAction::Continue } else { TraversalAction::EarlyExit }
        });
        is_complete
    }

    /// Calls `visit` for each piece within `reach` of `point`.
    pub fn gaps(&self, point: Vec3, reach: f32, mut visit: impl FnMut(Gap)) {
        let local = point - self.position;
        for piece in self.pieces.tree.intersect_aabb(&cube(local, reach)) {
            let gap = self.pieces.list[piece as usize].gap(local);
            if gap.distance <= reach {
                visit(gap);
            }
        }
    }

    fn cast(&self, origin: Vec3, slabs: &Slabs, length: f32) -> Option<PieceHit> {
        let (local, best) = (origin - self.position, Cell::new(None));
        self.pieces.tree.find_best(
            length.next_up(),
            |node, length| slabs.entry(corners(node), local, length),
            |piece, length| {
                let hit = self.pieces.list[piece as usize]
                    .cast(local, slabs.direction, length)
                    .filter(|hit| hit.distance < length)?;
                best.set(Some(hit));
                Some(hit.distance)
            },
        );
        best.get()
    }

    /// Whether the straight line between two points meets the surface.
    pub fn lies_between(&self, from: Vec3, to: Vec3) -> bool {
        let (direction, length) = (to - from).normalize_and_length();
        self.cast(from, &Slabs::new(direction), length).is_some()
    }

    /// The way out of the obstacle, if `point` is inside it.
    pub fn way_out(&self, point: Vec3) -> Option<Gap> {
        let (local, pieces) = (point - self.position, &*self.pieces);
        if !self.encloses() {
            return pieces
                .list
                .first()
                .map(|piece| piece.gap(local))
                .filter(|gap| gap.distance < 0.0);
        }
        // One ray alone might slip through a crack, or count an edge twice.
        let ways = [
            Vec3::new(0.53, 0.61, 0.59),
            Vec3::new(-0.71, 0.37, -0.6),
            Vec3::new(0.31, -0.83, -0.46),
        ];
        if !ways.into_iter().all(|way| pieces.exits(local, way) > 0) {
            return None;
        }
        let to_box = |node: &BvhNode, _| local.distance(local.clamp(node.mins(), node.maxs()));
        let (piece, _) = pieces.tree.find_best(f32::MAX, to_box, |piece, _| {
            Some(pieces.list[piece as usize].gap(local).distance)
        })?;
        let gap = pieces.list[piece as usize].gap(local);
        (gap.distance > 0.0).then_some(Gap { distance: -gap.distance, normal: -gap.normal })
    }
}

impl Geometry {
    /// Obstacles at rest at these positions, apart from any world. Hits name a placeholder entity.
    pub fn of<'a>(obstacles: impl IntoIterator<Item = (&'a Obstacle, Vec3)>, space: Space) -> Self {
        let placed = obstacles.into_iter().filter_map(|(obstacle, position)| {
            is_finite(obstacle, position, Vec3::ZERO).then_some(())?;
            let pieces = Pieces::new(obstacle, position - space.flatten(position), space);
            PlacedObstacle::new(Entity::PLACEHOLDER, obstacle, &pieces, position, Vec3::ZERO, 0.0)
        });
        let mut geometry = Self::default();
        geometry.update(placed.collect());
        geometry
    }

    pub(super) fn update(&mut self, placed: Vec<PlacedObstacle>) {
        let bounds = placed.iter().fold(Aabb::new_invalid(), |all, one| all.merged(&one.bounds));
        self.bounds = (bounds.mins.into(), bounds.maxs.into());
        let solid = placed.iter().filter(|it| it.is_solid);
        self.fastest = solid.map(|it| it.velocity.length()).reduce(f32::max);
        let (fixed, moving) = placed.into_iter().partition(|one| one.velocity == Vec3::ZERO);
        self.fixed.update(fixed);
        self.moving.update(moving);
    }

    /// Each piece of each solid obstacle, with the obstacle's position.
    pub(super) fn solid_pieces(&self) -> impl Iterator<Item = (&Piece, Vec3)> {
        let solid = self.fixed.placed.iter().chain(&self.moving.placed).filter(|it| it.is_solid);
        solid.flat_map(|placed| placed.pieces.list.iter().map(|piece| (piece, placed.position)))
    }

    /// The speed of the fastest solid obstacle, if there is any.
    #[inline]
    pub(crate) fn fastest(&self) -> Option<f32> {
        self.fastest
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.fixed.placed.is_empty() && self.moving.placed.is_empty()
    }

    pub(super) fn near<'a>(&'a self, bounds: &'a Aabb) -> impl Iterator<Item = &'a PlacedObstacle> {
        self.fixed.near(bounds).chain(self.moving.near(bounds))
    }

    /// Whether the box from `min` to `max` lies outside the one around all obstacles.
    #[inline(always)]
    pub(crate) fn is_far_from(&self, min: Vec3A, max: Vec3A) -> bool {
        (max.cmplt(self.bounds.0) | min.cmpgt(self.bounds.1)).any()
    }

    /// The nearest hit of `ray`, which does not wrap around the world.
    pub fn cast(&self, ray: &Ray) -> Option<Hit> {
        let (slabs, best) = (Slabs::new(ray.direction()), Cell::new(None::<Hit>));
        for set in [&self.fixed, &self.moving].into_iter().filter(|set| !set.placed.is_empty()) {
            let length = best.get().map_or(ray.length(), |hit| hit.distance());
            set.tree.find_best(
                length.next_up(),
                |node, length| slabs.entry(corners(node), ray.origin(), length),
                |number, length| {
                    let placed = Some(&set.placed[number as usize])
                        .filter(|placed| placed.layers.intersects(ray.layers()))?;
                    let hit = placed.cast(ray.origin(), &slabs, length.next_down())?;
                    best.set(Some(placed.hit(hit.distance, hit.normal)));
                    Some(hit.distance)
                },
            );
        }
        best.get()
    }

    /// The distance from `point` to the nearest surface, if one lies `within` it. It is negative
    /// inside a sphere, a box, a capsule or a plane.
    pub fn distance(&self, point: Vec3, within: f32) -> Option<f32> {
        let mut nearest = None::<f32>;
        for placed in self.near(&cube(point, within)) {
            placed.gaps(point, within, |gap| {
                nearest = Some(nearest.map_or(gap.distance, |nearest| nearest.min(gap.distance)))
            });
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::obstacles::upkeep::CachedPieces;
    use crate::obstacles::{Shape, update_geometry};

    #[test]
    fn a_shape_is_built_once_however_it_and_others_move() {
        let mut world = World::new();
        world.init_resource::<flockwork_core::snapshot::Snapshot>();
        world.init_resource::<flockwork_core::Faults>();
        world.init_resource::<flockwork_core::SeenMotions>();
        world.init_resource::<Geometry>();
        let ball = || Obstacle::new(Shape::sphere(Vec3::Y * 50.0, 1.0).unwrap());
        let balls = [
            world.spawn(ball()).id(),
            world.spawn((ball(), flockwork_core::Velocity(Vec3::X))).id(),
        ];
        let built = |world: &mut World| {
            world.get_mut::<flockwork_core::Position>(balls[1]).unwrap().x += 1.0;
            world.run_system_cached(update_geometry).unwrap();
            balls.map(|ball| world.get::<CachedPieces>(ball).unwrap().0.clone().unwrap())
        };
        let before = built(&mut world);
        world.spawn(ball());
        assert!(before.iter().zip(&built(&mut world)).all(|(a, b)| Arc::ptr_eq(a, b)));
        world.entity_mut(balls[0]).insert(ball());
        assert!(!Arc::ptr_eq(&before[0], &built(&mut world)[0]));
    }
}
