//! Criterion benchmarks of whole ticks, beside the baseline, and of each stage.

use std::time::{Duration, Instant};

use criterion::{Bencher, Criterion, SamplingMode, Throughput};
use flockwork::{Stage, TickStats};
use flockwork_benches::{Baseline, Contender, WORKLOADS, restore, workload};
use flockwork_scenario::{Sample, Simulation};

const BOIDS: usize = 100_000;

/// A flock changes shape as it flies, so it is put back at its start this often.
const TICKS_PER_RUN: u64 = 25;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for name in WORKLOADS {
        let mut group = criterion.benchmark_group(name);
        group.sampling_mode(SamplingMode::Flat).throughput(Throughput::Elements(BOIDS as u64));
        for index in ["kd-tree", "grid"] {
            // Built on first use, so that a filter skips the cost of the other workloads.
            let mut engine = None;
            let start =
                || Rewinding::new(workload(name, BOIDS, &[&format!("world.index={index}")]));
            let stages = [Stage::Gather, Stage::Index, Stage::Steer, Stage::Integrate];
            for stage in [None].into_iter().chain(stages.map(Some)) {
                let part =
                    stage.map_or("tick".to_owned(), |stage| format!("{stage:?}").to_lowercase());
                group.bench_function(format!("{index}/{part}"), |bencher| {
                    engine.get_or_insert_with(start).measure(bencher, stage);
                });
            }
        }
        let mut start = None;
        group.bench_function("baseline/tick", |bencher| {
            let mut baseline =
                Baseline::kiddo_loop(start.get_or_insert_with(|| workload(name, BOIDS, &[])));
            bencher.iter(|| baseline.run_tick());
        });
        group.finish();
    }
    criterion.final_summary();
}

struct Rewinding {
    simulation: Simulation,
    start: Sample,
}

impl Rewinding {
    fn new(simulation: Simulation) -> Self {
        Self { start: simulation.sample(), simulation }
    }

    /// Times one stage, or the whole tick.
    fn measure(&mut self, bencher: &mut Bencher, stage: Option<Stage>) {
        bencher.iter_custom(|ticks| (0..ticks).map(|_| self.tick(stage)).sum());
    }

    fn tick(&mut self, stage: Option<Stage>) -> Duration {
        if self.simulation.tick().is_multiple_of(TICKS_PER_RUN) {
            restore(&mut self.simulation, &self.start);
        }
        let start = Instant::now();
        self.simulation.run_tick();
        stage.map_or(start.elapsed(), |stage| {
            self.simulation.world().resource::<TickStats>().duration(stage)
        })
    }
}
