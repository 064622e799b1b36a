//! Puts the boids in spatial order, and builds the index over them.

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::{Point, Scratch};

use crate::snapshot::{BoidState, Snapshot};
use crate::{Stage, TickStats, WorldSettings};

pub(crate) fn rebuild(
    settings: Res<WorldSettings>,
    mut snapshot: ResMut<Snapshot>,
    mut stats: ResMut<TickStats>,
    spares: Local<Scratch<Vec<BoidState>>>,
) {
    let start = Instant::now();
    snapshot.bodies.drop_tree();
    let Snapshot { context, essentials, index, boids, .. } = &mut *snapshot;
    let point = |boid: &BoidState| {
        Point::new(boid.position(), boid.id().0).in_group(essentials[boid.profile as usize].group)
    };
    index.build(boids, point, settings.index, &spares, &context.threads);
    stats.boids = index.len();
    stats.durations[Stage::Index as usize] = start.elapsed();
}
