//! Behaviors by name.

mod apply;
mod entry;
mod schema;

use std::collections::BTreeMap;

use bevy_app::App;
use flockwork::behaviors::{Formation, Formula};
use flockwork::checkpoint::NoForm;
use flockwork::crowds::ConstraintKind;
use flockwork::runner::{BehaviorKind, NeighborKind, RayKind, SimpleKind, TeamKind, WideKind};
use flockwork::steering::{
    Behavior, Constraint, NeighborBehavior, RayBehavior, SimpleBehavior, TeamBehavior,
};
use flockwork::wide::WideBehavior;
use flockwork::{BehaviorList, BehaviorVisitor, ExtendTick, FlockworkPlugin, Listed};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

pub(crate) use self::apply::RuleNeeds;
pub(crate) use self::entry::AddStates;
use self::entry::{Entry, Register};
use crate::formation;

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
        self.0.add::<K>(|app| app);
    }
}

impl Behaviors {
    /// Adds a behavior of your own of any kind, replacing any behavior of the same name.
    #[must_use]
    pub fn with<K: BehaviorKind<Behavior: DeserializeOwned + JsonSchema>>(mut self) -> Self {
        self.add::<K>(|app| app.add_behavior::<K, NoForm>(""));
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

    fn add<K: BehaviorKind<Behavior: DeserializeOwned + JsonSchema>>(
        &mut self,
        register: Register,
    ) {
        self.entries.insert(<K::Behavior as Behavior>::NAME, Entry::new::<K, _>(register));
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
}
