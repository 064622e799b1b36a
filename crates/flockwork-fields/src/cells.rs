//! Working a formula out for each cell of a field.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use flockwork_core::Random;
use flockwork_core::snapshot::TickContext;
use flockwork_formulas::language::{Draw, Inputs, Memory, Own, Pair, Probe, Probes, ROW, Row};

use crate::barriers::Barriers;
use crate::field::CellFormula;
use crate::grid::is_fit;
use crate::lattice::Lattice;
use crate::store::Fields;

const CELLS_PER_TASK: usize = 64 * ROW;

/// A formula, and all that it can read.
#[derive(Clone, Copy)]
pub(crate) struct Sweep<'a> {
    pub formula: &'a CellFormula,
    /// It keys the random numbers.
    pub stream: u64,
    pub lattice: &'a Lattice,
    /// What the cells hold so far.
    pub values: &'a [f32],
    pub fields: &'a Fields,
    pub barriers: Option<&'a dyn Barriers>,
    pub context: &'a TickContext,
}

impl Sweep<'_> {
    /// Makes `results` the formula's values. Where one is not finite the cell keeps what it has, and this returns false.
    pub fn run(&self, results: &mut Vec<f32>) -> bool {
        let (compiled, count, all_fit) =
            (&*self.formula.compiled, self.lattice.count(), AtomicBool::new(true));
        results.resize(count * compiled.rows.len(), 0.0);
        let mut parts =
            Vec::from_iter(results.chunks_mut(count).map(|it| it.chunks_mut(CELLS_PER_TASK)));
        let tasks = (0..count)
            .step_by(CELLS_PER_TASK)
            .map(|first| (first, Vec::from_iter(parts.iter_mut().flat_map(Iterator::next))));
        self.context.threads.for_size(count / 16).for_each(tasks, |(first, mut results)| {
            let mut memory = Memory::default();
            for start in (0..results[0].len()).step_by(ROW) {
                compiled.program.run_alone(
                    &mut Cells { sweep: self, first: first + start },
                    &mut memory,
                    self.context.instructions,
                );
                for (results, &row) in results.iter_mut().zip(&compiled.rows) {
                    let length = ROW.min(results.len() - start);
                    let new = &memory.row(row)[..length];
                    results[start..start + length].copy_from_slice(new);
                    if !new.iter().fold(true, |all, &it| all & is_fit(it)) {
                        all_fit.store(false, Relaxed);
                    }
                }
            }
        });
        let all_fit = all_fit.into_inner();
        for cell in (0..count).take_while(|_| !all_fit) {
            if !results[cell..].iter().step_by(count).all(|&it| is_fit(it)) {
                for place in (cell..results.len()).step_by(count) {
                    results[place] = self.values.get(place).copied().unwrap_or(0.0);
                }
            }
        }
        all_fit
    }
}

/// A row's worth of cells, from the `first` on.
struct Cells<'a> {
    sweep: &'a Sweep<'a>,
    first: usize,
}

impl Cells<'_> {
    fn copy(&self, values: &[f32], axis: usize, row: &mut [f32; ROW]) {
        let count = self.sweep.lattice.count();
        let own = &values[axis * count..][self.first..count.min(self.first + ROW)];
        row[..own.len()].copy_from_slice(own);
    }
}

impl Inputs for Cells<'_> {
    const LANES: usize = ROW;

    fn probes(&self) -> &dyn Probes {
        self.sweep
    }

    fn own(&mut self, input: Own, row: &mut [f32; ROW]) {
        let Sweep { formula, stream, lattice, values, fields, barriers, context } = *self.sweep;
        let centers = || lattice.places(self.first).map(|place| lattice.center(place));
        match input {
            Own::Param(number) => row.fill(formula.params[number]),
            Own::Dt => row.fill(context.dt),
            Own::Time => row.fill(context.clock.time() as f32),
            Own::Up(axis) => row.fill(context.space.up()[axis]),
            Own::Position(axis) => {
                row.iter_mut().zip(centers()).for_each(|(it, center)| *it = center[axis])
            }
            Own::Value(axis) => self.copy(values, axis, row),
            Own::Cell(field, axis) => {
                match fields.grid(&formula.compiled.program.fields[field].0) {
                    Some(grid) if grid.lattice() == lattice && axis < grid.width() => {
                        self.copy(grid.values(), axis, row)
                    }
                    Some(grid) => row
                        .iter_mut()
                        .zip(centers())
                        .for_each(|(it, center)| *it = grid.sample(center, barriers)[axis]),
                    None => row.fill(f32::NAN),
                }
            }
            Own::Random(draw, call) => {
                let shared = Draw::key_of_call(context, stream, call);
                for (it, cell) in row.iter_mut().zip(self.first as u64..) {
                    *it = draw.of(Random::keyed([shared ^ cell]), context.space);
                }
            }
            // Only boids have these.
            Own::Attribute(_) | Own::Target(_) | Own::Range | Own::Inside(_) => {}
        }
    }

    fn next_neighbors(&mut self, _: &mut Row, _: &mut Row) -> usize {
        0
    }

    fn pair(&mut self, _: Pair, _: &mut [Row]) {}
}

impl Probes for Sweep<'_> {
    fn read(&self, probe: Probe, points: [&[f32]; 3], rows: &mut [Row]) {
        self.fields.read(
            &self.formula.compiled.program.fields[probe.field].0,
            probe,
            points,
            rows,
            self.barriers,
        );
    }
}
