use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use flockwork_core::checkpoint::{CheckpointPart, Restored};
use serde::{Deserialize, Serialize};

/// How the journeys of one flock's boids have ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tally {
    /// How many boids have left by an exit.
    pub exited: u64,
    /// How many journeys have come to their end. Each round of one that repeats counts.
    pub finished: u64,
    /// The seconds that those have taken together.
    pub seconds: f64,
}

/// The [`Tally`] of each flock.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tallies(pub(super) BTreeMap<Entity, Tally>);

impl Tallies {
    /// That of a `flock`.
    pub fn of(&self, flock: Entity) -> Tally {
        self.0.get(&flock).copied().unwrap_or_default()
    }
}

impl CheckpointPart for Tallies {
    const NAME: &str = "flockwork::tallies";

    fn save(world: &World, note: &mut dyn FnMut(Entity)) -> Self {
        world.resource::<Self>().0.keys().copied().for_each(note);
        world.resource::<Self>().clone()
    }

    fn restore(self, world: &mut World, restored: &Restored) {
        world.insert_resource(Self(restored.rekeyed(self.0)));
    }
}
