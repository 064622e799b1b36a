//! Finds the rules of a behavior on flocks, on boids and on the entities that are attached to those.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use crate::snapshot::{Profile, Snapshot};
use crate::steering::Behavior;
use crate::steering::rule::RuleNumber;
use crate::{Rule, Rules};

/// Marks the key of a rule that is attached to a boid, not to its flock.
pub(super) const ATTACHED_TO_BOID: u32 = 1 << 31;

/// A rule on an entity.
pub(super) struct HeldRule<'w, B: Behavior> {
    pub holder: Entity,
    pub rule: &'w Rule<B>,
    /// Tells the rule from a boid's others for this behavior.
    pub key: u32,
    /// Whether it has been written since the last tick.
    pub is_changed: bool,
}

impl<B: Behavior> Copy for HeldRule<'_, B> {}

impl<B: Behavior> Clone for HeldRule<'_, B> {
    fn clone(&self) -> Self {
        *self
    }
}

/// The entities and the rules in a table.
struct RuleTable<'w, B: Behavior> {
    holders: &'w [Entity],
    rules: &'w [Rule<B>],
    added: &'w [Tick],
    changed: &'w [Tick],
}

/// The table and the row that the next boid is expected in.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor {
    table: usize,
    row: usize,
}

pub(super) type RuleQuery<B> = (Entity, Ref<'static, Rule<B>>);

/// The rules of one behavior, on whatever entities they are.
pub(super) struct HeldRules<'w, B: Behavior> {
    world: &'w World,
    rules: Query<'w, 'w, RuleQuery<B>>,
    /// The tables that have the rule, by their numbers, if any boid has a profile of its own.
    tables: Vec<Option<RuleTable<'w, B>>>,
    /// The rule on each flock, by group.
    pub of_flocks: Vec<Option<HeldRule<'w, B>>>,
    last_run: Tick,
    this_run: Tick,
}

impl<'w, B: Behavior> HeldRules<'w, B> {
    pub fn new(
        world: &'w World,
        snapshot: &'w Snapshot,
        rules: Query<'w, 'w, RuleQuery<B>>,
    ) -> Self {
        let mut tables = Vec::new();
        if !snapshot.origins.is_empty() {
            tables.resize_with(world.storages().tables.len(), || None);
            for (holders, rules) in rules.contiguous_iter_inner().into_iter().flatten() {
                let (added, changed) = (rules.added_ticks_slice(), rules.changed_ticks_slice());
                let rules = rules.into_inner();
                if let Some(place) = holders.first().and_then(|&first| place_of(world, first)) {
                    tables[place.table] = Some(RuleTable { holders, rules, added, changed });
                }
            }
        }
        let (last_run, this_run) = (world.last_change_tick(), world.read_change_tick());
        let mut all = Self { world, rules, tables, of_flocks: Vec::new(), last_run, this_run };
        let flocks = &snapshot.profiles[..=snapshot.groups.len()];
        all.of_flocks = flocks.iter().map(|profile| all.held_by(profile.flock?)).collect();
        all
    }

    #[inline(never)]
    fn held_by(&self, holder: Entity) -> Option<HeldRule<'w, B>> {
        let (_, rule) = self.rules.get_inner(holder).ok()?;
        Some(HeldRule { holder, is_changed: rule.is_changed(), rule: rule.into_inner(), key: 0 })
    }

    /// The rule on `boid`, which is found quickly if boids come in the order of their table.
    #[inline(always)]
    pub fn of_boid(&self, boid: Entity, cursor: &mut Cursor) -> Option<HeldRule<'w, B>> {
        let table_at = |cursor: Cursor| self.tables.get(cursor.table)?.as_ref();
        if table_at(*cursor).and_then(|table| table.holders.get(cursor.row)) != Some(&boid) {
            *cursor = place_of(self.world, boid)?;
        }
        let (table, row) = (table_at(*cursor)?, cursor.row);
        cursor.row += 1;
        let is_changed = self.is_new(table.changed[row]);
        Some(HeldRule { holder: boid, rule: &table.rules[row], key: 0, is_changed })
    }

    /// The attached rule of `profile` that has this `number` among those of the behavior.
    #[inline(never)]
    pub fn attached(&self, profile: &Profile, number: usize) -> Option<HeldRule<'w, B>> {
        let (entity, key) =
            attached(self.world, profile, number, &|it| self.held_by(it).is_some())?;
        Some(HeldRule { key, ..self.held_by(entity)? })
    }

    /// Whether something that happened at this `time` has happened since the last tick.
    #[inline(always)]
    pub fn is_new(&self, time: Tick) -> bool {
        time.is_newer_than(self.last_run, self.this_run)
    }

    /// Counts the rules that single boids could have.
    pub fn census(&self) -> RuleCensus {
        let mut census = RuleCensus::default();
        for table in self.tables.iter().flatten() {
            census.all += table.holders.len();
            census.added += count_newer(table.added, self.last_run, self.this_run);
            census.changed += count_newer(table.changed, self.last_run, self.this_run);
        }
        census
    }
}

/// How many rules there are, and how many of them were added or written since the last tick.
#[derive(Default)]
pub(super) struct RuleCensus {
    pub all: usize,
    pub added: usize,
    pub changed: usize,
}

#[inline(never)]
fn count_newer(times: &[Tick], last_run: Tick, this_run: Tick) -> usize {
    times.iter().map(|time| u32::from(time.is_newer_than(last_run, this_run))).sum::<u32>() as usize
}

#[inline(never)]
fn place_of(world: &World, entity: Entity) -> Option<Cursor> {
    let place = world.get_entity(entity).ok()?.location();
    Some(Cursor { table: place.table_id.as_usize(), row: place.table_row.index() })
}

/// Of the entities that are attached to the flock and to the boid of `profile`, the one with this
/// `number` among those that `have_rule`, and its key.
fn attached(
    world: &World,
    profile: &Profile,
    number: usize,
    have_rule: &dyn Fn(Entity) -> bool,
) -> Option<(Entity, u32)> {
    let owners = [profile.flock, profile.ruled_boid].into_iter().zip([0, ATTACHED_TO_BOID]);
    let mut all = owners.flat_map(|(owner, side)| {
        let entities =
            owner.and_then(|owner| world.get::<Rules>(owner)).into_iter().flat_map(Rules::iter);
        let holders = entities.filter(|&entity| have_rule(entity));
        holders.filter_map(move |entity| Some((entity, side | world.get::<RuleNumber>(entity)?.0)))
    });
    all.nth(number)
}
