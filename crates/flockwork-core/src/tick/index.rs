//! Puts the boids in spatial order, and builds the index over them.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::{Point, Scratch};

use crate::snapshot::{BoidState, Snapshot};
use crate::{RayBuffer, Stage, TickStats, WorldSettings};

pub(crate) fn rebuild(
    settings: Res<WorldSettings>,
    mut snapshot: ResMut<Snapshot>,
    (mut stats, mut rays): (ResMut<TickStats>, ResMut<RayBuffer>),
    spares: Local<Scratch<Vec<BoidState>>>,
) {
    let start = Instant::now();
    snapshot.bodies.drop_tree();
    let Snapshot { context, essentials, index, boids, .. } = &mut *snapshot;
    let point = |boid: &BoidState| {
        Point::new(boid.position(), boid.id().0).in_group(essentials[boid.profile as usize].group)
    };
    index.build(boids, point, settings.index, &spares, &context.threads);
    // What features add to the stage Sense starts afresh.
    snapshot.storeys.clear();
    rays.others.clear();
    stats.durations[Stage::Sense as usize] = Duration::ZERO;
    stats.boids = snapshot.index.len();
    stats.durations[Stage::Index as usize] = start.elapsed();
}
