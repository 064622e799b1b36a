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

use crate::snapshot::{BoidState, Roster, Snapshot, lanes_of};
use crate::steering::Behavior;
use crate::tasks::{CHUNK, lock};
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
    /// It counts the ticks from 1.
    tick: u32,
}

/// When the drafts were written to the components, and which entities had one.
#[derive(Clone, Copy, Default)]
struct Commit {
    time: Tick,
    /// The sum of their [`token`]s.
    holders: u64,
}

/// A number for an entity, such that sums of them tell sets of entities apart.
#[inline(always)]
fn token(entity: Entity) -> u64 {
    let bits = entity.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits ^ bits >> 29
}

/// The sums of the tokens of all the `boids`, and of those whose components were not `added` since `then`.
fn sums(boids: &[Entity], added: &[Tick], [then, now]: [Tick; 2]) -> [u64; 2] {
    boids.iter().zip(added).fold([0, 0], |[all, old], (&boid, added)| {
        let is_old = !added.is_newer_than(then, now);
        [all.wrapping_add(token(boid)), old.wrapping_add(token(boid) * u64::from(is_old))]
    })
}

impl<B: Behavior> StateStore<B> {
    pub fn new(world: &mut World) -> Self {
        let (drafts, newcomers, last_commit) = Default::default();
        Self {
            components: world.query(),
            drafts,
            newcomers,
            last_commit,
            has_one_pass: false,
            tick: 0,
        }
    }

    /// Whether any entity has ever had a state.
    pub fn is_known(&mut self, world: &World) -> bool {
        self.components.update_archetypes(world);
        self.components.matched_archetypes().next().is_some()
    }

    /// Brings the drafts up to date, for a tick with so many `passes`.
    pub fn refresh(&mut self, world: &mut World, passes: usize) {
        (self.has_one_pass, self.tick) = (passes == 1, self.tick.wrapping_add(1).max(1));
        let (Commit { time: then, holders }, now) = (self.last_commit, world.change_tick());
        if holders == 0 && self.components.query(world).is_empty() {
            return self.drafts.forget();
        }
        let tables = self.components.query_mut(world).contiguous_iter_inner().into_iter().flatten();
        let tables = Vec::from_iter(tables);
        let each = tables
            .iter()
            .map(|(boids, states)| sums(boids, states.added_ticks_slice(), [then, now]));
        let [all, old] =
            each.fold([0_u64; 2], |a, b| [a[0].wrapping_add(b[0]), a[1].wrapping_add(b[1])]);
        self.last_commit.holders = all;
        // Which components have gone is not known, and their drafts must not be found.
        let is_anew = old != holders || holders == 0;
        if is_anew {
            self.drafts.forget();
        }
        let is_stale = |changed: &Tick| is_anew | changed.is_newer_than(then, now);
        for (boids, states) in &tables {
            let changes = states.changed_ticks_slice();
            if changes.iter().fold(false, |any, it| any | is_stale(it)) {
                for ((&boid, state), _) in
                    boids.iter().zip(states.iter()).zip(changes).filter(|it| is_stale(it.1))
                {
                    self.drafts.set(boid, &state.states);
                    self.note_if_blank(boid, state);
                }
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

    /// Starts to fetch the drafts of `boids`.
    #[inline(never)]
    pub fn prefetch(&self, boids: &[BoidState]) {
        let boids = boids.iter().map(BoidState::entity);
        boids.filter(|&boid| !self.passes_over(boid)).for_each(|boid| self.drafts.prefetch(boid));
    }

    /// Leaves the states of these `lanes` of some `boids` as they are in this tick.
    pub fn keep(&self, boids: &[BoidState], lanes: u32) {
        lanes_of(lanes).for_each(|lane| self.drafts.keep(boids[lane].entity(), self.tick));
    }

    /// The states of these `lanes` of some `boids`, under the rule with this `key`. All are locked ahead of the work, since
    /// a lock keeps the processor from overlapping one boid's work with the next.
    #[inline(never)]
    pub fn lend<'a>(&'a self, boids: &'a [BoidState], lanes: u32, key: u32) -> Loan<'a, B> {
        let mut drafts = [const { None }; MOST_LANES];
        let mut blank = 0;
        for lane in lanes_of(lanes) {
            match self.passes_over(boids[lane].entity()) {
                true => blank |= 1 << lane,
                false => drafts[lane] = self.drafts.get(boids[lane].entity()),
            }
        }
        Loan { store: self, boids, drafts, blank, key }
    }

    /// Makes this tick's states the current ones. Those of the boids that the `roster` has spared stay as they are.
    pub fn commit(&mut self, world: &mut World, roster: &Roster) {
        self.last_commit.time = world.change_tick();
        if self.last_commit.holders != 0 {
            self.write_components(world, roster);
        }
        self.add_components(world);
    }

    fn write_components(&mut self, world: &mut World, roster: &Roster) {
        let (now, threads) =
            (world.change_tick(), world.resource::<Snapshot>().context.threads.clone());
        let tables = self.components.query_mut(world).contiguous_iter_inner().into_iter().flatten();
        let mut tables =
            Vec::from_iter(tables.map(|(boids, states)| {
                (boids, ContiguousMut::bypass_change_detection_split(states))
            }));
        let count = tables.iter().map(|(boids, _)| boids.len()).sum();
        let tasks = Vec::from_iter(tables.iter_mut().flat_map(|(boids, (states, ticks))| {
            boids
                .chunks(CHUNK)
                .zip(states.chunks_mut(CHUNK))
                .zip(ticks.changed_mut().chunks_mut(CHUNK))
        }));
        threads.for_size(count).for_each(tasks.into_iter(), |((boids, states), changes)| {
            let is_lent = |&row: &usize| {
                let boid = boids[row];
                roster.spared(boid).is_none()
                    && !self.drafts.is_kept(boid, self.tick)
                    && !self.passes_over(boid)
            };
            let (mut rows, mut count) = ([0; CHUNK], 0);
            for row in 0..boids.len() {
                rows[count % CHUNK] = row as u16;
                count += usize::from(is_lent(&row));
            }
            let mut later = rows[..count].chunks(MOST_LANES).skip(1);
            for rows in rows[..count].chunks(MOST_LANES) {
                for row in later.next().into_iter().flatten().map(|&it| usize::from(it)) {
                    self.drafts.prefetch(boids[row]);
                    flockwork_spatial::prefetch(states, row);
                }
                // A lock waits for all that is being written, so several are taken at a time.
                let mut drafts = [const { None }; MOST_LANES];
                drafts
                    .iter_mut()
                    .zip(rows)
                    .for_each(|(draft, &row)| *draft = self.drafts.get(boids[usize::from(row)]));
                for (draft, row) in drafts.iter_mut().zip(rows.iter().map(|&it| usize::from(it))) {
                    let (Some(draft), state) = (draft, &mut states[row]) else { continue };
                    draft.finish(B::LASTING);
                    match (&mut state.states[..], &draft.states[..]) {
                        ([old], [new]) => old.clone_from(new),
                        _ => state.states.clone_from(&draft.states),
                    }
                    changes[row] = now;
                    self.note_if_blank(boids[row], state);
                }
            }
        });
    }

    fn add_components(&mut self, world: &mut World) {
        let mut newcomers = std::mem::take(&mut *lock(&self.newcomers));
        // Inserting moves entities between tables, in an order that a user's systems can see.
        newcomers.sort_unstable_by_key(|it| (it.id, it.key));
        for Newcomer { boid, key, state, .. } in newcomers {
            let Ok(mut entity) = world.get_entity_mut(boid) else { continue };
            if !entity.contains::<RuleState<B>>() {
                self.last_commit.holders = self.last_commit.holders.wrapping_add(token(boid));
            }
            let mut component = entity.entry::<RuleState<B>>().or_default().into_mut();
            component.states.push((key, state));
            self.drafts.set(boid, &component.states);
            self.note_if_blank(boid, &component);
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
