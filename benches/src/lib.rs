//! What the benchmarks share: the baseline, the workloads and a fair way to time them.

mod baseline;
mod cliffs;
mod game;
pub mod growth;
pub mod jams;
pub mod levels;
pub mod maps;
mod plain_horde;
mod race;
mod rollback;
mod rules;
pub mod scenes;
pub mod sections;
pub mod terrain;
pub mod walkers;

use bevy_ecs::prelude::*;
use flockwork::{BoidId, Heading, Position, Threads, TickStats, Velocity, WorldSettings};
use flockwork_loader::Scenario;
use flockwork_scenario::{Sample, Simulation};

pub use self::baseline::Baseline;
pub use self::cliffs::{CLIFFS, Case};
pub use self::game::Game;
pub use self::plain_horde::PlainHorde;
pub use self::race::{Timing, race, race_after};
pub use self::rollback::Rollback;
pub use self::rules::Sums;

/// The built-in scenarios that are benchmark workloads.
pub const WORKLOADS: [&str; 5] = ["classic", "planar", "topological", "clumped", "settled"];

/// A built-in scenario with `count` boids, at tick 0, after the `KEY=VALUE` `settings`.
///
/// # Panics
/// If the name or a setting is wrong.
pub fn workload(name: &str, count: usize, settings: &[&str]) -> Simulation {
    let scenario = flockwork_scenario::built_in(name).expect("the workload exists");
    let count = format!("flocks.boids.spawn.count={count}");
    start(scenario, &[&[count.as_str()], settings].concat())
}

/// A `scenario` at tick 0, after the `KEY=VALUE` `settings`.
///
/// # Panics
/// If the scenario or a setting is wrong.
pub fn start(mut scenario: Scenario, settings: &[&str]) -> Simulation {
    for setting in settings {
        scenario.set(setting).expect("the setting is well formed");
    }
    Simulation::new(&scenario).expect("the scenario is valid")
}

/// Something whose ticks can be timed.
pub trait Contender {
    /// Runs one whole tick.
    fn run_tick(&mut self);

    /// The mean number of neighbors in the last tick, to show that both sides do the same work.
    fn mean_neighbors(&self) -> f64;
}

impl Contender for Simulation {
    fn run_tick(&mut self) {
        self.step().expect("the workload has no faults");
    }

    fn mean_neighbors(&self) -> f64 {
        self.world().resource::<TickStats>().mean_neighbors()
    }
}

/// `simulation` on `count` threads.
///
/// # Panics
/// If the threads cannot be started.
pub fn on_threads(mut simulation: Simulation, count: usize) -> Simulation {
    let threads = Threads::new(count).expect("threads can be started");
    simulation.app_mut().world_mut().resource_mut::<WorldSettings>().threads = threads;
    simulation
}

/// The boids of `simulation`, in id order.
pub fn boids(simulation: &mut Simulation) -> Vec<Entity> {
    let world = simulation.app_mut().world_mut();
    world
        .query::<(Entity, &BoidId)>()
        .iter(world)
        .sort::<&BoidId>()
        .map(|(entity, _)| entity)
        .collect()
}

/// Puts the boids of `simulation` where those of `sample` are.
pub fn restore(simulation: &mut Simulation, sample: &Sample) {
    let states = sample
        .boids()
        .iter()
        .map(|b| (Position(b.position), Velocity(b.velocity), Heading(b.heading)));
    let batch = boids(simulation).into_iter().zip(states);
    simulation.app_mut().world_mut().insert_batch(batch);
}
