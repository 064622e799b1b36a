//! Steering one block of boids, a packet at a time.

use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork_spatial::{
    BlockSearch, Kernel, Lanes, MOST_LANES, RowAddress, WideFloat, WideVec3, prefetch,
};

use super::readout::ReadoutLog;
use crate::runner::{Block, Output, Packet, Requests, Runner};
use crate::snapshot::{LaneSettings, LaneVectors, PacketStoreys, Snapshot};
use crate::stats::Work;
use crate::steering::blend::{self, Blend};
use crate::steering::wishes::{Results, Wishes};
use crate::steering::{BoidView, VelocityResult};

/// The memory that one thread steers with.
#[derive(Default)]
pub(crate) struct Worker {
    search: BlockSearch,
    output: Output,
    /// The numbers of the requests that each pass has made for the block.
    requests_of: Vec<Range<usize>>,
    row: Vec<VelocityResult>,
}

impl Worker {
    /// Finds the neighbors of each block, runs the passes, and stores the blend of their results. The
    /// passes of a constraint have no `log` and no results.
    pub(super) fn run(
        &mut self,
        world: &World,
        snapshot: &Snapshot,
        passes: &[(&dyn Runner, usize)],
        log: Option<&ReadoutLog>,
        blocks: Range<usize>,
    ) -> Work {
        let Self { search, output, requests_of, row } = self;
        let (index, instructions) = (&snapshot.index, snapshot.context.instructions);
        let (mut work, mut requests) = (Work::default(), Requests::new());
        search.prefetch(RowAddress::of(&snapshot.boids));
        let are_scattered = snapshot.profiles.len() > 2000;
        for number in blocks {
            let block = Block::new(snapshot, number);
            let mut next_block =
                snapshot.boids[index.block(number).end..].chunks(instructions.lanes());
            requests.clear();
            requests_of.clear();
            for &(runner, pass) in passes {
                let first = requests.len();
                runner.request_neighbors(pass, &block, &mut requests);
                requests_of.push(first..requests.len());
            }
            search.begin(index, number, &requests);

            for (boids, first) in
                block.boids.chunks(instructions.lanes()).zip((0..).step_by(instructions.lanes()))
            {
                boids.iter().for_each(|boid| snapshot.outcomes.prefetch(boid.entity()));
                if let Some(goals) = &snapshot.context.goals {
                    boids.iter().for_each(|boid| goals.prefetch(boid.entity()));
                }
                if are_scattered && let Some(later) = next_block.next() {
                    later
                        .iter()
                        .for_each(|boid| prefetch(&snapshot.essentials, boid.profile as usize));
                    passes.iter().for_each(|&(runner, pass)| runner.prefetch_rules(pass, later));
                }
                search
                    .search_packet(index, &requests, first, &|slot| snapshot.boids[slot].heading());
                if !snapshot.storeys.is_empty() {
                    let own =
                        PacketStoreys::new(&snapshot.storeys[index.block(number).start + first..]);
                    instructions.run(
                        #[inline(always)]
                        || {
                            search.hide(requests.len(), |slot| {
                                own.apart_from(&snapshot.storeys[slot])
                            })
                        },
                    );
                }
                let each: [_; MOST_LANES];
                let settings = match block.only_profile {
                    Some(profile) => LaneSettings::Same(snapshot.settings(profile)),
                    None => {
                        let profile = |lane: usize| boids.get(lane).unwrap_or(&boids[0]).profile;
                        each =
                            std::array::from_fn(|lane| snapshot.settings(profile(lane) as usize));
                        LaneSettings::Each(&each)
                    }
                };
                let packet = Packet {
                    world,
                    snapshot,
                    block,
                    first,
                    boids,
                    settings,
                    requests: &requests,
                    search,
                };

                output.clear();
                for (&(runner, pass), requests) in passes.iter().zip(&*requests_of) {
                    let columns = output.results.columns().len();
                    runner.steer(pass, &packet, requests.clone(), output);
                    if let Some(log) = log
                        && !log.is_empty()
                        && output.results.columns().len() > columns
                    {
                        log.note(runner.name(), &packet, requests.clone(), output);
                    }
                }
                work.longest_lists += u64::from(search.most_neighbors().iter().sum::<u32>());
                if log.is_none() {
                    continue;
                }

                let mut desired = LaneVectors::default();
                instructions.dispatch(PriorityBlend(&packet, &output.results, &mut desired));
                if snapshot.any_own_blend {
                    blend_singly(&packet, &output.results, row, &mut desired);
                }
                for (boid, lane) in boids.iter().zip(0..MOST_LANES) {
                    snapshot.outcomes.set(boid.entity(), desired.get(lane), boid.profile);
                }
            }
            work.candidates += search.candidates_tested();
        }
        work.pairs = std::mem::take(&mut output.pairs);
        work
    }
}

/// Stores the default blend of the results, for every lane.
struct PriorityBlend<'a>(&'a Packet<'a>, &'a Results, &'a mut LaneVectors);

impl Kernel for PriorityBlend<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self(&Packet { snapshot, block, boids, settings, .. }, results, desired) = self;
        let boid = |lane: usize| boids.get(lane).unwrap_or(&boids[0]);
        let cruise_speed = |profile: usize| snapshot.essentials[profile].cruise_speed;
        let cruise_speeds = match block.only_profile {
            Some(profile) => cruise_speed(profile).into(),
            None => WideFloat::<L>::from_fn(|lane| cruise_speed(boid(lane).profile as usize)),
        };
        let (headings, space) =
            (WideVec3::from_fn(|lane| boid(lane).heading()), snapshot.context.space);
        let vertical = if snapshot.any_mover {
            settings.load(|it| f32::from(!it.is_grounded()))
        } else {
            1.0.into()
        };
        desired.store(blend::by_priority(
            results.columns(),
            #[inline(always)]
            |column: &Wishes| column.load(),
            headings,
            cruise_speeds,
            (space, vertical),
        ));
    }
}

/// Replaces the `desired` velocities of the boids that have another blend than the default.
fn blend_singly(
    packet: &Packet,
    results: &Results,
    row: &mut Vec<VelocityResult>,
    desired: &mut LaneVectors,
) {
    let &Packet { world, snapshot: Snapshot { profiles, context, .. }, .. } = packet;
    for (lane, state) in packet.boids.iter().enumerate() {
        let profile = &profiles[state.profile as usize];
        if let Some(blend) = Blend::of(profile, world) {
            let (settings, range) = (&profile.settings, profile.settings.perception().range);
            row.clear();
            row.extend(results.columns().iter().filter_map(|column| column.get(lane)));
            let boid = BoidView { state, settings, context, world, range, stream: 0 };
            desired.set(lane, blend.combine(&boid, row));
        }
    }
}
