//! Trajectories as USD text.
//!
//! The format keeps all the samples of an attribute together. So each attribute is gathered in a
//! nameless file beside the output, and those are joined at the end.

mod rotations;
mod settings;
mod stage;
mod track;
mod writer;

pub use self::settings::{RecordSettings, UpAxis, UsdPrims};
pub(super) use self::writer::Usd;
