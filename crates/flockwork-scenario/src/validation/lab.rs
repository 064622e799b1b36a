//! Running the scenarios of one case on one seed, and reading figures off them.

use flockwork_loader::{Error, Scenario};

use super::check::Check;
use crate::built_in::BuiltIn;
use crate::sample::Sample;
use crate::simulation::{Options, Simulation};
use crate::trips::Trip;

/// Some scenarios whose right results are known.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub name: &'static str,
    pub summary: &'static str,
    /// The names of the axes of its plot, if it has one.
    pub axes: Option<[&'static str; 2]>,
    pub run: fn(&mut Lab) -> Result<(), Error>,
}

pub(super) struct Lab<'a> {
    pub seed: u64,
    /// The seconds between two measurements, unless a tick is longer.
    pub period: f64,
    assignments: &'a [String],
    options: &'a Options,
    pub readings: Vec<(Check, f64)>,
    pub scenarios: Vec<String>,
}

/// When a run is over.
#[derive(Clone, Copy)]
pub(super) enum End {
    /// After these seconds.
    After(f64),
    /// When the first metric has reached this count, or else after these seconds.
    AtCount(u32, f64),
}

impl<'a> Lab<'a> {
    pub fn new(seed: u64, assignments: &'a [String], options: &'a Options) -> Self {
        Self {
            seed,
            period: 0.1,
            assignments,
            options,
            readings: Vec::new(),
            scenarios: Vec::new(),
        }
    }

    pub fn note(&mut self, check: Check, value: f64) {
        self.readings.push((check, value));
    }

    /// Runs a `text` all of whose flocks are people, each under a heading of its own.
    pub fn people(&mut self, text: &str, metrics: &[&str], end: End) -> Result<Trace, Error> {
        let headings = text.lines().filter_map(|it| it.strip_prefix("[flocks.")?.strip_suffix(']'));
        let assignments = self.assignments.iter().flat_map(|it| match it.starts_with("world.") {
            true => vec![it.clone()],
            false => headings.clone().map(|flock| format!("flocks.{flock}.{it}")).collect(),
        });
        self.run(text, assignments.collect(), metrics, end)
    }

    /// Runs the built-in scenario of this `name`, with some `changes`.
    pub fn built_in(
        &mut self,
        (name, changes): (&str, &[&str]),
        metrics: &[&str],
        seconds: f64,
    ) -> Result<Trace, Error> {
        let changes = changes.iter().chain(&["expect=[]"]).map(ToString::to_string);
        self.run(BuiltIn::named(name)?.text(), changes.collect(), metrics, End::After(seconds))
    }

    fn run(
        &mut self,
        text: &str,
        assignments: Vec<String>,
        metrics: &[&str],
        end: End,
    ) -> Result<Trace, Error> {
        let mut scenario = Scenario::parse("validation", text)?;
        scenario.set(&format!("world.seed={}", self.seed))?;
        assignments.iter().try_for_each(|assignment| scenario.set(assignment))?;
        let mut simulation = Simulation::new_with(&scenario, self.options)?;
        let names = metrics.join(",");
        let metrics: Vec<_> =
            metrics.iter().map(|name| simulation.metric(name)).collect::<Result<_, _>>()?;
        let (count, seconds) = match end {
            End::After(seconds) => (f64::INFINITY, seconds),
            End::AtCount(count, seconds) => (count.into(), seconds),
        };
        let (ticks, mut rows) =
            ((self.period / simulation.dt().as_secs_f64()).round().max(1.0), vec![]);
        let mut trips = Vec::new();
        loop {
            for _ in 0..ticks as u64 {
                simulation.step()?;
                trips.extend(simulation.last_trips());
            }
            let last = simulation.sample();
            let values =
                Vec::from_iter(metrics.iter().map(|it| last.measure(it).unwrap_or(f64::NAN)));
            let is_over = values[0] >= count || last.time() >= seconds;
            rows.push((last.time(), values));
            if is_over {
                let flags =
                    String::from_iter(assignments.iter().map(|it| format!("# --set '{it}'\n")));
                self.scenarios
                    .push(format!("# --ticks {} --measure {names}\n{flags}{text}", last.tick()));
                return Ok(Trace { rows, last, trips });
            }
        }
    }
}

/// The course of some metrics, which are known by their numbers.
pub(super) struct Trace {
    rows: Vec<(f64, Vec<f64>)>,
    pub last: Sample,
    pub trips: Vec<Trip>,
}

impl Trace {
    /// Its values from one time to another.
    pub fn between(
        &self,
        metric: usize,
        [from, to]: [f64; 2],
    ) -> impl Iterator<Item = f64> + Clone {
        self.rows.iter().filter(move |row| (from..=to).contains(&row.0)).map(move |it| it.1[metric])
    }

    pub fn mean(&self, metric: usize, span: [f64; 2]) -> f64 {
        let values = self.between(metric, span);
        values.clone().sum::<f64>() / values.count() as f64
    }

    /// The median of what `figure` makes of the values at each time.
    pub fn median(&self, figure: impl Fn(&[f64]) -> f64) -> f64 {
        let mut all = Vec::from_iter(self.rows.iter().map(|row| figure(&row.1)));
        all.sort_by(f64::total_cmp);
        all[all.len() / 2]
    }

    /// Its mean over the second half of the run.
    pub fn settled(&self, metric: usize) -> f64 {
        self.mean(metric, [self.last.time() / 2.0, self.last.time()])
    }

    /// Its means over each stretch of some `seconds`, apart from the first.
    pub fn stretches(&self, metric: usize, seconds: f64) -> impl Iterator<Item = f64> {
        let starts =
            (1..(self.last.time() / seconds) as u32).map(move |it| f64::from(it) * seconds);
        starts.map(move |start| self.mean(metric, [start, start + seconds]))
    }

    pub fn end(&self, metric: usize) -> f64 {
        self.rows.last().map_or(f64::NAN, |row| row.1[metric])
    }

    /// The `value`, or NaN unless the first metric has reached `count`.
    pub fn if_all(&self, count: u32, value: f64) -> f64 {
        if self.end(0) >= count.into() { value } else { f64::NAN }
    }

    /// When it first reached `count`, or NaN.
    pub fn time_of(&self, metric: usize, count: u32) -> f64 {
        self.rows.iter().find(|row| row.1[metric] >= count.into()).map_or(f64::NAN, |row| row.0)
    }

    /// When a tenth of `count` had been reached, and nine tenths. A queue is steady in between.
    fn steady(&self, metric: usize, count: u32) -> [f64; 2] {
        [count / 10, count - count / 10].map(|it| self.time_of(metric, it))
    }

    /// How much it rose in a second of that time.
    pub fn flow(&self, metric: usize, count: u32) -> f64 {
        let [from, to] = self.steady(metric, count);
        f64::from(count - 2 * (count / 10)) / (to - from)
    }
}

/// The least by which one value lies below the last. It is negative if any of the `values` is greater than the one before, and NaN if any is.
pub(super) fn least_fall(values: &[f64]) -> f64 {
    let falls = values.array_windows().map(|[a, b]| a - b);
    falls.fold(f64::INFINITY, |least, it| if it < least || it.is_nan() { it } else { least })
}
