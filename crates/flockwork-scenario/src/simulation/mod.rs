//! A scenario that is running.

mod births;
mod checkpoint;
mod handling;
mod manifest;
mod options;
mod reload;
mod routes;

use std::collections::HashSet;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;
use flockwork::{
    Boid, BoidId, Clock, Fault, FaultKind, Gait, Heading, Orientation, StepEnded, TickStats,
    WorldSettings,
};
use flockwork_loader::front_end::{Assignment, Files, Names, Part, Plan, Setting, Setup, Timeline};
use flockwork_loader::{Error, FlockInfo, Scenario};

use self::births::Births;
pub use self::options::Options;
use crate::check::Checked;
use crate::crossings::Crossings;
use crate::expect::{Expectation, Verdict};
use crate::metrics::Metric;
use crate::sample::{Sample, States};
use crate::team::Team;
use crate::trips::Trip;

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
    /// It stands before the steps that the last tick has ended.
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

    /// Runs one tick, and then the events that are due when it ends.
    ///
    /// # Errors
    /// If the tick had to leave out a boid or a rule, which would make the results misleading, or
    /// an event could not be carried out, or the boids [have multiplied too far](Self::has_too_many_births).
    pub fn step(&mut self) -> Result<(), Error> {
        self.check_births()?;
        self.measure_expectations(Expectation::is_due_on_leaving);
        self.advance(self.dt())?;
        self.play_events_and_measure().map_err(|error| error.while_running(self.tick()))
    }

    fn check_births(&mut self) -> Result<(), Error> {
        self.births.check(&self.setup.flocks, self.app.world_mut())
    }

    /// Whether the last step was refused, since births would have gone past the limits. The run can still be saved.
    pub fn has_too_many_births(&self) -> bool {
        self.births.are_too_many
    }

    /// The steps of journeys that the last tick has ended, in the order of the boids' ids.
    pub fn last_trips(&self) -> Vec<Trip> {
        self.trips
            .clone()
            .read(self.world().resource())
            .map(|it| Trip::of(it, self.world()))
            .collect()
    }

    fn advance(&mut self, dt: Duration) -> Result<(), Error> {
        let tick = self.tick();
        let world = self.app.world_mut();
        self.trips.clear(world.resource());
        if self.has_orientations {
            let space = self.setup.space;
            give_to_newcomers(world, |heading| Orientation::level(heading.0, space));
        }
        if self.has_gaits {
            give_to_newcomers(world, |_| Gait::default());
        }
        let team = &self.team;
        let own = self.boids.query(world).count();
        self.crossings.count(world, &self.setup, |world| team.step(world, &self.setup.flocks, dt));
        // The tick's statistics also count the halo's copies, which have no neighbors. So the mean
        // is taken again, over the boids that each process owns.
        let stats = world.resource::<TickStats>();
        let totals = team.gather(((stats.mean_neighbors() * stats.boids() as f64).round(), own));
        let (neighbors, boids) =
            totals.into_iter().fold((0.0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        self.mean_neighbors = Some(neighbors / boids.max(1) as f64);
        let (mild, grave): (Vec<_>, _) = world
            .resource_mut::<Messages<Fault>>()
            .drain()
            .partition(|it| matches!(it.kind, FaultKind::Behavior(_)));
        self.warnings.extend(mild.iter().map(|fault| format!("tick {tick}: {fault}")));
        let Some(fault) = grave.into_iter().next() else { return Ok(()) };
        let flock = self.setup.flocks.iter().find(|flock| Some(flock.entity) == fault.entity);
        let who = match (flock, fault.entity.and_then(|entity| world.get::<BoidId>(entity))) {
            (Some(flock), _) => format!(", flock `{}`", flock.name),
            (_, Some(id)) => format!(", boid {}", id.0),
            _ => String::new(),
        };
        Err(Error::failure(fault.kind).at(format_args!("tick {tick}{who}")))
    }

    fn regroup(&mut self) -> Result<(), Error> {
        self.team.regroup(self.app.world_mut())
    }

    /// The processes that share the world.
    pub fn team(&self) -> &Team {
        &self.team
    }

    fn play_events_and_measure(&mut self) -> Result<(), Error> {
        let tick = self.tick();
        self.timeline.play(tick, &mut self.setup, self.app.world_mut(), &self.team)?;
        self.regroup()?;
        self.measure_expectations(Expectation::is_due);
        Ok(())
    }

    fn measure_expectations(&mut self, is_due: fn(&Expectation, u64) -> bool) {
        let tick = self.tick();
        if self.expectations.iter().any(|expectation| is_due(expectation, tick)) {
            let sample = self.sample();
            let due = self.expectations.iter_mut().filter(|expectation| is_due(expectation, tick));
            due.for_each(|expectation| expectation.observe(&sample));
        }
    }

    /// Applies `KEY=VALUE` from this tick on, as an event's `set` would. It can also change
    /// `world.ticks`, and `expect`.
    ///
    /// # Errors
    /// If the key or the value is wrong. Nothing has changed then.
    pub fn set(&mut self, assignment: &str) -> Result<(), Error> {
        let at = |error: Error| error.at(Assignment::place(assignment));
        let change = Assignment::parse(assignment)?;
        let (key, before) =
            (self.setup.document.canonical_key(&change.key), self.setup.document.clone());
        let part = match key.parts()[..] {
            ["world", "ticks"] | ["expect", ..] => None,
            _ => Some(Part::of(&key, &self.setup.names).map_err(at)?),
        };
        let outcome = self.setup.document.set(change).map_err(at).and_then(|()| match &part {
            Some(part) => self.setup.apply(part, self.app.world_mut()),
            None if key.0[0] == "expect" => {
                let (tick, tallies) = (self.tick(), Expectation::tallies(&self.expectations));
                Expectation::read_all(&self.setup)
                    .map(|all| self.expectations = Expectation::with_tallies(all, &tallies, tick))
            }
            None => self.setup.root().nearest(&key.0).read().map(|n| self.setup.timing.ticks = n),
        });
        match (outcome, part) {
            (Ok(()), None) => self.scenario.set(assignment),
            (Ok(()), Some(_)) => {
                self.timeline.cancel_ramps(&key);
                self.changes.push((self.tick(), assignment.to_owned()));
                Ok(())
            }
            (Err(error), part) => {
                self.setup.document = before;
                part.map_or(Ok(()), |part| self.setup.apply(&part, self.app.world_mut()))?;
                Err(error)
            }
        }
    }

    /// Whether `assignment` has been made in exactly these words, and its key has not been changed
    /// since.
    pub fn has_assignment(&self, assignment: &str) -> bool {
        let key = |text: &str| {
            Some(self.setup.document.canonical_key(&Assignment::parse(text).ok()?.key))
        };
        let Some(own) = key(assignment) else { return false };
        let overlaps = |other: &&String| key(other).is_some_and(|other| other.overlaps(&own));
        let mut first = self.scenario.assignments().iter().filter(overlaps);
        match (self.changes.iter().map(|(_, text)| text).rfind(overlaps), &own.parts()[..]) {
            (Some(last), _) => last == assignment,
            (None, ["world", "ticks"] | ["expect", ..]) => {
                first.next_back().is_some_and(|last| last == assignment)
            }
            (None, _) => first.any(|text| text == assignment),
        }
    }

    /// Every key of the world and of each flock, target, path, obstacle, area and link, as it is now.
    pub fn settings(&self) -> Vec<Setting> {
        self.setup.settings()
    }

    /// Gives every boid an [`Orientation`] from now on, so that it banks and never flips in
    /// [`Sample::rotation`]. It does not affect steering.
    pub fn track_orientations(&mut self) {
        self.has_orientations = true;
    }

    /// Gives every boid a [`Gait`] from now on, so that [`Sample::phase`] advances. It does not affect steering.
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

    /// The metric called `name`, such as `polarization` or `target_distance:roost`.
    ///
    /// # Errors
    /// If there is no such metric, or the scenario lacks the target or the path.
    pub fn metric(&self, name: &str) -> Result<Metric, Error> {
        match Metric::named(name, &self.setup)? {
            Metric::Crossed(path) | Metric::Forward(path) | Metric::Backward(path)
                if !self.crossings.counts.contains_key(&path) =>
            {
                Err(Error::input(format_args!(
                    "`{name}` has not been counted from the start of this run"
                )))
            }
            metric => Ok(metric),
        }
    }

    /// Every metric that this simulation has, with each name that it can be about.
    pub fn all_metrics(&self) -> Vec<Metric> {
        let (names, states) = (&self.setup.names, States::of_scenario(&self.setup));
        let subjects = names.targets.keys().chain(names.paths.keys()).chain(names.fields.keys());
        let subjects = subjects.chain(states.names.iter().map(|it| &it.name)).map(String::as_str);
        let mut seen = HashSet::new();
        let all = [""].into_iter().chain(subjects).flat_map(Metric::kinds).map(|it| it.to_string());
        all.filter(|it| seen.insert(it.clone())).filter_map(|it| self.metric(&it).ok()).collect()
    }

    /// The names and the entities of its flocks, targets, paths, obstacles, areas and links.
    pub fn names(&self) -> &Names {
        &self.setup.names
    }

    /// The [standard](Metric::STANDARD) metrics, apart from any that this simulation refuses.
    pub fn standard_metrics(&self) -> Vec<Metric> {
        Metric::STANDARD.iter().filter_map(|metric| self.metric(&metric.to_string()).ok()).collect()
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

    /// The metric `mean_neighbors`, without the memory of a sample.
    pub fn last_mean_neighbors(&self) -> Option<f64> {
        self.mean_neighbors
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

/// Gives a `C` to each boid that has none.
fn give_to_newcomers<C: Component>(world: &mut World, make: impl Fn(&Heading) -> C) {
    let mut newcomers = world.query_filtered::<(Entity, &Heading), (With<Boid>, Without<C>)>();
    let made = Vec::from_iter(newcomers.iter(world).map(|(boid, heading)| (boid, make(heading))));
    world.insert_batch(made);
}
