//! Lends a behavior the states of its boids, and takes them back.

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use flockwork_spatial::{MOST_LANES, prefetch};

use crate::snapshot::{BoidState, Snapshot, lanes_of};
use crate::steering::Behavior;
use crate::tasks::{chunks, lock};
use crate::{BoidId, RuleState};

/// The state of a boid that has no component to keep it in yet, with the key of its rule.
type Unstored<S> = (BoidId, Entity, u32, S);

/// The states of one behavior in the whole world.
pub(super) struct StateStore<B: Behavior> {
    stored: QueryState<&'static mut RuleState<B>>,
    unstored: Mutex<Vec<Unstored<B::State>>>,
}

impl<B: Behavior> StateStore<B> {
    pub fn new(world: &mut World) -> Self {
        Self { stored: world.query(), unstored: Mutex::default() }
    }

    /// Takes note of the entities that have gained or lost components.
    pub fn refresh(&mut self, world: &World) {
        self.stored.update_archetypes(world);
    }

    /// The states of the `boids` in `lanes`, under the rule with this `key`. They are looked up ahead
    /// of the work, so that the cache misses overlap.
    #[inline(never)]
    pub fn lend<'a>(
        &'a self,
        world: &'a World,
        boids: &'a [BoidState],
        lanes: u32,
        key: u32,
    ) -> Loan<'a, B> {
        let (query, mut stored) = (self.stored.query_manual(world), [None; MOST_LANES]);
        for lane in lanes_of(lanes) {
            stored[lane] = query.get_inner(boids[lane].entity()).ok();
            stored[lane].inspect(|state| prefetch(std::slice::from_ref(*state), 0));
        }
        Loan { store: self, boids, stored, key }
    }

    /// Makes this tick's states the current ones.
    pub fn commit(&mut self, world: &mut World) {
        let mut unstored = std::mem::take(&mut *lock(&self.unstored));
        // Inserting moves entities between tables, in an order that a user's systems can see.
        unstored.sort_unstable_by_key(|&(id, _, key, _)| (id, key));
        for (_, entity, key, state) in unstored {
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                entity.entry::<RuleState<B>>().or_default().get().stage(key, state);
            }
        }

        if self.stored.query(world).is_empty() {
            return;
        }
        let threads = world.resource::<Snapshot>().context.threads.clone();
        let columns = self.stored.query_mut(world).contiguous_iter_inner().into_iter().flatten();
        let tasks: Vec<_> = columns.flat_map(chunks).collect();
        threads
            .for_size(tasks.iter().map(|task| task.len()).sum())
            .for_each(tasks.into_iter(), |states| states.iter_mut().for_each(RuleState::commit));
    }
}

/// The states of some boids of a packet, under one rule.
pub(crate) struct Loan<'a, B: Behavior> {
    store: &'a StateStore<B>,
    boids: &'a [BoidState],
    stored: [Option<&'a RuleState<B>>; MOST_LANES],
    key: u32,
}

impl<B: Behavior> Loan<'_, B> {
    /// A copy of the state that the last tick left, or else the default.
    #[inline]
    pub fn get(&self, lane: usize) -> B::State {
        self.stored[lane].and_then(|stored| stored.of_rule(self.key)).cloned().unwrap_or_default()
    }

    /// Stores the state for the next tick.
    #[inline]
    pub fn put(&self, lane: usize, state: B::State) {
        let boid = &self.boids[lane];
        match self.stored[lane] {
            Some(stored) => stored.stage(self.key, state),
            None => lock(&self.store.unstored).push((boid.id(), boid.entity(), self.key, state)),
        }
    }
}
