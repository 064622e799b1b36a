//! Reads Flockwork's scenario, state, OBJ and PNG files, sets them up in a Bevy world of yours, and
//! plays their events.
//!
//! Every file comes through a [`FileSource`], so it can lie on a disk, in an asset server or in
//! memory. For headless runs, metrics, exports and sweeps, see `flockwork-scenario`.
//!
//! ```
//! use std::sync::Arc;
//!
//! use flockwork::FlockworkPlugin;
//! use flockwork_loader::{Behaviors, MemoryFiles, Scenario};
//!
//! let files = MemoryFiles::default()
//!     .with_file("pond.toml", "flocks.fish = { spawn.file = 'fish.csv', cohesion = {} }")
//!     .with_file("fish.csv", "x,y,z\n0,0,0\n1,0,0\n");
//! let scenario = Scenario::read("pond.toml", Arc::new(files))?;
//!
//! let mut app = bevy_app::App::new();
//! let world = app.add_plugins(FlockworkPlugin::default()).world_mut();
//! let mut pond = scenario.set_up(world, &Behaviors::default())?;
//! for _ in 0..10 {
//!     pond.play_events(world)?;
//!     // A game's `FixedUpdate` runs the tick by itself.
//!     flockwork::step(world, pond.dt());
//! }
//! assert_eq!(world.query::<&flockwork::Boid>().iter(world).count(), 2);
//! # Ok::<(), flockwork_loader::Error>(())
//! ```

// `clippy.toml` lists the functions whose bits differ between processors.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod behaviors;
mod cgroup;
mod document;
mod error;
mod files;
mod formation;
mod height_map;
mod hosted;
mod limits;
mod loaded;
mod obj;
mod plan;
mod rule;
mod scenario;
mod schema;
mod schema_builder;
mod setup;
mod share;
mod state_file;
mod tables;
mod timeline;

pub use behaviors::Behaviors;
pub use error::Error;
pub use files::{DiskFiles, FileSource, MemoryFiles};
pub use loaded::LoadedScenario;
pub use scenario::Scenario;
pub use tables::flock::FlockInfo;
pub use tables::formula::parse_formula;

/// This module is for the other Flockwork crates alone. It may change in any version.
#[doc(hidden)]
pub mod internal {
    pub use crate::cgroup::share_memory_limit;
    pub use crate::document::{Assignment, Cursor, Document, Key, Names, Quotes};
    pub use crate::error::excerpt;
    pub use crate::files::{Files, extension};
    pub use crate::hosted::HostedScenario;
    pub use crate::limits::check_memory;
    pub use crate::plan::{Plan, headless_app};
    pub use crate::schema::{Setting, SettingValue};
    pub use crate::setup::{Hosting, MemoryEstimate, Part, Scope, Setup};
    pub use crate::share::Share;
    pub use crate::state_file::{COLUMNS, name_cell};
    pub use crate::tables::expect::{EndsWith, Keys as ExpectKeys, When};
    pub use crate::tables::flock::FlockNumbers;
    pub use crate::tables::world::Timing;
    pub use crate::timeline::{Peers, Timeline};
}
