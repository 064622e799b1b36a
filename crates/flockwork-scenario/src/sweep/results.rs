//! Gathering the results of a sweep, so that none is lost to an interruption.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc;

use flockwork_loader::Error;
use flockwork_loader::front_end::name_cell;

use super::study::{JobResult, Run, Sweep};
use crate::output::{CsvFile, OutputFile, write_failure};

/// The first line of a journal. Each line after it is one job's result, in JSON.
const TITLE: &str = "# The finished runs of a Flockwork sweep. Delete this file to start over.\n";

/// The runs of a [`Sweep`] that are done.
pub struct SweepResults<'a> {
    pub(super) sweep: &'a Sweep,
    /// The runs of each finished job, by the job's fingerprint, so that a result is never taken for
    /// that of another job.
    done: HashMap<u64, Vec<Run>>,
    journal: Option<(File, PathBuf)>,
}

/// The cells of one run, in the order of the columns.
pub struct SweepRow<'a> {
    /// The values of the varied keys, as they were given.
    pub settings: Vec<&'a str>,
    /// The step if state is carried, the seed and the ticks.
    pub counts: Vec<u64>,
    /// Those of the metrics.
    pub values: &'a [Option<f64>],
    /// In hexadecimal.
    pub state_hash: String,
}

impl<'a> SweepResults<'a> {
    /// Starts with no results, and keeps no journal.
    pub fn new(sweep: &'a Sweep) -> Self {
        Self { sweep, done: HashMap::new(), journal: None }
    }

    /// Keeps each result in the file at `path` as it comes, and starts with those that are there
    /// already. A result counts only for a run that is the same in every setting and file.
    ///
    /// # Errors
    /// If the file cannot be written, is something else, or is in use by another sweep.
    pub fn open(sweep: &'a Sweep, path: &Path) -> Result<Self, Error> {
        let (file, text) = open_journal(path).map_err(|error| {
            Error::input(format_args!("cannot use {}: {error}", path.display()))
        })?;
        let results = text.lines().filter_map(|line| serde_json::from_str::<JobResult>(line).ok());
        let done = results.map(|job| (job.fingerprint, job.runs));
        Ok(Self { sweep, done: done.collect(), journal: Some((file, path.to_owned())) })
    }

    /// How many of the sweep's runs are done.
    pub fn finished_runs(&self) -> usize {
        self.sweep.runs() - self.pending().len() * self.sweep.runs_per_job()
    }

    /// Does the runs that are left, until `stop` is raised. `progress` is given the number of
    /// [finished runs](Self::finished_runs) each time that it grows.
    ///
    /// # Errors
    /// If a run fails, a file that it reads has changed since the sweep was checked, or the journal
    /// cannot be written. `stop` is then raised, to end the other runs.
    pub fn run(&mut self, stop: &AtomicBool, progress: impl FnMut(usize)) -> Result<(), Error> {
        let (sweep, next) = (self.sweep, AtomicUsize::new(0));
        self.run_by(progress, |pending, record| {
            let (sender, finished) = mpsc::channel();
            std::thread::scope(|scope| {
                for sender in std::iter::repeat_n(sender, sweep.workers.min(pending.len())) {
                    let jobs =
                        std::iter::from_fn(|| pending.get(next.fetch_add(1, Ordering::Relaxed)));
                    let mut outcomes = jobs.map_while(|&job| sweep.perform(job, stop).transpose());
                    scope.spawn(move || outcomes.try_for_each(|outcome| sender.send(outcome)));
                }
                let outcome = finished.into_iter().try_for_each(|result| record(result?));
                outcome.inspect_err(|_| stop.store(true, Ordering::Relaxed))
            })
        })
    }

    /// Like [`run`](Self::run), with `work` to do the pending jobs and hand in their results.
    pub fn run_by(
        &mut self,
        mut progress: impl FnMut(usize),
        work: impl FnOnce(&[usize], &mut dyn FnMut(JobResult) -> Result<(), Error>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut finished = self.finished_runs();
        work(&self.pending(), &mut |result| {
            finished += result.runs.len();
            self.record(result).map(|()| progress(finished))
        })
    }

    /// The numbers of the jobs that have yet to be done.
    pub fn pending(&self) -> Vec<usize> {
        (0..self.sweep.jobs())
            .filter(|&job| !self.done.contains_key(&self.sweep.fingerprint(job)))
            .collect()
    }

    /// Adds a result.
    ///
    /// # Errors
    /// If the journal cannot be written.
    pub fn record(&mut self, result: JobResult) -> Result<(), Error> {
        if let Some((file, path)) = &mut self.journal {
            let line = serde_json::to_string(&result).map_err(io::Error::from);
            line.and_then(|line| file.write_all(format!("{line}\n").as_bytes()))
                .map_err(|error| write_failure(path, error))?;
        }
        self.done.insert(result.fingerprint, result.runs);
        Ok(())
    }

    /// The runs at `point`, each with its seed.
    pub(super) fn runs(&self, point: usize) -> Result<Vec<(u64, &Run)>, Error> {
        let (sweep, seeds) = (self.sweep, self.sweep.settings.seeds as usize);
        let chains = sweep.jobs() / seeds;
        let runs = (0..seeds).map(|seed| {
            let job = point % chains * seeds + seed;
            let run = self.done.get(&sweep.fingerprint(job))?.get(point / chains)?;
            (run.values.len() == sweep.metrics.len()).then(|| (sweep.seed(job), run))
        });
        runs.collect::<Option<_>>().ok_or_else(|| Error::failure("the sweep is not finished"))
    }

    /// Tells of the first run that has a [warning](crate::Simulation::warnings), and of how many have one.
    pub fn warning(&self) -> Option<String> {
        let runs =
            (0..self.sweep.points.len()).flat_map(|point| self.runs(point).unwrap_or_default());
        let warnings = Vec::from_iter(runs.filter_map(|(_, run)| run.warning.as_ref()));
        Some(format!("in {} of the runs, {}", warnings.len(), warnings.first()?))
    }

    /// Writes one CSV row per run: the varied keys, `step` if state is carried, `seed`, `ticks`,
    /// the metrics and `state_hash`.
    ///
    /// # Errors
    /// If a run is left to do, or the file cannot be written.
    pub fn write(&self, file: OutputFile) -> Result<(), Error> {
        let mut file =
            CsvFile::new(file, self.header().iter().map(|name| name_cell(name).into_owned()))?;
        for SweepRow { settings, counts, values, state_hash } in self.rows()? {
            for value in settings {
                file.cell(value.parse::<f64>().map_or(name_cell(value), |_| value.into()))?;
            }
            counts.into_iter().try_for_each(|number| file.cell(number))?;
            values.iter().try_for_each(|&value| file.value(value))?;
            file.cell(state_hash)?;
            file.end_row()?;
        }
        file.finish()
    }

    /// The names of the columns.
    pub fn header(&self) -> Vec<String> {
        let counts =
            ["step", "seed", "ticks"].into_iter().skip((!self.sweep.settings.carry).into());
        let names = self.sweep.values(0).map(|(key, _)| key).chain(counts).map(String::from);
        names
            .chain(self.sweep.metrics.iter().map(ToString::to_string))
            .chain(["state_hash".into()])
            .collect()
    }

    /// A row for each run.
    pub fn rows(&self) -> Result<Vec<SweepRow<'_>>, Error> {
        let (sweep, mut rows) = (self.sweep, Vec::new());
        for point in 0..sweep.points.len() {
            rows.extend(self.runs(point)?.into_iter().map(|(seed, run)| {
                let step = sweep
                    .steps(point)
                    .take(sweep.settings.carry.into())
                    .map(|(_, step)| step as u64);
                SweepRow {
                    settings: sweep.values(point).map(|(_, value)| value).collect(),
                    counts: step.chain([seed, run.ticks]).collect(),
                    values: &run.values,
                    state_hash: format!("{:016x}", run.state_hash),
                }
            }));
        }
        Ok(rows)
    }

    /// Deletes the journal, once the results are safe elsewhere. A journal that also holds the
    /// results of other sweeps is kept, and its path is returned.
    ///
    /// # Errors
    /// If it cannot be deleted.
    pub fn discard_journal(mut self) -> Result<Option<PathBuf>, Error> {
        let Some((file, path)) = self.journal else { return Ok(None) };
        drop(file);
        for job in 0..self.sweep.jobs() {
            self.done.remove(&self.sweep.fingerprint(job));
        }
        if !self.done.is_empty() {
            return Ok(Some(path));
        }
        fs::remove_file(&path).map(|()| None).map_err(|error| write_failure(&path, error))
    }
}

fn open_journal(path: &Path) -> io::Result<(File, String)> {
    let mut file = File::options().read(true).append(true).create(true).open(path)?;
    // Some network file systems have no locks, which is no reason to refuse.
    if matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock)) {
        return Err(io::Error::other("another sweep is writing to it"));
    }
    let mut start = Vec::new();
    Read::take(&file, TITLE.len() as u64).read_to_end(&mut start)?;
    let Some(missing) = TITLE.as_bytes().strip_prefix(&start[..]) else {
        return Err(io::Error::other("it exists, and is not the journal of a sweep"));
    };
    let mut rest = Vec::new();
    file.read_to_end(&mut rest)?;
    // A line that was cut off must not run into the next.
    let is_torn = rest.last().is_some_and(|&last| last != b'\n');
    file.write_all(if is_torn { b"\n" } else { missing })?;
    Ok((file, String::from_utf8_lossy(&rest).into_owned()))
}
