//! Taking a checkpoint and restoring it, as a game with rollback does in every frame.

use flockwork::Checkpoint;
use flockwork_scenario::Simulation;

use crate::Contender;

/// After each tick, takes a checkpoint in memory and restores it.
pub struct Rollback(pub Simulation);

impl Contender for Rollback {
    fn run_tick(&mut self) {
        self.0.run_tick();
        let world = self.0.app_mut().world_mut();
        let checkpoint = Checkpoint::of(world).expect("the flocks have names");
        checkpoint.restore(world).expect("it is the same world");
    }

    fn mean_neighbors(&self) -> f64 {
        self.0.mean_neighbors()
    }
}
