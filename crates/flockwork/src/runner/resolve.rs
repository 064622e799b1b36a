//! Finds out which rule each profile follows.

use std::sync::atomic::{AtomicBool, Ordering};

use bevy_ecs::prelude::*;
use flockwork_spatial::{Groups, Query as Search};

use super::kinds::BehaviorKind;
use crate::fault::Faults;
use crate::snapshot::{Profile, Snapshot};
use crate::steering::Behavior;
use crate::steering::rule::RuleNumber;
use crate::tasks::CHUNK;
use crate::{BoidSettings, FaultKind, Perception, Rule, Rules, Sees, SettingError};

/// A rule as it applies to the boids of one profile.
pub(super) struct ResolvedRule<B> {
    pub behavior: B,
    pub weight: f32,
    pub priority: Option<u8>,
    pub range: f32,
    /// The key tells the rule from the boid's others for this behavior.
    pub key: u32,
    pub search: Option<Search>,
}

pub(super) struct Pass<B> {
    /// The rule of each profile, if it has one in this pass.
    pub rules_by_profile: Vec<Option<ResolvedRule<B>>>,
    pub keeps_state: bool,
}

/// A rule, the entity that holds it, and its key.
type HeldRule<'w, B> = (Entity, &'w Rule<B>, u32);

pub(super) struct RuleResolver<'w, K: BehaviorKind> {
    world: &'w World,
    snapshot: &'w Snapshot,
    rules: Query<'w, 'w, &'static Rule<K::Behavior>>,
    /// The rule on each flock, by group.
    of_flocks: Vec<Option<HeldRule<'w, K::Behavior>>>,
    any_attached: bool,
}

impl<'w, B: Behavior, K: BehaviorKind<Behavior = B>> RuleResolver<'w, K> {
    pub fn new(
        world: &'w World,
        snapshot: &'w Snapshot,
        rules: Query<'w, 'w, &'static Rule<B>>,
        any_attached: bool,
    ) -> Self {
        let mut resolver = Self { world, snapshot, rules, of_flocks: Vec::new(), any_attached };
        let flocks = &snapshot.profiles[..=snapshot.groups.len()];
        resolver.of_flocks =
            flocks.iter().map(|profile| resolver.held_by(profile.flock?)).collect();
        resolver
    }

    #[inline(always)]
    fn held_by(&self, entity: Entity) -> Option<HeldRule<'w, B>> {
        Some((entity, self.rules.get_inner(entity).ok()?, 0))
    }

    fn attached(&self, profile: &Profile) -> impl Iterator<Item = HeldRule<'w, B>> {
        [profile.flock, profile.ruled_boid].into_iter().zip([0, 1 << 31]).flat_map(
            move |(owner, side)| {
                let entities = owner
                    .and_then(|owner| self.world.get::<Rules>(owner))
                    .into_iter()
                    .flat_map(Rules::iter);
                entities.filter_map(move |entity| {
                    let (_, rule, _) = self.held_by(entity)?;
                    Some((entity, rule, side | self.world.get::<RuleNumber>(entity)?.0))
                })
            },
        )
    }

    /// Returns whether any profile has a rule for a later pass.
    pub fn resolve_pass(&self, number: usize, pass: &mut Pass<B>) -> bool {
        let (more, keeps_state) = (AtomicBool::new(false), AtomicBool::new(false));
        let profiles = &self.snapshot.profiles;
        pass.rules_by_profile.resize_with(profiles.len(), || None);
        let tasks = profiles.chunks(CHUNK).zip(pass.rules_by_profile.chunks_mut(CHUNK));
        self.snapshot.context.threads.for_each(tasks, |(profiles, rules_by_profile)| {
            let (mut any_more, mut any_state) = (false, false);
            for (profile, resolved) in profiles.iter().zip(rules_by_profile) {
                let held = match number.checked_sub(1) {
                    Some(attached) => self.attached(profile).nth(attached),
                    None => (profile.ruled_boid.and_then(|boid| self.held_by(boid)))
                        .or(self.of_flocks[profile.group as usize]),
                };
                *resolved = held.and_then(|held| self.resolve(held, profile));
                any_state |=
                    resolved.as_ref().is_some_and(|resolved| resolved.behavior.keeps_state());
                any_more |= self.any_attached && self.attached(profile).nth(number).is_some();
            }
            more.fetch_or(any_more, Ordering::Relaxed);
            keeps_state.fetch_or(any_state, Ordering::Relaxed);
        });
        pass.keeps_state = keeps_state.into_inner();
        more.into_inner()
    }

    #[inline(always)]
    fn resolve(
        &self,
        (holder, rule, key): HeldRule<B>,
        profile: &Profile,
    ) -> Option<ResolvedRule<B>> {
        let settings = (profile.is_steered && rule.enabled).then_some(&profile.settings)?;
        match self.prepare(rule, settings) {
            Ok((behavior, query)) => Some(ResolvedRule {
                behavior,
                key,
                weight: rule.weight,
                priority: rule.priority,
                range: query.as_ref().unwrap_or(settings.perception()).range,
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

    #[inline(always)]
    fn prepare(
        &self,
        rule: &Rule<B>,
        settings: &BoidSettings,
    ) -> Result<(B, Option<Perception>), SettingError> {
        let behavior = rule.prepared(self.world, settings)?;
        let query = K::query(&behavior, settings).map(|query| rule.narrow(query));
        query.as_ref().map_or(Ok(()), Perception::validate_derived)?;
        Ok((behavior, query))
    }

    #[inline(always)]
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
