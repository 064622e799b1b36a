//! The packets near a block, copied side by side so that each of its own can go through them quickly.

use super::pack::pack;
use crate::aabb::{Aabb, WideAabb};
use crate::buffer::grow;
use crate::index::CHILDREN;
use crate::simd::{Lanes, WideBool, WideInt, WideVec3};
use crate::{BLOCK, Groups, Index, Subset};

/// Where to look: within `reach` of `bounds`, for the `groups`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area<'a> {
    pub bounds: Aabb,
    pub reach: f32,
    pub groups: &'a Groups,
    /// The bits of the groups of the points that ask.
    pub own_bits: u32,
    pub among: Option<&'a Subset>,
    /// The search gives up if more blocks than this are near.
    pub most_blocks: usize,
}

/// The boxes of some packets, in slot order. The columns have room for a vector beyond the last.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    min: [Vec<f32>; 3],
    max: [Vec<f32>; 3],
    /// The first slot of each packet, and a bit for each lane that holds a point.
    slots: [Vec<u32>; 2],
    len: usize,
    /// The bits of the groups that are wanted.
    group_bits: u32,
    /// Whether any may lie across the seam of a wrapped world.
    pub wraps: bool,
    frontiers: [Vec<u32>; 2],
}

impl Candidates {
    /// Returns false, having collected nothing, if too many blocks are near.
    #[inline(always)]
    pub fn collect<L: Lanes>(&mut self, index: &Index, area: &Area) -> bool {
        let seam = area.bounds.gap_across_seam(&index.hierarchy.whole.bounds, index.period);
        self.wraps = seam.min_element() <= area.reach * 1.001;
        self.group_bits = area.groups.bits(area.own_bits);
        let Some(blocks) = self.find_blocks::<L>(index, area) else { return false };
        self.copy_packets::<L>(index, area, blocks);
        true
    }

    /// Walks the boxes a level at a time, which keeps slot order and leaves little to branch on.
    /// Returns the number of near blocks, which are left in the first frontier.
    #[inline(always)]
    fn find_blocks<L: Lanes>(&mut self, index: &Index, area: &Area) -> Option<usize> {
        let (wide, limit) =
            (WideAabb::<L>::new(&area.bounds, index.period), area.reach * area.reach);
        let [frontier, next] = &mut self.frontiers;
        grow(frontier, 1)[0] = index.hierarchy.root().expect("an index with a block has a root");
        let mut count = 1;
        for _ in 0..index.hierarchy.depth {
            let (children, mut found) = (grow(next, count * CHILDREN), 0);
            for &number in &frontier[..count] {
                let node = &index.hierarchy.nodes[number as usize];
                let occupied =
                    area.among.map_or(node.children, |among| among.lanes[number as usize]);
                for first in (0..CHILDREN).step_by(L::COUNT) {
                    let (min, max) = node.corners(first);
                    let near = wide.distance_squared(min, max, self.wraps).cmple(limit)
                        & WideInt::load(&node.group_bits[first..]).overlaps(self.group_bits)
                        & WideBool::from_bits(occupied >> first);
                    let first_child = WideInt::splat(node.first_child + first as u32);
                    WideInt::numbers_of(near, first_child).store(&mut children[found..]);
                    found += near.to_bits().count_ones() as usize;
                }
            }
            if found > area.most_blocks {
                return None;
            }
            std::mem::swap(frontier, next);
            count = found;
        }
        Some(count)
    }

    #[inline(always)]
    fn copy_packets<L: Lanes>(&mut self, index: &Index, area: &Area, blocks: usize) {
        let (wide, limit) =
            (WideAabb::<L>::new(&area.bounds, index.period), area.reach * area.reach);
        // Columns of one length need one check of the bounds between them.
        let room = blocks * (BLOCK / L::COUNT) + L::COUNT;
        let ([min_x, min_y, min_z], [max_x, max_y, max_z]) = (&mut self.min, &mut self.max);
        let (min_x, min_y, min_z) = (grow(min_x, room), grow(min_y, room), grow(min_z, room));
        let (max_x, max_y, max_z) = (grow(max_x, room), grow(max_y, room), grow(max_z, room));
        let [starts, filled] = &mut self.slots;
        let (starts, filled, mut len) = (grow(starts, room), grow(filled, room), 0);
        for &block in &self.frontiers[0][..blocks] {
            let ((region, number), slots) =
                (index.homes[block as usize], index.block(block as usize));
            let boxes = &index.built_regions[region as usize].boxes;
            let (end, before) = (WideInt::<L>::splat(slots.end as u32), len);
            for first in (0..BLOCK / L::COUNT).step_by(L::COUNT) {
                let (min, max, group_bits) = boxes.load::<L>(number as usize, first);
                let start = WideInt::from_fn(|lane| ((first + lane) * L::COUNT) as u32)
                    + slots.start as u32;
                let near = wide.distance_squared(min, max, self.wraps).cmple(limit)
                    & group_bits.overlaps(self.group_bits)
                    & start.cmplt(end);
                min.compress(near).store([min_x, min_y, min_z], len);
                max.compress(near).store([max_x, max_y, max_z], len);
                start.compress(near).store(&mut starts[len..]);
                WideInt::<L>::splat(u32::MAX).store(&mut filled[len..]);
                len += near.to_bits().count_ones() as usize;
            }
            // The last packet of a block may not be full.
            if slots.len() % L::COUNT != 0
                && len > before
                && starts[len - 1] as usize + L::COUNT > slots.end
            {
                filled[len - 1] = (1 << (slots.len() % L::COUNT)) - 1;
            }
        }
        self.len = len;
    }

    /// The slots, in order, of the points within the squared distance `limit` of `bounds` whose groups
    /// may be wanted.
    #[inline(always)]
    pub fn pick<'a, L: Lanes>(
        &self,
        index: &Index,
        bounds: &Aabb,
        limit: f32,
        memory: &'a mut Picks,
    ) -> &'a mut [u32] {
        if self.wraps || self.group_bits != u32::MAX {
            self.pick_as::<L, false>(index, bounds, limit, memory)
        } else {
            self.pick_as::<L, true>(index, bounds, limit, memory)
        }
    }

    /// `PLAIN` promises that neither the seam nor the groups need a test.
    #[inline(always)]
    fn pick_as<'a, L: Lanes, const PLAIN: bool>(
        &self,
        index: &Index,
        bounds: &Aabb,
        limit: f32,
        memory: &'a mut Picks,
    ) -> &'a mut [u32] {
        let (wide, wraps) = (WideAabb::<L>::new(bounds, index.period), !PLAIN && self.wraps);
        let room = self.len.next_multiple_of(L::COUNT);
        let min = [&self.min[0][..room], &self.min[1][..room], &self.min[2][..room]];
        let max = [&self.max[0][..room], &self.max[1][..room], &self.max[2][..room]];
        let verdicts = grow(&mut memory.verdicts, room);
        for (vector, verdict) in verdicts[..room / L::COUNT].iter_mut().enumerate() {
            let (min, max) =
                (WideVec3::load(min, vector * L::COUNT), WideVec3::load(max, vector * L::COUNT));
            *verdict = wide.distance_squared(min, max, wraps).cmple(limit).to_bits();
        }
        let vectors = verdicts[..room / L::COUNT].iter().enumerate();
        let vectors = vectors.map(|(vector, &near)| ((vector * L::COUNT) as u32, near));
        let mut count = pack::<L>(vectors, &mut memory.packets);
        let packets = &mut memory.packets[..count];
        // The last vector may reach past the candidates.
        while count > 0 && packets[count - 1] as usize >= self.len {
            count -= 1;
        }

        let ([starts, filled], padded) = (&self.slots, index.axes[0].len());
        let (starts, filled) = (&starts[..room], &filled[..room]);
        let axes = [&index.axes[0][..padded], &index.axes[1][..padded], &index.axes[2][..padded]];
        let last_start = padded.checked_sub(L::COUNT).expect("the axes are padded");
        for (packet, verdict) in packets[..count].iter_mut().zip(&mut *verdicts) {
            let (start, lanes) = (starts[*packet as usize], filled[*packet as usize]);
            let points = WideVec3::load(axes, last_start.min(start as usize));
            let mut near = wide.distance_squared_to_points(points, wraps).cmple(limit);
            if !PLAIN {
                near = near
                    & WideInt::load(&index.groups[start as usize..])
                        .bit()
                        .overlaps(self.group_bits);
            }
            (*packet, *verdict) = (start, near.to_bits() & lanes);
        }
        let vectors = packets[..count].iter().copied().zip(verdicts.iter().copied());
        let len = pack::<L>(vectors, &mut memory.slots);
        &mut memory.slots[..len]
    }
}

/// The memory of [`Candidates::pick`].
#[derive(Debug, Default)]
pub(super) struct Picks {
    /// For each vector that has been tested, a bit for each lane that is near.
    verdicts: Vec<u32>,
    packets: Vec<u32>,
    slots: Vec<u32>,
}
