use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::{BoidId, Clock, Fault, Simd, Threads, WorldSettings};

use crate::document::Names;
use crate::setup::{FlockInfo, Setup, Timing};
use crate::{Behaviors, Error, Sample, Scenario};

/// A running scenario: a headless app with the ordinary plugin.
pub struct Simulation {
    app: App,
    timing: Timing,
    flocks: Vec<FlockInfo>,
    names: Names,
}

/// How to start a [`Simulation`]. Only the behaviors can affect its results.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The behaviors that the scenario can name.
    pub behaviors: Behaviors,
    /// Rayon's global pool by default.
    pub threads: Threads,
    /// Detected by default.
    pub simd: Simd,
}

impl Simulation {
    /// Checks `scenario` and brings it to tick 0.
    ///
    /// # Errors
    /// Names the first thing that is wrong in it or in a file that it names.
    pub fn new(scenario: &Scenario) -> Result<Self, Error> {
        Self::with_options(scenario, &Options::default())
    }

    /// Like [`new`](Self::new), with your own behaviors or threads.
    ///
    /// # Errors
    /// As for `new`.
    pub fn with_options(scenario: &Scenario, options: &Options) -> Result<Self, Error> {
        let Setup { mut app, timing, flocks, names, population } =
            Setup::read(scenario, &options.behaviors)?;
        let mut settings = app.world_mut().resource_mut::<WorldSettings>();
        (settings.threads, settings.simd) = (options.threads.clone(), options.simd);
        population.spawn(app.world_mut(), &flocks);

        let mut simulation = Self { app, timing, flocks, names };
        let (ticks, dt) = timing.settle;
        for _ in 0..ticks {
            simulation.advance(dt)?;
        }
        simulation.app.insert_resource(Clock::default());
        Ok(simulation)
    }

    /// Runs one tick.
    ///
    /// # Errors
    /// If the tick had to leave out a boid or a rule, which would make the results misleading.
    pub fn step(&mut self) -> Result<(), Error> {
        self.advance(self.timing.dt)
    }

    fn advance(&mut self, dt: Duration) -> Result<(), Error> {
        let tick = self.tick();
        let world = self.app.world_mut();
        flockwork::step(world, dt);
        let Some(fault) = world.resource_mut::<Messages<Fault>>().drain().next() else {
            return Ok(());
        };
        let flock = self.flocks.iter().find(|flock| Some(flock.entity) == fault.entity);
        let who = match (flock, fault.entity.and_then(|entity| world.get::<BoidId>(entity))) {
            (Some(flock), _) => format!(", flock `{}`", flock.name),
            (_, Some(id)) => format!(", boid {}", id.0),
            _ => String::new(),
        };
        Err(Error::failure(fault.kind).at(format_args!("tick {tick}{who}")))
    }

    /// The number of ticks run so far.
    pub fn tick(&self) -> u64 {
        self.world().resource::<Clock>().tick()
    }

    /// The number of ticks that the scenario asks for.
    pub fn planned_ticks(&self) -> u64 {
        self.timing.ticks
    }

    /// The length of a tick.
    pub fn dt(&self) -> Duration {
        self.timing.dt
    }

    /// The entity of the flock called `name`.
    pub fn flock(&self, name: &str) -> Option<Entity> {
        self.names.flocks.get(name).copied()
    }

    /// A copy of the boids as they are now, to measure, draw or save.
    pub fn sample(&self) -> Sample {
        Sample::of(self.world(), &self.flocks, &self.names)
    }

    /// See [`flockwork::state_hash`].
    pub fn state_hash(&self) -> u64 {
        flockwork::state_hash(self.world())
    }

    /// The world that the boids live in.
    pub fn world(&self) -> &World {
        self.app.world()
    }

    /// The app, for adding your own systems or entities.
    pub fn app_mut(&mut self) -> &mut App {
        &mut self.app
    }
}
