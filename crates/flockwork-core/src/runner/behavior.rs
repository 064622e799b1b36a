//! Runs one behavior's rules over packets of boids.

use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork_spatial::{LaneArray, MOST_LANES, Members, Request, prefetch};

use super::kinds::{BehaviorKind, Call};
use super::packet::{Block, Output, Packet, Requests};
use super::pass::{NO_RULE, Pass, RuleNumbers};
use super::resolve::RuleResolver;
use super::states::{LaneStates, StateStore};
use super::{RayBatch, Runner};
use crate::snapshot::{BoidState, Profile, Snapshot, lanes_of};
use crate::steering::{Behavior, BoidView, Defaults, Rays};
use crate::wide::Boids;
use crate::{Mover, Random, Rule, RuleOf};

pub(super) struct BehaviorRunner<K: BehaviorKind> {
    kind: K,
    /// Keys the behavior's random numbers.
    stream: u64,
    first_ray_pass: usize,
    passes: Vec<Pass<K::Behavior>>,
    rules: QueryState<(Entity, &'static Rule<K::Behavior>)>,
    owners: QueryState<&'static RuleOf, With<Rule<K::Behavior>>>,
    /// A behavior whose state has no size needs no store, and compiles none.
    states: Option<StateStore<K::Behavior>>,
}

impl<B: Behavior, K: BehaviorKind<Behavior = B>> BehaviorRunner<K> {
    const HAS_STATE: bool = size_of::<B::State>() > 0;

    pub fn new(world: &mut World) -> Self {
        Self {
            kind: K::default(),
            stream: Random::keyed(B::NAME.bytes().map(u64::from)).bits(),
            first_ray_pass: 0,
            passes: Vec::new(),
            rules: world.query(),
            owners: world.query_filtered(),
            states: if Self::HAS_STATE { Some(StateStore::new(world)) } else { None },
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

    fn is_constraint(&self) -> bool {
        K::CONSTRAINS
    }

    fn is_in_use(&mut self, world: &World) -> bool {
        !self.rules.query(world).is_empty()
    }

    fn brings_defaults(&self, world: &World) -> bool {
        self.rules.iter_manual(world).any(|(_, rule)| rule.behavior.defaults() != Defaults::NONE)
    }

    fn defaults_on(&self, holder: EntityRef) -> Option<Defaults> {
        holder.get::<Rule<B>>().map(|rule| rule.defaults(K::query))
    }

    fn mark_constrained(&self, profiles: &mut [Profile]) {
        for pass in self.passes.iter().filter(|_| K::CONSTRAINS) {
            for (profile, numbers) in profiles.iter_mut().zip(&pass.by_profile) {
                profile.settings.is_constrained |= numbers.shared != NO_RULE;
            }
        }
    }

    fn survey(&mut self, world: &World, snapshot: &Snapshot) {
        self.kind.survey(world, snapshot, &self.passes);
    }

    fn resolve_rules(&mut self, world: &World, snapshot: &Snapshot, first_ray_pass: usize) {
        self.first_ray_pass = first_ray_pass;
        if !self.is_in_use(world) {
            return self.passes.clear();
        }
        let any_attached = !self.owners.query(world).is_empty();
        let rules = self.rules.query_manual(world);
        let resolver = RuleResolver::<K>::new(world, snapshot, rules, any_attached);
        let (mut count, mut more) = (0, true);
        while more {
            if self.passes.len() == count {
                self.passes.push(Pass::default());
            }
            more = resolver.resolve_pass(count, &mut self.passes[count]);
            count += 1;
        }
        self.passes.truncate(count);
        self.kind.prepare(world, snapshot);
        self.kind.muster(world, snapshot, &self.passes);
    }

    fn find_states(&mut self, world: &mut World) {
        if Self::HAS_STATE
            && let Some(states) = &mut self.states
        {
            states.refresh(world);
        }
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
        let (pass, context) = (&self.passes[pass], &snapshot.context);
        for state in boids.iter().filter(|_| K::CASTS_RAYS) {
            let numbers = &pass.by_profile[state.profile as usize];
            if let Some(rule) = pass.shared(numbers.shared) {
                let settings = snapshot.settings(state.profile as usize);
                let (range, stream) = (numbers.sight.range(), self.stream ^ u64::from(rule.key));
                let boid = BoidView { state, settings, context, world, range, stream };
                let casts = &mut batch.casts;
                K::cast(
                    &rule.behavior,
                    &boid,
                    &mut Rays {
                        casts,
                        boid: state.entity(),
                        space: context.space,
                        least_up: settings.mover().and_then(Mover::least_up),
                    },
                );
            }
            batch.starts.push(batch.casts.len() as u32);
        }
    }

    fn prefetch_rules(&self, pass: usize, boids: &[BoidState]) {
        /// With more kins, prefetching is not skipped, so that no call has to go through them all.
        const MOST_CHECKED: usize = 64;
        let Pass { by_profile, by_kin, .. } = &self.passes[pass];
        if by_kin.len() > MOST_CHECKED || by_kin.iter().any(Option::is_none) {
            boids.iter().for_each(|boid| prefetch(by_profile, boid.profile as usize));
        }
    }

    fn request_neighbors<'a>(&'a self, pass: usize, block: &Block, requests: &mut Requests<'a>) {
        let pass = &self.passes[pass];
        if !K::NEEDS_NEIGHBORS {
            return;
        }
        let groups_at = |place| {
            let rule = pass.shared(place)?;
            Some((rule.groups.as_ref()?, self.kind.among(&rule.behavior)))
        };
        if let Some(numbers) = pass.numbers_of_all(block) {
            if let Some((groups, among)) = groups_at(numbers.shared) {
                requests.push(Request::new(groups, among));
                let request = requests.last_mut().expect("one was just added");
                request.add_all(Members::all(block.boids.len()), numbers.sight);
            }
            return;
        }
        // Boids share a request if they look for the same flocks.
        let numbers = |member: usize| &pass.by_profile[block.boids[member].profile as usize];
        let (first, mut member) = (requests.len(), 0);
        while member < block.boids.len() {
            let place = numbers(member).shared;
            let run = (member..block.boids.len()).map_while(|member| {
                Some(numbers(member)).filter(|it| it.shared == place).map(|it| (member, it.sight))
            });
            let Some((groups, among)) = groups_at(place) else {
                member += run.count();
                continue;
            };
            let known = (first..requests.len()).find(|&it| requests[it].is_for(groups, among));
            if known.is_none() {
                requests.push(Request::new(groups, among));
            }
            let request = known.unwrap_or(requests.len() - 1);
            member += requests[request].add_each(run);
        }
    }

    fn steer(&self, number: usize, packet: &Packet, requests: Range<usize>, output: &mut Output) {
        let pass = &self.passes[number];
        let of_all = pass.numbers_of_all(&packet.block);
        let mut lanes = LaneRules::all(of_all.unwrap_or(RuleNumbers::NONE), packet.boids.len());
        if of_all.is_none() {
            lanes.read_each(&pass.by_profile, packet.boids);
        }
        let mut rest = lanes.with_rule;
        if rest == 0 {
            return;
        }
        let column = output.results.next_column();
        while let Some(first) = lanes_of(rest).next() {
            let rule = pass.shared(lanes.places[first]).expect("the lane has a rule");
            let together = if lanes.are_alike {
                rest
            } else {
                let is_like = |&lane: &usize| {
                    lanes.places[lane] == lanes.places[first]
                        || pass.shared(lanes.places[lane]).is_some_and(|other| {
                            other.is_like(rule.priority, rule.key, &rule.groups)
                                && K::are_equal(&other.behavior, &rule.behavior)
                        })
                };
                lanes_of(rest).filter(is_like).fold(0, |bits, lane| bits | 1 << lane)
            };
            rest &= !together;
            let mut loan;
            let states = match &self.states {
                Some(states) if Self::HAS_STATE && rule.behavior.keeps_state() => {
                    states.prefetch(packet.later_boids());
                    loan = states.lend(packet.boids, together, rule.key);
                    Some(&mut loan)
                }
                _ => None,
            };
            let call = Call {
                behavior: &rule.behavior,
                priority: rule.priority,
                weights: &lanes.weights,
                capped: lanes.capped,
                boids: Boids {
                    states: packet.boids,
                    lanes: together,
                    settings: packet.settings,
                    ranges: &lanes.ranges.0,
                    context: &packet.snapshot.context,
                    world: packet.world,
                    stream: self.stream ^ u64::from(rule.key),
                },
                packet,
                sensed: packet
                    .request_of(first, requests.clone())
                    .unwrap_or(self.first_ray_pass + number),
            };
            output.pairs +=
                self.kind.steer(&call, LaneStates(states), &mut output.lists, column) as u64;
        }
    }

    fn commit_states(&mut self, world: &mut World) {
        if Self::HAS_STATE
            && let Some(states) = &mut self.states
        {
            states.commit(world);
        }
    }
}

/// The rules that the boids of a packet have in one pass.
struct LaneRules {
    weights: LaneArray,
    ranges: LaneArray,
    /// Where the rest of each lane's rule is.
    places: [u32; MOST_LANES],
    /// A bit for each lane that has a rule.
    with_rule: u32,
    /// A bit for each lane that sees only its nearest few.
    capped: u32,
    /// Whether all of `places` are the same.
    are_alike: bool,
}

impl LaneRules {
    #[inline(always)]
    fn all(numbers: RuleNumbers, count: usize) -> Self {
        Self {
            weights: LaneArray([numbers.weight; MOST_LANES]),
            ranges: LaneArray([numbers.sight.range(); MOST_LANES]),
            places: [numbers.shared; MOST_LANES],
            with_rule: if numbers.shared == NO_RULE { 0 } else { (1 << count) - 1 },
            capped: if numbers.sight.is_capped() { u32::MAX } else { 0 },
            are_alike: true,
        }
    }

    fn read_each(&mut self, by_profile: &[RuleNumbers], boids: &[BoidState]) {
        (self.with_rule, self.capped) = (0, 0);
        for (boid, lane) in boids.iter().zip(0..MOST_LANES) {
            let numbers = by_profile[boid.profile as usize];
            (self.weights.0[lane], self.ranges.0[lane]) = (numbers.weight, numbers.sight.range());
            self.places[lane] = numbers.shared;
            self.with_rule |= u32::from(numbers.shared != NO_RULE) << lane;
            self.capped |= u32::from(numbers.sight.is_capped()) << lane;
            self.are_alike &= numbers.shared == self.places[0];
        }
    }
}
