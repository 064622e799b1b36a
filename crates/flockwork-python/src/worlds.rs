//! Several simulations that are stepped, read and steered together. Arrays have a part of one length for each.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use flockwork::tasks::lock;
use flockwork::{Clock, Goal, Threads, WorldSettings};
use flockwork_loader::Error;
use flockwork_loader::front_end::{FlockNumbers, check_memory};
use flockwork_scenario::Simulation;
use flockwork_spatial::Scratch;
use glam::Vec3;
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::boids::{self, Boid};
use crate::call::detached;
use crate::observe::{Entries, Observer, Sight, frame};
use crate::run::{Array, Run, TURN};
use crate::running::Running;
use crate::scenario::Scenario;
use crate::threads;

/// A generous estimate of what a world takes without its boids.
const BYTES_PER_WORLD: u64 = 2 << 20;

type Observation<'py> = (Array<'py, i64>, Array<'py, f32>, Array<'py, f32>);

#[pyclass(frozen, module = "flockwork._core")]
pub struct Worlds {
    runs: Vec<Arc<Mutex<Running>>>,
    threads: Option<u16>,
    /// How many ticks of all the worlds fit into a turn, as far as is known.
    ticks_per_turn: AtomicU64,
    observers: Scratch<Observer>,
}

/// Does `work` for each of the `tasks`, side by side. If any fails, the first of those gives the error.
fn share<T: Send>(
    threads: &Threads,
    tasks: impl ExactSizeIterator<Item = T> + Send,
    work: impl Fn(T) -> Result<(), Error> + Sync,
) -> Result<(), Error> {
    let (errors, is_alone) = (Mutex::new(Vec::new()), tasks.len() == 1);
    threads.for_each(tasks.enumerate(), |(number, task)| {
        if let Err(error) = work(task) {
            lock(&errors).push((number, error));
        }
    });
    let first = lock(&errors).drain(..).min_by_key(|it| it.0);
    first.map_or(Ok(()), |(number, error)| {
        Err(if is_alone { error } else { error.about(format_args!("world {number}")) })
    })
}

/// A simulation of the `scenario` for each of the `seeds`, each on one thread.
fn start(scenario: &Scenario, seeds: &[u64], threads: Option<u16>) -> Result<Vec<Running>, Error> {
    let one = |seed: u64| {
        let mut scenario = scenario.0.clone();
        scenario.set(&format!("world.seed={seed}"))?;
        Running::new(Some(1), |options| Simulation::new_with(&scenario, options))
    };
    // A mistake in the scenario is no world's own, and the first world tells how large all are.
    let mut runs = Vec::from_iter(seeds.first().map(|&seed| one(seed)).transpose()?.map(Some));
    let bytes =
        runs.iter_mut().flatten().map(|it| BYTES_PER_WORLD + it.simulation.memory()).sum::<u64>();
    check_memory(
        format_args!("{} worlds", seeds.len()),
        bytes.saturating_mul(seeds.len().saturating_sub(1) as u64),
    )?;
    runs.resize_with(seeds.len(), || None);
    share(&threads::pool(threads)?, runs.iter_mut().zip(seeds), |(run, &seed)| {
        if run.is_none() {
            *run = Some(one(seed)?);
        }
        Ok(())
    })?;
    Ok(runs.into_iter().flatten().collect())
}

impl Worlds {
    fn with<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut [&mut Running], &Threads) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        detached(py, || {
            let mut guards: Vec<MutexGuard<Running>> =
                self.runs.iter().map(|it| lock(it)).collect();

            work(
                &mut Vec::from_iter(guards.iter_mut().map(|it| &mut **it)),
                &threads::pool(self.threads)?,
            )
        })
    }

    /// The same, after each world has called its roll. `work` is told the most boids in any, and gets threads if that pays.
    fn with_boids<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut [&mut Running], usize, &Threads) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        self.with(py, |runs, threads| {
            runs.iter_mut().for_each(|it| _ = it.call_roll());
            let most = runs.iter().map(|it| it.roll.boids.len()).max().unwrap_or(0);
            work(runs, most, threads.for_size(4 * most * runs.len()))
        })
    }

    /// A `value` of each boid, with `padding` after those of each world.
    fn column<T: Copy + Send + Sync>(
        &self,
        py: Python,
        padding: T,
        value: impl Fn(&Running, &Boid) -> T + Sync,
    ) -> PyResult<Vec<T>> {
        self.with_boids(py, |runs, most, _| {
            let mut all = Vec::with_capacity(runs.len() * most);
            for run in runs {
                let end = all.len() + most;
                all.extend(run.roll.boids.iter().map(|boid| value(run, boid)));
                all.resize(end, padding);
            }
            Ok(all)
        })
    }

    fn vectors<'py>(
        &self,
        py: Python<'py>,
        vector: impl Fn(&Running, &Boid) -> Vec3 + Sync,
    ) -> PyResult<Array<'py, f32>> {
        Ok(self
            .column(py, [f32::NAN; 3], |run, boid| vector(run, boid).into())?
            .into_flattened()
            .into_pyarray(py))
    }
}

#[pymethods]
impl Worlds {
    #[new]
    fn new(runs: Vec<PyRef<Run>>, threads: Option<u16>) -> Self {
        Self {
            runs: runs.iter().map(|it| it.0.clone()).collect(),
            threads,
            ticks_per_turn: 1.into(),
            observers: Scratch::default(),
        }
    }

    #[staticmethod]
    fn start(
        py: Python,
        scenario: &Scenario,
        seeds: Vec<u64>,
        threads: Option<u16>,
    ) -> PyResult<Vec<Run>> {
        detached(py, || Ok(start(scenario, &seeds, threads)?.into_iter().map(Run::from).collect()))
    }

    /// Runs some of the `ticks` in every world. Returns their number, and the new warnings.
    fn advance(&self, py: Python, ticks: u64) -> PyResult<(u64, Vec<String>)> {
        self.with(py, |runs, threads| {
            let (started, known) = (Instant::now(), self.ticks_per_turn.load(Relaxed));
            let ticks = ticks.min(known);
            share(threads, runs.iter_mut(), |run| {
                (0..ticks).try_for_each(|_| run.step())?;
                // The boids are still in the cache.
                run.call_roll();
                Ok(())
            })?;
            let fitting = ticks as f64 * TURN.div_duration_f64(started.elapsed());
            self.ticks_per_turn.store((fitting as u64).clamp(1, 8 * known), Relaxed);
            let warnings = runs.iter_mut().enumerate().flat_map(|(number, run)| {
                run.new_warnings().iter().map(move |it| format!("world {number}, {it}"))
            });
            Ok((ticks, warnings.collect()))
        })
    }

    /// The tick and the time of each world.
    fn clocks<'py>(&self, py: Python<'py>) -> PyResult<(Array<'py, i64>, Array<'py, f64>)> {
        let (ticks, times): (Vec<_>, Vec<_>) = self.with(py, |runs, _| {
            let clocks = runs.iter().map(|it| it.simulation.world().resource::<Clock>());
            Ok(clocks.map(|it| (it.tick() as i64, it.time())).unzip())
        })?;
        Ok((ticks.into_pyarray(py), times.into_pyarray(py)))
    }

    fn ids<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, i64>> {
        Ok(self.column(py, -1, |_, boid| boid.id as i64)?.into_pyarray(py))
    }

    /// The names of the flocks, and each boid's number among them.
    fn flocks<'py>(&self, py: Python<'py>) -> PyResult<(Vec<String>, Array<'py, i32>)> {
        let (names, numbers) = self.with_boids(py, |runs, most, _| {
            let mut all = Vec::new();
            for run in &*runs {
                let (mut numbers, end) =
                    (FlockNumbers::new(run.simulation.flocks()), all.len() + most);
                all.extend(run.roll.boids.iter().map(|it| {
                    numbers.of(&flockwork::InFlock(it.flock)).map_or(-1, |it| it as i32)
                }));
                all.resize(end, -1);
            }
            Ok((runs[0].simulation.flocks().iter().map(|it| it.name.clone()).collect(), all))
        })?;
        Ok((names, numbers.into_pyarray(py)))
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        self.vectors(py, |_, boid| boid.position)
    }

    fn velocities<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        self.vectors(py, |_, boid| boid.velocity)
    }

    fn headings<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        self.vectors(py, |_, boid| boid.heading)
    }

    fn goals<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        self.vectors(py, |run, boid| {
            run.simulation.world().get::<Goal>(boid.entity).map_or(Vec3::NAN, |it| it.0)
        })
    }

    fn frames<'py>(&self, py: Python<'py>) -> PyResult<Array<'py, f32>> {
        let space =
            self.with(py, |runs, _| Ok(runs[0].world().resource::<WorldSettings>().space))?;
        let frames = self
            .column(py, [[f32::NAN; 3]; 3], |_, boid| frame(boid.heading, space).map(Into::into))?;
        Ok(frames.into_flattened().into_flattened().into_pyarray(py))
    }

    /// Each world has as many `ids`, of which one that is negative is padding. Without any, they are those of all boids.
    fn steer(
        &self,
        py: Python,
        ids: Option<PyReadonlyArray1<i64>>,
        numbers: PyReadonlyArray1<f32>,
        weight: f32,
        priority: u8,
    ) -> PyResult<()> {
        let (ids, numbers) = (ids.map(|it| it.as_array().to_vec()), numbers.as_array().to_vec());
        self.with_boids(py, |runs, most, threads| {
            flockwork::check::not_negative("weight", weight).map_err(Error::input)?;
            let (count, wishes) =
                (ids.as_ref().map_or(most, |it| it.len() / runs.len()), numbers.as_chunks().0);
            if wishes.len() != count * runs.len() {
                return Err(Error::input(format_args!(
                    "`velocities` has {} rows for {count} boids",
                    wishes.len() / runs.len()
                )));
            }
            let part = |world: usize| world * count..(world + 1) * count;
            share(
                threads.for_size(wishes.len() / 8),
                runs.iter_mut().enumerate(),
                |(world, run)| {
                    run.roll
                        .note_wishes(ids.as_ref().map(|it| &it[part(world)]), &wishes[part(world)])
                },
            )?;
            threads.for_size(wishes.len()).for_each(runs.iter_mut(), |run| {
                let Running { simulation, roll, .. } = run;
                boids::grant_wishes(roll, simulation.app_mut().world_mut(), weight, priority);
            });
            Ok(())
        })
    }

    /// The rows of the neighbors, their offsets and their velocities.
    fn observe<'py>(&self, py: Python<'py>, sight: Sight) -> PyResult<Observation<'py>> {
        let (rows, offsets, velocities) = self.with_boids(py, |runs, most, threads| {
            let count = (runs.len() * most).saturating_mul(sight.0);
            if count > 1 << 20 {
                check_memory("the observation", (count as u64).saturating_mul(32))?;
            }
            let (mut rows, mut offsets, mut velocities) =
                (vec![-1; count], vec![[0.0; 3]; count], vec![[0.0; 3]; count]);
            let each = (most * sight.0).max(1);
            let parts = rows
                .chunks_mut(each)
                .zip(offsets.chunks_mut(each))
                .zip(velocities.chunks_mut(each));
            share(threads, runs.iter_mut().zip(parts), |(run, ((rows, offsets), velocities))| {
                let mut outcome = Ok(());
                self.observers.with(|it| {
                    outcome = it.observe(run, &sight, Entries { rows, offsets, velocities })
                });
                outcome
            })?;
            Ok((rows, offsets, velocities))
        })?;
        Ok((
            rows.into_pyarray(py),
            offsets.into_flattened().into_pyarray(py),
            velocities.into_flattened().into_pyarray(py),
        ))
    }
}
