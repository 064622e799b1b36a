//! A scenario that is running.

mod births;
mod checkpoint;
mod handling;
mod manifest;
mod metrics;
mod options;
mod reload;
mod routes;
mod settings;
mod step;

use std::time::Duration;

use bevy_app::App;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use flockwork::{Boid, Clock, StepEnded, WorldSettings};
use flockwork_loader::front_end::{Files, Names, Plan, Setup, Timeline};
use flockwork_loader::{Error, FlockInfo, Scenario};

use self::births::Births;
pub use self::options::Options;
use crate::check::Checked;
use crate::crossings::Crossings;
use crate::expect::{Expectation, Verdict};
use crate::sample::Sample;
use crate::team::Team;

/// A running scenario: a headless app with the ordinary plugin.
pub struct Simulation {
    app: App,
    scenario: Scenario,
    setup: Setup,
    timeline: Timeline,
    /// The settings of the world before any event changed them.
    world_at_start: WorldSettings,
    team: Team,
    expectations: Vec<Expectation>,
    /// What [`set`](Self::set) has changed, and at which ticks.
    changes: Vec<(u64, String)>,
    /// The mean number of neighbors in the last tick, if a tick has run.
    mean_neighbors: Option<f64>,
    crossings: Crossings,
    has_orientations: bool,
    has_gaits: bool,
    warnings: Vec<String>,
    births: Births,
    boids: QueryState<(), With<Boid>>,
    /// Reading from here gives the steps of journeys that the last tick has ended.
    trips: MessageCursor<StepEnded>,
}

impl Simulation {
    /// Checks `scenario` and brings it to tick 0.
    ///
    /// # Errors
    /// Names the first thing that is wrong in it or in a file that it names.
    pub fn new(scenario: &Scenario) -> Result<Self, Error> {
        Self::new_with(scenario, &Options::default())
    }

    /// Like [`new`](Self::new), with your own behaviors or threads.
    ///
    /// # Errors
    /// As for `new`.
    pub fn new_with(scenario: &Scenario, options: &Options) -> Result<Self, Error> {
        let mut checked = Checked::read(scenario, &options.behaviors, options.team.share())?;
        let Checked { app, plan, .. } = &mut checked;
        plan.load_boids()?;
        let inputs =
            (&scenario.document().text, scenario.assignments(), &plan.setup.files.checksums);
        options.team.agree("the scenario or a file that it names", inputs)?;
        std::mem::take(&mut plan.population).spawn(app.world_mut(), &plan.setup.flocks);
        let mut simulation = Self::from_checked(checked, scenario.clone(), options);
        let (ticks, dt) = simulation.setup.timing.settle;
        simulation.setup.set_settling(true, simulation.app.world_mut())?;
        for _ in 0..ticks {
            simulation.regroup()?;
            simulation.check_births()?;
            simulation.advance(dt)?;
        }
        simulation.setup.set_settling(false, simulation.app.world_mut())?;
        flockwork::plans::start_over(simulation.app.world_mut());
        simulation.crossings = Crossings::new(&simulation.setup);
        simulation.play_events_and_measure()?;
        Ok(simulation)
    }

    fn from_checked(checked: Checked, scenario: Scenario, options: &Options) -> Self {
        let Checked { mut app, plan: Plan { setup, timeline, .. }, expectations } = checked;
        let mut settings = app.world_mut().resource_mut::<WorldSettings>();
        (settings.threads, settings.simd) = (options.threads.clone(), options.simd);
        Self {
            world_at_start: settings.clone(),
            crossings: Crossings::new(&setup),
            boids: app.world_mut().query_filtered(),
            app,
            scenario,
            setup,
            timeline,
            team: options.team.clone(),
            expectations,
            changes: Vec::new(),
            mean_neighbors: None,
            has_orientations: false,
            has_gaits: false,
            warnings: Vec::new(),
            births: Births::default(),
            trips: MessageCursor::default(),
        }
    }

    /// The processes that share the world.
    pub fn team(&self) -> &Team {
        &self.team
    }

    /// Gives every boid an [`Orientation`](flockwork::Orientation) from now on, so that it banks and never flips in
    /// [`Sample::rotation`]. It does not affect steering.
    pub fn track_orientations(&mut self) {
        self.has_orientations = true;
    }

    /// Gives every boid a [`Gait`](flockwork::Gait) from now on, so that [`Sample::phase`] advances. It does not affect steering.
    pub fn track_gaits(&mut self) {
        self.has_gaits = true;
    }

    /// The scenario without the changes that events and [`set`](Self::set) have made to its world.
    pub fn scenario(&self) -> &Scenario {
        &self.scenario
    }

    /// The paths of the files that the scenario names.
    pub fn files(&self) -> impl Iterator<Item = std::path::PathBuf> {
        self.setup.files.paths()
    }

    /// Ends the run, and returns its last [`sample`](Self::sample) and the [`verdicts`](Self::verdicts). The sample
    /// takes the place of the tick's memory, and the metrics that of the world's, so neither adds to the peak.
    pub fn finish(mut self) -> (Sample, Vec<Verdict>) {
        flockwork::release_tick_memory(self.app.world_mut());
        let (last, expectations) = (self.sample(), std::mem::take(&mut self.expectations));
        drop(self);
        let verdicts = expectations.iter().map(|expectation| expectation.verdict(&last)).collect();
        (last, verdicts)
    }

    /// What has been read of the files that the scenario names.
    pub(crate) fn files_read(&self) -> &Files {
        &self.setup.files
    }

    /// The [`files`](Self::files) that hold something which the final state would lack.
    pub fn irreplaceable_files(&self) -> impl Iterator<Item = std::path::PathBuf> {
        self.setup.files.irreplaceable_paths()
    }

    /// Remarks on what is no mistake, but changes the run in a way that may not be meant.
    pub fn notes(&self) -> Vec<String> {
        self.setup.notes(self.world())
    }

    /// What has gone wrong in its ticks without ending the run: a line for each formula whose result has not
    /// been finite.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The number of ticks run so far.
    pub fn tick(&self) -> u64 {
        self.world().resource::<Clock>().tick()
    }

    /// The number of ticks that the scenario asks for.
    pub fn planned_ticks(&self) -> u64 {
        self.setup.timing.ticks
    }

    /// The length of a tick.
    pub fn dt(&self) -> Duration {
        self.setup.timing.dt
    }

    /// The flocks as they are now, in name order.
    pub fn flocks(&self) -> &[FlockInfo] {
        &self.setup.flocks
    }

    /// The entity of the flock called `name`.
    ///
    /// # Errors
    /// If there is none.
    pub fn flock(&self, name: &str) -> Result<Entity, Error> {
        self.setup.names.flock(name)
    }

    /// The names and the entities of its flocks, targets, paths, obstacles, areas and links.
    pub fn names(&self) -> &Names {
        &self.setup.names
    }

    /// A copy of the boids as they are now, to measure, draw or save.
    pub fn sample(&self) -> Sample {
        Sample::of(
            self.world(),
            &self.setup,
            &self.team,
            (self.mean_neighbors, &self.crossings.counts),
        )
    }

    /// How the scenario's expectations would turn out if the run ended now.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let last = std::cell::LazyCell::new(|| self.sample());
        self.expectations.iter().map(|expectation| expectation.verdict(&last)).collect()
    }

    /// See [`flockwork::state_hash`].
    pub fn state_hash(&self) -> u64 {
        self.team()
            .gather(flockwork::state_hash(self.world()))
            .into_iter()
            .fold(0, u64::wrapping_add)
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
