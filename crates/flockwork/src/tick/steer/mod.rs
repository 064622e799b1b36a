//! Runs the rules over blocks of nearby boids, and blends their results while those are in cache.

mod binding;
mod blend;
mod block;
mod job;
mod kinds;
mod readout;
mod registry;
mod results;

use std::ops::Range;
use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::Scratch;

pub use self::blend::{Blend, CustomBlend};
use self::block::Worker;
pub(crate) use self::kinds::{Feeling, Neighborly, Simple};
use self::readout::Probes;
pub use self::readout::{Contribution, Readout};
use self::registry::Job;
pub(crate) use self::registry::{Jobs, register};
use super::stats::Work;
use super::{Snapshot, Stage, TickStats, lock};

const BLOCKS_PER_TASK: usize = 16;

/// The blocks of each task.
pub(crate) fn block_tasks(
    snapshot: &Snapshot,
) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
    let count = snapshot.index.block_count();
    (0..count).step_by(BLOCKS_PER_TASK).map(move |first| first..count.min(first + BLOCKS_PER_TASK))
}

/// Exclusive, since a behavior may read any part of the world.
pub(crate) fn steer(
    world: &mut World,
    readouts: &mut QueryState<&mut Readout>,
    scratch: Local<Scratch<Worker>>,
) {
    let start = Instant::now();
    let mut jobs = std::mem::take(&mut world.resource_mut::<Jobs>().jobs);

    let probes = Probes::find(world.resource(), readouts.query(world));
    let work = steer_all(world, &mut jobs, &probes, &scratch);
    probes.publish(world, readouts);
    for job in &mut jobs {
        job.finish(world);
    }

    world.resource_mut::<Jobs>().jobs = jobs;

    let mut stats = world.resource_mut::<TickStats>();
    stats.work = work;
    stats.durations[Stage::Steer as usize] = start.elapsed();
}

fn steer_all(
    world: &World,
    jobs: &mut [Box<dyn Job>],
    probes: &Probes,
    scratch: &Scratch<Worker>,
) -> Work {
    let snapshot: &Snapshot = world.resource();
    let mut passes = Vec::new();
    for job in jobs {
        if !job.casts_rays() {
            job.bind(world, snapshot, 0);
        }
        let job = &**job;
        passes.extend((0..job.instances()).map(|instance| (job, instance)));
    }

    let tasks = block_tasks(snapshot);
    let total = Mutex::new(Work::default());
    snapshot.frame.threads.for_size(snapshot.boids.len()).for_each_with(
        scratch,
        tasks,
        |worker, blocks| {
            let work = worker.run(world, snapshot, &passes, probes, blocks);
            lock(&total).add(work);
        },
    );
    *lock(&total)
}
