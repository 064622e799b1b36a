//! Finds out which rule each boid follows, and runs it.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy_ecs::prelude::*;
use flockwork_spatial::{BLOCK, Groups, Query as Search, Request};

use super::kinds::Kind;
use super::registry::Job;
use super::{Block, Results};
use crate::behavior::{Behavior, BoidState};
use crate::fault::Faults;
use crate::tick::{CHUNK, Profile, Snapshot, lock};
use crate::{
    BoidId, BoidSettings, FaultKind, Perception, Random, Rule, RuleOf, RuleState, Rules, Sees,
    SettingError,
};

/// A rule as it applies to the boids of one profile.
struct Binding<B> {
    behavior: B,
    weight: f32,
    priority: Option<u8>,
    search: Option<Search>,
}

struct Instance<B> {
    /// By profile.
    bindings: Vec<Option<Binding<B>>>,
    keeps_state: bool,
    stream: u64,
}

type Newcomer<B> = (BoidId, Entity, usize, <B as Behavior>::State);

pub(super) struct BehaviorJob<K: Kind> {
    kind: K,
    /// First the rule on the boid or its flock, then the attached ones.
    instances: Vec<Instance<K::Behavior>>,
    rules: QueryState<&'static Rule<K::Behavior>>,
    owners: QueryState<&'static RuleOf, With<Rule<K::Behavior>>>,
    states: QueryState<&'static RuleState<K::Behavior>>,
    /// The states of boids that have no component to keep them in yet.
    newcomers: Mutex<Vec<Newcomer<K::Behavior>>>,
}

impl<B: Behavior, K: Kind<Behavior = B>> BehaviorJob<K> {
    pub fn new(world: &mut World) -> Self {
        Self {
            kind: K::default(),
            instances: Vec::new(),
            rules: world.query(),
            owners: world.query_filtered(),
            states: world.query(),
            newcomers: Mutex::default(),
        }
    }
}

impl<B: Behavior, K: Kind<Behavior = B>> Job for BehaviorJob<K> {
    fn name(&self) -> &'static str {
        B::NAME
    }

    fn bind(&mut self, world: &World, snapshot: &Snapshot) -> usize {
        if self.rules.query(world).is_empty() {
            self.instances.clear();
            return 0;
        }
        self.states.update_archetypes(world);
        let any_attached = !self.owners.query(world).is_empty();
        let binder =
            Binder::<K>::new(world, snapshot, self.rules.query_manual(world), any_attached);
        let mut count = 0;
        loop {
            if self.instances.len() == count {
                let stream =
                    Random::keyed(B::NAME.bytes().map(u64::from).chain([count as u64])).bits();
                self.instances.push(Instance { bindings: Vec::new(), keeps_state: false, stream });
            }
            let more = binder.bind_instance(count, &mut self.instances[count]);
            count += 1;
            if !more {
                break;
            }
        }
        self.kind.prepare(world, snapshot);
        count
    }

    fn ask<'a>(&'a self, instance: usize, boids: &[BoidState], request: &mut Request<'a>) {
        let bindings = &self.instances[instance].bindings;
        request.among = self.kind.among();
        for (query, boid) in request.queries.iter_mut().zip(boids) {
            *query = bindings[boid.profile as usize]
                .as_ref()
                .and_then(|binding| binding.search.as_ref());
        }
    }

    fn steer(&self, number: usize, block: &Block, request: usize, results: &mut Results) {
        let instance = &self.instances[number];
        let binding = |boid: &BoidState| instance.bindings[boid.profile as usize].as_ref();
        // Looked up ahead of the work, so that their cache misses overlap.
        let mut states = [None; BLOCK];
        if instance.keeps_state {
            let stored = self.states.query_manual(block.world);
            for (state, boid) in states.iter_mut().zip(block.boids) {
                *state = binding(boid).and_then(|_| stored.get_inner(boid.entity()).ok());
            }
        }
        for (member, boid) in block.boids.iter().enumerate() {
            let Some(Binding { behavior, weight, priority, search }) = binding(boid) else {
                continue;
            };
            let view = block.view(boid, search.as_ref().map(Search::range), instance.stream);
            let neighbors = block.search.neighbors(request, member);
            let keeps_state = instance.keeps_state && behavior.keeps_state();
            let mut stored = states[member].filter(|_| keeps_state).map(|state| state.lock(number));
            let mut fresh = B::State::default();
            let state = stored.as_mut().map_or(&mut fresh, |states| &mut states[number]);

            let result = self.kind.evaluate(behavior, &view, state, neighbors, block.snapshot);
            let result =
                result.weighted(*weight).with_priority(priority.unwrap_or(result.priority()));
            results.push(member, result, neighbors.len());
            if keeps_state && stored.is_none() {
                lock(&self.newcomers).push((boid.id(), boid.entity(), number, fresh));
            }
        }
    }

    fn finish(&mut self, world: &mut World) {
        let mut newcomers = std::mem::take(&mut *lock(&self.newcomers));
        // Inserting moves entities between tables, in an order that a user's systems can see.
        newcomers.sort_unstable_by_key(|&(id, ..)| id);
        for (_, entity, instance, state) in newcomers {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.entry::<RuleState<B>>().or_default().get().lock(instance)[instance] = state;
            }
        }
    }
}

/// A rule and the entity that holds it.
type Held<'w, B> = (Entity, &'w Rule<B>);

struct Binder<'w, K: Kind> {
    world: &'w World,
    snapshot: &'w Snapshot,
    rules: Query<'w, 'w, &'static Rule<K::Behavior>>,
    /// By group, the flock's own rule.
    of_flocks: Vec<Option<Held<'w, K::Behavior>>>,
    any_attached: bool,
}

impl<'w, B: Behavior, K: Kind<Behavior = B>> Binder<'w, K> {
    fn new(
        world: &'w World,
        snapshot: &'w Snapshot,
        rules: Query<'w, 'w, &'static Rule<B>>,
        any_attached: bool,
    ) -> Self {
        let mut binder = Self { world, snapshot, rules, of_flocks: Vec::new(), any_attached };
        let flocks = &snapshot.profiles[..=snapshot.groups.len()];
        binder.of_flocks = flocks.iter().map(|profile| binder.held_by(profile.flock?)).collect();
        binder
    }

    #[inline]
    fn held_by(&self, entity: Entity) -> Option<Held<'w, B>> {
        Some((entity, self.rules.get_inner(entity).ok()?))
    }

    fn attached(&self, profile: &Profile) -> impl Iterator<Item = Held<'w, B>> {
        let owners = [profile.flock, profile.ruled_boid].into_iter().flatten();
        let entities =
            owners.filter_map(|owner| self.world.get::<Rules>(owner)).flat_map(Rules::iter);
        entities.filter_map(|entity| self.held_by(entity))
    }

    /// Returns whether any profile has a later instance.
    fn bind_instance(&self, number: usize, instance: &mut Instance<B>) -> bool {
        let (more, keeps_state) = (AtomicBool::new(false), AtomicBool::new(false));
        let profiles = &self.snapshot.profiles;
        instance.bindings.resize_with(profiles.len(), || None);
        let tasks = profiles.chunks(CHUNK).zip(instance.bindings.chunks_mut(CHUNK));
        self.snapshot.frame.threads.for_each(tasks, |(profiles, bindings)| {
            let (mut any_more, mut any_state) = (false, false);
            for (profile, binding) in profiles.iter().zip(bindings) {
                let held = match number.checked_sub(1) {
                    Some(attached) => self.attached(profile).nth(attached),
                    None => (profile.ruled_boid.and_then(|boid| self.held_by(boid)))
                        .or(self.of_flocks[profile.group as usize]),
                };
                *binding = held.and_then(|held| self.bind(held, profile));
                any_state |= binding.as_ref().is_some_and(|binding| binding.behavior.keeps_state());
                any_more |= self.any_attached && self.attached(profile).nth(number).is_some();
            }
            more.fetch_or(any_more, Ordering::Relaxed);
            keeps_state.fetch_or(any_state, Ordering::Relaxed);
        });
        instance.keeps_state = keeps_state.into_inner();
        more.into_inner()
    }

    #[inline]
    fn bind(&self, (holder, rule): Held<B>, profile: &Profile) -> Option<Binding<B>> {
        let settings = profile.settings.as_ref().filter(|_| rule.enabled)?;
        match Self::checked_query(rule, settings) {
            Ok(query) => Some(Binding {
                behavior: rule.behavior.clone(),
                weight: rule.weight,
                priority: rule.priority,
                search: query.map(|query| self.search(&query, profile.group)),
            }),
            Err(error) => {
                self.world
                    .resource::<Faults>()
                    .report(Some(holder), FaultKind::Rule(error.inside(B::NAME)));
                None
            }
        }
    }

    #[inline]
    fn checked_query(
        rule: &Rule<B>,
        settings: &BoidSettings,
    ) -> Result<Option<Perception>, SettingError> {
        rule.validate(settings)?;
        let query = K::query(&rule.behavior, settings).map(|query| rule.narrow(query));
        query.as_ref().map_or(Ok(()), Perception::validate_derived)?;
        Ok(query)
    }

    #[inline]
    fn search(&self, query: &Perception, own: u32) -> Search {
        let groups = match &query.sees {
            None | Some(Sees::All) => Groups::ALL,
            // With one flock this asks the same, and can share its answer with rules that see all.
            Some(Sees::Own) if self.snapshot.index.only_group().is_some() => Groups::ALL,
            Some(Sees::Own) => Groups::one(own),
            Some(Sees::Flocks(flocks)) => {
                flocks.iter().filter_map(|flock| self.snapshot.groups.get(flock).copied()).collect()
            }
        };
        let nearest = query.nearest.map_or(usize::MAX, |nearest| nearest as usize);
        Search::new(query.range).with_fov(query.fov).with_nearest(nearest).with_groups(groups)
    }
}
