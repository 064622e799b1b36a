//! Runs Flockwork from scenario files, and measures, records and draws the result.
//!
//! ```
//! use flockwork_scenario::{Metric, Scenario, Simulation};
//!
//! let mut scenario = Scenario::parse("pond.toml", "
//!     [flocks.fish]
//!     spawn = { count = 200 }
//!     alignment = {}
//! ")?;
//! scenario.set("world.space=xy")?;
//!
//! let mut simulation = Simulation::new(&scenario)?;
//! for _ in 0..10 {
//!     simulation.step()?;
//! }
//! assert_eq!(simulation.sample().measure(&Metric::Count), Some(200.0));
//! # Ok::<(), flockwork_scenario::Error>(())
//! ```

mod built_in;
mod document;
mod error;
mod expect;
mod files;
mod limits;
mod metrics;
mod obj;
mod output;
mod plan;
mod record;
mod render;
mod sample;
mod scenario;
mod schema;
mod setup;
mod simulation;
mod state_file;
mod sweep;
mod team;
mod text;
mod timeline;

pub use built_in::BuiltIn;
pub use error::Error;
pub use expect::Verdict;
pub use metrics::{Metric, MetricsWriter};
pub use output::OutputFile;
pub use plan::Contents;
pub use record::{RecordSettings, Recorder, UpAxis, UsdPrims};
pub use render::{RenderSettings, Renderer, View};
pub use sample::{BoidRecord, Sample};
pub use scenario::Scenario;
pub use setup::{Behaviors, FlockInfo};
pub use simulation::{Options, Simulation};
pub use sweep::{Axis, Sweep, SweepResults, SweepSettings};

/// For the other Flockwork crates alone. It may change in any version.
#[doc(hidden)]
pub mod internal {
    pub use crate::output::extension;
    pub use crate::setup::flock::FlockNumbers;
    pub use crate::simulation::{Setting, SettingValue};
    pub use crate::sweep::JobResult;
    pub use crate::team::{Team, Teamwork};
}
