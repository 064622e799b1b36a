//! Running a program for some boids side by side.

use std::hint::select_unpredictable as select;

use flockwork_spatial::{Level, MOST_LANES};

use crate::definition::Reduction;
use crate::graph::{Own, Pair};
use crate::program::{Program, Routine, Step};

/// The numbers in a row. With more, the rows of an ordinary behavior would not stay in the nearest cache.
pub const ROW: usize = 128;

/// A value for each boid, or those of each boid for one neighbor after another.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Row([f32; ROW]);

/// The rows that one thread works in. What a run leaves in them never shows in the next.
#[derive(Default)]
pub struct Memory(Vec<Row>);

impl Memory {
    /// The values in a row, of which the first are those of the boids.
    #[inline(always)]
    pub fn row(&self, row: usize) -> &[f32; ROW] {
        &self.0[row].0
    }
}

/// The boids that a program is run for, one in each lane, and their neighbors.
pub trait Source {
    /// The number of lanes: 1, 4, 8 or 16.
    const LANES: usize;

    /// Writes one value for each lane.
    fn own(&mut self, input: Own, row: &mut [f32; ROW]);

    /// Goes on to the next neighbors, as many as fit into a row, and returns their number.
    fn next_neighbors(&mut self) -> usize;

    /// Writes one value for each lane, for one of those neighbors after another.
    fn pair(&mut self, input: Pair, row: &mut [f32; ROW]);
}

impl Program {
    /// Works out the first values of the states.
    #[inline(always)]
    pub fn start(&self, source: &mut impl Source, memory: &mut Memory, level: Level) {
        self.begin(&self.start, source, memory, level);
    }

    #[inline(always)]
    fn begin(
        &self,
        routine: &Routine,
        source: &mut impl Source,
        Memory(rows): &mut Memory,
        level: Level,
    ) {
        if rows.len() < self.rows {
            rows.resize(self.rows, Row([0.0; ROW]));
        }
        routine.constants.iter().for_each(|&(value, row)| rows[row].0[..MOST_LANES].fill(value));
        for &(input, row) in &routine.inputs {
            source.own(input, &mut rows[row].0);
        }
        execute(&routine.steps, rows, 1, level);
    }

    /// Works out the wish and the next values of the states.
    #[inline(always)]
    pub fn run<S: Source>(&self, source: &mut S, memory: &mut Memory, level: Level) {
        self.begin(&self.before, source, memory, level);
        let rows = &mut memory.0[..];
        for &row in &self.repeated {
            let (own, copies) = rows[row].0.split_at_mut(S::LANES);
            copies.chunks_exact_mut(S::LANES).for_each(|copy| copy.copy_from_slice(own));
        }
        for &(reduction, _, row) in &self.reductions {
            let start = match reduction {
                Reduction::Min | Reduction::Nearest => f32::INFINITY,
                Reduction::Max => f32::NEG_INFINITY,
                Reduction::Sum | Reduction::Mean => 0.0,
            };
            rows[row].0[..2 * MOST_LANES].fill(start);
        }
        while self.needs_neighbors()
            && let count @ 1.. = source.next_neighbors()
        {
            for &(input, row) in &self.pair_inputs {
                source.pair(input, &mut rows[row].0);
            }
            execute(&self.pair_steps, rows, (count * S::LANES).div_ceil(MOST_LANES), level);
            match S::LANES {
                16 => self.reduce::<16>(rows, count),
                8 => self.reduce::<8>(rows, count),
                4 => self.reduce::<4>(rows, count),
                _ => self.reduce::<1>(rows, count),
            }
        }
        execute(&self.after, rows, 1, level);
    }

    /// Each lane takes in its own neighbors one by one, so the number of lanes does not show in a sum.
    #[inline(always)]
    fn reduce<const N: usize>(&self, rows: &mut [Row], count: usize) {
        for &(reduction, operand, result) in &self.reductions {
            // The least squared distance so far follows the values, for `nearest`.
            let [mut totals, mut least] = [0, 1].map(|it| rows[result].0.as_chunks::<N>().0[it]);
            let [values, seen, squared] = [operand, self.seen[0], self.seen[1]]
                .map(|it| &rows[it].0.as_chunks::<N>().0[..count]);
            macro_rules! fold {
                (|$lane:ident, $total:ident, $value:ident, $is_seen:ident, $squared:pat_param| $next:expr) => {
                    for ((values, seen), $squared) in values.iter().zip(seen).zip(squared) {
                        for $lane in 0..N {
                            let ($total, $value, $is_seen) =
                                (totals[$lane], values[$lane], seen[$lane] != 0.0);
                            totals[$lane] = $next;
                        }
                    }
                };
            }
            match reduction {
                Reduction::Sum | Reduction::Mean => {
                    fold!(|lane, total, value, is_seen, _| total + select(is_seen, value, 0.0))
                }
                Reduction::Min => fold!(|lane, total, value, is_seen, _| select(
                    is_seen & (value < total),
                    value,
                    total
                )),
                Reduction::Max => fold!(|lane, total, value, is_seen, _| select(
                    is_seen & (value > total),
                    value,
                    total
                )),
                Reduction::Nearest => fold!(|lane, total, value, is_seen, squared| {
                    let is_nearer = is_seen & (squared[lane] < least[lane]);
                    least[lane] = select(is_nearer, squared[lane], least[lane]);
                    select(is_nearer, value, total)
                }),
            }
            rows[result].0.as_chunks_mut::<N>().0[..2].copy_from_slice(&[totals, least]);
        }
    }
}

/// Does the `steps` on the first `length` stretches of sixteen numbers in each row.
#[inline(never)]
fn execute(steps: &[Step], rows: &mut [Row], length: usize, level: Level) {
    level.run(
        #[inline(always)]
        || {
            for &(operation, [a, b, c], result) in steps {
                let (earlier, later) = rows.split_at_mut(result);
                let operands = [
                    earlier[a].0.as_chunks().0,
                    earlier[b].0.as_chunks().0,
                    earlier[c].0.as_chunks().0,
                ];
                operation
                    .apply::<MOST_LANES>(&mut later[0].0.as_chunks_mut().0[..length], operands);
            }
        },
    );
}
