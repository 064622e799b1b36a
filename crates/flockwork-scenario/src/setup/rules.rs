//! Behaviors by name.

use std::collections::BTreeMap;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::behavior::{Behavior, NeighborBehavior, RayBehavior, SimpleBehavior};
use flockwork::behaviors::{BehaviorVisitor, visit_built_in};
use flockwork::{AddBehavior, BoidSettings, Rule, RuleOf};
use serde::de::DeserializeOwned;

use crate::Error;
use crate::document::Cursor;

/// The behaviors that a scenario file can name. The default holds the built-in ones.
///
/// A behavior's key is its [`NAME`](Behavior::NAME), and its settings are the fields that its
/// `Deserialize` reads, beside `weight`, `priority` and the other keys of every rule.
#[derive(Clone, Debug)]
pub struct Behaviors(BTreeMap<&'static str, Entry>);

#[derive(Clone, Copy, Debug)]
struct Entry {
    register: fn(&mut App) -> &mut App,
    insert: fn(Cursor, bool, &BoidSettings, EntityWorldMut) -> Result<(), Error>,
    has_neighbors: bool,
}

impl Default for Behaviors {
    fn default() -> Self {
        let mut behaviors = Self(BTreeMap::new());
        visit_built_in(&mut behaviors);
        behaviors
    }
}

impl BehaviorVisitor for Behaviors {
    fn neighbor<B: NeighborBehavior + DeserializeOwned>(&mut self) {
        self.0.insert(
            B::NAME,
            Entry {
                register: App::add_neighbor_behavior::<B>,
                insert: insert::<B>,
                has_neighbors: true,
            },
        );
    }

    fn ray<B: RayBehavior + DeserializeOwned>(&mut self) {
        self.0.insert(
            B::NAME,
            Entry {
                register: App::add_ray_behavior::<B>,
                insert: insert::<B>,
                has_neighbors: false,
            },
        );
    }

    fn simple<B: SimpleBehavior + DeserializeOwned>(&mut self) {
        self.0.insert(
            B::NAME,
            Entry {
                register: App::add_simple_behavior::<B>,
                insert: insert::<B>,
                has_neighbors: false,
            },
        );
    }
}

impl Behaviors {
    /// Adds a neighbor behavior of your own. It takes over the name of any that has the same.
    #[must_use]
    pub fn with_neighbor<B: NeighborBehavior + DeserializeOwned>(mut self) -> Self {
        self.neighbor::<B>();
        self
    }

    /// Adds a ray behavior of your own. It takes over the name of any that has the same.
    #[must_use]
    pub fn with_ray<B: RayBehavior + DeserializeOwned>(mut self) -> Self {
        self.ray::<B>();
        self
    }

    /// Adds a simple behavior of your own. It takes over the name of any that has the same.
    #[must_use]
    pub fn with_simple<B: SimpleBehavior + DeserializeOwned>(mut self) -> Self {
        self.simple::<B>();
        self
    }

    /// The keys, in order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }

    pub(crate) fn register(&self, app: &mut App) {
        for entry in self.0.values() {
            (entry.register)(app);
        }
    }

    /// Puts the first of `rules` on the flock, and attaches the others.
    pub(crate) fn apply(
        &self,
        name: &str,
        rules: &Cursor,
        world: &mut World,
        flock: Entity,
        settings: &BoidSettings,
    ) -> Result<(), Error> {
        let entry = self.0[name];
        for (number, rule) in rules.items().into_iter().enumerate() {
            let holder =
                if number == 0 { world.entity_mut(flock) } else { world.spawn(RuleOf(flock)) };
            (entry.insert)(rule, entry.has_neighbors, settings, holder)?;
        }
        Ok(())
    }
}

fn insert<B: Behavior + DeserializeOwned>(
    mut table: Cursor,
    has_neighbors: bool,
    settings: &BoidSettings,
    mut holder: EntityWorldMut,
) -> Result<(), Error> {
    let weight = table.take_value("weight")?;
    let priority = table.take_value("priority")?;
    let enabled = table.take_value("enabled")?;
    let (mut range, mut fov, mut nearest, mut sees) = (None, None, None, None);
    if has_neighbors {
        (range, fov) = (table.take_value("range")?, table.take_value::<f64>("fov")?);
        (nearest, sees) = (table.take_value("nearest")?, table.take_value("sees")?);
    }
    let mut rule = Rule::<B>::new(table.read()?).with_weight(weight.unwrap_or(B::WEIGHT));
    (rule.priority, rule.enabled) = (priority, enabled.unwrap_or(true));
    (rule.range, rule.nearest, rule.sees) = (range, nearest, sees);
    rule.fov = fov.map(|degrees| degrees.to_radians() as f32);
    table.check(rule.validate(holder.world(), settings))?;
    holder.insert(rule);
    Ok(())
}
