//! The facts that every report has.

use flockwork_scenario::{Metric, Sample, Simulation};
use serde_json::{Map, Value, json};

/// How a run ended.
pub struct Outcome {
    pub sample: Sample,
    pub boids: u64,
    state_hash: String,
}

impl Outcome {
    /// Takes the last sample and drops the simulation. Metrics build an index, which would
    /// otherwise add to the peak of memory.
    pub fn of(simulation: Simulation) -> Self {
        let sample = simulation.sample();
        Self {
            boids: sample.measure(&Metric::Count).unwrap_or(0.0) as u64,
            sample,
            state_hash: format!("{:016x}", simulation.state_hash()),
        }
    }

    fn mean_neighbors(&self) -> f64 {
        self.sample.measure(&Metric::MeanNeighbors).unwrap_or(0.0)
    }

    pub fn rows(&self, metrics: &[Metric]) -> Vec<(String, String)> {
        let metrics = metrics.iter().filter(|&metric| *metric != Metric::MeanNeighbors);
        let rows = metrics.map(|metric| {
            let (value, decimals) =
                (self.sample.measure(metric), if is_whole(metric) { 0 } else { 3 });
            (metric.to_string(), value.map_or("none".into(), |value| format!("{value:.decimals$}")))
        });
        rows.chain([
            ("mean_neighbors".into(), format!("{:.2}", self.mean_neighbors())),
            ("state_hash".into(), self.state_hash.clone()),
        ])
        .collect()
    }

    pub fn json(&self, metrics: &[Metric]) -> Value {
        let metrics = metrics.iter().map(|metric| match self.sample.measure(metric) {
            Some(count) if is_whole(metric) => (metric.to_string(), json!(count as u64)),
            value => (metric.to_string(), json!(value)),
        });
        json!({
            "ticks": self.sample.tick(),
            "boids": self.boids,
            "state_hash": self.state_hash,
            "mean_neighbors": self.mean_neighbors(),
            "metrics": metrics.collect::<Map<_, _>>(),
        })
    }
}

fn is_whole(metric: &Metric) -> bool {
    matches!(metric, Metric::Count | Metric::Clusters)
}
