//! The `[[expect]]` tables, with which a scenario checks itself.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::ops::RangeInclusive;

use flockwork_loader::Error;
use flockwork_loader::front_end::{Cursor, Document, EndsWith, ExpectKeys, Setup, Timing, When};
use serde::{Deserialize, Serialize};

use crate::metrics::Metric;
use crate::sample::Sample;

pub(crate) struct Expectation {
    keys: ExpectKeys,
    metric: Metric,
    when: When,
    ticks: RangeInclusive<u64>,
    /// The file's own last tick, if the expectation is judged there whatever the length of the run.
    end: Option<u64>,
    stride: u64,
    tally: Tally,
}

/// The running totals of the measurements taken for one expectation.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    taken: u64,
    /// How many of the measurements had a value.
    count: u64,
    sum: f64,
    /// The least and the greatest value.
    extremes: Option<[f64; 2]>,
    /// The first tick that was measured, if the expectation was added after its time span had
    /// begun.
    since: Option<u64>,
}

/// How one of a scenario's expectations turned out.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Verdict {
    /// What was expected, in words.
    pub claim: String,
    /// The mean, the worst or the last value, as the expectation asks.
    pub value: Option<f64>,
    /// Whether the expectation held, or `None` if the run has not reached the time that it is
    /// about.
    pub passed: Option<bool>,
}

impl Expectation {
    pub fn read_all(setup: &Setup) -> Result<Vec<Self>, Error> {
        let tables = setup.root().items_under("expect");
        // An expectation may lie past the end of a run that the command line has cut short. That is
        // no mistake, so the file's own length is looked up.
        let of_file = LazyCell::new(|| {
            Document::parse("", &setup.document.text).and_then(|file| Timing::of(&file)).ok()
        });
        tables.iter().map(|table| Self::read(table, setup, || *of_file)).collect()
    }

    fn read(
        table: &Cursor,
        setup: &Setup,
        of_file: impl Fn() -> Option<Timing>,
    ) -> Result<Self, Error> {
        let (keys, timing): (ExpectKeys, _) = (table.read()?, setup.timing);
        let metric = Metric::named(&keys.metric, setup)
            .map_err(|error| table.nearest(&["metric"]).place(error))?;
        if let Some(flock) = table.get("flock") {
            flock.entity(&setup.names.flocks, "flock")?;
            metric.check_per_flock(setup.flocks.len()).map_err(|error| flock.place(error))?;
        }
        let times = [("after", keys.after), ("before", keys.before), ("every", keys.every)];
        Timing::check_times(table, times)?;
        let has_span = keys.after.or(keys.before).is_some();
        let when = keys.when.unwrap_or(if has_span { When::Mean } else { When::End });
        let first = timing.ticks_in(keys.after.unwrap_or(0.0));
        let ticks = first..=keys.before.map_or(u64::MAX, |before| timing.ticks_in(before));
        let end =
            (keys.ends_with == Some(EndsWith::File)).then(|| of_file().unwrap_or(timing).ticks);
        let is_reached_by_file =
            |time: f64| of_file().is_some_and(|file| file.ticks_in(time) <= file.ticks);

        let problem = if !keys.min.into_iter().chain(keys.max).any(f64::is_finite) {
            Some(("", "needs a finite `min` or `max`"))
        } else if keys.min.zip(keys.max).is_some_and(|(min, max)| max < min) {
            Some(("max", "must not lie below `min`"))
        } else if ticks.is_empty() {
            Some(("before", "must not come before `after`"))
        } else if when == When::End && keys.before.or(keys.every).is_some() {
            Some(("", "`before` and `every` need `when` to be \"mean\" or \"always\""))
        } else if first > end.unwrap_or(timing.ticks)
            && !is_reached_by_file(keys.after.unwrap_or(0.0))
        {
            Some(("after", "lies past the end of the run, so nothing would be checked"))
        } else {
            None
        };
        if let Some((key, problem)) = problem {
            return Err(table.refuse(key, problem));
        }
        let stride = timing.ticks_in(keys.every.unwrap_or(0.0)).max(1);
        Ok(Self { keys, metric, when, ticks, end, stride, tally: Tally::default() })
    }

    /// Returns a key made of everything that the expectation's tally depends on.
    fn signature(&self) -> String {
        let (flock, is_live) =
            (self.keys.flock.as_deref().unwrap_or_default(), self.when != When::End);
        let last = self.end.filter(|_| !is_live).unwrap_or(*self.ticks.end());
        serde_json::json!([
            self.metric.to_string(),
            flock,
            is_live,
            self.ticks.start(),
            last,
            self.stride
        ])
        .to_string()
    }

    pub fn tallies(all: &[Self]) -> BTreeMap<String, Tally> {
        all.iter().map(|expectation| (expectation.signature(), expectation.tally)).collect()
    }

    /// Gives each of `all` its tally from `tallies`. One that has none starts measuring after
    /// `tick`.
    pub fn with_tallies(
        mut all: Vec<Self>,
        tallies: &BTreeMap<String, Tally>,
        tick: u64,
    ) -> Vec<Self> {
        for one in &mut all {
            let since = (one.when != When::End && *one.ticks.start() <= tick).then_some(tick + 1);
            one.tally = tallies
                .get(&one.signature())
                .copied()
                .unwrap_or(Tally { since, ..Tally::default() });
        }
        all
    }

    /// Whether the expectation takes a measurement at `tick` while the run goes on.
    pub fn is_due(&self, tick: u64) -> bool {
        self.when != When::End
            && self.ticks.contains(&tick)
            && self.end.is_none_or(|end| tick <= end)
            && (tick - self.ticks.start()).is_multiple_of(self.stride)
    }

    /// Whether the expectation is about the state at `tick` alone, and so has to measure it before
    /// the run goes past it.
    pub fn is_due_on_leaving(&self, tick: u64) -> bool {
        self.when == When::End && self.end == Some(tick) && self.ticks.contains(&tick)
    }

    pub fn observe(&mut self, sample: &Sample) {
        self.tally = self.tally_with(sample);
    }

    fn tally_with(&self, sample: &Sample) -> Tally {
        let value = match &self.keys.flock {
            Some(flock) => sample.of_flock(flock).measure(&self.metric),
            None => sample.measure(&self.metric),
        };
        // A boid has no states until its first tick is over.
        if value.is_none()
            && sample.tick() == 0
            && self.when != When::End
            && matches!(self.metric, Metric::State(_))
        {
            return self.tally;
        }
        let Tally { taken, count, sum, extremes, since } = self.tally;
        let values = extremes.into_iter().flatten().chain(value);
        Tally {
            taken: taken + 1,
            count: count + u64::from(value.is_some()),
            sum: sum + value.unwrap_or(0.0),
            extremes: values.clone().reduce(f64::min).zip(values.reduce(f64::max)).map(Into::into),
            since,
        }
    }

    /// Returns how far `value` lies inside the expected range, which is negative if it lies
    /// outside.
    fn margin(&self, value: f64) -> f64 {
        let (min, max) = (self.keys.min, self.keys.max);
        (value - min.unwrap_or(f64::NEG_INFINITY)).min(max.unwrap_or(f64::INFINITY) - value)
    }

    /// Judges the expectation. `last` is the state in which the run ended.
    pub fn verdict(&self, last: &Sample) -> Verdict {
        let is_last_due = self.when == When::End
            && self.ticks.contains(&last.tick())
            && self.end.is_none_or(|end| end == last.tick());
        let tally = if is_last_due { self.tally_with(last) } else { self.tally };
        let value = match self.when {
            When::Mean => (tally.count > 0).then(|| tally.sum / tally.count as f64),
            When::Always | When::End => {
                let extremes =
                    tally.extremes.filter(|_| tally.count == tally.taken).into_iter().flatten();
                extremes.min_by(|&a, &b| self.margin(a).total_cmp(&self.margin(b)))
            }
        };
        let passed = value.is_some_and(|value| self.margin(value) >= 0.0);
        // The rest of a run could still put a mean right, but not a value that was out of range.
        let is_cut_short = self.end.is_some_and(|end| last.tick() < end);
        let is_decided = tally.taken > 0 && (!is_cut_short || self.when == When::Always && !passed);
        Verdict { claim: self.claim(last.tick()), value, passed: is_decided.then_some(passed) }
    }

    fn claim(&self, last_tick: u64) -> String {
        let ExpectKeys { flock, min, max, after, before, .. } = &self.keys;
        let of = flock.as_ref().map_or(String::new(), |flock| format!(" of {flock}"));
        let limits = match (min, max) {
            (Some(min), Some(max)) => format!("from {min} to {max}"),
            (Some(min), None) => format!("at least {min}"),
            (None, max) => format!("at most {}", max.unwrap_or(f64::INFINITY)),
        };
        let moment = after.filter(|_| after == before).map(|time| format!("at {time} s"));
        let when = match self.when {
            When::Mean => "on average",
            When::Always => "always",
            When::End => "at the end",
        };
        let span = [("after", after), ("before", before)]
            .map(|(word, time)| time.map_or(String::new(), |time| format!(", {word} {time} s")));
        let when = moment.unwrap_or_else(|| format!("{when}{}", span.concat()));
        let since =
            self.tally.since.map_or(String::new(), |tick| format!(", measured from tick {tick}"));
        let end = self.end.filter(|&end| end != last_tick);
        let end = end.map_or(String::new(), |end| format!(", in a run of {end} ticks"));
        format!("{}{of} is {limits} {when}{since}{end}", self.metric)
    }
}

impl Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.passed, self.value) {
            (None, _) => write!(formatter, "{}: the run ended before that", self.claim),
            (_, None) => write!(formatter, "{}: too few boids to measure", self.claim),
            (_, Some(value)) => write!(formatter, "{}: found {}", self.claim, value as f32),
        }
    }
}
