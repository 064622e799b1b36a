//! Finds out which rule each profile follows.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::prelude::*;
use flockwork_spatial::{Groups, Sight};

use super::kinds::BehaviorKind;
use super::pass::{OF_BOID, Pass, RuleNumbers, SharedRule};
use crate::fault::Faults;
use crate::snapshot::{Profile, Snapshot};
use crate::steering::Behavior;
use crate::steering::rule::RuleNumber;
use crate::tasks::CHUNK;
use crate::{FaultKind, Perception, Rule, Rules, Sees, SettingError};

/// Marks the key of a rule that is attached to a boid, not to its flock.
const ATTACHED_TO_BOID: u32 = 1 << 31;

/// A rule, the entity that holds it, and its key.
type HeldRule<'w, B> = (Entity, &'w Rule<B>, u32);

/// The entities and the rules in a table, from some row on.
type RuleCursor<'w, B> = (&'w [Entity], &'w [Rule<B>]);

pub(super) struct RuleResolver<'w, K: BehaviorKind> {
    world: &'w World,
    snapshot: &'w Snapshot,
    rules: Query<'w, 'w, (Entity, &'static Rule<K::Behavior>)>,
    /// The columns of the tables that have the rule, by table, if any boid has a profile of its own.
    tables: Vec<RuleCursor<'w, K::Behavior>>,
    /// The rule on each flock, by group.
    of_flocks: Vec<Option<HeldRule<'w, K::Behavior>>>,
    any_attached: bool,
}

impl<'w, B: Behavior, K: BehaviorKind<Behavior = B>> RuleResolver<'w, K> {
    pub fn new(
        world: &'w World,
        snapshot: &'w Snapshot,
        rules: Query<'w, 'w, (Entity, &'static Rule<B>)>,
        any_attached: bool,
    ) -> Self {
        let mut tables = Vec::new();
        if snapshot.profiles.len() > snapshot.shared_profiles
            && let Ok(columns) = rules.contiguous_iter_inner()
        {
            tables.resize(world.storages().tables.len(), RuleCursor::default());
            for (entities, rules) in columns {
                if let Some((table, _)) = entities.first().and_then(|&first| place_of(world, first))
                {
                    tables[table] = (entities, rules);
                }
            }
        }
        let mut resolver =
            Self { world, snapshot, rules, tables, of_flocks: Vec::new(), any_attached };
        let flocks = &snapshot.profiles[..=snapshot.groups.len()];
        resolver.of_flocks =
            flocks.iter().map(|profile| resolver.held_by(profile.flock?)).collect();
        resolver
    }

    #[inline(never)]
    fn held_by(&self, entity: Entity) -> Option<HeldRule<'w, B>> {
        Some((entity, self.rules.get_inner(entity).ok()?.1, 0))
    }

    /// The rule on `boid`, which is found quickly if boids come in the order of their table.
    #[inline(always)]
    fn rule_of(&self, boid: Entity, cursor: &mut RuleCursor<'w, B>) -> Option<&'w Rule<B>> {
        if cursor.0.first() != Some(&boid) {
            let Some(found) = self.cursor_at(boid) else { return Some(self.held_by(boid)?.1) };
            *cursor = found;
        }
        cursor.0.split_off_first();
        cursor.1.split_off_first()
    }

    #[inline(never)]
    fn cursor_at(&self, boid: Entity) -> Option<RuleCursor<'w, B>> {
        let (table, row) = place_of(self.world, boid)?;
        let (entities, rules) = self.tables.get(table).filter(|columns| row < columns.0.len())?;
        Some((&entities[row..], &rules[row..]))
    }

    /// The attached rule of `profile` that has this `number` among those of the behavior.
    #[inline(never)]
    fn attached(&self, profile: &Profile, number: usize) -> Option<HeldRule<'w, B>> {
        let (entity, key) =
            attached(self.world, profile, number, &|entity| self.rules.contains(entity))?;
        Some((entity, self.held_by(entity)?.1, key))
    }

    /// Returns whether any profile has a rule for a later pass.
    pub fn resolve_pass(&self, number: usize, pass: &mut Pass<B>) -> bool {
        let Snapshot { profiles, shared_profiles, context, .. } = self.snapshot;
        let Pass { by_profile, by_kin, of_flocks, of_boids } = pass;
        by_profile.resize(profiles.len(), RuleNumbers::NONE);
        let (shared, individual) = profiles.split_at(*shared_profiles);
        let (shared_numbers, individual_numbers) = by_profile.split_at_mut(*shared_profiles);
        of_flocks.clear();
        for (profile, numbers) in shared.iter().zip(&mut *shared_numbers) {
            *numbers = self.resolve(number, profile, None, (of_flocks, 0));
        }

        let are_mixed = Vec::from_iter(shared.iter().map(|_| AtomicBool::new(false)));
        of_boids.resize_with(individual.len().div_ceil(CHUNK), Vec::new);
        let tasks = individual.chunks(CHUNK).zip(individual_numbers.chunks_mut(CHUNK));
        let lists = of_boids.iter_mut().zip((OF_BOID..).step_by(CHUNK));
        context.threads.for_each(tasks.zip(lists), |((profiles, numbers), (list, first))| {
            let (mut cursor, mut last_group) = (RuleCursor::default(), u32::MAX);
            let (mut of_flock, mut model) = (None, None);
            list.clear();
            for (profile, numbers) in profiles.iter().zip(numbers) {
                if profile.group != last_group {
                    let place = shared_numbers[profile.group as usize].shared;
                    (last_group, of_flock) =
                        (profile.group, of_flocks.get(place as usize).map(|it| (place, it)));
                    model = self.of_flocks[profile.group as usize]
                        .filter(|_| number == 0)
                        .zip(of_flock);
                }
                *numbers = model
                    .and_then(|((_, rule, _), shared)| {
                        self.like_its_flock(profile, &mut cursor, rule, shared)
                    })
                    .unwrap_or_else(|| self.resolve(number, profile, of_flock, (list, first)));
                let group = profile.group as usize;
                if *numbers != shared_numbers[group] && !are_mixed[group].load(Relaxed) {
                    are_mixed[group].store(true, Relaxed);
                }
            }
        });
        by_kin.clear();
        by_kin.extend(
            shared_numbers
                .iter()
                .zip(are_mixed)
                .map(|(&it, is_mixed)| (!is_mixed.into_inner()).then_some(it)),
        );
        self.any_attached && profiles.iter().any(|profile| self.attached(profile, number).is_some())
    }

    /// The numbers of a boid whose rule is valid and differs from its flock's in nothing else. That is
    /// the common case, and needs no copy of the behavior.
    #[inline(always)]
    fn like_its_flock(
        &self,
        profile: &Profile,
        cursor: &mut RuleCursor<'w, B>,
        flock_rule: &'w Rule<B>,
        (place, shared): (u32, &SharedRule<B>),
    ) -> Option<RuleNumbers> {
        let own = profile.ruled_boid.and_then(|boid| self.rule_of(boid, cursor));
        let (rule, settings) = (own.unwrap_or(flock_rule), &profile.settings);
        let is_like = own.is_none_or(|own| {
            own.enabled
                && own.priority == shared.priority
                && own.validate_own().is_ok()
                && K::are_equal(&own.behavior, &flock_rule.behavior)
        });
        if !(is_like && profile.is_steered && shared.behavior.validate(settings).is_ok()) {
            return None;
        }
        let mut sight = Sight::new(settings.perception().range);
        if let Some(query) = K::query(&shared.behavior, settings) {
            let is_same = match rule.sees.as_ref().or(query.sees.as_ref()) {
                None | Some(Sees::All) => shared.groups.as_ref() == Some(&Groups::ALL),
                Some(Sees::Own) => shared.groups.as_ref() == Some(&Groups::OWN),
                Some(Sees::Flocks(_)) => false,
            };
            sight = sight_of(rule, &query).ok().filter(|_| is_same)?;
        }
        Some(RuleNumbers { shared: place, weight: rule.weight, sight })
    }

    /// The numbers of `profile` in a `pass`. A rule that is like neither its flock's nor the last one
    /// goes into `list`, whose first place has the number `first`.
    #[inline(never)]
    fn resolve(
        &self,
        pass: usize,
        profile: &Profile,
        of_flock: Option<(u32, &SharedRule<B>)>,
        list: (&mut Vec<SharedRule<B>>, u32),
    ) -> RuleNumbers {
        let held = match pass.checked_sub(1) {
            Some(attached) => self.attached(profile, attached),
            None => (profile.ruled_boid.and_then(|boid| self.held_by(boid)))
                .or(self.of_flocks[profile.group as usize]),
        };
        let Some(held) = held.filter(|held| profile.is_steered && held.1.enabled) else {
            return RuleNumbers::NONE;
        };
        self.resolve_held(held, profile, of_flock, list).unwrap_or_else(|error| {
            self.report(held.0, error);
            RuleNumbers::NONE
        })
    }

    #[inline(always)]
    fn resolve_held(
        &self,
        (holder, rule, key): HeldRule<B>,
        profile: &Profile,
        of_flock: Option<(u32, &SharedRule<B>)>,
        (list, first): (&mut Vec<SharedRule<B>>, u32),
    ) -> Result<RuleNumbers, SettingError> {
        let settings = &profile.settings;
        if K::CONSTRAINS {
            settings.require_plane()?;
        }
        let is_inherited = Some(holder) != profile.ruled_boid && key & ATTACHED_TO_BOID == 0;
        // A boid that has only settings of its own borrows the behavior that its flock has prepared.
        let mut prepared = None;
        let behavior = match of_flock.filter(|_| is_inherited) {
            Some((_, shared)) => shared.behavior.validate(settings).map(|()| &shared.behavior)?,
            None => prepared.insert(rule.prepared(self.world, settings)?),
        };
        let (mut sight, mut groups) = (Sight::new(settings.perception().range), None);
        if let Some(query) = K::query(behavior, settings) {
            sight = sight_of(rule, &query)?;
            groups = Some(self.groups(rule.sees.as_ref().or(query.sees.as_ref())));
        }

        let is_like = |other: &SharedRule<B>| {
            other.is_like(rule.priority, key, &groups)
                && (std::ptr::eq(&other.behavior, behavior)
                    || K::are_equal(&other.behavior, behavior))
        };
        let shared = match of_flock {
            Some((place, shared)) if is_like(shared) => place,
            _ => {
                if !list.last().is_some_and(is_like) {
                    let behavior = behavior.clone();
                    list.push(SharedRule { behavior, priority: rule.priority, key, groups });
                }
                first + list.len() as u32 - 1
            }
        };
        Ok(RuleNumbers { shared, weight: rule.weight, sight })
    }

    #[inline(always)]
    fn groups(&self, sees: Option<&Sees>) -> Groups {
        match sees {
            None | Some(Sees::All) => Groups::ALL,
            Some(Sees::Own) => Groups::OWN,
            Some(Sees::Flocks(flocks)) => self.snapshot.groups_of(flocks),
        }
    }

    #[cold]
    fn report(&self, holder: Entity, error: SettingError) {
        self.world
            .resource::<Faults>()
            .report(Some(holder), FaultKind::Rule(error.inside(B::NAME)));
    }
}

/// How far, how wide and for how many a `rule` looks, given its behavior's `query`.
#[inline(always)]
fn sight_of<B: Behavior>(rule: &Rule<B>, query: &Perception) -> Result<Sight, SettingError> {
    let (range, fov) = (rule.range.unwrap_or(query.range), rule.fov.unwrap_or(query.fov));
    let nearest = rule.nearest.or(query.nearest);
    Perception::validate_derived(range, fov, nearest)?;
    Ok(Sight::new(range).with_fov(fov).with_nearest(nearest.map_or(usize::MAX, |it| it as usize)))
}

/// The table and the row of `entity`.
fn place_of(world: &World, entity: Entity) -> Option<(usize, usize)> {
    let place = world.get_entity(entity).ok()?.location();
    Some((place.table_id.as_usize(), place.table_row.index()))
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
