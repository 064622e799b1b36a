//! Runs the rules over blocks of nearby boids, and blends their results while those are in cache.

mod job;
mod kinds;
mod registry;

use std::ops::Range;
use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::{BLOCK, BlockSearch, Request, Scratch, split_lengths};
use smallvec::SmallVec;

pub(crate) use self::kinds::{Neighborly, Simple};
use self::registry::Job;
pub(crate) use self::registry::{Jobs, register};
use super::stats::Work;
use super::{Snapshot, Stage, Steered, TickStats, lock};
use crate::behavior::{BoidState, BoidView, VelocityResult};

const BLOCKS_PER_TASK: usize = 16;

/// Exclusive, since a behavior may read any part of the world.
pub(crate) fn steer(world: &mut World, scratch: Local<Scratch<Worker>>) {
    let start = Instant::now();
    let mut jobs = std::mem::take(&mut world.resource_mut::<Jobs>().jobs);
    let mut steered = std::mem::take(&mut world.resource_mut::<Snapshot>().steered);

    let work = steer_all(world, &mut jobs, &scratch, &mut steered);
    for job in &mut jobs {
        job.finish(world);
    }

    world.resource_mut::<Jobs>().jobs = jobs;
    world.resource_mut::<Snapshot>().steered = steered;
    let mut stats = world.resource_mut::<TickStats>();
    stats.work = work;
    stats.durations[Stage::Steer as usize] = start.elapsed();
}

fn steer_all(
    world: &World,
    jobs: &mut [Box<dyn Job>],
    scratch: &Scratch<Worker>,
    steered: &mut Vec<Steered>,
) -> Work {
    let snapshot: &Snapshot = world.resource();
    let mut passes = Vec::new();
    for job in jobs {
        let instances = job.bind(world, snapshot);
        let job = &**job;
        passes.extend((0..instances).map(|instance| (job, instance)));
    }

    let index = &snapshot.index;
    steered.resize(index.len(), Steered::NOBODY);
    let count = index.block_count();
    let tasks = || {
        (0..count).step_by(BLOCKS_PER_TASK).map(|first| first..count.min(first + BLOCKS_PER_TASK))
    };
    let lengths =
        tasks().map(|blocks| index.block(blocks.end - 1).end - index.block(blocks.start).start);
    let total = Mutex::new(Work::default());
    let threads = snapshot.frame.threads.for_size(index.len());
    threads.for_each_with(
        scratch,
        tasks().zip(split_lengths(steered, lengths)),
        |worker, (blocks, steered)| {
            let work = worker.run(world, snapshot, &passes, blocks, steered);
            lock(&total).add(work);
        },
    );
    *lock(&total)
}

/// One block of boids, with its neighbors found.
struct Block<'a> {
    world: &'a World,
    snapshot: &'a Snapshot,
    boids: &'a [BoidState],
    search: &'a BlockSearch,
}

impl<'a> Block<'a> {
    #[inline]
    fn view(&self, boid: &'a BoidState, range: Option<f32>, stream: u64) -> BoidView<'a> {
        let (_, settings) = self.snapshot.profile(boid);
        let range = range.unwrap_or(settings.perception().range);
        BoidView {
            state: boid,
            settings,
            frame: &self.snapshot.frame,
            world: self.world,
            range,
            stream,
        }
    }
}

/// The results of one block: a row per boid, with room for one result from every pass.
struct Results {
    rows: Vec<VelocityResult>,
    width: usize,
    counts: [u32; BLOCK],
    longest_lists: [u32; BLOCK],
    pairs: u64,
}

impl Default for Results {
    fn default() -> Self {
        Self { rows: Vec::new(), width: 0, counts: [0; BLOCK], longest_lists: [0; BLOCK], pairs: 0 }
    }
}

impl Results {
    fn clear(&mut self, width: usize) {
        self.rows.resize(width * BLOCK, VelocityResult::NONE);
        *self = Self { rows: std::mem::take(&mut self.rows), width, ..Self::default() };
    }

    #[inline]
    fn push(&mut self, member: usize, result: VelocityResult, neighbors: usize) {
        self.rows[member * self.width + self.counts[member] as usize] = result;
        self.counts[member] += 1;
        self.longest_lists[member] = self.longest_lists[member].max(neighbors as u32);
        self.pairs += neighbors as u64;
    }

    #[inline]
    fn of(&self, member: usize) -> &[VelocityResult] {
        &self.rows[member * self.width..][..self.counts[member] as usize]
    }
}

#[derive(Default)]
pub(crate) struct Worker {
    search: BlockSearch,
    results: Results,
}

impl Worker {
    /// A pass is one instance of one behavior.
    fn run(
        &mut self,
        world: &World,
        snapshot: &Snapshot,
        passes: &[(&dyn Job, usize)],
        blocks: Range<usize>,
        steered: &mut [Steered],
    ) -> Work {
        let mut work = Work::default();
        let mut steered = steered.iter_mut();
        let mut requests: SmallVec<[Request; 16]> =
            smallvec::smallvec![Request::NONE; passes.len()];
        for number in blocks {
            let boids = &snapshot.boids[snapshot.index.block(number)];
            for (&(job, instance), request) in passes.iter().zip(&mut requests) {
                job.ask(instance, boids, request);
            }
            self.search
                .run(&snapshot.index, number, &requests, |slot| snapshot.boids[slot].heading());

            let block = Block { world, snapshot, boids, search: &self.search };
            self.results.clear(passes.len());
            for (request, &(job, instance)) in passes.iter().enumerate() {
                job.steer(instance, &block, request, &mut self.results);
            }
            for ((member, boid), steered) in boids.iter().enumerate().zip(&mut steered) {
                let blend = &snapshot.profile(boid).0.blend;
                let desired = blend.combine(&block.view(boid, None, 0), self.results.of(member));
                *steered = Steered { desired, profile: boid.profile, entity: boid.entity() };
            }
            work.add(Work {
                longest_lists: self.results.longest_lists.iter().copied().map(u64::from).sum(),
                candidates: self.search.candidates_tested(),
                pairs: self.results.pairs,
            });
        }
        work
    }
}
