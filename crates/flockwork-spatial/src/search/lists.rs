//! The neighbor lists of one block, end to end in one buffer.

use std::ops::Range;

use glam::Vec3;

use super::candidates::{Candidates, grow};
use crate::Period;
use crate::simd::{Lanes, WIDTH, first_lanes, window, window_mut};

/// One point's look at the candidates.
pub(super) struct Scan {
    pub slot: u32,
    pub position: Vec3,
    pub reach: f32,
    /// The heading, and the query's `view`.
    pub view: Option<(Vec3, f32)>,
    pub group: Option<u32>,
}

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
    /// Appends the candidates that pass `scan`.
    #[inline(always)]
    pub fn scan<L: Lanes>(
        &mut self,
        lanes: L,
        candidates: &Candidates,
        scan: &Scan,
        period: Period,
    ) -> Range<usize> {
        if candidates.wraps || scan.view.is_some() || scan.group.is_some() {
            self.scan_with::<L, false>(lanes, candidates, scan, period)
        } else {
            self.scan_with::<L, true>(lanes, candidates, scan, period)
        }
    }

    /// `PLAIN` promises that range is the only test.
    #[inline(always)]
    fn scan_with<L: Lanes, const PLAIN: bool>(
        &mut self,
        lanes: L,
        candidates: &Candidates,
        scan: &Scan,
        period: Period,
    ) -> Range<usize> {
        let vectors = candidates.len.div_ceil(WIDTH);
        let room = self.len + vectors * WIDTH;
        let found_slots = grow(&mut self.slots, room);
        let found_distances = grow(&mut self.distances_squared, room);
        let xs = &candidates.axes[0].as_chunks().0[..vectors];
        let ys = &candidates.axes[1].as_chunks().0[..vectors];
        let zs = &candidates.axes[2].as_chunks().0[..vectors];
        let slots = &candidates.slots.as_chunks().0[..vectors];
        let groups = &candidates.groups.as_chunks().0[..vectors];

        let [x, y, z] = lanes.splat3(scan.position);
        let period = lanes.splat3(period.0.into());
        let limit = lanes.splat(scan.reach * scan.reach);
        let me = lanes.splat_int(scan.slot);
        let mut len = self.len;
        for at in 0..vectors {
            let mut offset =
                [lanes.load(&xs[at]) - x, lanes.load(&ys[at]) - y, lanes.load(&zs[at]) - z];
            if !PLAIN && candidates.wraps {
                for axis in 0..3 {
                    offset[axis] = shortest(lanes, offset[axis], period[axis]);
                }
            }
            let distance = lanes.dot(offset, offset);
            let slot = lanes.load_ints(&slots[at]);
            let mut keep = lanes.and_not(lanes.at_most(distance, limit), lanes.equal(slot, me));
            if !PLAIN && let Some((heading, view)) = scan.view {
                let ahead = lanes.dot(offset, lanes.splat3(heading));
                keep = keep & lanes.at_most(lanes.splat(view) * distance, ahead * lanes.abs(ahead));
            }
            if !PLAIN && let Some(group) = scan.group {
                keep = keep & lanes.equal(lanes.load_ints(&groups[at]), lanes.splat_int(group));
            }
            let mask = lanes.mask(keep);
            lanes.pack_ints(slot, mask, window_mut(found_slots, len));
            lanes.pack(distance, mask, window_mut(found_distances, len));
            len += mask.count_ones() as usize;
        }
        self.finish(len - self.len)
    }

    /// Appends the part of `list` that lies within `range`.
    #[inline(always)]
    pub fn within<L: Lanes>(&mut self, lanes: L, list: Range<usize>, range: f32) -> Range<usize> {
        let limit = lanes.splat(range * range);
        let mut rewrite = self.rewrite(list.clone());
        let (mut at, mut len) = (0, 0);
        while at < list.len() {
            let near = lanes.at_most(lanes.load(window(rewrite.distances_squared, at)), limit);
            len += rewrite.keep(lanes, at, lanes.mask(near) & first_lanes(list.len() - at), len);
            at += WIDTH;
        }
        self.finish(len)
    }

    /// Drops the neighbors that `keep` rejects from the newest list.
    pub fn retain(
        &mut self,
        list: Range<usize>,
        keep: impl Fn(usize, f32) -> bool,
    ) -> Range<usize> {
        self.len = list.start;
        for at in list.clone() {
            let (slot, distance) = (self.slots[at], self.distances_squared[at]);
            self.slots[self.len] = slot;
            self.distances_squared[self.len] = distance;
            self.len += usize::from(keep(slot as usize, distance));
        }
        list.start..self.len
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
    pub fn keep<L: Lanes>(&mut self, lanes: L, from: usize, mask: u8, to: usize) -> usize {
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

/// [`Period::shortest`] on one axis.
#[inline(always)]
fn shortest<L: Lanes>(lanes: L, offset: L::Floats, period: L::Floats) -> L::Floats {
    let direct = lanes.abs(offset);
    let around = period - direct;
    // The difference is negative exactly when the way around is shorter, and leads the other way.
    lanes.flip_sign(lanes.flip_sign(lanes.min(around, direct), offset), around - direct)
}
