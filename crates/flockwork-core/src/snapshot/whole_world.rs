use bevy_ecs::prelude::*;
use flockwork_spatial::IndexSettings;
use serde::{Deserialize, Serialize};

/// All that the order of neighbors depends on, apart from the neighbors themselves.
///
/// It is for an app that holds one part of a larger world. With this resource describing the whole,
/// and the grid as the index, a boid gets the same bits as it would there. It must be able to see,
/// as [`Unsteered`](crate::Unsteered) boids, all that lie within its range and the
/// [`margin`](Self::margin).
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct WholeWorld {
    boids: u64,
    /// The mean of the bits of some floats is close to their geometric mean.
    range_bits: u64,
    farthest: f32,
}

impl WholeWorld {
    /// The description of `count` boids with this perception `range`, whose largest coordinate has the size
    /// `farthest`. Coordinates outside the space do not count, and others are wrapped first.
    pub fn of(count: u64, range: f32, farthest: f32) -> Self {
        Self { boids: count, range_bits: count.wrapping_mul(range.to_bits().into()), farthest }
    }

    /// The description of the boids of both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        Self {
            boids: self.boids.wrapping_add(other.boids),
            range_bits: self.range_bits.wrapping_add(other.range_bits),
            farthest: self.farthest.max(other.farthest),
        }
    }

    /// How far apart two boids can be and still affect each other's place in the order.
    pub fn margin(&self) -> f32 {
        // The diagonal of a cell, and the rounding of its corners.
        2.0 * self.index_settings().cell_size() + 1e-6 * self.farthest
    }

    /// The description of boids whose ranges, as bits, add up to `range_bits`. The index finds the
    /// farthest coordinate itself.
    pub(crate) fn from_totals(boids: u64, range_bits: u64) -> Self {
        Self { boids, range_bits, farthest: 0.0 }
    }

    pub(crate) fn index_settings(&self) -> IndexSettings {
        let typical_range = f32::from_bits((self.range_bits / self.boids.max(1)) as u32);
        let mut settings = IndexSettings::new(typical_range);
        settings.farthest = self.farthest;
        settings
    }
}
