//! Keeping the k nearest of a list, and guessing how far away they are.

use std::f32::consts::PI;
use std::ops::Range;

use super::lists::Lists;
use crate::Index;
use crate::simd::{Lanes, WIDTH, first_lanes, window};

/// A distance within which most points of `block` have `count` neighbors, judged by how tightly
/// the block itself is packed. A poor guess costs time and changes no result.
pub(super) fn guess_reach(index: &Index, block: usize, count: usize) -> f32 {
    let mut size = index.blocks[block].bounds.size().to_array();
    size.sort_unstable_by(f32::total_cmp);
    let [short, middle, long] = size;
    let share = (2.0 * count as f32 + 6.0) / index.block(block).len() as f32;
    let on_a_line = share * long / 2.0;
    let on_a_plane = (share * long * middle / PI).sqrt();
    let in_space = (share * long * middle * short * 0.75 / PI).cbrt();
    let guess = on_a_line.max(on_a_plane).max(in_space);
    if guess > 0.0 { guess } else { f32::INFINITY }
}

#[derive(Debug, Default)]
pub(super) struct Selector {
    keys: Vec<(u32, u64)>,
}

impl Selector {
    /// The `count` nearest of `list`, in the same order.
    #[inline(always)]
    pub fn select<L: Lanes>(
        &mut self,
        lanes: L,
        index: &Index,
        lists: &mut Lists,
        list: Range<usize>,
        count: usize,
    ) -> Range<usize> {
        /// Ranking compares every pair, which beats a partial sort up to about this length.
        const LONGEST_RANKED: usize = 128;
        if list.len() <= count {
            return list;
        }
        let mut list = list;
        if list.len() <= LONGEST_RANKED {
            list = keep_by_rank(lanes, lists, list, count);
            if list.len() == count {
                return list;
            }
        }
        self.select_with_ties(index, lists, list, count)
    }

    fn select_with_ties(
        &mut self,
        index: &Index,
        lists: &mut Lists,
        list: Range<usize>,
        count: usize,
    ) -> Range<usize> {
        // Distances are not negative, so their bits order as they do.
        let key = |slot: usize, distance: f32| (distance.to_bits(), index.id(slot));
        let rewrite = lists.rewrite(list.clone());
        let (slots, distances) =
            (&rewrite.slots[..list.len()], &rewrite.distances_squared[..list.len()]);
        self.keys.clear();
        self.keys.extend(
            slots.iter().zip(distances).map(|(&slot, &distance)| key(slot as usize, distance)),
        );
        let first_dropped = *self.keys.select_nth_unstable(count).1;
        rewrite.new_slots[..list.len()].copy_from_slice(slots);
        rewrite.new_distances_squared[..list.len()].copy_from_slice(distances);
        let copy = lists.finish(list.len());
        lists.retain(copy, |slot, distance| key(slot, distance) < first_dropped)
    }
}

/// Keeps each neighbor that has fewer than `count` strictly nearer ones, with no branch on the
/// data. More than `count` are left only if the last place is tied.
#[inline(always)]
fn keep_by_rank<L: Lanes>(
    lanes: L,
    lists: &mut Lists,
    list: Range<usize>,
    count: usize,
) -> Range<usize> {
    const TOGETHER: usize = 3;
    let mut rewrite = lists.rewrite(list.clone());
    let distances = rewrite.distances_squared;
    let (mut at, mut len) = (0, 0);
    while at < list.len() {
        let mut mine = [lanes.splat(0.0); TOGETHER];
        for (vector, mine) in mine.iter_mut().enumerate() {
            *mine = lanes.load(window(distances, at + vector * WIDTH));
        }
        // Starts at -count and rises by one per nearer neighbor, so the sign bit means "keep".
        let mut ranks = [lanes.splat_int((count as u32).wrapping_neg()); TOGETHER];
        for &other in &distances[..list.len()] {
            for vector in 0..TOGETHER {
                ranks[vector] =
                    lanes.sub_ints(ranks[vector], lanes.less(lanes.splat(other), mine[vector]));
            }
        }
        for rank in ranks {
            let mask = lanes.mask(rank) & first_lanes(list.len().saturating_sub(at));
            len += rewrite.keep(lanes, at, mask, len);
            at += WIDTH;
        }
    }
    lists.finish(len)
}
