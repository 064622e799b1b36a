//! The packets near a block, copied side by side so that each of its own can go through them quickly.

use super::boxes::{Area, BoxWalk};
use super::pack::pack;
use crate::aabb::{Aabb, WideAabb};
use crate::buffer::grow;
use crate::simd::{Kernel, Lanes, WideBool, WideInt, WideVec3};
use crate::{BLOCK, Index};

/// The boxes of some packets, in slot order. The columns have room for a vector beyond the last.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    min: [Vec<f32>; 3],
    max: [Vec<f32>; 3],
    /// The first slot of each packet.
    starts: Vec<u32>,
    /// For each packet, a bit for each lane that holds a point.
    filled: Vec<u32>,
    len: usize,
    /// The bits of the groups that are wanted.
    group_bits: u32,
    /// Whether the packets have no other groups.
    has_only_wanted: bool,
    /// Whether any may lie across the seam of a wrapped world.
    pub wraps: bool,
}

impl Candidates {
    /// Takes the packets in `area`. Returns false, having collected nothing, if too many blocks are near.
    pub fn collect(&mut self, index: &Index, area: &Area, walk: &mut BoxWalk) -> bool {
        let Some(blocks) = walk.find_blocks(index, area) else { return false };
        (self.len, self.wraps, self.group_bits) = (0, area.wraps, area.group_bits);
        let present =
            blocks.iter().fold(0, |bits, &block| bits | index.blocks[block as usize].group_bits);
        self.has_only_wanted = present & !area.group_bits == 0;
        if !blocks.is_empty() {
            index.instructions.dispatch(CopyPackets { to: self, index, area, blocks });
        }
        true
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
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
        let bounds = &WideAabb::<L>::new(bounds, index.period);
        let count = match self.wraps {
            true => self.pick_packets::<L, true>(bounds, limit, memory),
            false => self.pick_packets::<L, false>(bounds, limit, memory),
        };
        let (starts, lanes) = (&memory.starts[..count], &mut memory.lanes[..count]);
        match (self.wraps, self.has_only_wanted) {
            (false, true) => self.judge_points::<L, true>(index, bounds, limit, starts, lanes),
            _ => self.judge_points::<L, false>(index, bounds, limit, starts, lanes),
        }
        let len = pack::<L>(starts.iter().copied().zip(lanes.iter().copied()), &mut memory.slots);
        &mut memory.slots[..len]
    }

    /// Lists the packets within `limit` of `bounds` in the `memory`, and returns their number.
    #[inline(always)]
    fn pick_packets<L: Lanes, const WRAPS: bool>(
        &self,
        bounds: &WideAabb<L>,
        limit: f32,
        memory: &mut Picks,
    ) -> usize {
        let room = self.len.next_multiple_of(L::COUNT);
        let verdicts = grow(&mut memory.verdicts, room / L::COUNT);
        let min = [&self.min[0][..room], &self.min[1][..room], &self.min[2][..room]];
        let max = [&self.max[0][..room], &self.max[1][..room], &self.max[2][..room]];
        for (vector, verdict) in verdicts.iter_mut().enumerate() {
            let (min, max) =
                (WideVec3::load(min, vector * L::COUNT), WideVec3::load(max, vector * L::COUNT));
            *verdict = bounds.distance_squared(min, max, WRAPS).cmple(limit).to_bits();
        }
        if let Some(last) = verdicts.last_mut() {
            *last &= (1 << (self.len + L::COUNT - room)) - 1;
        }
        let (to_starts, to_lanes) = (grow(&mut memory.starts, room), grow(&mut memory.lanes, room));
        let packets = self.starts.chunks_exact(L::COUNT).zip(self.filled.chunks_exact(L::COUNT));
        let mut count = 0;
        for ((starts, filled), &verdict) in packets.zip(&*verdicts) {
            let near = WideBool::<L>::from_bits(verdict);
            WideInt::load(starts).compress(near).store(&mut to_starts[count..]);
            WideInt::load(filled).compress(near).store(&mut to_lanes[count..]);
            count += verdict.count_ones() as usize;
        }
        count
    }

    /// Leaves those of the `lanes` of each packet whose points are wanted. `PLAIN` promises that neither the seam nor
    /// the groups need a test.
    #[inline(always)]
    fn judge_points<L: Lanes, const PLAIN: bool>(
        &self,
        index: &Index,
        bounds: &WideAabb<L>,
        limit: f32,
        starts: &[u32],
        lanes: &mut [u32],
    ) {
        // Columns of one length need one check of the bounds between them.
        let (padded, wraps, group_bits) =
            (index.groups.len(), !PLAIN && self.wraps, self.group_bits);
        let axes = [&index.axes[0][..padded], &index.axes[1][..padded], &index.axes[2][..padded]];
        let last_start = padded.checked_sub(L::COUNT).expect("the axes are padded");
        for (&start, lanes) in starts.iter().zip(lanes) {
            assert!(start as usize <= last_start);
            let points = WideVec3::load(axes, start as usize);
            let mut near = bounds.distance_squared_to_points(points, wraps).cmple(limit);
            if !PLAIN {
                near = near
                    & WideInt::load(&index.groups[start as usize..]).bit().overlaps(group_bits);
            }
            *lanes &= near.to_bits();
        }
    }
}

/// The memory of [`Candidates::pick`].
#[derive(Debug, Default)]
pub(super) struct Picks {
    /// For each vector of boxes, a bit for each lane that is near.
    verdicts: Vec<u32>,
    /// The first slot of each near packet.
    starts: Vec<u32>,
    /// For each of those, a bit for each lane that is picked.
    lanes: Vec<u32>,
    slots: Vec<u32>,
}

/// Makes those packets of the `blocks` that lie in the `area` the candidates.
struct CopyPackets<'a> {
    to: &'a mut Candidates,
    index: &'a Index,
    area: &'a Area<'a>,
    blocks: &'a [u32],
}

impl Kernel for CopyPackets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { to, index, area: &area, blocks } = self;
        let (wide, limit) = (WideAabb::<L>::new(&area.bounds, index.period), area.limit());
        // Columns of one length need one check of the bounds between them.
        let room = blocks.len() * (BLOCK / L::COUNT) + L::COUNT;
        let ([min_x, min_y, min_z], [max_x, max_y, max_z]) = (&mut to.min, &mut to.max);
        let (min_x, min_y, min_z) = (grow(min_x, room), grow(min_y, room), grow(min_z, room));
        let (max_x, max_y, max_z) = (grow(max_x, room), grow(max_y, room), grow(max_z, room));
        let (starts, filled, mut len) = (grow(&mut to.starts, room), grow(&mut to.filled, room), 0);
        for &block in blocks {
            let ((region, number), slots) =
                (index.homes[block as usize], index.block(block as usize));
            let boxes = &index.built_regions[region as usize].boxes;
            let (end, before) = (WideInt::<L>::splat(slots.end as u32), len);
            for first in (0..BLOCK / L::COUNT).step_by(L::COUNT) {
                let (min, max, group_bits) = boxes.load::<L>(number as usize, first);
                let start = WideInt::from_fn(|lane| ((first + lane) * L::COUNT) as u32)
                    + slots.start as u32;
                let near = wide.distance_squared(min, max, area.wraps).cmple(limit)
                    & group_bits.overlaps(area.group_bits)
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
        to.len = len;
    }
}
