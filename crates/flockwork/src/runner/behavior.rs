//! Runs one behavior's rules over blocks of boids.

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use flockwork_spatial::{BLOCK, Request, prefetch};

use super::block::{Block, Cohorts, Output};
use super::kinds::{BehaviorKind, Inputs};
use super::resolve::{Pass, ResolvedRule, RuleResolver};
use super::{RayBatch, RayBuffer, Runner};
use crate::snapshot::{BLOCKS_PER_TASK, BoidState, Snapshot};
use crate::steering::{Behavior, BoidView, Rays};
use crate::tasks::{chunks, lock};
use crate::{BoidId, Random, Rule, RuleOf, RuleState};

type UnstoredState<B> = (BoidId, Entity, u32, <B as Behavior>::State);

pub(super) struct BehaviorRunner<K: BehaviorKind> {
    kind: K,
    /// Keys the behavior's random numbers.
    stream: u64,
    first_ray_pass: usize,
    /// First the rule on the boid or its flock, then the attached ones.
    passes: Vec<Pass<K::Behavior>>,
    rules: QueryState<&'static Rule<K::Behavior>>,
    owners: QueryState<&'static RuleOf, With<Rule<K::Behavior>>>,
    states: QueryState<&'static mut RuleState<K::Behavior>>,
    /// The states of boids that have no component to keep them in yet.
    unstored: Mutex<Vec<UnstoredState<K::Behavior>>>,
}

impl<B: Behavior, K: BehaviorKind<Behavior = B>> BehaviorRunner<K> {
    pub fn new(world: &mut World) -> Self {
        Self {
            kind: K::default(),
            stream: Random::keyed(B::NAME.bytes().map(u64::from)).bits(),
            first_ray_pass: 0,
            passes: Vec::new(),
            rules: world.query(),
            owners: world.query_filtered(),
            states: world.query(),
            unstored: Mutex::default(),
        }
    }
}

impl<B: Behavior, K: BehaviorKind<Behavior = B>> Runner for BehaviorRunner<K> {
    fn name(&self) -> &'static str {
        B::NAME
    }

    fn casts_rays(&self) -> bool {
        K::CASTS_RAYS
    }

    fn resolve_rules(&mut self, world: &World, snapshot: &Snapshot, first_ray_pass: usize) {
        self.first_ray_pass = first_ray_pass;
        if self.rules.query(world).is_empty() {
            return self.passes.clear();
        }
        self.states.update_archetypes(world);
        let any_attached = !self.owners.query(world).is_empty();
        let resolver =
            RuleResolver::<K>::new(world, snapshot, self.rules.query_manual(world), any_attached);
        let mut count = 0;
        loop {
            if self.passes.len() == count {
                self.passes.push(Pass { rules_by_profile: Vec::new(), keeps_state: false });
            }
            let more = resolver.resolve_pass(count, &mut self.passes[count]);
            count += 1;
            if !more {
                break;
            }
        }
        self.passes.truncate(count);
        self.kind.prepare(world, snapshot);
    }

    fn pass_count(&self) -> usize {
        self.passes.len()
    }

    fn cast_rays(
        &self,
        pass: usize,
        world: &World,
        snapshot: &Snapshot,
        boids: &[BoidState],
        batch: &mut RayBatch,
    ) {
        let (rules_by_profile, context) = (&self.passes[pass].rules_by_profile, &snapshot.context);
        for state in boids {
            if let Some(ResolvedRule { behavior, range, key, .. }) =
                &rules_by_profile[state.profile as usize]
            {
                let (settings, stream) =
                    (snapshot.settings(state.profile as usize), self.stream ^ u64::from(*key));
                let boid = BoidView { state, settings, context, world, range: *range, stream };
                K::cast(
                    behavior,
                    &boid,
                    &mut Rays {
                        casts: &mut batch.casts,
                        boid: state.entity(),
                        space: context.space,
                    },
                );
            }
            batch.starts.push(batch.casts.len() as u32);
        }
    }

    fn prefetch_rules(&self, pass: usize, boids: &[BoidState]) {
        let rules_by_profile = &self.passes[pass].rules_by_profile;
        boids.iter().for_each(|boid| prefetch(rules_by_profile, boid.profile as usize));
    }

    fn request_neighbors<'a>(&'a self, pass: usize, cohorts: &Cohorts, request: &mut Request<'a>) {
        let rules_by_profile = &self.passes[pass].rules_by_profile;
        request.among = self.kind.among();
        for (query, &profile) in request.queries.iter_mut().zip(&cohorts.profiles) {
            *query = rules_by_profile[profile as usize]
                .as_ref()
                .and_then(|resolved| resolved.search.as_ref());
        }
    }

    fn steer(&self, number: usize, block: &Block, request: usize, output: &mut Output) {
        let pass = &self.passes[number];
        if block
            .cohorts
            .profiles
            .iter()
            .all(|&profile| pass.rules_by_profile[profile as usize].is_none())
        {
            return;
        }
        let simd = block.snapshot.context.simd;
        if pass.keeps_state || block.search.wraps() {
            simd.run(
                #[inline(always)]
                || self.steer_block::<false>(number, block, request, output),
            );
        } else {
            simd.run(
                #[inline(always)]
                || self.steer_block::<true>(number, block, request, output),
            );
        }
    }

    fn commit_states(&mut self, world: &mut World) {
        let mut unstored = std::mem::take(&mut *lock(&self.unstored));
        // Inserting moves entities between tables, in an order that a user's systems can see.
        unstored.sort_unstable_by_key(|&(id, _, key, _)| (id, key));
        for (_, entity, key, state) in unstored {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.entry::<RuleState<B>>().or_default().get().stage(key, state);
            }
        }

        if self.states.query(world).is_empty() {
            return;
        }
        let threads = world.resource::<Snapshot>().context.threads.clone();
        let columns = self.states.query_mut(world).contiguous_iter_inner().into_iter().flatten();
        let tasks: Vec<_> = columns.flat_map(chunks).collect();
        threads
            .for_size(tasks.iter().map(|task| task.len()).sum())
            .for_each(tasks.into_iter(), |states| states.iter_mut().for_each(RuleState::commit));
    }
}

impl<B: Behavior, K: BehaviorKind<Behavior = B>> BehaviorRunner<K> {
    /// `PLAIN` promises that no state is kept and that no neighbor lies across a seam.
    #[inline(always)]
    fn steer_block<const PLAIN: bool>(
        &self,
        number: usize,
        block: &Block,
        request: usize,
        output: &mut Output,
    ) {
        let pass = &self.passes[number];
        let stored =
            if !PLAIN && pass.keeps_state { self.find_states(pass, block) } else { [None; BLOCK] };
        // The compiler can keep these copies in registers while results are being stored.
        let (block, boids, answers) =
            (*block, &block.snapshot.boids[..], block.search.answers(request));
        let rays = if K::CASTS_RAYS {
            let (task, slots) =
                (block.number / BLOCKS_PER_TASK, block.snapshot.index.block(block.number));
            block.world.resource::<RayBuffer>().of_block(task, &slots, self.first_ray_pass + number)
        } else {
            Default::default()
        };
        let (wraps, mut pairs) = (!PLAIN && block.search.wraps(), 0);
        // Finalizing is a long chain of roots and divisions. In a loop of its own, several overlap.
        let mut gathered: [Option<K::Gathered>; BLOCK] = [const { None }; BLOCK];
        for (profile, members) in block.cohorts.iter() {
            let Some(ResolvedRule { behavior, range, key, .. }) = &pass.rules_by_profile[profile]
            else {
                continue;
            };
            let (settings, range, stream) =
                (block.snapshot.settings(profile), *range, self.stream ^ u64::from(*key));
            let per_range_squared = 1.0 / (range * range);
            for member in members {
                let inputs = Inputs {
                    block: &block,
                    boids,
                    answers,
                    rays,
                    member,
                    wraps,
                    per_range_squared,
                };
                let (sensed, neighbors) = self.kind.gather(
                    behavior,
                    &block.view(member, settings, range, stream),
                    inputs,
                );
                gathered[member] = Some(sensed);
                output.longest_lists[member] = output.longest_lists[member].max(neighbors as u32);
                pairs += neighbors;
            }
        }
        output.pairs += pairs as u64;

        let column = output.results.next_column();
        for (profile, members) in block.cohorts.iter() {
            let Some(resolved) = &pass.rules_by_profile[profile] else { continue };
            let ResolvedRule { ref behavior, weight, priority, range, key, .. } = *resolved;
            let settings = block.snapshot.settings(profile);
            let keeps_state = !PLAIN && behavior.keeps_state();
            for member in members {
                let Some(sensed) = gathered[member].take() else { continue };
                let boid = block.view(member, settings, range, self.stream ^ u64::from(key));
                let stored = stored[member].filter(|_| keeps_state);
                let mut state =
                    stored.and_then(|stored| stored.of_rule(key)).cloned().unwrap_or_default();
                let result = K::decide(behavior, &boid, &mut state, sensed);
                column.set(
                    member,
                    result.weighted(weight).with_priority(priority.unwrap_or(result.priority())),
                );
                match stored {
                    Some(stored) => stored.stage(key, state),
                    None if keeps_state => {
                        lock(&self.unstored).push((boid.id(), boid.entity(), key, state))
                    }
                    None => {}
                }
            }
        }
    }

    /// The states are looked up ahead of the work, so that the cache misses overlap.
    fn find_states<'w>(
        &self,
        pass: &Pass<B>,
        block: &Block<'w>,
    ) -> [Option<&'w RuleState<B>>; BLOCK] {
        let mut states = [None; BLOCK];
        let stored = self.states.query_manual(block.world);
        for (state, boid) in states.iter_mut().zip(block.boids) {
            if pass.rules_by_profile[boid.profile as usize].is_some() {
                *state = stored.get_inner(boid.entity()).ok();
            }
        }
        states
    }
}
