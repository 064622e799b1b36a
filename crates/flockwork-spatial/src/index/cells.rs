//! Uniform cells, anchored at the origin and numbered along a space-filling curve.
//!
//! A cell is an eighth of the typical range wide. If a point lies beyond about 700,000 cells, they double in size until none does.

use glam::Vec3;

use super::hilbert;

const BITS_PER_AXIS: u32 = 21;
/// The number of the origin's cell along an axis. Its bits alternate, so that the cells around the
/// origin share their high bits, which the sort then need not look at.
const ORIGIN: u32 = (1 << BITS_PER_AXIS) / 3;
/// Cells this fine rarely hold two points, so most of the order comes from the cell alone.
const CELLS_PER_RANGE: f32 = 8.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cells {
    per_unit: f32,
}

impl Cells {
    pub fn for_range(range: f32) -> Self {
        let per_unit = CELLS_PER_RANGE / range;
        Self { per_unit: if per_unit.is_normal() { per_unit.abs() } else { 1.0 } }
    }

    pub fn size(self) -> f32 {
        self.per_unit.recip()
    }

    /// Larger cells, if these do not reach a coordinate as large as `farthest`.
    pub fn widened_to(mut self, farthest: f32) -> Option<Self> {
        let before = self.per_unit;
        while farthest * self.per_unit > (ORIGIN - 1) as f32 {
            self.per_unit /= 2.0;
        }
        (self.per_unit != before).then_some(self)
    }

    /// Overwrites the first of `keys` with those of the positions in these columns.
    #[inline(always)]
    pub fn find_keys(self, [xs, ys, zs]: [&[f32]; 3], keys: &mut [u64]) {
        for (((key, &x), &y), &z) in keys.iter_mut().zip(xs).zip(ys).zip(zs) {
            *key = self.z_order(Vec3::new(x, y, z));
        }
        // Without these lookups in it, the loop above compiles to vector instructions.
        keys[..xs.len()].iter_mut().for_each(|key| *key = hilbert::from_z_order(*key));
    }

    /// The number of the cell that holds `position`.
    pub fn key(self, position: Vec3) -> u64 {
        hilbert::from_z_order(self.z_order(position))
    }

    #[inline(always)]
    fn z_order(self, position: Vec3) -> u64 {
        // Adding 2^23 leaves the rounded sum in the low bits of the mantissa.
        const ROUND: f32 = ((1 << 23) + ORIGIN) as f32;
        let along = |coordinate: f32| spread((coordinate * self.per_unit + ROUND).to_bits());
        along(position.x) | along(position.y) << 1 | along(position.z) << 2
    }
}

/// Moves bit `i` of the low 21 to bit `3 i`.
#[inline(always)]
fn spread(bits: u32) -> u64 {
    let mut bits = u64::from(bits) & ((1 << BITS_PER_AXIS) - 1);
    bits = (bits | bits << 32) & 0x001f_0000_0000_ffff;
    bits = (bits | bits << 16) & 0x001f_0000_ff00_00ff;
    bits = (bits | bits << 8) & 0x100f_00f0_0f00_f00f;
    bits = (bits | bits << 4) & 0x10c3_0c30_c30c_30c3;
    (bits | bits << 2) & 0x1249_2492_4924_9249
}
