//! The choices that are not part of a scenario.

use flockwork::{Simd, Threads};
use flockwork_loader::Behaviors;

use crate::team::Team;

/// The options of a [`Simulation`](crate::Simulation). Only the behaviors can affect its results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The behaviors that the scenario can name.
    pub behaviors: Behaviors,
    /// The threads to run on, which by default are a pool as large as rayon's global one.
    pub threads: Threads,
    /// The instruction set to use, which is detected by default.
    pub simd: Simd,
    /// The processes that share the world. By default this process is alone.
    pub team: Team,
}

impl Options {
    flockwork::setters! {
        with_behaviors => behaviors: Behaviors,
        with_threads => threads: Threads,
        with_simd => simd: Simd,
    }
}
