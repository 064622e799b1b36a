//! Keeping the k nearest in each lane, and guessing how far away they are.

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
    let share = (2.0 * count as f32 + 6.0) / index.block(block).len() as f32;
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
        let over = WideInt::<L>::load(caps).cmplt(counts);
        let pairs = seen.pairs(measured, &seen.limits, L::COUNT);
        let last = match (0..L::COUNT).filter(|&lane| over.lane(lane)).map(|lane| caps[lane]).max()
        {
            None => return counts,
            Some(1..=2) => Some(last_kept::<L, 2>(pairs, caps)),
            Some(3..=8) => Some(last_kept::<L, 8>(pairs, caps)),
            Some(9..=16) => Some(last_kept::<L, 16>(pairs, caps)),
            Some(_) => None,
        };
        if let Some(last) = last {
            over.select(last, WideFloat::load(&seen.limits.0)).store(&mut seen.limits.0);
            counts = seen.select(measured);
        }
        let over = WideInt::<L>::load(caps).cmplt(counts);
        if !over.any() {
            return counts;
        }
        for lane in (0..L::COUNT).filter(|&lane| over.lane(lane)) {
            let (slots, distances) = measured.entries_mut::<L>();
            let distances = (&mut distances[lane..], L::COUNT);
            self.hide_farthest(index, slots, distances, seen.limits.0[lane], caps[lane]);
        }
        seen.select(measured)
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

/// The squared distance of the last neighbor that each lane keeps, if its cap is at most `MOST`.
/// Every lane holds its lowest distances in order, and each pair passes down that row without a
/// branch.
#[inline(always)]
fn last_kept<L: Lanes, const MOST: usize>(pairs: Pairs, caps: &[u32; MOST_LANES]) -> WideFloat<L> {
    let mut lowest = [WideFloat::<L>::splat(f32::INFINITY); MOST];
    for pair in pairs.iter::<L>() {
        let mut passing = pair.distance_squared().min(f32::INFINITY);
        for kept in &mut lowest {
            (*kept, passing) = (passing.min(*kept), passing.max(*kept));
        }
    }
    let (caps, mut last) = (WideInt::<L>::load(caps), WideFloat::splat(-1.0));
    for (kept, cap) in lowest.into_iter().zip(1..) {
        last = caps.cmpeq(cap).select(kept, last);
    }
    last
}
