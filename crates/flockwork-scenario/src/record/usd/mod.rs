//! Trajectories as USD, in text or binary.
//!
//! Both formats keep all the samples of an attribute together. For text, each attribute is gathered in a nameless file
//! beside the output, and those are joined at the end. A long binary recording is cut into value clips instead.
//!
//! Text takes about 280 bytes for each boid in each sample, or 150 as an instancer alone and 120 as points alone.

mod binary;
mod clips;
mod mend;
mod model;
mod rotations;
mod settings;
mod stage;
mod track;
mod tracks;
mod writer;

pub use self::settings::{RecordSettings, UpAxis, UsdPrims};
pub(super) use self::writer::Usd;
