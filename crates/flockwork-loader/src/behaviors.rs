//! Behaviors by name.

use std::any::{Any, TypeId};
use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::behaviors::{Formation, Formula};
use flockwork::steering::{
    Behavior, Constraint, Defaults, NeighborBehavior, RayBehavior, RayCast, SimpleBehavior,
};
use flockwork::wide::WideBehavior;
use flockwork::{
    AddBehavior, BoidSettings, Perception, Rule, RuleOf, RuleState, Targets, behaviors,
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
fn bytes_of_state_and_rays<B: RayBehavior>(behavior: &B) -> usize {
    bytes_of_state(behavior) + 2 * size_of::<RayCast>() * behavior.ray_count()
}

fn state_bytes<B: Behavior>(world: &World, holder: Entity) -> usize {
    running::<B>(world, holder).map_or(0, |rule| bytes_of_state(&rule.behavior))
}

fn ray_bytes<B: RayBehavior>(world: &World, holder: Entity) -> usize {
    running::<B>(world, holder).map_or(0, |rule| bytes_of_state_and_rays(&rule.behavior))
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

impl NeighborAccess {
    fn of<B: NeighborBehavior>() -> Self {
        Self {
            query: |behavior, boid| Some(B::query(behavior.downcast_ref()?, boid)),
            reads_component: TypeId::of::<B::Other>() != TypeId::of::<()>(),
            is_constraint: false,
        }
    }

    fn of_constraint<B: Constraint>() -> Self {
        Self {
            query: |behavior, boid| Some(B::query(behavior.downcast_ref()?, boid)),
            reads_component: false,
            is_constraint: true,
        }
    }

    fn of_wide<B: WideBehavior>() -> Self {
        Self {
            query: |behavior, boid| Some(B::query(behavior.downcast_ref()?, boid)),
            reads_component: TypeId::of::<B::Other>() != TypeId::of::<()>(),
            is_constraint: false,
        }
    }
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
        // The plugin registers the built-in behaviors. Naming their `add_*_behavior` functions here
        // would compile each behavior's loops a second time.
        macro_rules! add {
            (wide $behavior:ident) => {
                add!(
                    $behavior,
                    state_bytes,
                    Some(NeighborAccess::of_wide::<behaviors::$behavior>())
                )
            };
            (constraint $behavior:ident) => {
                add!(
                    $behavior,
                    state_bytes,
                    Some(NeighborAccess::of_constraint::<behaviors::$behavior>())
                )
            };
            (ray $behavior:ident) => {
                add!($behavior, ray_bytes, None)
            };
            (simple $behavior:ident) => {
                add!($behavior, state_bytes, None)
            };
            (team $behavior:ident) => {
                add!($behavior, state_bytes, None)
            };
            ($behavior:ident, $bytes:ident, $access:expr) => {{
                use behaviors::$behavior as B;
                all = all.with::<B>(|app| app, $bytes::<B>, $access)
            }};
        }
        flockwork::__built_in_behaviors!(add);
        all.entries.entry(Formation::NAME).and_modify(|entry| entry.schema = formation::schema);
        all
    }
}

impl Behaviors {
    /// Adds a neighbor behavior of your own, replacing any behavior of the same name.
    #[must_use]
    pub fn with_neighbor<B: NeighborBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<B>(
            App::add_neighbor_behavior::<B>,
            state_bytes::<B>,
            Some(NeighborAccess::of::<B>()),
        )
    }

    /// Adds a wide behavior of your own, replacing any behavior of the same name.
    #[must_use]
    pub fn with_wide<B: WideBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<B>(
            App::add_wide_behavior::<B>,
            state_bytes::<B>,
            Some(NeighborAccess::of_wide::<B>()),
        )
    }

    /// Adds a ray behavior of your own, replacing any behavior of the same name.
    #[must_use]
    pub fn with_ray<B: RayBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<B>(App::add_ray_behavior::<B>, ray_bytes::<B>, None)
    }

    /// Adds a simple behavior of your own, replacing any behavior of the same name.
    #[must_use]
    pub fn with_simple<B: SimpleBehavior + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<B>(App::add_simple_behavior::<B>, state_bytes::<B>, None)
    }

    /// Adds a constraint of your own, replacing any behavior of the same name.
    #[must_use]
    pub fn with_constraint<B: Constraint + DeserializeOwned + JsonSchema>(self) -> Self {
        self.with::<B>(
            App::add_constraint::<B>,
            state_bytes::<B>,
            Some(NeighborAccess::of_constraint::<B>()),
        )
    }

    fn with<B: Behavior + DeserializeOwned + JsonSchema>(
        mut self,
        register: fn(&mut App) -> &mut App,
        bytes: Bytes,
        access: Option<NeighborAccess>,
    ) -> Self {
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
            bytes,
            range: range::<B>,
            states: states::<B>,
            weight,
            access,
        };
        self.entries.insert(B::NAME, entry);
        self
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

    /// Gives `flock` the rules in `table`. The first rule of each behavior goes on the flock's own
    /// entity, and any further ones on entities attached to it.
    pub(crate) fn apply(
        &self,
        table: &Cursor,
        (world, files): (&mut World, &mut Files),
        flock: Entity,
        settings: &BoidSettings,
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
                    let feature = "a behavior that reads a component of its neighbors";
                    rule.context.share.require_whole(feature).map_err(|error| rule.place(error))?;
                }
                let is_constraint = entry.access.is_some_and(|access| access.is_constraint);
                if is_constraint || *name == behaviors::Navigate::NAME {
                    let allowed = rule.context.share.require_whole(&format!("`{name}`"));
                    allowed.map_err(|error| rule.place(error))?;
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
        self.apply_formulas(table, world, flock, settings, &mut needs)?;
        Ok(needs)
    }

    /// All formulas are of one type, so only the first rule of all goes on the flock's own entity.
    fn apply_formulas(
        &self,
        table: &Cursor,
        world: &mut World,
        flock: Entity,
        settings: &BoidSettings,
        needs: &mut RuleNeeds,
    ) -> Result<(), Error> {
        world.entity_mut(flock).remove::<Rule<Formula>>();
        for (name, formula) in &self.formulas {
            let tables = rules_in(table.get(name))?;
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
                needs.bytes += (state_bytes::<Formula>(world, holder)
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
    table.check(rule.validate(holder.world(), settings))?;
    holder.insert(rule);
    Ok(())
}
