//! Runs the rules over blocks of nearby boids, and blends their results while those are in cache.

mod readout;
mod worker;

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::Scratch;

use self::readout::ReadoutLog;
pub use self::readout::{Contribution, Readout};
use self::worker::Worker;
use crate::runner::{Runner, Runners};
use crate::snapshot::Snapshot;
use crate::stats::Work;
use crate::tasks::lock;
use crate::{Stage, TickStats};

/// The system is exclusive, since a behavior may read any part of the world.
pub(crate) fn steer(
    world: &mut World,
    readouts: &mut QueryState<&mut Readout>,
    scratch: Local<Scratch<Worker>>,
) {
    let start = Instant::now();
    let mut runners = std::mem::take(&mut world.resource_mut::<Runners>().runners);

    let log = ReadoutLog::find(world.resource(), readouts.query(world));
    let work = steer_all(world, &mut runners, &log, &scratch);
    log.publish(world, readouts);
    for runner in &mut runners {
        runner.commit_states(world);
    }

    world.resource_mut::<Runners>().runners = runners;

    let mut stats = world.resource_mut::<TickStats>();
    stats.work = work;
    stats.durations[Stage::Steer as usize] = start.elapsed();
}

fn steer_all(
    world: &World,
    runners: &mut [Box<dyn Runner>],
    log: &ReadoutLog,
    scratch: &Scratch<Worker>,
) -> Work {
    let snapshot: &Snapshot = world.resource();
    let mut passes = Vec::new();
    for runner in runners {
        if !runner.casts_rays() {
            runner.resolve_rules(world, snapshot, 0);
        }
        runner.find_states(world);
        let runner = &**runner;
        passes.extend((0..runner.pass_count()).map(|pass| (runner, pass)));
    }

    let tasks = snapshot.block_tasks();
    let total = Mutex::new(Work::default());
    // Steering takes several times as long per boid as any other stage.
    snapshot.context.threads.for_size(3 * snapshot.boids.len()).for_each_with(
        scratch,
        tasks,
        |worker, blocks| {
            let work = worker.run(world, snapshot, &passes, log, blocks);
            lock(&total).add(work);
        },
    );
    *lock(&total)
}
