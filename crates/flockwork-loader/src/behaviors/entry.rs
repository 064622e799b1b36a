//! One behavior as a table of functions, so that behaviors of all types fit into one list.

use std::any::{Any, TypeId};

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::behaviors::{Formation, Navigate};
use flockwork::runner::BehaviorKind;
use flockwork::steering::{Behavior, Defaults, RayCast};
use flockwork::{BoidSettings, Perception, Rule, RuleState};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::document::{Cursor, fields_of};
use crate::error::Error;
use crate::files::Files;
use crate::formation;
use crate::rule::RuleKeys;
use crate::schema_builder::SchemaBuilder;

/// The most bytes that a behavior's state adds to a boid beyond its own size. The state is a
/// component, so a rule that starts late copies the boid to a new table, and the old table
/// keeps its memory.
const BYTES_PER_STATE: usize = 800;

/// What the loader needs of one behavior, without its type.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub register: Register,
    pub insert: Insert,
    pub defaults: ReadDefaults,
    pub remove: fn(&mut EntityWorldMut),
    pub schema: fn(&mut SchemaBuilder) -> Json,
    pub bytes: Bytes,
    pub range: Range,
    pub states: fn(&World, Entity) -> Option<AddStates>,
    pub weight: f32,
    /// Whether it needs boids that another rank may have.
    pub sees_all: bool,
    pub access: Option<NeighborAccess>,
}

/// A function that registers a behavior with an app.
pub(super) type Register = fn(&mut App) -> &mut App;

/// A function that reads a rule, and puts it on an entity.
type Insert = fn(
    Cursor,
    Option<NeighborAccess>,
    &BoidSettings,
    (EntityWorldMut, &mut Files),
) -> Result<(), Error>;

/// A function that reads a rule for the defaults that it brings.
type ReadDefaults = fn(Cursor, Option<NeighborAccess>) -> Result<Defaults, Error>;

/// A function that returns the bytes that the rule on an entity keeps for each boid.
type Bytes = fn(&World, Entity) -> usize;

/// A function that returns how far the rule on an entity looks, if that rule is enabled.
type Range = fn(&World, Entity, NeighborAccess, &BoidSettings) -> Option<f32>;

/// A function that gives new boids the component in which a behavior keeps its state.
pub(crate) type AddStates = fn(&mut World, &[Entity]);

/// How a neighbor behavior looks at its neighbors. Other kinds of behavior have none.
#[derive(Clone, Copy, Debug)]
pub(super) struct NeighborAccess {
    /// The behavior's method `query`. It answers only for a behavior of the right type.
    query: fn(&dyn Any, &BoidSettings) -> Option<Perception>,
    pub reads_component: bool,
    /// A constraint has no weight and no priority.
    pub is_constraint: bool,
}

impl Entry {
    pub fn new<K: BehaviorKind<Behavior = B>, B: Behavior + DeserializeOwned + JsonSchema>(
        register: Register,
    ) -> Self {
        let access = K::NEEDS_NEIGHBORS.then_some(NeighborAccess {
            query: |behavior, boid| K::query(behavior.downcast_ref()?, boid),
            reads_component: K::READS_COMPONENTS,
            is_constraint: K::CONSTRAINS,
        });
        Self {
            register,
            insert: insert::<B>,
            defaults: defaults::<B>,
            remove: |flock| _ = flock.remove::<Rule<B>>(),
            schema: SchemaBuilder::of::<B>,
            bytes: bytes::<K>,
            range: range::<B>,
            states: states::<B>,
            weight: B::WEIGHT,
            sees_all: K::SEES_ALL,
            access,
        }
    }
}

fn defaults<B: Behavior + DeserializeOwned>(
    mut table: Cursor,
    access: Option<NeighborAccess>,
) -> Result<Defaults, Error> {
    let is_constraint = access.is_some_and(|access| access.is_constraint);
    let keys = RuleKeys::take(&mut table, fields_of::<B>(), !is_constraint, access.is_some())?;
    let rule = keys.rule::<B>(table.read()?);
    Ok(rule.defaults(|behavior, boid| (access?.query)(behavior, boid)))
}

fn insert<B: Behavior + DeserializeOwned>(
    mut table: Cursor,
    access: Option<NeighborAccess>,
    settings: &BoidSettings,
    (mut holder, files): (EntityWorldMut, &mut Files),
) -> Result<(), Error> {
    let is_constraint = access.is_some_and(|access| access.is_constraint);
    if is_constraint {
        table.check(settings.require_plane())?;
    }
    let keys = RuleKeys::take(&mut table, fields_of::<B>(), !is_constraint, access.is_some())?;
    let is_formation = TypeId::of::<B>() == TypeId::of::<Formation>();
    let surface = if is_formation { formation::take_surface(&mut table, files)? } else { None };
    let mut rule = keys.rule::<B>(table.read()?);
    if let Some(formation) = (&mut rule.behavior as &mut dyn Any).downcast_mut::<Formation>() {
        formation.surface = surface;
    }
    if (&rule.behavior as &dyn Any)
        .downcast_ref::<Navigate>()
        .is_some_and(|it| it.target.is_empty())
    {
        return Err(table.error("the key `target` is missing"));
    }
    table.check(rule.validate(holder.world(), settings))?;
    holder.insert(rule);
    Ok(())
}

pub(super) fn running<B: Behavior>(world: &World, holder: Entity) -> Option<&Rule<B>> {
    world.get::<Rule<B>>(holder).filter(|rule| rule.enabled)
}

fn range<B: Behavior>(
    world: &World,
    holder: Entity,
    access: NeighborAccess,
    boid: &BoidSettings,
) -> Option<f32> {
    let rule = running::<B>(world, holder)?;
    let mut behavior = rule.behavior.clone();
    behavior.prepare(world);
    rule.range.or((access.query)(&behavior, boid).map(|query| query.range))
}

pub(super) fn states<B: Behavior>(world: &World, holder: Entity) -> Option<AddStates> {
    running::<B>(world, holder).filter(|rule| rule.behavior.keeps_state())?;
    Some(|world, boids| {
        world.insert_batch_if_new(boids.iter().map(|&boid| (boid, RuleState::<B>::default())));
    })
}

/// Returns the bytes that one rule keeps for each boid: this tick's state and the next, in lists
/// that grow by doubling.
pub(super) fn bytes_of_state<B: Behavior>(behavior: &B) -> usize {
    if behavior.keeps_state() { BYTES_PER_STATE + 4 * size_of::<(u32, B::State)>() } else { 0 }
}

/// Returns the bytes of a rule's state and of its rays, whose list also grows by doubling.
fn bytes<K: BehaviorKind>(world: &World, holder: Entity) -> usize {
    running::<K::Behavior>(world, holder).map_or(0, |Rule { behavior, .. }| {
        bytes_of_state(behavior) + 2 * size_of::<RayCast>() * K::ray_count(behavior)
    })
}
