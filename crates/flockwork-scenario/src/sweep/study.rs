//! Checking the combinations of a sweep, cutting them into jobs, and doing one job.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use flockwork::{Random, Threads, WorldSettings};
use flockwork_loader::front_end::{Assignment, Files, Key, Part, Share, check_memory};
use flockwork_loader::{Error, Scenario};
use serde::{Deserialize, Serialize};

use super::axis::Axis;
use super::settings::SweepSettings;
use crate::check::Checked;
use crate::metrics::Metric;
use crate::simulation::{Options, Simulation};
use crate::team::Team;

/// A checked study, which [`SweepResults`](crate::SweepResults) runs.
///
/// ```
/// # use flockwork_scenario::*;
/// let noise = Axis::new("flocks.particles.vicsek.noise=0,2")?;
/// let settings = SweepSettings::default().with_axes(vec![noise]).with_seeds(2);
/// let mut scenario = flockwork_scenario::built_in("vicsek")?;
/// scenario.set("world.ticks=10")?;
///
/// let sweep = Sweep::new(&scenario, &settings, &Options::default())?;
/// let mut results = SweepResults::new(&sweep);
/// results.run(&false.into(), |runs| println!("{runs} of {}", sweep.runs()))?;
/// assert_eq!(results.finished_runs(), 4);
/// # Ok::<(), flockwork_loader::Error>(())
/// ```
pub struct Sweep {
    scenario: Scenario,
    pub(super) settings: SweepSettings,
    /// The options that each run gets.
    options: Options,
    pub(super) workers: usize,
    pub(super) metrics: Vec<Metric>,
    /// The combinations of the axes' values, in order.
    pub(super) points: Vec<Point>,
    /// The checksum that each file had when the sweep began, which the fingerprints rest on.
    files: BTreeMap<PathBuf, u32>,
}

pub(super) struct Point {
    /// A hash of everything but the seed that this combination's results depend on.
    fingerprint: u64,
    first_seed: u64,
    /// The memory that this combination's boids take at the start.
    bytes: u64,
}

/// The outcome of one job of a [`Sweep`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobResult {
    pub(super) fingerprint: u64,
    pub(super) runs: Vec<Run>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Run {
    pub(super) ticks: u64,
    pub(super) values: Vec<Option<f64>>,
    pub(super) state_hash: u64,
    #[serde(default)]
    pub(super) warning: Option<String>,
}

impl Sweep {
    /// Checks every combination. Each of the threads of `options` will do one run at a time.
    ///
    /// # Errors
    /// Names the first thing that is wrong with any.
    pub fn new(
        scenario: &Scenario,
        settings: &SweepSettings,
        options: &Options,
    ) -> Result<Self, Error> {
        let count = settings.validate()?;
        for text in scenario.assignments() {
            let key = Assignment::parse(text)?.key.to_string();
            if settings.axes.iter().flat_map(|axis| &axis.columns).any(|(varied, _)| *varied == key)
            {
                return Err(Error::input(format_args!("`{key}` is both set and varied")));
            }
        }
        let mut scenario = scenario.clone();
        // Expectations describe the scenario as it is written, not its variations, and measuring
        // them would cost time.
        scenario.set("expect=[]")?;
        let team = &options.team;
        // Each run is done by one process alone.
        let (settings, options) =
            (settings.clone(), Options { team: Team::default(), ..options.clone() });
        let mut sweep = Self {
            workers: options.threads.count(),
            scenario,
            settings,
            options,
            metrics: Vec::new(),
            points: Vec::new(),
            files: BTreeMap::new(),
        };
        for point in 0..count {
            let checked = sweep.check(point)?;
            sweep.points.push(checked);
        }
        if sweep.jobs() > 1 {
            sweep.options.threads = Threads::single();
            sweep.check_memory()?;
        }
        team.agree(
            "the sweep or a file that it names",
            Vec::from_iter(sweep.points.iter().map(|point| point.fingerprint)),
        )?;
        Ok(sweep)
    }

    fn check(&mut self, point: usize) -> Result<Point, Error> {
        let Checked { app, mut plan, .. } =
            Checked::read(&self.scenario_at(point)?, &self.options.behaviors, Share::default())?;
        plan.load_boids()?;
        let (setup, SweepSettings { burn_in, every, flock, carry, .. }) =
            (&plan.setup, &self.settings);
        let metrics = self.settings.metrics.iter().map(|name| Metric::named(name, setup));
        self.metrics = metrics.collect::<Result<_, _>>()?;
        if self.metrics.is_empty() {
            self.metrics = Metric::STANDARD.to_vec();
        }
        if let Some(flock) = flock {
            setup.names.flock(flock)?;
            self.metrics
                .iter()
                .try_for_each(|metric| metric.check_per_flock(setup.flocks.len()))?;
        }
        if burn_in.is_some_and(|burn_in| burn_in.saturating_add(*every) > setup.timing.ticks) {
            return Err(Error::input(format_args!(
                "the burn-in leaves nothing to measure in a run of {} ticks",
                setup.timing.ticks
            )));
        }
        for (key, _) in self.carried(point) {
            Part::of(&Key::parse(key)?, &setup.names).map_err(|error| {
                error.with_help("it cannot be on the first axis if state is carried")
            })?;
        }

        self.check_unchanged(&setup.files)?;
        self.files.extend(checksums(&setup.files));
        let (version, document) = (env!("CARGO_PKG_VERSION"), setup.document.root.to_json());
        let (files, metrics) = (&setup.files.checksums, &self.metrics);
        let all =
            format!("{version} {document} {:?}", (files, metrics, burn_in, every, flock, carry));
        Ok(Point {
            fingerprint: Random::keyed(all.bytes().map(u64::from)).bits(),
            first_seed: app.world().resource::<WorldSettings>().seed,
            bytes: plan.population.memory().bytes(),
        })
    }

    /// Checks that `files` were read as they were when the sweep began. Each run reads them anew,
    /// since all the files of all the combinations might not fit into memory.
    fn check_unchanged(&self, files: &Files) -> Result<(), Error> {
        let has_changed =
            |(path, now): &(PathBuf, u32)| self.files.get(path).is_some_and(|first| first != now);
        let Some((path, _)) = checksums(files).find(has_changed) else { return Ok(()) };
        Err(Error::failure(format_args!("{} has changed since the sweep began", path.display()))
            .with_help("put it back to go on from here, or leave it to do its runs over"))
    }

    /// Checks that the runs that happen at the same time fit into memory together. Each run's own
    /// check sees only that run.
    fn check_memory(&self) -> Result<(), Error> {
        let (runs, largest) =
            (self.workers.min(self.jobs()), self.points.iter().map(|point| point.bytes).max());
        let bytes = largest.unwrap_or(0).saturating_mul(runs as u64);
        check_memory(format_args!("{runs} runs at a time"), bytes)
            .map_err(|error| error.with_help("each thread does one run, so use fewer threads"))
    }

    /// For each axis, the number of its value at `point`.
    pub(super) fn steps(&self, point: usize) -> impl Iterator<Item = (&Axis, usize)> {
        let axes = &self.settings.axes;
        axes.iter().enumerate().map(move |(number, axis)| {
            (axis, point / axes[number + 1..].iter().map(Axis::len).product::<usize>() % axis.len())
        })
    }

    pub(super) fn values(&self, point: usize) -> impl Iterator<Item = (&str, &str)> {
        self.steps(point).flat_map(|(axis, step)| axis.at(step))
    }

    /// Returns the keys that change between the runs of one job, with their values at `point`.
    fn carried(&self, point: usize) -> impl Iterator<Item = (&str, &str)> {
        self.steps(point).take(self.settings.carry.into()).flat_map(|(axis, step)| axis.at(step))
    }

    fn scenario_at(&self, point: usize) -> Result<Scenario, Error> {
        let mut scenario = self.scenario.clone();
        self.values(point).try_for_each(|(key, value)| scenario.set(&format!("{key}={value}")))?;
        Ok(scenario)
    }

    /// The number of runs in all.
    pub fn runs(&self) -> usize {
        self.points.len() * self.settings.seeds as usize
    }

    /// How many jobs a process does at a time.
    pub fn workers(&self) -> usize {
        self.workers
    }

    /// The paths of the files that the scenario names, in any combination.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.files.keys().cloned()
    }

    /// The number of runs in each job.
    pub(super) fn runs_per_job(&self) -> usize {
        self.settings.axes.first().filter(|_| self.settings.carry).map_or(1, Axis::len)
    }

    /// The number of jobs, which can be done in any order and in any process. Each is one run or,
    /// if state is carried along, one chain of runs.
    pub(super) fn jobs(&self) -> usize {
        self.runs() / self.runs_per_job()
    }

    /// Returns the indices of the combinations that a job runs, in order.
    fn chain(&self, job: usize) -> impl Iterator<Item = usize> {
        let first = job / self.settings.seeds as usize;
        (first..self.points.len()).step_by(self.points.len() / self.runs_per_job())
    }

    pub(super) fn seed(&self, job: usize) -> u64 {
        let (job, seeds) = (job as u64, self.settings.seeds);
        self.points[(job / seeds) as usize].first_seed.wrapping_add(job % seeds)
    }

    pub(super) fn fingerprint(&self, job: usize) -> u64 {
        let points = self.chain(job).map(|point| self.points[point].fingerprint);
        Random::keyed(points.chain([self.seed(job)])).bits()
    }

    /// Does the job with this number, unless `stop` is raised first.
    ///
    /// # Errors
    /// If there is no such job, a run fails, or a file has changed since the sweep was checked.
    pub fn perform(&self, job: usize, stop: &AtomicBool) -> Result<Option<JobResult>, Error> {
        if job >= self.jobs() {
            return Err(Error::input(format_args!("there is no job {job}")));
        }
        let first = job / self.settings.seeds as usize;
        let (mut scenario, seed) = (self.scenario_at(first)?, self.seed(job));
        scenario.set(&format!("world.seed={seed}"))?;
        let failed = |error: Error, point: usize| {
            let values: String =
                self.values(point).map(|(key, value)| format!("{key}={value}, ")).collect();
            error.about(format_args!("in the run with {values}seed {seed}"))
        };

        let simulation = Simulation::new_with(&scenario, &self.options);
        let (mut simulation, mut runs) =
            (simulation.map_err(|error| failed(error, first))?, Vec::new());
        for point in self.chain(job) {
            let run = (self.carried(point).filter(|_| point != first))
                .try_for_each(|(key, value)| simulation.set(&format!("{key}={value}")))
                .and_then(|()| self.check_unchanged(simulation.files_read()))
                .and_then(|()| self.run(&mut simulation, stop))
                .and_then(|run| self.check_unchanged(simulation.files_read()).map(|()| run));
            let Some(run) = run.map_err(|error| failed(error, point))? else { return Ok(None) };
            runs.push(run);
        }
        Ok(Some(JobResult { fingerprint: self.fingerprint(job), runs }))
    }

    fn run(&self, simulation: &mut Simulation, stop: &AtomicBool) -> Result<Option<Run>, Error> {
        let (ticks, SweepSettings { burn_in, every, .. }) =
            (simulation.planned_ticks(), &self.settings);
        let mut sums = vec![(0.0, 0.0); self.metrics.len()];
        for tick in 0..=ticks {
            if stop.load(Ordering::Relaxed) {
                return Ok(None);
            } else if tick > 0 {
                simulation.step()?;
            }
            if burn_in
                .map_or(tick == ticks, |skip| tick > skip && (tick - skip).is_multiple_of(*every))
            {
                let all = simulation.sample();
                let sample =
                    self.settings.flock.as_ref().map_or(all.clone(), |name| all.of_flock(name));
                for ((sum, count), metric) in sums.iter_mut().zip(&self.metrics) {
                    sample
                        .measure(metric)
                        .inspect(|value| (*sum, *count) = (*sum + value, *count + 1.0));
                }
            }
        }
        let values =
            sums.into_iter().map(|(sum, count)| (count > 0.0).then(|| sum / count)).collect();
        Ok(Some(Run {
            ticks,
            values,
            state_hash: simulation.state_hash(),
            warning: simulation.warnings().first().cloned(),
        }))
    }
}

fn checksums(files: &Files) -> impl Iterator<Item = (PathBuf, u32)> {
    files.paths().zip(files.checksums.values().copied())
}
