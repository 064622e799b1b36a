//! Steering one block of boids.

use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork_spatial::{BLOCK, BlockSearch, Request, prefetch};
use smallvec::SmallVec;

use super::readout::ReadoutLog;
use crate::runner::{Block, Cohorts, Output, Runner};
use crate::snapshot::{BoidState, Snapshot};
use crate::stats::Work;
use crate::steering::VelocityResult;
use crate::steering::blend::{self, Blend};
use crate::steering::columns::{Results, Vectors};

/// The memory that one thread steers with.
#[derive(Default)]
pub(crate) struct Worker {
    cohorts: Cohorts,
    search: BlockSearch,
    output: Output,
    row: Vec<VelocityResult>,
}

impl Worker {
    /// Finds the neighbors of each block, runs the passes, and stores the blend of their results.
    pub(super) fn run(
        &mut self,
        world: &World,
        snapshot: &Snapshot,
        passes: &[(&dyn Runner, usize)],
        log: &ReadoutLog,
        blocks: Range<usize>,
    ) -> Work {
        let Self { cohorts, search, output, row } = self;
        let mut work = Work::default();
        let mut requests: SmallVec<[Request; 16]> =
            smallvec::smallvec![Request::NONE; passes.len()];
        for number in blocks {
            let boids = &snapshot.boids[snapshot.index.block(number)];
            snapshot.context.simd.run(
                #[inline(always)]
                || cohorts.sort(boids),
            );
            // Where boids have profiles of their own, those lie scattered in memory.
            if cohorts.profiles.len() > BLOCK / 4 && number + 1 < snapshot.index.block_count() {
                let next = &snapshot.boids[snapshot.index.block(number + 1)];
                next.iter().for_each(|boid| prefetch(&snapshot.profiles, boid.profile as usize));
                passes.iter().for_each(|&(runner, pass)| runner.prefetch_rules(pass, next));
            }
            for (&(runner, pass), request) in passes.iter().zip(&mut requests) {
                runner.request_neighbors(pass, cohorts, request);
            }
            search.run(
                &snapshot.index,
                number,
                &cohorts.members,
                &requests,
                &snapshot.boids,
                BoidState::heading,
            );

            let block = Block { world, snapshot, number, boids, cohorts, search };
            output.results.clear();
            (output.longest_lists, output.pairs) = ([0; BLOCK], 0);
            for (request, &(runner, pass)) in passes.iter().enumerate() {
                let columns = output.results.columns().len();
                runner.steer(pass, &block, request, output);
                if !log.is_empty() && output.results.columns().len() > columns {
                    log.note(runner.name(), &block, (request, &requests[request]), &output.results);
                }
            }

            snapshot.context.simd.run(
                #[inline(always)]
                || {
                    let desired = blend_all(&block, &output.results, row);
                    for (boid, member) in boids.iter().zip(0..BLOCK) {
                        snapshot.outcomes.set(boid.entity(), desired.get(member), boid.profile);
                    }
                },
            );
            work.add(Work {
                longest_lists: output.longest_lists.iter().copied().map(u64::from).sum(),
                candidates: search.candidates_tested(),
                pairs: output.pairs,
            });
        }
        work
    }
}

/// The desired velocity of each boid of the block.
#[inline(always)]
fn blend_all(block: &Block, results: &Results, row: &mut Vec<VelocityResult>) -> Vectors<BLOCK> {
    let snapshot = block.snapshot;
    let (mut headings, mut cruise_speeds) = (Vectors::ZERO, [0.0; BLOCK]);
    for (profile, members) in block.cohorts.iter() {
        let cruise_speed = snapshot.settings(profile).cruise_speed();
        for member in members {
            headings.set(member, block.boids[member].heading());
            cruise_speeds[member] = cruise_speed;
        }
    }
    let mut desired = blend::by_priority(
        results.columns().iter(),
        &headings,
        &cruise_speeds,
        snapshot.context.space,
    );

    for (profile, members) in block.cohorts.iter() {
        if let Some(blend) = Blend::of(&snapshot.profiles[profile], block.world) {
            let settings = snapshot.settings(profile);
            for member in members {
                row.clear();
                row.extend(results.columns().iter().filter_map(|column| column.get(member)));
                desired.set(
                    member,
                    blend.combine(
                        &block.view(member, settings, settings.perception().range, 0),
                        row,
                    ),
                );
            }
        }
    }
    desired
}
