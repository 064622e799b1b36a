//! The components that apply behaviors to boids.

use std::any::{TypeId, type_name};

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;
use bevy_platform::collections::HashSet;
use bevy_platform::hash::NoOpHash;

use super::{Behavior, NeighborBehavior};
use crate::{BoidSettings, Perception, Sees, SettingError, check};

/// A behavior, with its weight, priority and switch.
///
/// On a [`Flock`](crate::Flock) it applies to every member. On a boid it replaces the flock's rule
/// for the same behavior. To apply one behavior several times, see [`RuleOf`].
#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[require(HasRules)]
#[component(on_add = warn_if_unregistered::<B>)]
#[non_exhaustive]
pub struct Rule<B: Behavior> {
    /// The behavior and its settings.
    pub behavior: B,
    /// Multiplies the behavior's desires. By default [`Behavior::WEIGHT`].
    pub weight: f32,
    /// Replaces the behavior's own [`priority`](super::priority).
    pub priority: Option<u8>,
    /// True by default. A disabled rule on a boid switches the flock's rule off for that boid.
    pub enabled: bool,
    /// For a neighbor behavior, replaces [`Perception::range`].
    pub range: Option<f32>,
    /// For a neighbor behavior, replaces [`Perception::fov`].
    pub fov: Option<f32>,
    /// For a neighbor behavior, replaces [`Perception::nearest`].
    pub nearest: Option<u32>,
    /// For a neighbor behavior, replaces [`Perception::sees`].
    pub sees: Option<Sees>,
}

impl<B: Behavior> Rule<B> {
    /// `behavior` at its default weight and priority.
    pub fn new(behavior: B) -> Self {
        let (weight, enabled) = (B::WEIGHT, true);
        Self {
            behavior,
            weight,
            priority: None,
            enabled,
            range: None,
            fov: None,
            nearest: None,
            sees: None,
        }
    }

    setters! {
        with_weight => weight: f32,
        with_priority => priority: Some(u8),
        with_enabled => enabled: bool,
    }

    /// Checks the rule as the tick would, for a boid in `world` with these settings.
    ///
    /// # Errors
    /// Names the first setting that is out of range or contradicts another.
    #[doc(hidden)]
    pub fn validate(&self, world: &World, boid: &BoidSettings) -> Result<(), SettingError> {
        self.prepared(world, boid).map(drop)
    }

    /// Who counts as a neighbor under this rule, for a boid in `world` with these settings. `query`
    /// is the behavior's method of that name.
    ///
    /// # Errors
    /// As for [`validate`](Self::validate).
    #[doc(hidden)]
    pub fn perception(
        &self,
        world: &World,
        boid: &BoidSettings,
        query: fn(&B, &BoidSettings) -> Perception,
    ) -> Result<Perception, SettingError> {
        Ok(self.narrow(query(&self.prepared(world, boid)?, boid)))
    }

    /// Checks the settings that every rule has, whatever its behavior.
    #[inline(always)]
    pub(crate) fn validate_own(&self) -> Result<(), SettingError> {
        check::not_negative("weight", self.weight)?;
        check::positive("range", self.range)?;
        Perception::validate_view(self.fov, self.nearest)
    }

    /// The behavior, ready for one tick.
    #[inline(always)]
    pub(crate) fn prepared(&self, world: &World, boid: &BoidSettings) -> Result<B, SettingError> {
        self.validate_own()?;
        let mut behavior = self.behavior.clone();
        behavior.prepare(world);
        behavior.validate(boid)?;
        Ok(behavior)
    }

    /// `perception` with this rule's own values in place.
    fn narrow(&self, mut perception: Perception) -> Perception {
        perception.range = self.range.unwrap_or(perception.range);
        perception.fov = self.fov.unwrap_or(perception.fov);
        perception.nearest = self.nearest.or(perception.nearest);
        perception.sees = self.sees.clone().or(perception.sees);
        perception
    }
}

impl<B: NeighborBehavior> Rule<B> {
    setters! {
        with_range => range: Some(f32),
        with_fov => fov: Some(f32),
        with_nearest => nearest: Some(u32),
        with_sees => sees: Some(Sees),
    }
}

impl<B: Behavior + Default> Default for Rule<B> {
    fn default() -> Self {
        Self::new(B::default())
    }
}

/// The types of the behaviors that have been registered, or that the log has warned about.
#[derive(Resource, Default)]
pub(crate) struct KnownBehaviors {
    pub registered: HashSet<TypeId, NoOpHash>,
    warned: HashSet<TypeId, NoOpHash>,
}

fn warn_if_unregistered<B: Behavior>(mut world: DeferredWorld, _: HookContext) {
    if let Some(mut known) = world.get_resource_mut::<KnownBehaviors>()
        && !known.registered.contains(&TypeId::of::<B>())
        && known.warned.insert(TypeId::of::<B>())
    {
        log::warn!(
            "`Rule<{}>` does nothing until it is registered: see `AddBehavior`",
            type_name::<B>()
        );
    }
}

/// Marks an entity that has, or once had, a rule. Such boids are resolved one by one.
#[derive(Component, Clone, Default)]
#[component(on_remove = keep_marker)]
pub(crate) struct HasRules;

/// Removing one rule with its required components must not silence the entity's other rules.
fn keep_marker(mut world: DeferredWorld, context: HookContext) {
    world.commands().entity(context.entity).try_insert(HasRules);
}

/// Attaches the rules on this entity to a flock or a boid, in addition to those it has.
///
/// Attached rules run after the owner's own, in the order they were attached, and are despawned
/// with it. A boid's own rules never replace them.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let near = Rule::new(Separation::default()).with_range(1.0);
/// let sheep = world.spawn((Flock::default(), near)).id();
/// let goats = world.spawn(Flock::default()).id();
/// let far = Rule::new(Separation::default()).with_range(5.0).with_sees(Sees::flocks([goats]));
/// world.spawn((RuleOf(sheep), far));
/// ```
#[derive(Component, Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[relationship(relationship_target = Rules)]
#[require(RuleNumber)]
pub struct RuleOf(pub Entity);

/// The entities attached to this one by [`RuleOf`].
#[derive(Component, Debug, Default)]
#[relationship_target(relationship = RuleOf, linked_spawn)]
#[require(HasRules)]
pub struct Rules(Vec<Entity>);

/// Tells an attached rule from its owner's others, from 1 up, so that it keeps its state and its
/// random numbers when those come and go.
#[derive(Component, Clone, Copy, Default)]
pub(crate) struct RuleNumber(pub u32);

pub(crate) fn number_attached_rules(
    owners: Query<&Rules, Changed<Rules>>,
    mut numbers: Query<&mut RuleNumber>,
) {
    for rules in &owners {
        let (mut last, mut numbers) = (0, numbers.iter_many_mut(rules.iter()));
        while let Some(mut number) = numbers.fetch_next() {
            number.0 = number.0.max(last + 1);
            last = number.0;
        }
    }
}
