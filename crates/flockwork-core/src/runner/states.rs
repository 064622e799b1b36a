//! Lends a behavior the states of its boids, and takes them back.
//!
//! The [`RuleState`] components are the truth. Behaviors change drafts of them, which last from tick to tick and are
//! read anew only where something else has changed a component. A boid whose one state is [blank](Behavior::IS_BLANK)
//! is passed over.

use std::sync::Mutex;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use flockwork_spatial::MOST_LANES;
use try_lock::Locked;

use super::drafts::{Draft, Drafts};
use super::packet::Packet;
use crate::snapshot::{BoidState, Snapshot, lanes_of};
use crate::steering::Behavior;
use crate::tasks::{CHUNK, chunks, lock};
use crate::{BoidId, RuleState};

/// The state of a boid that has no component to keep it in yet.
struct Newcomer<S> {
    id: BoidId,
    boid: Entity,
    key: u32,
    state: S,
}

/// The states of one behavior in the whole world.
pub(super) struct StateStore<B: Behavior> {
    components: QueryState<(Entity, &'static mut RuleState<B>)>,
    drafts: Drafts<B::State>,
    newcomers: Mutex<Vec<Newcomer<B::State>>>,
    last_commit: Commit,
    /// Whether no boid has several rules in this tick, so that blank states can be passed over.
    has_one_pass: bool,
}

/// When the drafts were written to the components, and to how many.
#[derive(Clone, Copy, Default)]
struct Commit {
    time: Tick,
    written: usize,
}

impl<B: Behavior> StateStore<B> {
    pub fn new(world: &mut World) -> Self {
        let (drafts, newcomers, last_commit) = Default::default();
        Self { components: world.query(), drafts, newcomers, last_commit, has_one_pass: false }
    }

    /// Brings the drafts up to date, for a tick with so many `passes`.
    pub fn refresh(&mut self, world: &mut World, passes: usize) {
        self.has_one_pass = passes == 1;
        let Commit { time: then, written } = self.last_commit;
        if written == 0 && self.components.query(world).is_empty() {
            return self.drafts.forget();
        }
        let tables = self.components.query_mut(world).contiguous_iter_inner().into_iter().flatten();
        let tables = Vec::from_iter(tables);
        let ticks = tables.iter().map(|(_, states)| states.changed_ticks_slice());
        let unchanged: usize = ticks.map(|all| all.iter().filter(|&&it| it == then).count()).sum();
        // Which components have gone is not known, and their drafts must not be found.
        let is_anew = unchanged != written || written == 0;
        if is_anew {
            self.drafts.forget();
        } else if unchanged == tables.iter().map(|(boids, _)| boids.len()).sum::<usize>() {
            return;
        }
        for (boids, states) in &tables {
            let rows = boids.iter().zip(states.iter()).zip(states.changed_ticks_slice());
            for ((&boid, state), _) in rows.filter(|&(_, &changed)| is_anew || changed != then) {
                self.drafts.set(boid, &state.states);
                self.note_if_blank(boid, state);
            }
        }
    }

    #[inline(always)]
    fn note_if_blank(&self, boid: Entity, state: &RuleState<B>) {
        if let Some(is_blank) = B::IS_BLANK {
            self.drafts.mark(boid, matches!(&state.states[..], [(0, only)] if is_blank(only)));
        }
    }

    #[inline(always)]
    fn passes_over(&self, boid: Entity) -> bool {
        B::IS_BLANK.is_some() && self.has_one_pass && self.drafts.is_blank(boid)
    }

    /// The states of these `lanes` of a `packet`, under the rule with this `key`. All are locked ahead of the work, since
    /// a lock keeps the processor from overlapping one boid's work with the next.
    #[inline(never)]
    pub fn lend<'a>(&'a self, packet: &Packet<'a>, lanes: u32, key: u32) -> Loan<'a, B> {
        let later = packet.later_boids().iter().map(BoidState::entity);
        later.filter(|&boid| !self.passes_over(boid)).for_each(|boid| self.drafts.prefetch(boid));
        let (boids, mut drafts) = (packet.boids, [const { None }; MOST_LANES]);
        let mut blank = 0;
        for lane in lanes_of(lanes) {
            match self.passes_over(boids[lane].entity()) {
                true => blank |= 1 << lane,
                false => drafts[lane] = self.drafts.get(boids[lane].entity()),
            }
        }
        Loan { store: self, boids, drafts, blank, key }
    }

    /// Makes this tick's states the current ones.
    pub fn commit(&mut self, world: &mut World) {
        self.last_commit.written = 0;
        if !self.components.query(world).is_empty() {
            self.write_components(world);
        }
        self.add_components(world);
    }

    fn write_components(&mut self, world: &mut World) {
        let (now, threads) =
            (world.change_tick(), world.resource::<Snapshot>().context.threads.clone());
        let tables = self.components.query_mut(world).contiguous_iter_inner().into_iter().flatten();
        let tasks = Vec::from_iter(
            tables.flat_map(|(boids, states)| boids.chunks(CHUNK).zip(chunks(states))),
        );
        let count = tasks.iter().map(|(boids, _)| boids.len()).sum();
        threads.for_size(count).for_each(tasks.into_iter(), |(boids, states)| {
            for (&boid, state) in boids.iter().zip(states).filter(|it| !self.passes_over(*it.0)) {
                let Some(mut draft) = self.drafts.get(boid) else { continue };
                draft.finish();
                match (&mut state.states[..], &draft.states[..]) {
                    ([old], [new]) => old.clone_from(new),
                    _ => state.states.clone_from(&draft.states),
                }
                self.note_if_blank(boid, state);
            }
        });
        self.last_commit = Commit { time: now, written: count };
    }

    fn add_components(&mut self, world: &mut World) {
        let mut newcomers = std::mem::take(&mut *lock(&self.newcomers));
        if !newcomers.is_empty() {
            // They are changed in the same tick of the world as the others, but have no drafts.
            self.last_commit.written = 0;
        }
        // Inserting moves entities between tables, in an order that a user's systems can see.
        newcomers.sort_unstable_by_key(|it| (it.id, it.key));
        for Newcomer { boid, key, state, .. } in newcomers {
            if let Ok(mut boid) = world.get_entity_mut(boid) {
                boid.entry::<RuleState<B>>().or_default().get_mut().states.push((key, state));
            }
        }
    }
}

/// The states of some boids of a packet, under one rule.
pub(super) struct Loan<'a, B: Behavior> {
    store: &'a StateStore<B>,
    boids: &'a [BoidState],
    /// A newcomer has none, and neither has a boid that is passed over.
    drafts: [Option<Locked<'a, Draft<B::State>>>; MOST_LANES],
    /// A bit for each lane that is passed over.
    blank: u32,
    key: u32,
}

impl<B: Behavior> Loan<'_, B> {
    /// Keeps the `state` of a lane that has no draft.
    #[inline(always)]
    fn keep(&self, lane: usize, state: &B::State) {
        if self.blank >> lane & 1 == 0 || B::IS_BLANK.is_none_or(|is_blank| !is_blank(state)) {
            self.add(lane, state.clone());
        }
    }

    #[cold]
    fn add(&self, lane: usize, state: B::State) {
        let (boid, key, drafts) = (&self.boids[lane], self.key, &self.store.drafts);
        if let Some(mut draft) = drafts.get(boid.entity()) {
            *draft.begin(key) = state;
            return drafts.mark(boid.entity(), false);
        }
        lock(&self.store.newcomers).push(Newcomer {
            id: boid.id(),
            boid: boid.entity(),
            key,
            state,
        });
    }
}

/// The states of the boids of a [`Call`](super::Call). Each may be changed once, and one that is not starts afresh
/// in the next tick. A behavior that keeps none gets default ones, which are dropped.
pub struct LaneStates<'a, 'b, B: Behavior>(pub(super) Option<&'a mut Loan<'b, B>>);

impl<B: Behavior> LaneStates<'_, '_, B> {
    /// Whether the changes are kept.
    #[inline(always)]
    pub fn are_kept(&self) -> bool {
        size_of::<B::State>() > 0 && self.0.is_some()
    }

    /// Lets `work` change the state in `lane`, which is that of the last tick or else the default.
    #[inline(always)]
    pub fn change<R>(&mut self, lane: usize, work: impl FnOnce(&mut B::State) -> R) -> R {
        let (mut loan, mut new) = (self.0.as_mut().filter(|_| size_of::<B::State>() > 0), None);
        let draft = loan.as_mut().and_then(|loan| Some((loan.drafts[lane].as_mut()?, loan.key)));
        let result = work(match draft {
            Some((draft, key)) => draft.begin(key),
            None => new.insert(B::State::default()),
        });
        if let Some((loan, state)) = loan.zip(new) {
            loan.keep(lane, &state);
        }
        result
    }

    /// The same for all the `lanes` at once. What `work` leaves in the others is dropped.
    #[inline(always)]
    pub(super) fn change_all(
        &mut self,
        lanes: u32,
        work: impl FnOnce(&mut [B::State; MOST_LANES]),
    ) {
        let mut states = <[B::State; MOST_LANES]>::default();
        let mut loan = self.0.as_mut().filter(|_| size_of::<B::State>() > 0);
        if let Some(loan) = &mut loan {
            for lane in lanes_of(lanes) {
                if let Some(draft) = &mut loan.drafts[lane] {
                    states[lane].clone_from(draft.begin(loan.key));
                }
            }
        }
        work(&mut states);
        let Some(loan) = loan else { return };
        for lane in lanes_of(lanes) {
            match &mut loan.drafts[lane] {
                Some(draft) => draft.latest().clone_from(&states[lane]),
                None => loan.keep(lane, &states[lane]),
            }
        }
    }
}
