use bevy_app::{App, Plugin, PreUpdate};
use bevy_asset::{AssetApp, AssetServer, AssetTrackingSystems};
use bevy_ecs::prelude::*;
use flockwork::{Stage, TickSchedule, TickSystems};
use flockwork_loader::Behaviors;

use crate::asset::{ScenarioAsset, ScenarioLoader, should_claim_toml};
use crate::repairs;
use crate::root::ScenarioRoot;
use crate::running::{Scenarios, follow_files, follow_jumps, play_events, remove_orphans};

/// Loads [`ScenarioAsset`]s, and runs each [`ScenarioRoot`]. Scenarios are set up in `PreUpdate`, and their
/// events are part of `TickSystems`.
///
/// # Panics
/// When it is added, unless Bevy's `AssetPlugin` and the `FlockworkPlugin` have been added before it.
#[derive(Clone, Debug, Default)]
pub struct ScenarioPlugin {
    behaviors: Behaviors,
}

impl ScenarioPlugin {
    /// Lets scenario files name your own behaviors, and registers those.
    #[must_use]
    pub fn with_behaviors(mut self, behaviors: Behaviors) -> Self {
        self.behaviors = behaviors;
        self
    }
}

impl Plugin for ScenarioPlugin {
    fn build(&self, app: &mut App) {
        let (Some(&TickSchedule(schedule)), true) =
            (app.world().get_resource(), app.world().contains_resource::<AssetServer>())
        else {
            panic!(
                "add `ScenarioPlugin` after `DefaultPlugins` or `AssetPlugin`, and after `FlockworkPlugin`"
            );
        };
        self.behaviors.register(app);
        let loader = ScenarioLoader {
            behaviors: self.behaviors.clone(),
            claims_toml: should_claim_toml(app.world().resource()),
            failures: repairs::register(app),
        };
        app.init_asset::<ScenarioAsset>()
            .register_asset_loader(loader)
            .insert_resource(Scenarios::new(self.behaviors.clone()))
            .add_observer(|_: On<Remove, ScenarioRoot>, mut commands: Commands| {
                commands.queue(remove_orphans)
            })
            .add_systems(PreUpdate, follow_files.after(AssetTrackingSystems))
            .add_systems(
                schedule,
                (follow_jumps.before(Stage::Gather), play_events.after(Stage::Integrate))
                    .in_set(TickSystems),
            );
    }
}
