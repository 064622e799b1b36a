//! Steering one block of boids.

use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork_spatial::{BLOCK, BlockSearch, Members, Request, prefetch};
use smallvec::SmallVec;

use super::blend::{self, Blend};
use super::readout::Probes;
use super::registry::Job;
use super::results::{Results, Vectors};
use crate::BoidSettings;
use crate::steering::{BoidState, BoidView, VelocityResult};
use crate::tick::Snapshot;
use crate::tick::stats::Work;

/// The boids of a block that share a profile. Settings are looked up once for each such cohort.
#[derive(Default)]
pub(crate) struct Cohorts {
    members: SmallVec<[Members; BLOCK]>,
    pub profiles: SmallVec<[u32; BLOCK]>,
}

impl Cohorts {
    #[inline(always)]
    fn sort(&mut self, boids: &[BoidState]) {
        let mut profiles = [0; BLOCK];
        profiles.iter_mut().zip(boids).for_each(|(profile, boid)| *profile = boid.profile);
        self.members.clear();
        self.profiles.clear();
        let mut rest = Members::all(boids.len());
        while let Some(first) = rest.clone().next() {
            let members = rest.such_that(|member| profiles[member] == profiles[first]);
            rest = rest.without(members);
            self.members.push(members);
            self.profiles.push(profiles[first]);
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (usize, Members)> {
        self.profiles
            .iter()
            .zip(&self.members)
            .map(|(&profile, &members)| (profile as usize, members))
    }
}

/// One block of boids, with its neighbors found.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub world: &'a World,
    pub snapshot: &'a Snapshot,
    pub number: usize,
    pub boids: &'a [BoidState],
    pub cohorts: &'a Cohorts,
    pub search: &'a BlockSearch,
}

impl<'a> Block<'a> {
    #[inline(always)]
    pub fn view(
        &self,
        member: usize,
        settings: &'a BoidSettings,
        range: f32,
        stream: u64,
    ) -> BoidView<'a> {
        BoidView {
            state: &self.boids[member],
            settings,
            frame: &self.snapshot.frame,
            world: self.world,
            range,
            stream,
        }
    }
}

/// What the rules of one block produce.
#[derive(Default)]
pub(crate) struct Output {
    pub(super) results: Results,
    pub longest_lists: [u32; BLOCK],
    pub pairs: u64,
}

#[derive(Default)]
pub(crate) struct Worker {
    cohorts: Cohorts,
    search: BlockSearch,
    output: Output,
    row: Vec<VelocityResult>,
}

impl Worker {
    /// A pass is one instance of one behavior.
    pub(super) fn run(
        &mut self,
        world: &World,
        snapshot: &Snapshot,
        passes: &[(&dyn Job, usize)],
        probes: &Probes,
        blocks: Range<usize>,
    ) -> Work {
        let Self { cohorts, search, output, row } = self;
        let mut work = Work::default();
        let mut requests: SmallVec<[Request; 16]> =
            smallvec::smallvec![Request::NONE; passes.len()];
        for number in blocks {
            let boids = &snapshot.boids[snapshot.index.block(number)];
            snapshot.frame.simd.run(
                #[inline(always)]
                || cohorts.sort(boids),
            );
            // Where boids have profiles of their own, those lie scattered in memory.
            if cohorts.profiles.len() > BLOCK / 4 && number + 1 < snapshot.index.block_count() {
                let next = &snapshot.boids[snapshot.index.block(number + 1)];
                next.iter().for_each(|boid| prefetch(&snapshot.profiles, boid.profile as usize));
                passes.iter().for_each(|&(job, instance)| job.warm(instance, next));
            }
            for (&(job, instance), request) in passes.iter().zip(&mut requests) {
                job.ask(instance, cohorts, request);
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
            for (request, &(job, instance)) in passes.iter().enumerate() {
                let columns = output.results.columns().len();
                job.steer(instance, &block, request, output);
                if !probes.is_empty() && output.results.columns().len() > columns {
                    probes.note(job.name(), &block, (request, &requests[request]), &output.results);
                }
            }

            snapshot.frame.simd.run(
                #[inline(always)]
                || blend_all(&block, &output.results, row),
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

#[inline(always)]
fn blend_all(block: &Block, results: &Results, row: &mut Vec<VelocityResult>) {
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
        snapshot.frame.space,
    );

    for (profile, members) in block.cohorts.iter() {
        let blend = &snapshot.profiles[profile].blend;
        if !matches!(blend, Blend::Priority) {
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
    for (boid, member) in block.boids.iter().zip(0..BLOCK) {
        snapshot.outcomes.set(boid.entity(), desired.get(member), boid.profile);
    }
}
