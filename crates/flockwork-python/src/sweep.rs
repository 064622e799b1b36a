//! Running a sweep.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};

use flockwork_loader::Error;
use flockwork_scenario::SweepRow;
use flockwork_scenario::{Axis, Sweep, SweepResults, SweepSettings};
use pyo3::prelude::*;

use crate::call::detached;
use crate::run::TURN;
use crate::scenario::Scenario;
use crate::threads;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Settings {
    /// For each axis, the text of its `--vary` and those of its `--with`.
    axes: Vec<(String, Vec<String>)>,
    seeds: u64,
    carry: bool,
    burn_in: Option<u64>,
    every: u64,
    measure: Vec<String>,
    flock: Option<String>,
    threads: Option<u16>,
}

type Row = (Vec<String>, Vec<u64>, Vec<Option<f64>>, String);

/// Returns the names of the columns, the rows, and any warning. An exception of `progress` stops the runs.
#[pyfunction(name = "sweep")]
pub fn run_sweep(
    py: Python,
    scenario: &Scenario,
    settings: Settings,
    progress: Py<PyAny>,
) -> PyResult<(Vec<String>, Vec<Row>, Option<String>)> {
    let sweep = detached(py, || settings.check(scenario))?;
    let (mut results, stop) = (SweepResults::new(&sweep), AtomicBool::new(false));
    let report = |done: usize| {
        Python::attach(|py| {
            py.check_signals().and_then(|()| progress.call1(py, (done, sweep.runs())).map(drop))
        })
    };
    detached(py, || {
        let ((sender, finished), mut done) = (mpsc::channel(), 0);
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| results.run(&stop, move |runs| _ = sender.send(runs)));
            loop {
                match finished.recv_timeout(TURN) {
                    Ok(runs) => done = runs,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if let Err(error) = report(done) {
                    stop.store(true, Relaxed);
                    return Ok(Err(error));
                }
            }
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(Ok)
        })
    })??;
    detached(py, || {
        let rows =
            results.rows()?.into_iter().map(|SweepRow { settings, counts, values, state_hash }| {
                (
                    settings.into_iter().map(String::from).collect(),
                    counts,
                    values.to_vec(),
                    state_hash,
                )
            });
        Ok((results.header(), rows.collect(), results.warning()))
    })
}

impl Settings {
    fn check(self, scenario: &Scenario) -> Result<Sweep, Error> {
        let mut settings = SweepSettings::default()
            .with_seeds(self.seeds)
            .with_carry(self.carry)
            .with_every(self.every);
        (settings.burn_in, settings.metrics, settings.flock) =
            (self.burn_in, self.measure, self.flock);
        for (first, others) in self.axes {
            let mut axis = Axis::new(&first)?;
            others.iter().try_for_each(|other| axis.tie(other))?;
            settings.axes.push(axis);
        }
        Sweep::new(&scenario.0, &settings, &threads::options(self.threads)?)
    }
}
