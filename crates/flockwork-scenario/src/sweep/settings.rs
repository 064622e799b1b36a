//! What a sweep varies and measures.

use std::collections::HashSet;

use flockwork_loader::Error;

use super::axis::Axis;
use crate::limits;

/// What a [`Sweep`](crate::Sweep) varies and measures.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepSettings {
    /// The axes of the grid. Every combination of their values is run, and the last axis changes
    /// fastest.
    pub axes: Vec<Axis>,
    /// How many runs each combination gets, with seeds that count up from the scenario's. 1 by
    /// default.
    pub seeds: u64,
    /// If a number of ticks is given, each metric is its mean over the ticks after those. By
    /// default, each metric is its last value.
    pub burn_in: Option<u64>,
    /// How many ticks lie between the measurements of a mean. 1 by default.
    pub every: u64,
    /// The names of the metrics. If there are none, the [standard](crate::Metric::STANDARD) metrics
    /// are measured.
    pub metrics: Vec<String>,
    /// Measures this flock, rather than all boids.
    pub flock: Option<String>,
    /// Starts each run along the first axis from where the one before it ended.
    pub carry: bool,
}

impl Default for SweepSettings {
    fn default() -> Self {
        let (axes, metrics) = (Vec::new(), Vec::new());
        Self { axes, seeds: 1, burn_in: None, every: 1, metrics, flock: None, carry: false }
    }
}

impl SweepSettings {
    flockwork::setters! {
        with_axes => axes: Vec<Axis>,
        with_seeds => seeds: u64,
        with_burn_in => burn_in: Some(u64),
        with_every => every: u64,
        with_metrics => metrics: Vec<String>,
        with_flock => flock: Some(String),
        with_carry => carry: bool,
    }

    /// Returns the number of combinations.
    pub(super) fn validate(&self) -> Result<usize, Error> {
        let count = self.axes.iter().map(Axis::len).fold(1, usize::saturating_mul);
        let mut keys = HashSet::new();
        let mut columns = self.axes.iter().flat_map(|axis| &axis.columns);
        let problem = if let Some((key, _)) = columns.find(|(key, _)| !keys.insert(key)) {
            format!("`{key}` is varied twice")
        } else if keys.iter().any(|key| *key == "world.seed") && (self.seeds > 1 || self.carry) {
            "`world.seed` cannot be varied together with several seeds or carried state".into()
        } else if self.seeds == 0 || self.every == 0 {
            "the number of seeds and the ticks between measurements must be at least 1".into()
        } else if (count as u64).saturating_mul(self.seeds) > limits::SWEEP_RUNS {
            format!("a sweep may have at most {} runs", limits::SWEEP_RUNS)
        } else if self.carry && self.axes.is_empty() {
            "there is no axis to carry state along".into()
        } else {
            return Ok(count);
        };
        Err(Error::input(problem))
    }
}
