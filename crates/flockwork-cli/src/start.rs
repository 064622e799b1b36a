//! The arguments that say what to simulate, and the facts that every report has.

use std::path::PathBuf;

use clap::Args;
use flockwork::{Simd, Threads, TickStats};
use flockwork_scenario::{Behaviors, Error, Metric, Options, Sample, Scenario, Simulation};
use serde_json::{Map, Value, json};

#[derive(Args)]
pub struct Start {
    /// A scenario file, or a name from `flockwork list`
    pub scenario: Option<PathBuf>,
    /// Run this many ticks, instead of the scenario's number
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Use this seed, instead of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Change a setting, such as `flocks.boids.spawn.count=500`; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Use this many threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Search without AVX2, which gives the same results more slowly
    #[arg(long)]
    no_simd: bool,
    /// Print one JSON object and nothing else
    #[arg(long)]
    pub json: bool,
}

impl Start {
    /// The scenario with the flags applied. `default` names a built-in one.
    pub fn scenario(&self, default: &str) -> Result<Scenario, Error> {
        let mut scenario = match &self.scenario {
            Some(path) => Scenario::open(path)?,
            None => Scenario::built_in(default)?,
        };
        for assignment in &self.set {
            scenario.set(assignment)?;
        }
        for (key, value) in [("ticks", self.ticks), ("seed", self.seed)] {
            value.map_or(Ok(()), |value| scenario.set(&format!("world.{key}={value}")))?;
        }
        Ok(scenario)
    }

    pub fn options(&self, behaviors: Behaviors) -> Result<Options, Error> {
        let mut options = Options::default();
        options.behaviors = behaviors;
        options.simd = if self.no_simd { Simd::Portable } else { Simd::Detect };
        if let Some(count) = self.threads {
            options.threads = Threads::new(count.into()).map_err(|error| {
                Error::failure(format_args!("cannot start {count} threads: {error}"))
            })?;
        }
        Ok(options)
    }
}

/// How a run ended.
pub struct Outcome {
    pub ticks: u64,
    pub boids: usize,
    state_hash: String,
    mean_neighbors: f64,
}

impl Outcome {
    pub fn of(simulation: &Simulation, sample: &Sample) -> Self {
        Self {
            ticks: simulation.tick(),
            boids: sample.boids().len(),
            state_hash: format!("{:016x}", simulation.state_hash()),
            mean_neighbors: simulation.world().resource::<TickStats>().mean_neighbors(),
        }
    }

    pub fn rows(&self) -> [(String, String); 2] {
        [
            ("mean_neighbors".into(), format!("{:.2}", self.mean_neighbors)),
            ("state_hash".into(), self.state_hash.clone()),
        ]
    }

    pub fn json(&self, sample: &Sample) -> Value {
        let metrics: Map<String, Value> = Metric::STANDARD
            .iter()
            .map(|&metric| match (metric, sample.measure(metric)) {
                (Metric::Count | Metric::Clusters, Some(count)) => {
                    (metric.name().into(), json!(count as u64))
                }
                (_, value) => (metric.name().into(), json!(value)),
            })
            .collect();
        json!({
            "ticks": self.ticks,
            "boids": self.boids,
            "state_hash": self.state_hash,
            "mean_neighbors": self.mean_neighbors,
            "metrics": metrics,
        })
    }
}
