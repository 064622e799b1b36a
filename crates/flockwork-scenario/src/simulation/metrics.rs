//! Finding the metrics that a run has by name, and measuring them.

use std::borrow::Cow;
use std::collections::HashSet;

use flockwork_loader::Error;

use super::Simulation;
use crate::metrics::Metric;
use crate::sample::{Sample, States};

impl Simulation {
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

    /// The [standard](Metric::STANDARD) metrics, apart from any that this simulation refuses.
    pub fn standard_metrics(&self) -> Vec<Metric> {
        Metric::STANDARD.iter().filter_map(|metric| self.metric(&metric.to_string()).ok()).collect()
    }

    /// The metrics with these `names`, or without any the [standard](Self::standard_metrics) ones.
    ///
    /// # Errors
    /// As for [`metric`](Self::metric).
    pub fn metrics_or_standard(&self, names: &[String]) -> Result<Vec<Metric>, Error> {
        match names {
            [] => Ok(self.standard_metrics()),
            names => names.iter().map(|name| self.metric(name)).collect(),
        }
    }

    /// The names and the values of these metrics, or without any of the standard ones, for one flock or for all.
    /// The `sample` is one of this run.
    ///
    /// # Errors
    /// If there is no such flock or metric, or the metric cannot be had for one flock.
    pub fn measure(
        &self,
        sample: &Sample,
        names: &[String],
        flock: Option<&str>,
    ) -> Result<Vec<(String, Option<f64>)>, Error> {
        let metrics = self.metrics_or_standard(names)?;
        let mut sample = Cow::Borrowed(sample);
        if let Some(flock) = flock {
            metrics.iter().try_for_each(|metric| metric.check_per_flock(self.flocks().len()))?;
            sample = self.flock(flock).map(|_| Cow::Owned(sample.of_flock(flock)))?;
        }
        Ok(metrics.iter().map(|metric| (metric.to_string(), sample.measure(metric))).collect())
    }

    /// The metric `mean_neighbors`, without the memory of a sample.
    pub fn last_mean_neighbors(&self) -> Option<f64> {
        self.mean_neighbors
    }
}
