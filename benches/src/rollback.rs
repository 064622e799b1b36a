//! Taking a checkpoint and restoring it, as a game with rollback does in every frame.

use flockwork::Checkpoint;
use flockwork_scenario::Simulation;

use crate::Contender;

/// Its "tick" takes a checkpoint of the simulation in memory, and restores it.
pub struct Rollback(Simulation);

impl Rollback {
    /// Runs some ticks first, so that there are behavior states and a last tick to keep.
    pub fn new(mut simulation: Simulation) -> Self {
        (0..5).for_each(|_| simulation.run_tick());
        Self(simulation)
    }
}

impl Contender for Rollback {
    fn run_tick(&mut self) {
        let world = self.0.app_mut().world_mut();
        let checkpoint = Checkpoint::of(world).expect("the flocks have names");
        checkpoint.restore(world).expect("it is the same world");
    }

    fn mean_neighbors(&self) -> f64 {
        0.0
    }
}
