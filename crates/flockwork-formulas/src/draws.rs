//! Turning a key into the random numbers that a formula asks for.

use flockwork_core::snapshot::TickContext;
use flockwork_core::{Random, Space};

use crate::language::{Draw, Row};

impl Draw {
    /// The key that all draws share in this tick, of one `call` in the formulas that have this `stream`.
    #[inline(always)]
    pub fn key_of_call(context: &TickContext, stream: u64, call: u32) -> u64 {
        Random::keyed([context.seed, stream, context.clock.tick(), call.into()]).bits()
    }

    /// This number of a `random` sequence.
    #[inline(always)]
    pub fn of(self, mut random: Random, space: Space) -> f32 {
        match self {
            Self::Uniform => random.unit(),
            Self::Normal => random.gaussian(),
            Self::Direction(axis) => random.direction(space)[axis],
        }
    }

    /// Writes it at a `place` in the first of the `rows`. A direction fills three.
    #[inline(always)]
    pub fn write(self, mut random: Random, space: Space, rows: &mut [Row], place: usize) {
        match self {
            Self::Direction(_) => rows
                .iter_mut()
                .zip(random.direction(space).to_array())
                .for_each(|(row, it)| row.0[place] = it),
            _ => rows[0].0[place] = self.of(random, space),
        }
    }
}
