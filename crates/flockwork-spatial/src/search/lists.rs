//! The neighbor lists of one block, end to end in one buffer.

use std::ops::Range;

use super::Members;
use crate::BLOCK;
use crate::buffer::grow;
use crate::simd::{
    Lanes, Mask, WIDTH, first_lanes, window, window_mut, window_unchecked, window_unchecked_mut,
};

#[derive(Debug, Default)]
pub(super) struct Lists {
    pub slots: Vec<u32>,
    pub distances_squared: Vec<f32>,
    pub len: usize,
}

/// An existing list, readable in whole vectors, and the room for a new one.
pub(super) struct Rewrite<'a> {
    pub slots: &'a [u32],
    pub distances_squared: &'a [f32],
    pub new_slots: &'a mut [u32],
    pub new_distances_squared: &'a mut [f32],
}

impl Lists {
    /// For each member, appends the part of its list in `from` that lies within `range`.
    #[inline(always)]
    #[expect(unsafe_code, reason = "bounds checks are half of this loop")]
    pub fn within<L: Lanes>(
        &mut self,
        lanes: L,
        members: Members,
        from: &[Range<usize>; BLOCK],
        to: &mut [Range<usize>; BLOCK],
        range: f32,
    ) {
        let limit = lanes.splat(range * range);
        let end = self.len;
        let mut len = end + WIDTH;
        let room = len + members.map(|member| from[member].len()).sum::<usize>() + WIDTH;
        let (slots, distances) =
            (grow(&mut self.slots, room), grow(&mut self.distances_squared, room));
        for member in members {
            let (list, start) = (from[member].clone(), len);
            assert!(list.end <= end);
            let mut at = list.start;
            while at < list.end {
                // SAFETY: `at` is below `end`, and `len` has grown by at most `at - list.start`.
                // `room` lies at least `WIDTH` beyond both.
                unsafe {
                    let distance = lanes.load(window_unchecked(distances, at));
                    let slot = lanes.load_ints(window_unchecked(slots, at));
                    let mask =
                        lanes.mask(lanes.at_most(distance, limit)) & first_lanes(list.end - at);
                    lanes.pack(distance, mask, window_unchecked_mut(distances, len));
                    lanes.pack_ints(slot, mask, window_unchecked_mut(slots, len));
                    len += mask.count_ones() as usize;
                }
                at += WIDTH;
            }
            to[member] = start..len;
        }
        self.len = len;
    }

    /// Drops, in place, the neighbors that `keep` rejects.
    pub fn retain(
        &mut self,
        list: Range<usize>,
        keep: impl Fn(usize, f32) -> bool,
    ) -> Range<usize> {
        let mut end = list.start;
        for at in list.clone() {
            let (slot, distance) = (self.slots[at], self.distances_squared[at]);
            self.slots[end] = slot;
            self.distances_squared[end] = distance;
            end += usize::from(keep(slot as usize, distance));
        }
        list.start..end
    }

    pub fn append(&mut self, neighbors: impl ExactSizeIterator<Item = (u32, f32)>) -> Range<usize> {
        let (start, count) = (self.len, neighbors.len());
        let slots = &mut grow(&mut self.slots, start + count)[start..];
        let distances = &mut grow(&mut self.distances_squared, start + count)[start..];
        for ((slot, distance), neighbor) in slots.iter_mut().zip(distances).zip(neighbors) {
            (*slot, *distance) = neighbor;
        }
        self.finish(count)
    }

    /// Opens a new list, to be filled from `list` and then [`finish`](Self::finish)ed.
    #[inline(always)]
    pub fn rewrite(&mut self, list: Range<usize>) -> Rewrite<'_> {
        /// How far past its end a list may be read or written.
        const SLACK: usize = 4 * WIDTH;
        self.len = self.len.max(list.end + SLACK);
        let room = self.len + list.len() + SLACK;
        let (slots, new_slots) = grow(&mut self.slots, room).split_at_mut(self.len);
        let (distances, new_distances_squared) =
            grow(&mut self.distances_squared, room).split_at_mut(self.len);
        Rewrite {
            slots: &slots[list.start..],
            distances_squared: &distances[list.start..],
            new_slots,
            new_distances_squared,
        }
    }

    #[inline(always)]
    pub fn finish(&mut self, count: usize) -> Range<usize> {
        self.len += count;
        self.len - count..self.len
    }
}

impl Rewrite<'_> {
    /// Copies the lanes of `mask` from the vector at `from` to `to`, and returns their number.
    #[inline(always)]
    pub fn keep<L: Lanes>(&mut self, lanes: L, from: usize, mask: Mask, to: usize) -> usize {
        let distances = lanes.load(window(self.distances_squared, from));
        lanes.pack(distances, mask, window_mut(self.new_distances_squared, to));
        lanes.pack_ints(
            lanes.load_ints(window(self.slots, from)),
            mask,
            window_mut(self.new_slots, to),
        );
        mask.count_ones() as usize
    }
}
