//! Questions from gameplay, answered on what the last tick has left.

use std::f32::consts::TAU;

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::{RunSystemOnce, SystemParam};
use flockwork_spatial::{Found, Query as Search};
use glam::{Vec2, Vec3};

use crate::snapshot::Snapshot;
use crate::tasks::CHUNK;
use crate::{Boid, Bounds, Position};

/// Finds boids, among those that pass the filter `F`.
///
/// | Methods | Find | Where |
/// |---|---|---|
/// | [`in_sphere`](Self::in_sphere), [`in_cone`](Self::in_cone), [`along_ray`](Self::along_ray) | Bodies, with their radii | They are now: where the last tick left them |
/// | [`within`](Self::within), [`nearest`](Self::nearest), [`nearest_within`](Self::nearest_within) | Centers | They were when the last tick began |
///
/// It learns of a spawn or a teleport in the next tick, but never returns a boid that has been despawned. In a
/// wrapped world each boid counts once, at its image that is nearest to the point that you give. There is no
/// answer for a point that is not finite, or a length that is negative or NaN.
///
/// Until the first tick after a restore, `within` and `nearest` have no index, and look at every boid.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use flockwork::prelude::*;
/// # use glam::Vec3;
/// #[derive(Component)]
/// struct Enemy;
///
/// fn explode(enemies: BoidFinder<With<Enemy>>, mut commands: Commands) {
///     for near in enemies.in_sphere(Vec3::ZERO, 4.0) {
///         let away = near.offset.normalize_or_zero() * 20.0;
///         commands.entity(near.entity).try_insert((Velocity(away), Stunned::new(0.5)));
///     }
/// }
/// # bevy_ecs::system::assert_is_system(explode);
/// ```
#[derive(SystemParam)]
pub struct BoidFinder<'w, 's, F: QueryFilter + 'static = ()> {
    snapshot: Res<'w, Snapshot>,
    living: Query<'w, 's, (), (With<Boid>, F)>,
    _subscription: Local<'s, Subscription>,
}

/// Exists once any system has a finder. A finder cannot read `Position`, or it would clash with a query of
/// its system that writes it. So the tick copies the positions, but only if this is there.
#[derive(Resource)]
pub(crate) struct HasFinder;

struct Subscription;

impl FromWorld for Subscription {
    fn from_world(world: &mut World) -> Self {
        if !world.contains_resource::<HasFinder>() {
            world.insert_resource(HasFinder);
            if world.get_resource::<Snapshot>().is_some_and(|it| it.bodies.restored.is_none()) {
                // The snapshot is there, so this cannot fail.
                let _ = world.run_system_once(note_positions);
            }
        }
        Self
    }
}

/// Notes where each boid is, for the [`body_tree`](Snapshot::body_tree), at most once in a tick. The tick does that only if there is a finder.
pub fn note_positions(
    boids: Query<(Entity, &Position), With<Boid>>,
    mut snapshot: ResMut<Snapshot>,
) {
    let Snapshot { context, bodies, outcomes, boids: rows, .. } = &mut *snapshot;
    if bodies.are_noted {
        return;
    }
    let last = outcomes.last();
    bodies.begin(last);
    bodies.are_noted = true;
    let tables = boids.contiguous_iter().into_iter().flatten();
    let tasks =
        tables.flat_map(|(boids, positions)| boids.chunks(CHUNK).zip(positions.chunks(CHUNK)));
    let tasks = Vec::from_iter(tasks);
    context.threads.for_size(rows.len() / 32).for_each(tasks.into_iter(), |(boids, positions)| {
        for (&boid, position) in boids.iter().zip(positions).filter(|it| it.0.index_u32() <= last) {
            bodies.ends.set(boid, position.0, 0);
        }
    });
}

/// A boid that a [`BoidFinder`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundBoid {
    /// The boid.
    pub entity: Entity,
    /// From the point to the boid's center, the shortest way.
    pub offset: Vec3,
    /// The length of the offset.
    pub distance: f32,
    /// How far it is from the point to the boid's body, or 0 from inside it. For a ray, that is measured
    /// along the ray.
    pub gap: f32,
}

impl<F: QueryFilter> BoidFinder<'_, '_, F> {
    /// All whose bodies reach into the sphere around `center`, by rising [`gap`](FoundBoid::gap) and then id.
    pub fn in_sphere(&self, center: Vec3, radius: f32) -> Vec<FoundBoid> {
        self.bodies(center, radius, |offset, body| {
            Some(gap(offset, body)).filter(|&gap| gap <= radius)
        })
    }

    /// All whose bodies reach into a cone with a round end, by rising [`gap`](FoundBoid::gap) and then id. The
    /// cone holds the points within `range` of `apex` that lie within half of `angle` from `direction`. So
    /// `angle` is the full one, in radians, as for a field of view.
    pub fn in_cone(&self, apex: Vec3, direction: Vec3, angle: f32, range: f32) -> Vec<FoundBoid> {
        let Some(axis) = self.unit(direction).filter(|_| angle >= 0.0) else { return Vec::new() };
        let (sin, cos) = libm::sincosf(angle.min(TAU) / 2.0);
        let edge = Vec2::new(cos, sin.max(0.0));
        self.bodies(apex, range, |offset, body| {
            // The cone is the same all around its axis, so half a plane shows it.
            let center = Vec2::new(offset.dot(axis), offset.cross(axis).length());
            let is_inside = center.x >= cos * center.length();
            let to_edge = center.distance(edge * center.dot(edge).clamp(0.0, range));
            Some(gap(offset, body)).filter(|&gap| gap <= range && (is_inside || to_edge <= body))
        })
    }

    /// All whose bodies a ray meets within `length`, in the order in which it does. Obstacles do not stop it:
    /// take `length` from `Geometry::cast` for that.
    pub fn along_ray(&self, origin: Vec3, direction: Vec3, length: f32) -> Vec<FoundBoid> {
        let Some(way) = self.unit(direction) else { return Vec::new() };
        self.bodies(origin, length, |offset, body| {
            let along = offset.dot(way);
            // This is NaN for a body that the line misses.
            let half_chord = (body * body - (offset - way * along).length_squared()).sqrt();
            let entry = (along + half_chord >= 0.0).then(|| (along - half_chord).max(0.0));
            entry.filter(|&entry| entry <= length)
        })
    }

    fn unit(&self, direction: Vec3) -> Option<Vec3> {
        self.snapshot.context.space.flatten(direction).try_normalize()
    }

    /// The bodies to which `gap` gives one, from the offset of their center and their radius.
    fn bodies(
        &self,
        point: Vec3,
        range: f32,
        gap: impl Fn(Vec3, f32) -> Option<f32>,
    ) -> Vec<FoundBoid> {
        let Some(point) = self.checked(point, range) else { return Vec::new() };
        let (boids, mut found) = (self.snapshot.findable(), Vec::new());
        let context = &self.snapshot.context;
        let may_hold = |offset: Vec3, radius| match context.bounds {
            // The bodies in one ball may be nearest by different ways around the world.
            Bounds::Wrap { .. } => offset.length() - radius <= range,
            _ => gap(offset, radius).is_some(),
        };
        self.snapshot.body_tree().search(point, context, may_hold, |slot, offset| {
            let (boid, entity) = (&boids[slot], boids[slot].entity());
            if let Some(gap) = gap(offset, boid.radius()).filter(|_| self.living.contains(entity)) {
                found.push((
                    boid.id(),
                    FoundBoid { entity, offset, distance: offset.length(), gap },
                ));
            }
        });
        found.sort_unstable_by(|a, b| a.1.gap.total_cmp(&b.1.gap).then(a.0.cmp(&b.0)));
        found.into_iter().map(|(_, boid)| boid).collect()
    }

    /// `point` within the space and the bounds, if a question about it and `range` makes sense.
    fn checked(&self, point: Vec3, range: f32) -> Option<Vec3> {
        let context = &self.snapshot.context;
        let point: Vec3 = context.wrap(context.space.flatten(point).into()).into();
        (range >= 0.0 && point.is_finite()).then_some(point)
    }

    /// All whose centers lie within `range` of `point`, nearest first.
    pub fn within(&self, point: Vec3, range: f32) -> Vec<FoundBoid> {
        self.nearest_within(point, usize::MAX, range)
    }

    /// The `count` nearest to `point`, nearest first. Ties go to the lower id.
    pub fn nearest(&self, point: Vec3, count: usize) -> Vec<FoundBoid> {
        self.nearest_within(point, count, f32::INFINITY)
    }

    /// The `count` nearest of those within `range` of `point`, nearest first.
    pub fn nearest_within(&self, point: Vec3, count: usize, range: f32) -> Vec<FoundBoid> {
        let Some(point) = self.checked(point, range).filter(|_| count > 0) else {
            return Vec::new();
        };
        let (Snapshot { context, index, bodies, .. }, boids) =
            (&*self.snapshot, self.snapshot.findable());
        let is_living = |slot: usize| self.living.contains(boids[slot].entity());
        let offset = |slot: usize| context.offset(point, boids[slot].position());
        // After a restore, and between the stages Gather and Index, there are boids but no index.
        let mut found: Vec<(usize, f32)> = if index.is_empty() || bodies.restored.is_some() {
            let all = (0..boids.len()).map(|slot| (slot, offset(slot).length_squared()));
            all.filter(|&(slot, squared)| squared <= range * range && is_living(slot)).collect()
        } else {
            let (search, mut found) = (Search::new(range).with_nearest(count), Found::default());
            index.find(point, Vec3::X, &search, is_living, &mut found);
            found.iter().collect()
        };
        found.sort_unstable_by_key(|&(slot, squared)| (squared.to_bits(), boids[slot].id()));
        let found = found.into_iter().take(count).map(|(slot, squared)| FoundBoid {
            entity: boids[slot].entity(),
            offset: offset(slot),
            distance: squared.sqrt(),
            gap: gap(offset(slot), boids[slot].radius()),
        });
        found.collect()
    }
}

fn gap(offset: Vec3, radius: f32) -> f32 {
    (offset.length() - radius).max(0.0)
}
