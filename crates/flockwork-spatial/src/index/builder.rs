//! Puts the points of one region in order, and cuts them into blocks.

use super::Point;
use super::hierarchy::Summary;
use super::packet_boxes::{FindBoxes, PacketBoxes};
use super::sort::Sorter;
use super::split::{Part, Plan, Splitter};
use crate::buffer::grow;
use crate::simd::MOST_LANES;

/// One region's share of the index's columns.
pub(super) struct RegionColumns<'a> {
    pub axes: [&'a mut [f32]; 3],
    pub groups: &'a mut [u32],
    pub ids: &'a mut [u64],
}

/// What the index keeps of a region, apart from its columns.
#[derive(Debug, Default)]
pub(crate) struct Region {
    /// Where each block starts within the region, and what is in it.
    pub blocks: Vec<(u32, Summary)>,
    pub boxes: PacketBoxes,
    /// The lowest and the highest group.
    pub groups: (u32, u32),
}

/// The memory that one thread builds with. It holds the points in the order they were dealt.
#[derive(Debug, Default)]
pub(super) struct Builder {
    axes: [Vec<f32>; 3],
    sorted_axes: [Vec<f32>; 3],
    groups: Vec<u32>,
    ids: Vec<u64>,
    keys: Vec<u64>,
    order: Vec<u32>,
    sorter: Sorter,
    splitter: Splitter,
}

impl Builder {
    /// Takes in the points of a region.
    #[inline]
    pub fn read<T>(&mut self, items: &[T], point: impl Fn(&T) -> Point) {
        let (count, [xs, ys, zs]) = (items.len(), &mut self.axes);
        let (xs, ys, zs) = (grow(xs, count), grow(ys, count), grow(zs, count));
        let (groups, ids) = (grow(&mut self.groups, count), grow(&mut self.ids, count));
        for (place, item) in items.iter().enumerate() {
            let point = point(item);
            (xs[place], ys[place], zs[place]) = point.position.into();
            (groups[place], ids[place]) = (point.group, point.id);
        }
    }

    /// Fills in the columns and the blocks, of which the first has the given `height`. Returns the
    /// old place of each point.
    pub fn build(
        &mut self,
        plan: Plan,
        height: u8,
        to: RegionColumns,
        region: &mut Region,
    ) -> &[u32] {
        let count = to.ids.len();
        let [xs, ys, zs] = self.axes.each_ref().map(|axis| &axis[..count]);
        let (groups, ids) = (&self.groups[..count], &self.ids[..count]);
        let (keys, order) = (grow(&mut self.keys, count), grow(&mut self.order, count));
        plan.instructions.run(
            #[inline(always)]
            || plan.cells.find_keys([xs, ys, zs], keys),
        );
        self.sorter.sort(keys, ids, order);
        let blocks = self.splitter.split(order, ([xs, ys, zs], keys), height, plan);

        region.groups = groups.iter().fold((u32::MAX, 0), |(a, b), &it| (a.min(it), b.max(it)));
        region.blocks.clear();
        // The region's share of the columns ends with its last point, so vectors are read from a copy.
        let [to_xs, to_ys, to_zs] =
            self.sorted_axes.each_mut().map(|axis| grow(axis, count + MOST_LANES));
        let columns =
            to_xs.iter_mut().zip(to_ys).zip(to_zs).zip(to.groups.iter_mut().zip(&mut *to.ids));
        for (&place, (((x, y), z), (group, id))) in order.iter().zip(columns) {
            let place = place as usize;
            (*x, *y, *z, *group, *id) =
                (xs[place], ys[place], zs[place], groups[place], ids[place]);
        }
        let axes = self.sorted_axes.each_ref().map(|axis| &axis[..]);
        to.axes.into_iter().zip(axes).for_each(|(to, from)| to.copy_from_slice(&from[..count]));

        region.blocks.extend(blocks.iter().map(|Part { range, height }| {
            let lowest_id = to.ids[range.clone()].iter().copied().fold(u64::MAX, u64::min);
            (range.start as u32, Summary { height: *height, lowest_id, ..Summary::EMPTY })
        }));
        let Region { blocks, boxes, .. } = region;
        plan.instructions.dispatch(FindBoxes { boxes, axes, groups: to.groups, blocks });
        order
    }
}
