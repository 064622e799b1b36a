//! The walls around one boid in a plane or on the ground, for constraints.

use bevy_ecs::prelude::*;
use flockwork_core::plane::to_plane;
use flockwork_core::steering::BoidView;
use flockwork_routes::Edges;
use glam::Vec2;
use smallvec::SmallVec;

use crate::edges::edges;
use crate::wall::Wall;

/// Some walls, nearest first.
pub type Walls = SmallVec<[Wall; 16]>;

/// What holds for all the boids in one tick.
#[derive(Default)]
pub struct WallFinder {
    /// The speed of the fastest solid obstacle, if there is any.
    fastest: Option<f32>,
}

impl WallFinder {
    #[cfg_attr(
        not(feature = "obstacles"),
        expect(unused_variables, reason = "there are no obstacles")
    )]
    /// A finder for the tick that is running.
    pub fn new(world: &World) -> Self {
        #[cfg(feature = "obstacles")]
        return Self { fastest: world.resource::<crate::obstacles::Geometry>().fastest() };
        #[cfg(not(feature = "obstacles"))]
        Self::default()
    }

    /// The finder for some `boids` that are close together, each with its range. It looks for no
    /// obstacles if none is near any of them.
    #[cfg_attr(
        not(feature = "obstacles"),
        expect(unused_variables, reason = "there are no obstacles")
    )]
    pub fn for_all<'a>(
        &self,
        world: &World,
        boids: impl Iterator<Item = (BoidView<'a>, f32)>,
    ) -> Self {
        #[cfg(feature = "obstacles")]
        if let Some(fastest) = self.fastest {
            use glam::Vec3A;
            let (min, max) =
                boids.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |all, (boid, range)| {
                    let (point, reach) = (
                        Vec3A::from(boid.position()),
                        range + fastest * crossing_time(&boid, range),
                    );
                    (all.0.min(point - reach), all.1.max(point + reach))
                });
            let context = &world.resource::<flockwork_core::snapshot::Snapshot>().context;
            let wraps = matches!(context.bounds, flockwork_core::Bounds::Wrap { .. })
                && !(context.surely_contains(min) && context.surely_contains(max));
            if wraps
                || world
                    .resource::<crate::obstacles::Geometry>()
                    .has_solid_in(min.into(), max.into())
            {
                return Self { fastest: self.fastest };
            }
        }
        Self::default()
    }

    /// Lists the `walls` within `range` of `boid`, nearest first.
    #[inline(always)]
    pub fn find(&self, boid: &BoidView, range: f32, walls: &mut Walls) {
        walls.clear();
        let edges = edges(boid.space(), boid.bounds());
        if range > 0.0 && (self.fastest.is_some() || matches!(edges, Edges::Closed(..))) {
            self.search(boid, range, edges, walls);
        }
    }

    fn search(&self, boid: &BoidView, range: f32, edges: Edges, walls: &mut Walls) {
        let point = to_plane(boid.space(), boid.position());
        if let Edges::Closed(min, max) = edges {
            // The bounds stop a body's center, so their walls stand one radius outside them.
            let sides = [(Vec2::X, max), (Vec2::Y, max), (Vec2::NEG_X, min), (Vec2::NEG_Y, min)];
            for (toward, corner) in sides {
                let distance = (corner - point).dot(toward).max(0.0) + boid.radius();
                walls.extend(Wall::endless(toward, distance, range, Vec2::ZERO));
            }
        }
        #[cfg(feature = "obstacles")]
        if let Some(stature) = crate::stature::Stature::of(boid.settings()) {
            let site = crate::ground::Land::of(boid.world()).site(stature, point, range);
            site.barriers(boid.position() - glam::Vec3::Y * boid.radius(), range, &mut |it| {
                walls.extend(Wall::new(it.wall.ends, it.wall.radius, it.velocity).seen_from(point));
            });
        } else if let Some(fastest) = self.fastest {
            let (geometry, time) =
                (boid.world().resource::<crate::obstacles::Geometry>(), crossing_time(boid, range));
            let sight = crate::obstacles::Sight { space: boid.space(), range, time, fastest };
            geometry.walls_around(point, sight, &mut |wall| walls.push(wall));
            if let Edges::Wrapped(min, max) = edges {
                let (reach, period) = (range + fastest * time, max - min);
                let shifts = |axis: usize| {
                    let is_near =
                        [true, point[axis] - reach < min[axis], point[axis] + reach > max[axis]];
                    [0.0, period[axis], -period[axis]]
                        .into_iter()
                        .zip(is_near)
                        .filter(|it| it.1)
                        .map(|it| it.0)
                };
                for image in
                    shifts(0).flat_map(|x| shifts(1).map(move |y| point + Vec2::new(x, y))).skip(1)
                {
                    geometry.walls_around(image, sight, &mut |wall| {
                        // What lies outside a wrapped world is in nobody's way, but what lies on the seam is.
                        let surface = image + wall.nearest().normalize_or_zero() * wall.distance();
                        let slack = 1e-5 * min.abs().max(max.abs());
                        let is_inside = surface.cmpge(min - slack) & surface.cmple(max + slack);
                        walls.extend(is_inside.all().then_some(wall));
                    });
                }
            }
        }
        walls.sort_by(|a, b| a.distance().total_cmp(&b.distance()));
    }
}

/// A wall that moves counts if it can come into `range` in the time that the boid takes to cross it.
#[cfg(feature = "obstacles")]
#[inline]
fn crossing_time(boid: &BoidView, range: f32) -> f32 {
    range / boid.settings().max_speed().max(boid.settings().typical_speed())
}
