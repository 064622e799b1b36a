//! Questions from gameplay, answered on the tick's index.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemParam;
use flockwork_spatial::{Found, Query as Search};
use glam::Vec3;

use crate::Boid;
use crate::snapshot::Snapshot;

/// Finds the boids near a point, among those that pass the filter `F`.
///
/// It knows them where they were when the last tick began, so it misses any that have been spawned
/// since. It never returns one that has been despawned. In a wrapped world it looks across the seam.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use flockwork::prelude::*;
/// # use glam::Vec3;
/// #[derive(Component)]
/// struct Enemy;
///
/// fn explode(enemies: BoidFinder<With<Enemy>>, mut commands: Commands) {
///     for near in enemies.within(Vec3::ZERO, 4.0) {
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
}

/// A boid that a [`BoidFinder`] found.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FoundBoid {
    /// The boid.
    pub entity: Entity,
    /// From the point to the boid, the shortest way.
    pub offset: Vec3,
    /// The length of the offset.
    pub distance: f32,
}

impl<F: QueryFilter> BoidFinder<'_, '_, F> {
    /// All whose centers lie within `range` of `point`, nearest first.
    pub fn within(&self, point: Vec3, range: f32) -> Vec<FoundBoid> {
        self.nearest_within(point, usize::MAX, range)
    }

    /// The `count` nearest to `point`, nearest first. Ties go to the lower id.
    pub fn nearest(&self, point: Vec3, count: usize) -> Vec<FoundBoid> {
        self.nearest_within(point, count, f32::INFINITY)
    }

    /// The `count` nearest of those within `range` of `point`, nearest first. There are none for a
    /// point that is not finite, or a range that is negative or NaN.
    pub fn nearest_within(&self, point: Vec3, count: usize, range: f32) -> Vec<FoundBoid> {
        let Snapshot { context, index, boids, .. } = &*self.snapshot;
        let point: Vec3 = context.wrap(context.space.flatten(point).into()).into();
        if count == 0 || range.is_nan() || range < 0.0 || !point.is_finite() {
            return Vec::new();
        }
        let is_living = |slot: usize| self.living.contains(boids[slot].entity());
        let mut found: Vec<(usize, f32)> = if index.is_empty() {
            // Between the stages Gather and Index, there are boids but no index yet.
            let squared =
                |slot: usize| context.offset(point, boids[slot].position()).length_squared();
            let all = (0..boids.len()).map(|slot| (slot, squared(slot)));
            all.filter(|&(slot, squared)| squared <= range * range && is_living(slot)).collect()
        } else {
            let (search, mut found) = (Search::new(range).with_nearest(count), Found::default());
            index.find(point, Vec3::X, &search, is_living, &mut found);
            found.iter().collect()
        };
        found.sort_unstable_by_key(|&(slot, squared)| (squared.to_bits(), boids[slot].id()));
        let found = found.into_iter().take(count).map(|(slot, squared)| FoundBoid {
            entity: boids[slot].entity(),
            offset: context.offset(point, boids[slot].position()),
            distance: squared.sqrt(),
        });
        found.collect()
    }
}
