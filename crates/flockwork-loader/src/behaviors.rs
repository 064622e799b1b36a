//! Behaviors by name.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::behaviors::{Formation, Formula, Navigate};
use flockwork::checkpoint::NoForm;
use flockwork::crowds::ConstraintKind;
use flockwork::runner::{BehaviorKind, NeighborKind, RayKind, SimpleKind, TeamKind, WideKind};
use flockwork::steering::{
    Behavior, Constraint, Defaults, NeighborBehavior, RayBehavior, RayCast, SimpleBehavior,
    TeamBehavior,
};
use flockwork::wide::WideBehavior;
use flockwork::{
    BehaviorList, BehaviorVisitor, BoidSettings, ExtendTick, FlockworkPlugin, Listed, Perception,
    Rule, RuleOf, RuleState, Targets,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use crate::document::{Cursor, fields_of};
use crate::error::Error;
use crate::files::Files;
use crate::formation;
use crate::rule::{BlendKeys, NeighborKeys, RuleKeys, Switch, read_formula_rule, rules_in};
use crate::schema_builder::{SchemaBuilder, number};

/// The behaviors that a scenario file can name. The default holds the built-in ones.
///
/// A behavior's key is its [`NAME`](Behavior::NAME), and its settings are the fields that its
/// `Deserialize` reads, beside `weight`, `priority` and the other keys of every rule. A field
/// with the name of such a key takes it over. Its
/// `JsonSchema` describes them to editors, to ramps and to the viewer.
#[derive(Clone, Debug)]
pub struct Behaviors {
    entries: BTreeMap<&'static str, Entry>,
    /// Those that the scenario defines itself. They win over the others of their names.
    pub(crate) formulas: BTreeMap<String, Formula>,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    register: fn(&mut App) -> &mut App,
    insert: Insert,
    defaults: ReadDefaults,
    remove: fn(&mut EntityWorldMut),
    schema: fn(&mut SchemaBuilder) -> Json,
    bytes: Bytes,
    range: Range,
    states: fn(&World, Entity) -> Option<AddStates>,
    weight: f32,
    /// Whether it needs boids that another rank may have.
    sees_all: bool,
    access: Option<NeighborAccess>,
}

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

fn states<B: Behavior>(world: &World, holder: Entity) -> Option<AddStates> {
    running::<B>(world, holder).filter(|rule| rule.behavior.keeps_state())?;
    Some(|world, boids| {
        world.insert_batch_if_new(boids.iter().map(|&boid| (boid, RuleState::<B>::default())));
    })
}

/// The most bytes that a behavior's state adds to a boid beyond its own size. The state is a
/// component, so a rule that starts late copies the boid to a new table, and the old table
/// keeps its memory.
const BYTES_PER_STATE: usize = 800;

/// Returns the bytes that one rule keeps for each boid: this tick's state and the next, in lists
/// that grow by doubling.
fn bytes_of_state<B: Behavior>(behavior: &B) -> usize {
    if behavior.keeps_state() { BYTES_PER_STATE + 4 * size_of::<(u32, B::State)>() } else { 0 }
}

/// Returns the bytes of a rule's state and of its rays, whose list also grows by doubling.
fn bytes<K: BehaviorKind>(world: &World, holder: Entity) -> usize {
    running::<K::Behavior>(world, holder).map_or(0, |Rule { behavior, .. }| {
        bytes_of_state(behavior) + 2 * size_of::<RayCast>() * K::ray_count(behavior)
    })
}

fn running<B: Behavior>(world: &World, holder: Entity) -> Option<&Rule<B>> {
    world.get::<Rule<B>>(holder).filter(|rule| rule.enabled)
}

/// What all the rules of a flock need together.
#[derive(Default)]
pub(crate) struct RuleNeeds {
    /// The farthest distance at which any rule looks for neighbors.
    pub reach: f32,
    /// The bytes that the rules keep for each boid.
    pub bytes: u64,
    pub states: Vec<AddStates>,
}

/// How a neighbor behavior looks at its neighbors. Other kinds of behavior have none.
#[derive(Clone, Copy, Debug)]
struct NeighborAccess {
    /// The behavior's method `query`. It answers only for a behavior of the right type.
    query: fn(&dyn Any, &BoidSettings) -> Option<Perception>,
    reads_component: bool,
    /// A constraint has no weight and no priority.
    is_constraint: bool,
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

impl Default for Behaviors {
    fn default() -> Self {
        let mut all = Self { entries: BTreeMap::new(), formulas: BTreeMap::new() };
        FlockworkPlugin::visit(&mut BuiltIn(&mut all));
        all.entries.entry(Formation::NAME).and_modify(|entry| entry.schema = formation::schema);
        all
    }
}

struct BuiltIn<'a>(&'a mut Behaviors);

impl BehaviorVisitor for BuiltIn<'_> {
    fn visit<K: BehaviorKind<Behavior: Listed>>(&mut self) {
        // The plugin registers them. Naming the function that does so would compile their loops a second time.
        self.0.add::<K, _>(|app| app);
    }
}

impl Behaviors {
    /// Adds a behavior of your own of any kind, replacing any behavior of the same name.
    #[must_use]
    pub fn with<K: BehaviorKind<Behavior: DeserializeOwned + JsonSchema>>(mut self) -> Self {
        self.add::<K, _>(|app| app.add_behavior::<K, NoForm>(""));
        self
    }

    /// The same as [`with`](Self::with), for a [`NeighborBehavior`].
    #[must_use]
    pub fn with_neighbor<B: NeighborBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<NeighborKind<B>>()
    }

    /// The same as [`with`](Self::with), for a [`WideBehavior`].
    #[must_use]
    pub fn with_wide<B: WideBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<WideKind<B>>()
    }

    /// The same as [`with`](Self::with), for a [`RayBehavior`].
    #[must_use]
    pub fn with_ray<B: RayBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<RayKind<B>>()
    }

    /// The same as [`with`](Self::with), for a [`SimpleBehavior`].
    #[must_use]
    pub fn with_simple<B: SimpleBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<SimpleKind<B>>()
    }

    /// The same as [`with`](Self::with), for a [`TeamBehavior`].
    #[must_use]
    pub fn with_team<B: TeamBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<TeamKind<B>>()
    }

    /// The same as [`with`](Self::with), for a [`Constraint`].
    #[must_use]
    pub fn with_constraint<B: Constraint + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<ConstraintKind<B>>()
    }

    fn add<K: BehaviorKind<Behavior = B>, B: Behavior + DeserializeOwned + JsonSchema>(
        &mut self,
        register: fn(&mut App) -> &mut App,
    ) {
        let access = K::NEEDS_NEIGHBORS.then_some(NeighborAccess {
            query: |behavior, boid| K::query(behavior.downcast_ref()?, boid),
            reads_component: K::READS_COMPONENTS,
            is_constraint: K::CONSTRAINS,
        });
        let remove = |flock: &mut EntityWorldMut| {
            flock.remove::<Rule<B>>();
        };
        let (insert, schema, weight) = (insert::<B>, SchemaBuilder::of::<B>, B::WEIGHT);
        let entry = Entry {
            register,
            insert,
            defaults: defaults::<B>,
            remove,
            schema,
            bytes: bytes::<K>,
            sees_all: K::SEES_ALL,
            range: range::<B>,
            states: states::<B>,
            weight,
            access,
        };
        self.entries.insert(B::NAME, entry);
    }

    /// The names of the behaviors, which are their keys in a flock's table, in alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.entries.keys().copied()
    }

    /// Registers your own behaviors with `app`, so that their rules take effect in its world. The
    /// plugin registers the built-in ones itself, and registering one twice is harmless.
    pub fn register(&self, app: &mut App) {
        for entry in self.entries.values() {
            (entry.register)(app);
        }
    }

    /// The defaults that the rules in a flock's `table` bring. Their mistakes are left for `apply` to name.
    pub(crate) fn defaults(&self, table: &Cursor) -> Defaults {
        let rules = table.entries().unwrap_or_default().into_iter().flat_map(|(name, tables)| {
            rules_in(Some(tables)).unwrap_or_default().into_iter().map(move |rule| (name, rule))
        });
        let all = rules.filter_map(|(name, rule)| match self.formulas.get(name) {
            Some(formula) => {
                let rule = read_formula_rule(rule, formula).ok()?;
                let sees = formula.program().needs_neighbors();
                Some(rule.defaults(|_, boid| sees.then(|| boid.perception().clone())))
            }
            None => self.entries.get(name).and_then(|it| (it.defaults)(rule, it.access).ok()),
        });
        all.fold(Defaults::NONE, Defaults::or)
    }

    /// Gives `flock` the rules in `table`, among them those of its `formulas`. The first rule of each behavior goes on the flock's own
    /// entity, and any further ones on entities attached to it.
    pub(crate) fn apply(
        &self,
        table: &Cursor,
        (world, files): (&mut World, &mut Files),
        flock: Entity,
        settings: &BoidSettings,
        formulas: &[Formula],
    ) -> Result<RuleNeeds, Error> {
        let mut needs = RuleNeeds::default();
        let mut tables: BTreeMap<&str, Cursor> = table.entries()?.into_iter().collect();
        for (name, entry) in &self.entries {
            let rules =
                rules_in(tables.remove(name).filter(|_| !self.formulas.contains_key(*name)))?;
            if rules.is_empty() {
                (entry.remove)(&mut world.entity_mut(flock));
            }
            for (number, rule) in rules.into_iter().enumerate() {
                let holder =
                    if number == 0 { world.entity_mut(flock) } else { world.spawn(RuleOf(flock)) };
                if entry.access.is_some_and(|access| access.reads_component) {
                    rule.require_whole("a behavior that reads a component of its neighbors")?;
                }
                if entry.sees_all {
                    rule.require_whole(&format!("`{name}`"))?;
                }
                let entity = holder.id();
                (entry.insert)(rule, entry.access, settings, (holder, files))?;
                let range =
                    entry.access.and_then(|access| (entry.range)(world, entity, access, settings));
                needs.reach = needs.reach.max(range.unwrap_or(0.0));
                needs.bytes += (entry.bytes)(world, entity) as u64;
                needs.states.extend((entry.states)(world, entity));
            }
        }
        Self::apply_formulas(formulas, table, world, flock, settings, &mut needs)?;
        Ok(needs)
    }

    /// All formulas are of one type, so only the first rule of all goes on the flock's own entity.
    fn apply_formulas(
        formulas: &[Formula],
        table: &Cursor,
        world: &mut World,
        flock: Entity,
        settings: &BoidSettings,
        needs: &mut RuleNeeds,
    ) -> Result<(), Error> {
        world.entity_mut(flock).remove::<Rule<Formula>>();
        for formula in formulas {
            let tables = rules_in(table.get(formula.name()))?;
            if let Some(second) = tables.get(1).filter(|_| formula.keeps_state()) {
                return Err(second.error("a flock can apply a behavior with states only once"));
            }
            for table in tables {
                let rule = read_formula_rule(table.clone(), formula)?;
                table.check(rule.validate(world, settings))?;
                if rule.enabled && formula.program().needs_neighbors() {
                    needs.reach =
                        needs.reach.max(rule.range.unwrap_or(settings.perception().range));
                }
                let is_first = !world.entity(flock).contains::<Rule<Formula>>();
                let holder = if is_first { flock } else { world.spawn(RuleOf(flock)).id() };
                world.entity_mut(holder).insert(rule);
                needs.bytes += (running(world, holder)
                    .map_or(0, |it: &Rule<Formula>| bytes_of_state(&it.behavior))
                    + 16 * formula.program().state_width()) as u64;
                needs.states.extend(states::<Formula>(world, holder));
            }
        }
        Ok(())
    }

    /// The schema of the table with which a flock applies each formula, by name.
    pub(crate) fn formula_schemas(&self, builder: &mut SchemaBuilder) -> Vec<(&str, Json)> {
        let schemas = self.formulas.iter().map(|(name, formula)| {
            let mut schema = SchemaBuilder::merge(builder.of::<BlendKeys>(), &builder.of::<Switch>());
            schema["properties"]["weight"]["default"] = number(Formula::WEIGHT);
            if formula.program().needs_neighbors() {
                schema = SchemaBuilder::merge(schema, &builder.of::<NeighborKeys>());
            }
            if formula.program().needs_target() {
                schema["properties"]["target"] = builder.of::<Targets>();
            }
            for (name, value) in formula.params() {
                let description = format!("A parameter of `{}`.", formula.name());
                schema["properties"][name] = json!({ "type": "number", "default": number(value), "description": description });
            }
            (name.as_str(), schema)
        });
        schemas.collect()
    }

    /// The schema of each behavior's table, by name.
    pub(crate) fn schemas(&self, builder: &mut SchemaBuilder) -> Vec<(&'static str, Json)> {
        let schemas = self.entries.iter().map(|(&name, entry)| {
            let mut common = builder.of::<Switch>();
            if entry.access.is_none_or(|access| !access.is_constraint) {
                common = SchemaBuilder::merge(builder.of::<BlendKeys>(), &common);
                common["properties"]["weight"]["default"] = number(entry.weight);
            }
            if entry.access.is_some() {
                common = SchemaBuilder::merge(common, &builder.of::<NeighborKeys>());
            }
            let mut own = (entry.schema)(builder);
            if let Some(description) = own.get_mut("description") {
                common["description"] = description.take();
            }
            (name, SchemaBuilder::merge(common, &own))
        });
        schemas.collect()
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
