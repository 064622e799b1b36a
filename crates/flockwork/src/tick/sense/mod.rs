//! Builds the rays that behaviors ask for, and answers them from the obstacles.

#[cfg(feature = "obstacles")]
mod obstacles;
mod walkers;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;

#[cfg(feature = "obstacles")]
pub(crate) use self::obstacles::find_clearances;
#[cfg(feature = "obstacles")]
use self::obstacles::{answer_rays, feel_along_ground};
use crate::runner::{RayBatch, Runners};
use crate::snapshot::Snapshot;
use crate::{RayBuffer, Stage, TickStats};

/// The system is exclusive, since a behavior may read any part of the world.
pub(crate) fn cast_rays(world: &mut World) {
    let start = Instant::now();
    let mut runners = std::mem::take(&mut world.resource_mut::<Runners>().runners);
    let mut buffer = std::mem::take(&mut *world.resource_mut::<RayBuffer>());
    walkers::prepare(world, &mut buffer);

    let snapshot: &Snapshot = world.resource();
    let mut passes = Vec::new();
    for runner in runners.iter_mut().filter(|runner| runner.casts_rays()) {
        runner.resolve_rules(world, snapshot, passes.len());
        let runner = &**runner;
        passes.extend((0..runner.pass_count()).map(|pass| (runner, pass)));
    }
    buffer.passes = passes.len();
    buffer.batches.resize_with(
        if passes.is_empty() { 0 } else { snapshot.block_tasks().len() },
        RayBatch::default,
    );
    let tasks = buffer.batches.iter_mut().zip(snapshot.block_tasks());
    snapshot.context.threads.for_size(snapshot.boids.len()).for_each(tasks, |(batch, blocks)| {
        batch.first_slot = snapshot.index.block(blocks.start).start;
        batch.casts.clear();
        batch.starts.clear();
        batch.starts.push(0);
        for block in blocks {
            #[cfg(feature = "obstacles")]
            let first = batch.casts.len();
            for &(runner, pass) in &passes {
                runner.cast_rays(
                    pass,
                    world,
                    snapshot,
                    &snapshot.boids[snapshot.index.block(block)],
                    batch,
                );
            }
            #[cfg(feature = "obstacles")]
            answer_rays(&mut batch.casts[first..], world.resource(), &snapshot.context);
            #[cfg(feature = "obstacles")]
            if snapshot.any_walker {
                let boids = &snapshot.boids[snapshot.index.block(block)];
                feel_along_ground(&mut batch.casts[first..], boids, world);
            }
        }
    });

    world.resource_mut::<Runners>().runners = runners;
    *world.resource_mut::<RayBuffer>() = buffer;
    world.resource_mut::<TickStats>().durations[Stage::Sense as usize] = start.elapsed();
}
