//! Finds out which rule each profile follows.
//!
//! The rules of flocks are resolved in each tick. An unchanged profile of a single boid or a variant keeps its rule, as long as
//! that shares the flock's behavior and the kind can tell that this [equals](BehaviorKind::are_equal) the last tick's.

use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::prelude::*;
use flockwork_spatial::{Groups, Kind, Sight};

use super::held::{ATTACHED_TO_BOID, Cursor, HeldRule, HeldRules};
use super::kinds::BehaviorKind;
use super::pass::{Kin, OF_BOID, Pass, PassNumbers, RuleNumbers, SharedRule};
use crate::fault::Faults;
use crate::snapshot::{Profile, Snapshot};
use crate::steering::Behavior;
use crate::tasks::CHUNK;
use crate::{BoidSettings, FaultKind, Perception, PerceptionKind, Rule, Sees, SettingError};

/// Where the rules go that are like no earlier one.
struct Shelf<'a, B> {
    rules: &'a mut Vec<SharedRule<B>>,
    /// The place of the first.
    first: u32,
}

pub(super) struct RuleResolver<'w, K: BehaviorKind> {
    pub world: &'w World,
    pub snapshot: &'w Snapshot,
    pub held: HeldRules<'w, K::Behavior>,
    /// Whether any rule is on an entity that is attached to a flock or a boid.
    pub any_attached: bool,
}

impl<'w, B: Behavior, K: BehaviorKind<Behavior = B>> RuleResolver<'w, K> {
    /// Returns whether any profile has a rule for a later pass.
    pub fn resolve_pass(&self, number: usize, pass: &mut Pass<B>) -> bool {
        let Snapshot { profiles, shared_profiles, context, .. } = self.snapshot;
        let Pass {
            numbers: PassNumbers { by_profile, kins, is_scattered },
            is_restless,
            rule_count,
            of_flocks,
            earlier,
            of_boids,
        } = pass;
        by_profile.resize(profiles.len(), RuleNumbers::NONE);
        kins.resize_with(*shared_profiles, Kin::default);
        let (of_kins, of_individuals) = by_profile.split_at_mut(*shared_profiles);
        let census = self.held.census();
        let none_has_gone = std::mem::replace(rule_count, census.all) == census.all - census.added;
        std::mem::swap(of_flocks, earlier);
        of_flocks.clear();
        for ((profile, numbers), kin) in profiles.iter().zip(&mut *of_kins).zip(&mut *kins) {
            let new =
                self.resolve(number, profile, None, None, Shelf { rules: of_flocks, first: 0 });
            let both = of_flocks.get(new.shared as usize).zip(earlier.get(new.shared as usize));
            let is_same_rule =
                match self.held.of_flocks[profile.group as usize].filter(|_| profile.is_steered) {
                    Some(held) => {
                        !held.is_changed && both.is_some_and(|(new, old)| are_alike::<K>(new, old))
                    }
                    None => true,
                };
            kin.is_unchanged = std::mem::replace(numbers, new) == new
                && number == 0
                && is_same_rule
                && none_has_gone;
        }
        let any_later =
            self.any_attached && profiles.iter().any(|it| self.held.attached(it, number).is_some());
        if !*is_restless.get_mut()
            && kins.iter().all(|kin| kin.is_unchanged)
            && !self.held.is_new(self.snapshot.origins_changed)
            && census.changed == 0
        {
            return any_later;
        }

        *is_restless.get_mut() = false;
        kins.iter_mut().for_each(|kin| *kin.is_mixed.get_mut() = false);
        of_boids.resize_with(of_individuals.len().div_ceil(CHUNK), Vec::new);
        let flocks = FlockRules { numbers: of_kins, rules: of_flocks, kins };
        let tasks = of_individuals.chunks_mut(CHUNK).zip(&mut *of_boids).enumerate();
        context.threads.for_each(tasks, |(chunk, (numbers, rules))| {
            let has_own = self.resolve_individuals(number, chunk * CHUNK, numbers, rules, &flocks);
            is_restless.fetch_or(has_own, Relaxed);
        });
        *is_scattered = of_boids.iter().map(Vec::len).sum::<usize>() > CHUNK;
        any_later
    }

    /// Brings the `numbers` of the individual profiles from `first` on up to date. Those that share their flock's
    /// behavior stand until their settings, their own rule or their flock's changes. Returns whether any
    /// has to be resolved again in the next tick.
    #[inline(never)]
    fn resolve_individuals(
        &self,
        pass: usize,
        first: usize,
        numbers: &mut [RuleNumbers],
        rules: &mut Vec<SharedRule<B>>,
        flocks: &FlockRules<B>,
    ) -> bool {
        let Snapshot { profiles, essentials, origins, shared_profiles, .. } = self.snapshot;
        let start = shared_profiles + first;
        let all = origins[first..].iter().zip(&essentials[start..]).zip(&profiles[start..]);
        let (mut cursor, mut is_restless) = (Cursor::default(), false);
        rules.clear();
        for (((origin, essentials), profile), numbers) in all.zip(numbers) {
            let group = essentials.group as usize;
            let (kin, of_flock) = (&flocks.kins[group], &flocks.numbers[group]);
            let own = origin.ruled_boid.and_then(|boid| self.held.of_boid(boid, &mut cursor));
            let stands = kin.is_unchanged
                && numbers.has_rule()
                && numbers.shared == of_flock.shared
                && !self.held.is_new(origin.resolved)
                && own.is_none_or(|own| !own.is_changed);
            if !stands {
                let model =
                    flocks.rules.get(of_flock.shared as usize).map(|it| (of_flock.shared, it));
                let shelf = Shelf { rules, first: OF_BOID + first as u32 };
                *numbers = self.resolve(pass, profile, own, model, shelf);
                let is_enabled =
                    own.or(self.held.of_flocks[group]).is_some_and(|held| held.rule.enabled);
                is_restless |= is_enabled && profile.is_steered && numbers.shared >= OF_BOID;
            }
            if !kin.is_mixed.load(Relaxed) && numbers != of_flock {
                kin.is_mixed.store(true, Relaxed);
            }
        }
        is_restless
    }

    /// The numbers of `profile` in a `pass`, given the rule that its boid has of its `own`, and the place and the
    /// rule that its flock has there.
    #[inline(never)]
    fn resolve(
        &self,
        pass: usize,
        profile: &Profile,
        own: Option<HeldRule<'w, B>>,
        of_flock: Option<(u32, &SharedRule<B>)>,
        shelf: Shelf<B>,
    ) -> RuleNumbers {
        let on_flock = self.held.of_flocks[profile.group as usize];
        let held = match pass.checked_sub(1) {
            Some(attached) => self.held.attached(profile, attached),
            None => own.or(on_flock),
        };
        let Some(held) = held.filter(|held| profile.is_steered && held.rule.enabled) else {
            return RuleNumbers::NONE;
        };
        let has_flocks_behavior = match own.filter(|_| pass == 0) {
            Some(own) => {
                on_flock.is_some_and(|it| K::are_equal(&it.rule.behavior, &own.rule.behavior))
            }
            None => held.key & ATTACHED_TO_BOID == 0,
        };
        let model = of_flock.filter(|_| has_flocks_behavior);
        self.resolve_held(held, &profile.settings, model, shelf).unwrap_or_else(|error| {
            report(self.world, held.holder, B::NAME, error);
            RuleNumbers::NONE
        })
    }

    /// The boids borrow the behavior of a `model`, which their flock has prepared.
    #[inline(always)]
    fn resolve_held(
        &self,
        HeldRule { rule, key, .. }: HeldRule<B>,
        settings: &BoidSettings,
        model: Option<(u32, &SharedRule<B>)>,
        shelf: Shelf<B>,
    ) -> Result<RuleNumbers, SettingError> {
        if K::CONSTRAINS {
            settings.require_plane()?;
        }
        rule.validate_own()?;
        if let Some((place, model)) = model {
            let view = self.view_of(rule, &model.behavior, settings)?;
            if model.is_like(rule.priority, key, &view.groups, view.kind) {
                return Ok(RuleNumbers { shared: place, weight: rule.weight, sight: view.sight });
            }
        }
        // It is prepared where it will stay, since copying it on would take longer than all the rest.
        let behavior = model.map_or(&rule.behavior, |(_, model)| &model.behavior);
        let Shelf { rules, first } = shelf;
        let new = rules.push_mut(SharedRule {
            behavior: behavior.clone(),
            priority: rule.priority,
            key,
            groups: None,
            kind: Kind::Metric,
            sleep_key: Default::default(),
        });
        if model.is_none() {
            new.behavior.prepare(self.world);
        }
        let sight = self.view_of(rule, &new.behavior, settings).map(|view| {
            (new.groups, new.kind) = (view.groups, view.kind);
            view.sight
        });
        if sight.is_err() || matches!(&rules[..], [.., before, new] if are_alike::<K>(before, new))
        {
            rules.pop();
        }
        Ok(RuleNumbers {
            sight: sight?,
            shared: first + rules.len() as u32 - 1,
            weight: rule.weight,
        })
    }

    /// Checks the prepared `behavior` of a `rule`, and tells who its neighbors are.
    #[inline(always)]
    fn view_of(
        &self,
        rule: &Rule<B>,
        behavior: &B,
        settings: &BoidSettings,
    ) -> Result<View, SettingError> {
        behavior.validate(settings)?;
        match K::query(behavior, settings) {
            Some(query) => View::of(
                self.snapshot,
                query,
                (rule.range, rule.fov, rule.nearest),
                rule.sees.as_ref(),
                rule.kind,
            ),
            None => Ok(View {
                sight: Sight::new(settings.perception().range),
                groups: None,
                kind: Kind::Metric,
            }),
        }
    }
}

/// Who the neighbors of a rule are.
struct View {
    sight: Sight,
    groups: Option<Groups>,
    kind: Kind,
}

impl View {
    /// That of a behavior's `query`, with the rule's own settings in their places.
    #[inline(never)]
    fn of(
        snapshot: &Snapshot,
        query: Perception,
        (range, fov, nearest): (Option<f32>, Option<f32>, Option<u32>),
        sees: Option<&Sees>,
        kind: Option<PerceptionKind>,
    ) -> Result<Self, SettingError> {
        let (range, fov, nearest) =
            (range.unwrap_or(query.range), fov.unwrap_or(query.fov), nearest.or(query.nearest));
        let kind = kind.unwrap_or(query.kind);
        Perception::validate_derived(range, fov, nearest)?;
        kind.validate(snapshot.context.space)?;
        let groups = match sees.or(query.sees.as_ref()) {
            None | Some(Sees::All) => Groups::ALL,
            Some(Sees::Own) => Groups::OWN,
            Some(Sees::Flocks(flocks)) => snapshot.groups_of(flocks),
        };
        let sight = Sight::new(range)
            .with_fov(fov)
            .with_nearest(nearest.map_or(usize::MAX, |it| it as usize));
        Ok(Self { sight, groups: Some(groups), kind: kind.into() })
    }
}

/// What the flocks have in a pass, by group.
struct FlockRules<'a, B> {
    numbers: &'a [RuleNumbers],
    /// By place.
    rules: &'a [SharedRule<B>],
    kins: &'a [Kin],
}

/// Whether boids with either rule are known to be steered alike.
#[inline(always)]
pub(super) fn are_alike<K: BehaviorKind>(
    one: &SharedRule<K::Behavior>,
    other: &SharedRule<K::Behavior>,
) -> bool {
    K::are_equal(&one.behavior, &other.behavior)
        && one.is_like(other.priority, other.key, &other.groups, other.kind)
}

#[cold]
fn report(world: &World, holder: Entity, behavior: &str, error: SettingError) {
    world.resource::<Faults>().report(Some(holder), FaultKind::Rule(error.inside(behavior)));
}
