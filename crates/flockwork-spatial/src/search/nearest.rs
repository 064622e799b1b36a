//! Keeping the k nearest in each lane, and guessing how far away they are.
//!
//! Each lane finds its k-th distance in a sorting network. Where even the guess covers a crowd, such as a pile at one point, each
//! seeker searches by itself instead.

use std::f32::consts::PI;

use super::pairs::{Measured, Pairs, Seen};
use crate::Index;
use crate::simd::{Lanes, MOST_LANES, WideFloat, WideInt};

/// A distance within which most points of `block` have `count` neighbors, judged by how tightly
/// the block itself is packed. A poor guess costs time and changes no result.
pub(super) fn guess_reach(index: &Index, block: usize, count: u32) -> f32 {
    let mut size = index.blocks[block].bounds.size().to_array();
    size.sort_unstable_by(f32::total_cmp);
    let [short, middle, long] = size;
    let share = (1.5 * count as f32 + 6.0) / index.block(block).len() as f32;
    let on_a_line = share * long / 2.0;
    let on_a_plane = (share * long * middle / PI).sqrt();
    let in_space = libm::cbrtf(share * long * middle * short * 0.75 / PI);
    let guess = on_a_line.max(on_a_plane).max(in_space);
    if guess > 0.0 { guess } else { f32::INFINITY }
}

#[derive(Debug, Default)]
pub(super) struct Selector {
    /// The squared distance, the id and the entry of each neighbor of one lane.
    ranks: Vec<(u32, u64, usize)>,
}

impl Selector {
    /// Leaves each lane its `caps` nearest, by lowering its limit and hiding what ties with the last
    /// of them. `counts` says how many each lane sees before, and the result how many after.
    #[inline(always)]
    pub fn select<L: Lanes>(
        &mut self,
        index: &Index,
        (measured, seen): (&mut Measured, &mut Seen),
        caps: &[u32; MOST_LANES],
        mut counts: WideInt<L>,
    ) -> WideInt<L> {
        let (pairs, wide_caps) =
            (seen.pairs(measured, &seen.limits, L::COUNT), WideInt::<L>::load(caps));
        let over = wide_caps.cmplt(counts);
        let last = if !over.any() {
            return counts;
        } else if !(over & WideInt::splat(4).cmplt(wide_caps)).any() {
            last_kept::<L, 4>(pairs, wide_caps)
        } else if !(over & WideInt::splat(8).cmplt(wide_caps)).any() {
            last_kept::<L, 8>(pairs, wide_caps)
        } else {
            last_kept::<L, 16>(pairs, wide_caps)
        };
        last.min(WideFloat::load(&seen.limits.0)).store(&mut seen.limits.0);
        counts = seen.narrow(measured);
        let over = WideInt::<L>::load(caps).cmplt(counts);
        if !over.any() {
            return counts;
        }
        for lane in (0..L::COUNT).filter(|&lane| over.lane(lane)) {
            let (slots, distances) = measured.entries_mut::<L>();
            let distances = (&mut distances[lane..], L::COUNT);
            self.hide_farthest(index, slots, distances, seen.limits.0[lane], caps[lane]);
        }
        seen.narrow(measured)
    }

    /// Hides all but the `cap` nearest from one lane, which sees more than that within `limit`. Its
    /// squared distances lie `stride` apart.
    fn hide_farthest(
        &mut self,
        index: &Index,
        slots: &[u32],
        (distances, stride): (&mut [f32], usize),
        limit: f32,
        cap: u32,
    ) {
        let entries = slots.iter().zip(distances.iter().step_by(stride)).enumerate();
        self.ranks.clear();
        // Distances are not negative, so their bits order as they do.
        self.ranks.extend(
            entries.filter(|(_, (_, squared))| **squared <= limit).map(
                |(entry, (&slot, squared))| (squared.to_bits(), index.id(slot as usize), entry),
            ),
        );
        self.ranks.select_nth_unstable(cap as usize);
        for &(_, _, entry) in &self.ranks[cap as usize..] {
            distances[entry * stride] = f32::NAN;
        }
    }
}

/// The squared distance of the last neighbor that each lane keeps, if its cap is at most `MOST`, and otherwise NaN.
/// Every lane holds its lowest distances in order, and merges four more into them at a time, without a branch.
#[inline(always)]
fn last_kept<L: Lanes, const MOST: usize>(pairs: Pairs, caps: WideInt<L>) -> WideFloat<L> {
    let mut lowest = [WideFloat::<L>::splat(f32::INFINITY); MOST];
    for entries in pairs.entries.chunks(4) {
        let mut batch = [WideFloat::splat(f32::INFINITY); 4];
        for (number, vector) in batch.iter_mut().enumerate() {
            if let Some(&entry) = entries.get(number) {
                *vector = WideFloat::load(&pairs.distances[entry as usize * L::COUNT..]);
            }
        }
        for (low, high) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (batch[low], batch[high]) = batch[low].sorted_with(batch[high]);
        }
        // The row then rises and falls, which is what a bitonic merge sorts.
        for (number, &new) in batch.iter().enumerate() {
            lowest[MOST - 1 - number] = lowest[MOST - 1 - number].sorted_with(new).0;
        }
        exchange::<L, MOST, 8>(&mut lowest);
        exchange::<L, MOST, 4>(&mut lowest);
        exchange::<L, MOST, 2>(&mut lowest);
        exchange::<L, MOST, 1>(&mut lowest);
    }
    let mut last = WideFloat::splat(-1.0).or_nan_if(!caps.cmpeq(0));
    for (kept, cap) in lowest.into_iter().zip(1..) {
        last = caps.cmpeq(cap).select(kept, last);
    }
    last
}

/// One step of a bitonic merge, which sorts the pairs that lie `APART`.
#[inline(always)]
fn exchange<L: Lanes, const MOST: usize, const APART: usize>(row: &mut [WideFloat<L>; MOST]) {
    for low in 0..MOST.saturating_sub(APART) {
        if low & APART == 0 {
            (row[low], row[low + APART]) = row[low].sorted_with(row[low + APART]);
        }
    }
}
