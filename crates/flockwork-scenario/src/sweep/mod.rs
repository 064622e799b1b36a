//! Parameter studies: a grid of settings, times seeds.

mod axis;
mod plot;
mod results;
mod settings;
mod study;

pub use self::axis::Axis;
pub use self::results::{SweepResults, SweepRow};
pub use self::settings::SweepSettings;
pub use self::study::{JobResult, Sweep};
