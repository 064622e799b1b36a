//! Orders the points in each leaf of the k-d tree, so that those of a packet lie close together.
//!
//! A leaf is halved three times, each time across its longest side, down to packets of eight. Counting the rank of
//! each point takes no branch, which makes it several times as quick as a selection of the median.

use glam::Vec3A;

use crate::BLOCK;
use crate::aabb::Aabb;
use crate::simd::{Kernel, Lanes, WideVec3};

/// Reorders each [`BLOCK`] of the `order`, which are places in the `axes`.
pub(super) struct GroupIntoPackets<'a> {
    pub order: &'a mut [u32],
    pub axes: [&'a [f32]; 3],
}

impl Kernel for GroupIntoPackets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let [xs, ys, zs] = self.axes;
        let (ys, zs) = (&ys[..xs.len()], &zs[..xs.len()]);
        let (mut columns, mut places) = ([[0.0; BLOCK]; 3], [0; BLOCK]);
        for leaf in self.order.chunks_mut(BLOCK) {
            places[..leaf.len()].copy_from_slice(leaf);
            places[leaf.len()..].fill(leaf[0]);
            for (number, place) in places.iter().map(|&place| place as usize).enumerate() {
                (columns[0][number], columns[1][number], columns[2][number]) =
                    (xs[place], ys[place], zs[place]);
            }
            let mut points = rough_points(&columns, bounds::<L>(&columns));
            points[leaf.len()..].fill(u32::MAX);
            sort_parts::<BLOCK>(&mut points, 8);
            sort_parts::<{ BLOCK / 2 }>(&mut points, 16);
            sort_parts::<{ BLOCK / 4 }>(&mut points, 24);
            for (place, &point) in leaf.iter_mut().zip(&points) {
                *place = places[point as usize % BLOCK];
            }
        }
    }
}

#[inline(always)]
fn bounds<L: Lanes>([xs, ys, zs]: &[[f32; BLOCK]; 3]) -> Aabb {
    let vectors = (0..BLOCK / L::COUNT).map(
        #[inline(always)]
        |vector| WideVec3::<L>::load([xs, ys, zs], vector * L::COUNT),
    );
    Aabb::around_vectors(vectors)
}

/// For each point, a byte with its number, and above that one for each halving, which says where it lies
/// along that side of the `bounds`.
#[inline(always)]
fn rough_points(columns: &[[f32; BLOCK]; 3], bounds: Aabb) -> [u32; BLOCK] {
    /// Adding this leaves the rounded sum in the low bits of the mantissa.
    const ROUND: f32 = (1 << 23) as f32;
    let (mut points, mut size) = (std::array::from_fn(|number| number as u32), bounds.size());
    let scale = Vec3A::splat(255.0) / (bounds.max - bounds.min).max(Vec3A::splat(1e-30));
    for shift in [8, 16, 24] {
        let axis = size.max_position();
        size[axis] /= 2.0;
        let (low, scale) = (bounds.min[axis], scale[axis]);
        for (point, &along) in points.iter_mut().zip(&columns[axis]) {
            let steps = (along - low) * scale;
            *point |=
                ((if steps < 255.0 { steps } else { 255.0 } + ROUND).to_bits() & 255) << shift;
        }
    }
    points
}

/// Sorts each `N` of the points by their byte at the bit `shift`, and keeps the order of ties.
#[inline(always)]
fn sort_parts<const N: usize>(points: &mut [u32; BLOCK], shift: u32) {
    let (unsorted, mut keys, mut ranks) = (*points, [0_i16; BLOCK], [0_i16; BLOCK]);
    for place in 0..BLOCK {
        keys[place] = ((unsorted[place] >> shift & 255) * BLOCK as u32 + place as u32) as i16;
    }
    for other in 0..N {
        for (ranks, keys) in ranks.as_chunks_mut::<N>().0.iter_mut().zip(keys.as_chunks::<N>().0) {
            for (rank, &key) in ranks.iter_mut().zip(keys) {
                *rank += i16::from(keys[other] < key);
            }
        }
    }
    for place in 0..BLOCK {
        points[place / N * N + ranks[place] as usize % N] = unsorted[place];
    }
}
