//! A scenario that lives in a world of the caller's.

use std::fmt;
use std::time::Duration;

use bevy_ecs::world::{World, WorldId};
use flockwork::{Clock, NextBoidId, WorldSettings};

use crate::behaviors::Behaviors;
use crate::error::Error;
use crate::plan::Plan;
use crate::scenario::Scenario;
use crate::setup::Setup;
use crate::tables::flock::FlockInfo;
use crate::timeline::{NoPeers, Timeline};

impl Scenario {
    /// Checks the scenario, its events and the files that it names, and then spawns its flocks,
    /// boids, targets, paths and obstacles in `world`. No file is read after this.
    ///
    /// The world needs the [`FlockworkPlugin`](flockwork::FlockworkPlugin), and any behaviors of
    /// your own [registered](Behaviors::register). It may hold other entities, boids included:
    ///
    /// - The scenario's `space`, `bounds`, `seed` and `index` replace those of the
    ///   [`WorldSettings`], and so apply to all boids.
    /// - If the world has had boids before, the ids of the new ones are shifted past theirs.
    /// - The [`Clock`] is left alone. Events count their time from now, but keyframes and random
    ///   draws follow the clock. To repeat a headless run exactly, start it at its default.
    ///
    /// The `[[expect]]` tables are ignored, since only a headless run measures them.
    ///
    /// # Errors
    /// Names the first thing that is wrong. A mistake in a file leaves `world` as it was.
    pub fn set_up(
        &self,
        world: &mut World,
        behaviors: &Behaviors,
    ) -> Result<LoadedScenario, Error> {
        check_plugin(world)?;
        let Plan { setup: Setup { document, files, share, .. }, population, timeline } =
            Plan::checked(self, behaviors)?;
        population.check_ids(world)?;

        let (mut setup, _) = Setup::new(document, files, behaviors, share, world)?;
        setup.spares_other_flocks = true;
        population.spawn(world, &setup.flocks);
        Ok(LoadedScenario { setup, timeline, world: world.id(), next_tick: 0 })
    }
}

fn check_plugin(world: &World) -> Result<(), Error> {
    let has_plugin = world.contains_resource::<WorldSettings>()
        && world.contains_resource::<Clock>()
        && world.contains_resource::<NextBoidId>();
    if has_plugin {
        return Ok(());
    }
    Err(Error::failure("the world lacks the flocking plugin")
        .with_help("add `FlockworkPlugin` to the app first"))
}

/// A scenario that has been [set up](Scenario::set_up) in a world, and plays its events there.
///
/// It runs no tick itself. Dropping it stops the events and leaves the entities, of which each
/// flock, target, path and obstacle has its name as a [`Name`](bevy_ecs::name::Name).
pub struct LoadedScenario {
    setup: Setup,
    timeline: Timeline,
    world: WorldId,
    next_tick: u64,
}

impl LoadedScenario {
    /// Plays the events and advances the ramps of the [next tick](Self::next_tick). Call it once
    /// before each tick. A `despawn` takes only boids of the scenario's own flocks.
    ///
    /// # Errors
    /// If `world` is not the one that the scenario was set up in, an event changes an entity that
    /// has been despawned, or a spawn does not fit into memory. In the last two cases the rest of
    /// this tick's events are lost, and the next call goes on with the next tick.
    pub fn play_events(&mut self, world: &mut World) -> Result<(), Error> {
        if world.id() != self.world {
            return Err(Error::failure("the scenario was set up in another world"));
        }
        let tick = self.next_tick;
        self.next_tick += 1;
        let outcome = self.timeline.play(tick, &mut self.setup, world, &NoPeers);
        outcome.map_err(|error| error.while_running(tick))
    }

    /// The tick that [`play_events`](Self::play_events) will play next, counting from 0.
    pub fn next_tick(&self) -> u64 {
        self.next_tick
    }

    /// The length of a tick, by which the times of events are turned into ticks.
    pub fn dt(&self) -> Duration {
        self.setup.timing.dt
    }

    /// The number of ticks that the scenario asks for. Events go on past it.
    pub fn planned_ticks(&self) -> u64 {
        self.setup.timing.ticks
    }

    /// The number of ticks that `world.settle` asks for, which is 0 by default. A headless run does them before the
    /// first event, and then resets the [`Clock`].
    pub fn settle_ticks(&self) -> u64 {
        self.setup.timing.settle.0
    }

    /// The length of each of the [`settle_ticks`](Self::settle_ticks).
    pub fn settle_dt(&self) -> Duration {
        self.setup.timing.settle.1
    }

    /// The scenario's flocks as they are now, in name order.
    pub fn flocks(&self) -> &[FlockInfo] {
        &self.setup.flocks
    }
}

impl fmt::Debug for LoadedScenario {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("LoadedScenario")
            .field("name", &self.setup.document.name)
            .field("next_tick", &self.next_tick)
            .finish_non_exhaustive()
    }
}
