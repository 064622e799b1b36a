//! Rebuilds the spatial index and puts the boids in its order.

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::Point;

use crate::snapshot::{BoidState, Snapshot, WholeWorld};
use crate::{Stage, TickStats, WorldSettings};

pub(crate) fn rebuild(
    (world, whole): (Res<WorldSettings>, Option<Res<WholeWorld>>),
    mut snapshot: ResMut<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let Snapshot { context, rows, profiles, totals, index, boids, .. } = &mut *snapshot;
    let mut settings = whole.as_deref().unwrap_or(totals).index_settings();
    (settings.kind, settings.simd, settings.period) = (world.index, context.simd, context.period);
    let point = |boid: &BoidState| {
        Point::new(boid.position(), boid.id().0).in_group(profiles[boid.profile as usize].group)
    };
    index.rebuild(rows, point, boids, &settings, &context.threads);
    stats.boids = index.len();
    stats.durations[Stage::Index as usize] = start.elapsed();
}
