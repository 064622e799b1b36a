//! The points near a box, copied side by side so that each boid inside can scan them quickly.

use std::ops::Range;

use crate::aabb::{Aabb, WideAabb};
use crate::buffer::grow;
use crate::simd::{Lanes, WIDTH, window_mut, window_unchecked, window_unchecked_mut};
use crate::{BLOCK, Index, Subset};

/// Where to look: within `reach` of `bounds`, for the groups in `group_bits`.
#[derive(Clone, Debug)]
pub(super) struct Area<'a> {
    pub bounds: Aabb,
    pub reach: f32,
    pub group_bits: u32,
    /// The slots of the block that is asking.
    pub own: Range<usize>,
    pub among: Option<&'a Subset>,
}

/// In slot order, and padded to whole vectors with points that are near nothing.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub axes: [Vec<f32>; 3],
    pub slots: Vec<u32>,
    pub groups: Vec<u32>,
    pub len: usize,
    /// By member, its own place among the candidates, or a spare place if it is not one of them.
    pub own: [u32; BLOCK],
    /// Whether any may lie across the seam of a wrapped world.
    pub wraps: bool,
    frontiers: [Vec<u32>; 2],
    /// Stretches of slots, of which `live_runs` hold `run_points` slots in all.
    runs: Vec<Range<usize>>,
    live_runs: Range<usize>,
    run_points: usize,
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
        match (self.wraps, index.only_group()) {
            (false, Some(_)) => self.copy_runs::<L, false, false>(lanes, index, area),
            (false, None) => self.copy_runs::<L, true, false>(lanes, index, area),
            (true, _) => self.copy_runs::<L, true, true>(lanes, index, area),
        }
        self.find_own(&area.own);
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
                let occupied = area.among.map(|among| among.lanes[node as usize]);
                let node = &index.hierarchy.nodes[node as usize];
                let min =
                    [lanes.load(&node.min[0]), lanes.load(&node.min[1]), lanes.load(&node.min[2])];
                let max =
                    [lanes.load(&node.max[0]), lanes.load(&node.max[1]), lanes.load(&node.max[2])];
                let near = lanes.at_most(wide.distance_squared(lanes, min, max, self.wraps), limit);
                let wanted = lanes.overlap(lanes.load_ints(&node.group_bits), area.group_bits);
                let mask = lanes.mask(near) & wanted & occupied.unwrap_or(node.children);
                lanes.pack_ints(lanes.count_from(node.first_child), mask, window_mut(next, found));
                found += mask.count_ones() as usize;
            }
            if found > most_blocks {
                return false;
            }
            std::mem::swap(frontier, next);
            count = found;
        }

        // Neighboring blocks merge into one run, without a branch that could be mispredicted.
        let runs = grow(&mut self.runs, count + 1);
        let (mut last, mut run) = (0, 0..0);
        self.run_points = 0;
        for &block in &frontier[..count] {
            let slots = index.block(block as usize);
            let is_new = run.end != slots.start;
            last += usize::from(is_new);
            run = std::hint::select_unpredictable(is_new, slots.start, run.start)..slots.end;
            runs[last] = run.clone();
            self.run_points += slots.end - slots.start;
        }
        self.live_runs = usize::from(frontier[..count].first() != Some(&0))..last + 1;
        true
    }

    /// The constants leave out tests that are known not to apply.
    #[inline(always)]
    #[expect(unsafe_code, reason = "bounds checks are a third of this loop")]
    fn copy_runs<L: Lanes, const GROUPS: bool, const SEAM: bool>(
        &mut self,
        lanes: L,
        index: &Index,
        area: &Area,
    ) {
        let room = self.run_points + 2 * WIDTH;
        let [xs, ys, zs] = &mut self.axes;
        let (xs, ys, zs) = (grow(xs, room), grow(ys, room), grow(zs, room));
        let (slots, groups) = (grow(&mut self.slots, room), grow(&mut self.groups, room));
        let padded = index.len() + WIDTH;
        let from = [&index.axes[0][..padded], &index.axes[1][..padded], &index.axes[2][..padded]];
        let from_groups = &index.groups[..padded];

        let wide = WideAabb::new(lanes, &area.bounds, index.period);
        let limit = lanes.splat(area.reach * area.reach);
        let mut len = 0;
        for run in &self.runs[self.live_runs.clone()] {
            let (mut slot, mut numbers) = (run.start, lanes.count_from(run.start as u32));
            let end = lanes.splat_int(run.end as u32);
            while slot < run.end {
                // SAFETY: runs lie within the index, whose columns are padded by `WIDTH`. `len`
                // counts slots of the runs, so it is at most `run_points`.
                unsafe {
                    let point = [
                        lanes.load(window_unchecked(from[0], slot)),
                        lanes.load(window_unchecked(from[1], slot)),
                        lanes.load(window_unchecked(from[2], slot)),
                    ];
                    let near =
                        lanes.at_most(wide.distance_squared_to_points(lanes, point, SEAM), limit);
                    // The difference has its top bit set for the slots before the run's end.
                    let mut mask = lanes.mask(near & lanes.sub_ints(numbers, end));
                    if GROUPS {
                        let group = lanes.load_ints(window_unchecked(from_groups, slot));
                        mask &= lanes.overlap(lanes.bit(group), area.group_bits);
                        lanes.pack_ints(group, mask, window_unchecked_mut(groups, len));
                    }
                    lanes.pack(point[0], mask, window_unchecked_mut(xs, len));
                    lanes.pack(point[1], mask, window_unchecked_mut(ys, len));
                    lanes.pack(point[2], mask, window_unchecked_mut(zs, len));
                    lanes.pack_ints(numbers, mask, window_unchecked_mut(slots, len));
                    len += mask.count_ones() as usize;
                }
                slot += WIDTH;
                numbers = lanes.sub_ints(numbers, lanes.splat_int((WIDTH as u32).wrapping_neg()));
            }
        }
        *window_mut(xs, len) = [f32::NAN; WIDTH];
        self.len = len;
    }

    #[inline(always)]
    fn find_own(&mut self, own: &Range<usize>) {
        let slots = &self.slots[..self.len];
        let first = slots.partition_point(|&slot| (slot as usize) < own.start);
        if slots.get(first + own.len() - 1) == Some(&(own.end as u32 - 1)) {
            self.own = std::array::from_fn(|member| (first + member) as u32);
            return;
        }
        self.own = [(self.len + WIDTH) as u32; BLOCK];
        for (&slot, place) in
            slots[first..].iter().take_while(|&&slot| (slot as usize) < own.end).zip(first..)
        {
            self.own[slot as usize - own.start] = place as u32;
        }
    }
}
