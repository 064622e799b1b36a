//! A running simulation. Arrays go in and out flat, and as copies.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bevy_ecs::prelude::*;
use flockwork::Clock;
use flockwork::tasks::lock;
use flockwork_cli as cli;
use flockwork_loader::Error;
use flockwork_scenario::{Options, Simulation, Trip};
use glam::Vec3;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{self, Given};
use crate::boids::{self, Roll};
use crate::call::detached;
use crate::running::Running;
use crate::scenario::Scenario;

pub type Array<'py, T> = Bound<'py, PyArray1<T>>;

/// Each state's name, how many numbers it has, and those of all boids.
type States<'py> = Vec<(String, usize, Array<'py, f32>)>;

/// How many numbers a cell of a field has, the count of cells on each axis, their lowest corner and their size.
type Layout = (usize, [u32; 3], [f32; 3], [f32; 3]);

/// The parts of a [`Trip`].
type TripRow = (u64, String, usize, String, f64, f64, f32);

fn state_arrays(py: Python, states: Vec<(String, usize, Vec<f32>)>) -> States {
    states
        .into_iter()
        .map(|(name, width, numbers)| (name, width, numbers.into_pyarray(py)))
        .collect()
}

#[derive(IntoPyObject)]
struct Frame<'py> {
    tick: u64,
    time: f64,
    ids: Array<'py, i64>,
    names: Vec<String>,
    flocks: Array<'py, u32>,
    positions: Array<'py, f32>,
    velocities: Array<'py, f32>,
    states: States<'py>,
}

/// How long ticks go on before Python gets a turn, to see Ctrl-C and to show progress.
pub const TURN: Duration = Duration::from_millis(50);

#[pyclass(frozen, module = "flockwork._core")]
pub struct Run(pub Arc<Mutex<Running>>);

impl From<Running> for Run {
    fn from(running: Running) -> Self {
        Self(Arc::new(running.into()))
    }
}

/// Pictures or recordings that are being written, until they are closed.
#[pyclass(frozen, module = "flockwork._core")]
pub struct Capture(Mutex<Option<cli::Capture>>);

#[pymethods]
impl Capture {
    fn close(&self, py: Python, is_complete: bool) -> PyResult<()> {
        detached(py, || {
            lock(&self.0).take().filter(|_| is_complete).map_or(Ok(()), cli::Capture::finish)
        })
    }
}

impl Run {
    fn of(
        py: Python,
        threads: Option<u16>,
        start: impl FnOnce(&Options) -> Result<Simulation, Error> + Send,
    ) -> PyResult<Self> {
        detached(py, || Running::new(threads, start).map(Self::from))
    }

    fn with_all<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Running) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        detached(py, || {
            let run = &mut *lock(&self.0);
            run.claim_threads()?;
            let outcome = work(run);
            run.is_called = false;
            outcome
        })
    }

    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Simulation) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        self.with_all(py, |run| work(&mut run.simulation))
    }

    fn write(
        &self,
        numbers: PyReadonlyArray1<f32>,
        write: impl FnOnce(&Roll, &mut World, &[f32]) -> Result<(), Error> + Send,
    ) -> PyResult<()> {
        let (py, numbers) = (numbers.py(), numbers.as_array().to_vec());
        self.with_all(py, |run| {
            let (roll, world) = run.call_roll();
            write(roll, world, &numbers)
        })
    }
}

#[pymethods]
impl Run {
    #[staticmethod]
    fn start(py: Python, scenario: &Scenario, threads: Option<u16>) -> PyResult<Self> {
        Self::of(py, threads, |options| Simulation::new_with(&scenario.0, options))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf, threads: Option<u16>) -> PyResult<Self> {
        Self::of(py, threads, |options| Simulation::resume(path, options))
    }

    #[staticmethod]
    fn from_bytes(py: Python, checkpoint: &[u8], threads: Option<u16>) -> PyResult<Self> {
        Self::of(py, threads, |options| {
            Simulation::read_checkpoint("the pickle", checkpoint, options)
        })
    }

    fn save(&self, py: Python, path: PathBuf, overwrite: bool) -> PyResult<()> {
        self.with(py, |it| {
            let file = cli::create_checkpoint(&path, it)?;
            if !overwrite {
                let help = "`overwrite=True` replaces it, and `Simulation.load` opens a checkpoint";
                it.check_supersedes(&path).map_err(|error| error.with_help(help))?;
            }
            it.save(file)
        })
    }

    /// Checks that the process can have the `bytes` that `what` needs.
    #[staticmethod]
    fn check_memory(py: Python, what: &str, bytes: u64) -> PyResult<()> {
        detached(py, || flockwork_loader::front_end::check_memory(what, bytes))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        let mut bytes = Vec::new();
        self.with(py, |it| it.write_checkpoint(&mut bytes).map_err(Error::failure)).map(|()| bytes)
    }

    /// Runs `ticks`, or as many as begin within a turn. Returns their number, and the new warnings.
    fn advance(
        &self,
        py: Python,
        ticks: u64,
        capture: Option<&Capture>,
    ) -> PyResult<(u64, Vec<String>)> {
        self.with_all(py, |run| {
            let (started, mut done, mut capture) =
                (Instant::now(), 0, capture.map(|it| lock(&it.0)));
            while done < ticks && (done == 0 || started.elapsed() < TURN) {
                run.step()?;
                capture
                    .iter_mut()
                    .flat_map(|it| it.as_mut())
                    .try_for_each(|it| it.observe(&run.simulation))?;
                done += 1;
            }
            Ok((done, run.new_warnings().to_vec()))
        })
    }

    fn capture(&self, py: Python, flags: Vec<OsString>, ticks: u64) -> PyResult<Capture> {
        self.with(py, |simulation| {
            let mut capture = cli::Capture::new(&flags, simulation, ticks)?;
            capture.observe(simulation).map(|()| Capture(Some(capture).into()))
        })
    }

    fn trips(&self, py: Python) -> PyResult<Vec<TripRow>> {
        let row = |it: Trip| (it.id, it.flock, it.step, it.place, it.began, it.ended, it.distance);
        self.with_all(py, |run| Ok(run.trips.iter().cloned().map(row).collect()))
    }

    /// The tick, the time, the length of a tick and the scenario's number of them.
    fn clock(&self, py: Python) -> PyResult<(u64, f64, f64, u64)> {
        self.with(py, |it| {
            Ok((
                it.tick(),
                it.world().resource::<Clock>().time(),
                it.dt().as_secs_f64(),
                it.planned_ticks(),
            ))
        })
    }

    fn name(&self, py: Python) -> PyResult<String> {
        self.with(py, |it| Ok(it.scenario().name().to_owned()))
    }

    fn space(&self, py: Python) -> PyResult<Option<String>> {
        self.with(py, |it| Ok(it.scenario().get("world.space")))
    }

    fn notes(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |it| Ok(it.notes()))
    }

    fn state_hash(&self, py: Python) -> PyResult<u64> {
        self.with(py, |it| Ok(it.state_hash()))
    }

    fn set(&self, py: Python, assignment: &str, files: Vec<Given>) -> PyResult<()> {
        let files = arrays::copy(files);
        self.with(py, |it| it.set_with_files(assignment, files))
    }

    fn metrics(
        &self,
        py: Python,
        names: Vec<String>,
        flock: Option<&str>,
    ) -> PyResult<Vec<(String, Option<f64>)>> {
        self.with(py, |it| it.measure(&it.sample(), &names, flock))
    }

    fn get(&self, py: Python, key: &str) -> PyResult<Option<String>> {
        self.with(py, |it| it.get(key))
    }

    fn field_names(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |it| Ok(it.fields().into_iter().map(|it| it.name).collect()))
    }

    /// The numbers of a field in the order of [`Grid::values`](flockwork::fields::Grid::values).
    fn field<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Array<'py, f32>> {
        Ok(self.with(py, |it| Ok(it.field_mut(name)?.values().to_vec()))?.into_pyarray(py))
    }

    fn lattice(&self, py: Python, name: &str) -> PyResult<Layout> {
        self.with(py, |it| {
            let grid = it.field_mut(name)?;
            let lattice = grid.lattice();
            Ok((grid.width(), lattice.counts.into(), lattice.min.into(), lattice.cell.into()))
        })
    }

    fn set_field(&self, py: Python, name: &str, numbers: PyReadonlyArray1<f32>) -> PyResult<()> {
        let numbers = numbers.as_array().to_vec();
        self.with(py, |it| it.field_mut(name)?.set_values(numbers).map_err(Error::input))
    }

    fn set_positions(&self, numbers: PyReadonlyArray1<f32>) -> PyResult<()> {
        self.write(numbers, boids::set_positions)
    }

    fn set_velocities(&self, numbers: PyReadonlyArray1<f32>) -> PyResult<()> {
        self.write(numbers, boids::set_velocities)
    }

    fn set_goals(&self, numbers: PyReadonlyArray1<f32>) -> PyResult<()> {
        self.write(numbers, boids::set_goals)
    }

    /// Returns the first of the new ids, and the one after the last.
    fn spawn(
        &self,
        py: Python,
        flock: &str,
        table: &str,
        files: Vec<Given>,
    ) -> PyResult<(u64, u64)> {
        let files = arrays::copy(files);
        self.with(py, |it| it.spawn(flock, table, files).map(|ids| (ids.start, ids.end)))
    }

    /// The points and the length of the way between two points.
    fn route<'py>(
        &self,
        py: Python<'py>,
        start: [f32; 3],
        end: [f32; 3],
        flock: Option<&str>,
    ) -> PyResult<Option<(Array<'py, f32>, f32)>> {
        let route = self.with(py, |it| it.route(start.into(), end.into(), flock))?;
        let numbers = |points: Vec<Vec3>| Vec::from_iter(points.iter().flat_map(Vec3::to_array));
        Ok(route.map(|route| (numbers(route.points).into_pyarray(py), route.length)))
    }

    fn despawn(&self, py: Python, ids: Vec<i64>) -> PyResult<()> {
        // A batch pads its ids with -1.
        let ids = Vec::from_iter(ids.into_iter().filter_map(|id| u64::try_from(id).ok()));
        self.with(py, |it| it.despawn(&ids))
    }

    fn find_state(&self, py: Python, name: &str) -> PyResult<(String, usize)> {
        self.with(py, |it| it.find_state(name))
    }

    fn states<'py>(&self, py: Python<'py>) -> PyResult<States<'py>> {
        Ok(state_arrays(py, self.with(py, |it| Ok(it.states()))?))
    }

    /// All that a recording has of the present tick.
    fn frame<'py>(&self, py: Python<'py>) -> PyResult<Frame<'py>> {
        let (sample, states) = self.with(py, |it| Ok((it.sample(), it.states())))?;
        let boids = || sample.boids().iter();
        Ok(Frame {
            tick: sample.tick(),
            time: sample.time(),
            ids: PyArray1::from_iter(py, boids().map(|it| it.id as i64)),
            names: sample.flock_names().map(String::from).collect(),
            flocks: PyArray1::from_iter(py, boids().map(|it| it.flock as u32)),
            positions: PyArray1::from_iter(py, boids().flat_map(|it| it.position.to_array())),
            velocities: PyArray1::from_iter(py, boids().flat_map(|it| it.velocity.to_array())),
            states: state_arrays(py, states),
        })
    }

    fn set_state(&self, py: Python, name: &str, numbers: PyReadonlyArray1<f32>) -> PyResult<()> {
        let numbers = numbers.as_array().to_vec();
        self.with(py, |it| it.set_state(name, &numbers))
    }

    /// The two rows and the two ids of each pair, and its offset.
    fn pairs<'py>(
        &self,
        py: Python<'py>,
        range: Option<f32>,
        nearest: Option<usize>,
    ) -> PyResult<(Array<'py, i64>, Array<'py, f32>)> {
        let (rows, offsets): (Vec<_>, Vec<_>) = self.with(py, |it| {
            let sample = it.sample();
            let cells = |rows: [usize; 2]| {
                [rows.map(|row| row as i64), rows.map(|row| sample.boids()[row].id as i64)]
            };
            let pairs = sample.pairs(range, nearest)?.into_iter();
            Ok(pairs.map(|(rows, offset)| (cells(rows), offset.to_array())).unzip())
        })?;
        Ok((
            rows.into_flattened().into_flattened().into_pyarray(py),
            offsets.into_flattened().into_pyarray(py),
        ))
    }
}
