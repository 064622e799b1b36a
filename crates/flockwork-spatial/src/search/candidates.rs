//! The points near a box, copied side by side so that each boid inside can scan them quickly.

use std::ops::Range;

use crate::Index;
use crate::aabb::{Aabb, WideAabb};
use crate::simd::{Lanes, WIDTH, first_lanes, window, window_mut};

/// Where to look: within `reach` of `bounds`, for the groups in `group_bits`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub bounds: Aabb,
    pub reach: f32,
    pub group_bits: u32,
}

/// In slot order, and padded to whole vectors with points that are near nothing.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub axes: [Vec<f32>; 3],
    pub slots: Vec<u32>,
    pub groups: Vec<u32>,
    pub len: usize,
    /// Whether any may lie across the seam of a wrapped world.
    pub wraps: bool,
    frontiers: [Vec<u32>; 2],
    runs: Vec<Range<usize>>,
}

impl Candidates {
    /// Returns false, having collected nothing, if more than `most_blocks` blocks are near.
    #[inline(always)]
    pub fn collect<L: Lanes>(
        &mut self,
        lanes: L,
        index: &Index,
        area: &Area,
        most_blocks: usize,
    ) -> bool {
        let whole = &index.hierarchy.whole;
        let seam = area.bounds.gap_across_seam(&whole.bounds, index.period);
        self.wraps = seam.min_element() <= area.reach * 1.001;
        if !self.find_runs(lanes, index, area, most_blocks) {
            return false;
        }
        if self.wraps || whole.group_bits & !area.group_bits != 0 {
            self.copy_runs::<L, false>(lanes, index, area);
        } else {
            self.copy_runs::<L, true>(lanes, index, area);
        }
        true
    }

    /// Walks the boxes a level at a time, which keeps slot order and leaves little to branch on.
    #[inline(always)]
    fn find_runs<L: Lanes>(
        &mut self,
        lanes: L,
        index: &Index,
        area: &Area,
        most_blocks: usize,
    ) -> bool {
        let wide = WideAabb::new(lanes, &area.bounds, index.period);
        let limit = lanes.splat(area.reach * area.reach);
        let [frontier, next] = &mut self.frontiers;
        grow(frontier, 1);
        frontier[0] = index.hierarchy.root().expect("an index with a block has a root");
        let mut count = 1;
        for _ in 0..index.hierarchy.depth {
            grow(next, count * WIDTH);
            let mut found = 0;
            for &node in &frontier[..count] {
                let node = &index.hierarchy.nodes[node as usize];
                let min =
                    [lanes.load(&node.min[0]), lanes.load(&node.min[1]), lanes.load(&node.min[2])];
                let max =
                    [lanes.load(&node.max[0]), lanes.load(&node.max[1]), lanes.load(&node.max[2])];
                let near = lanes.at_most(wide.distance_squared(lanes, min, max, self.wraps), limit);
                let wanted = lanes.overlap(lanes.load_ints(&node.group_bits), area.group_bits);
                let mask = lanes.mask(near) & wanted & node.children;
                lanes.pack_ints(lanes.count_from(node.first_child), mask, window_mut(next, found));
                found += mask.count_ones() as usize;
            }
            if found > most_blocks {
                return false;
            }
            std::mem::swap(frontier, next);
            count = found;
        }

        self.runs.clear();
        for &block in &frontier[..count] {
            let slots = index.block(block as usize);
            match self.runs.last_mut() {
                Some(run) if run.end == slots.start => run.end = slots.end,
                _ => self.runs.push(slots),
            }
        }
        true
    }

    /// `PLAIN` promises that nothing wraps and that every group is wanted.
    #[inline(always)]
    fn copy_runs<L: Lanes, const PLAIN: bool>(&mut self, lanes: L, index: &Index, area: &Area) {
        let room = self.runs.iter().map(Range::len).sum::<usize>() + WIDTH;
        let [xs, ys, zs] = &mut self.axes;
        let (xs, ys, zs) = (grow(xs, room), grow(ys, room), grow(zs, room));
        let (slots, groups) = (grow(&mut self.slots, room), grow(&mut self.groups, room));
        let padded = index.groups.len();
        let from = [&index.axes[0][..padded], &index.axes[1][..padded], &index.axes[2][..padded]];

        let wide = WideAabb::new(lanes, &area.bounds, index.period);
        let limit = lanes.splat(area.reach * area.reach);
        let several_groups = index.only_group().is_none();
        let mut len = 0;
        for run in &self.runs {
            let mut slot = run.start;
            while slot < run.end {
                let point = [
                    lanes.load(window(from[0], slot)),
                    lanes.load(window(from[1], slot)),
                    lanes.load(window(from[2], slot)),
                ];
                let distance = wide.distance_squared(lanes, point, point, !PLAIN && self.wraps);
                let mut mask =
                    lanes.mask(lanes.at_most(distance, limit)) & first_lanes(run.end - slot);
                if several_groups {
                    let group = lanes.load_ints(window(&index.groups, slot));
                    if !PLAIN {
                        mask &= lanes.overlap(lanes.bit(group), area.group_bits);
                    }
                    lanes.pack_ints(group, mask, window_mut(groups, len));
                }
                lanes.pack(point[0], mask, window_mut(xs, len));
                lanes.pack(point[1], mask, window_mut(ys, len));
                lanes.pack(point[2], mask, window_mut(zs, len));
                lanes.pack_ints(lanes.count_from(slot as u32), mask, window_mut(slots, len));
                len += mask.count_ones() as usize;
                slot += WIDTH;
            }
        }
        *window_mut(xs, len) = [f32::NAN; WIDTH];
        self.len = len;
    }
}

/// The first `len` values, made if need be. Buffers only grow, so nothing is cleared per use.
#[inline(always)]
pub(super) fn grow<T: Clone + Default>(values: &mut Vec<T>, len: usize) -> &mut [T] {
    if values.len() < len {
        values.resize(len, T::default());
    }
    &mut values[..len]
}
