//! Rebuilds the spatial index and puts the boids in its order.

use std::sync::atomic::Ordering;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::{IndexSettings, Point};

use super::{CHUNK, Snapshot, Stage, TickStats};
use crate::WorldSettings;
use crate::behavior::BoidState;

pub(crate) fn rebuild(
    world: Res<WorldSettings>,
    mut snapshot: ResMut<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let Snapshot { frame, rows, profiles, typical_range, index, boids, slots, .. } = &mut *snapshot;
    let mut settings = IndexSettings::new(*typical_range);
    (settings.kind, settings.simd, settings.period) = (world.index, world.simd, frame.period);
    let point = |boid: &BoidState| {
        Point::new(boid.position(), boid.id().0).in_group(profiles[boid.profile as usize].group)
    };
    index.rebuild(rows, point, &settings, &frame.threads);

    boids.resize(index.len(), BoidState::ABSENT);
    let tasks = boids.chunks_mut(CHUNK).zip((0..).step_by(CHUNK));
    frame.threads.for_each(tasks, |(boids, first)| {
        // Two loops, so that many of the scattered reads are in flight at once.
        for (boid, slot) in boids.iter_mut().zip(first..) {
            *boid = rows[index.source(slot)];
        }
        for (boid, slot) in boids.iter().zip(first..) {
            slots[boid.entity().index_u32() as usize].store(slot as u32, Ordering::Relaxed);
        }
    });
    stats.boids = index.len();
    stats.durations[Stage::Index as usize] = start.elapsed();
}
