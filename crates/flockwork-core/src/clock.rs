use std::time::Duration;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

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

    /// The total length of the finished ticks, in seconds.
    #[inline]
    pub fn time(&self) -> f64 {
        self.elapsed.as_secs_f64()
    }
}

pub(crate) fn advance(mut clock: ResMut<Clock>, time: Res<bevy_time::Time>) {
    clock.tick += 1;
    clock.elapsed += time.delta();
}
