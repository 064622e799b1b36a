//! Rebuilds the spatial index and puts the boids in its order.

mod whole;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::Point;

pub use self::whole::WholeWorld;
use super::{Snapshot, Stage, TickStats};
use crate::WorldSettings;
use crate::steering::BoidState;

pub(crate) fn rebuild(
    (world, whole): (Res<WorldSettings>, Option<Res<WholeWorld>>),
    mut snapshot: ResMut<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let Snapshot { frame, rows, profiles, totals, index, boids, .. } = &mut *snapshot;
    let mut settings = whole.as_deref().unwrap_or(totals).index_settings();
    (settings.kind, settings.simd, settings.period) = (world.index, frame.simd, frame.period);
    let point = |boid: &BoidState| {
        Point::new(boid.position(), boid.id().0).in_group(profiles[boid.profile as usize].group)
    };
    index.rebuild(rows, point, boids, &settings, &frame.threads);
    stats.boids = index.len();
    stats.durations[Stage::Index as usize] = start.elapsed();
}
