//! Flockwork's scenario files as Bevy assets, so that a game runs what was tuned in the viewer.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use flockwork::prelude::*;
//! use flockwork_assets::{ScenarioPlugin, ScenarioRoot};
//!
//! fn main() {
//!     let plugins = (DefaultPlugins, FlockworkPlugin::default(), ScenarioPlugin::default());
//!     App::new().add_plugins(plugins).add_systems(Startup, start).run();
//! }
//!
//! fn start(mut commands: Commands, assets: Res<AssetServer>) {
//!     let player = commands.spawn((Unsteered, Transform::default())).id();
//!     commands.spawn(ScenarioRoot::new(assets.load("level.toml")).with_target("player", player));
//! }
//! ```

mod asset;
#[cfg(feature = "mesh")]
mod mesh;
mod plugin;
mod repairs;
mod root;
mod running;

pub use asset::ScenarioAsset;
pub use flockwork_loader::{Behaviors, parse_formula};
#[cfg(feature = "mesh")]
pub use mesh::obstacle_from_mesh;
pub use plugin::ScenarioPlugin;
pub use root::{ScenarioInstance, ScenarioReady, ScenarioRoot};
