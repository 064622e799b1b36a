//! The tick, with a folder for each stage: gather, index, sense, steer, integrate.

pub(crate) mod gather;
pub(crate) mod index;
pub(crate) mod integrate;
pub(crate) mod sense;
mod stats;
pub(crate) mod steer;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::gather::{Frame, Profile, Snapshot};
pub use self::stats::TickStats;

/// The system sets of a tick, which run in this order.
///
/// Put systems that spawn boids or change settings before `Gather`, and those that read the
/// outcome after `Integrate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Copies the boids into packed arrays, so that no behavior sees a half-moved world.
    Gather,
    /// Rebuilds the k-d tree or the grid.
    Index,
    /// Casts the rays that behaviors ask for, and answers them. See [`SenseSystems`](crate::SenseSystems).
    Sense,
    /// Finds neighbors, runs the rules and blends their results, a block of boids at a time.
    Steer,
    /// Moves each boid within its limits and writes its components.
    Integrate,
}

/// The whole tick: the set that every [`Stage`] is in. Give it a run condition to stop the boids in
/// a menu, say.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickSystems;

impl Stage {
    /// All of them, in order.
    pub const ALL: &[Self] =
        &[Self::Gather, Self::Index, Self::Sense, Self::Steer, Self::Integrate];

    /// In lower case.
    pub fn name(self) -> &'static str {
        ["gather", "index", "sense", "steer", "integrate"][self as usize]
    }
}

/// How much has been simulated.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Clock {
    tick: u64,
    elapsed: Duration,
}

impl Clock {
    /// The number of finished ticks.
    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Their length in all, in seconds.
    #[inline]
    pub fn time(&self) -> f64 {
        self.elapsed.as_secs_f64()
    }
}

pub(crate) fn advance(mut clock: ResMut<Clock>, time: Res<bevy_time::Time>) {
    clock.tick += 1;
    clock.elapsed += time.delta();
}

/// The number of boids in one task of a stage that does little per boid.
pub(crate) const CHUNK: usize = 2048;

/// A panic in a behavior reaches the caller by itself, so a poisoned lock has nothing to add.
#[inline]
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Cuts a column into tasks, and marks it as changed, once.
pub(crate) fn chunks<T>(mut column: ContiguousMut<'_, T>) -> std::slice::ChunksMut<'_, T> {
    column.mark_all_as_changed();
    ContiguousMut::bypass_change_detection_split(column).0.chunks_mut(CHUNK)
}
