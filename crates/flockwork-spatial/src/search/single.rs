//! The search from a single position: best first, with a bound that shrinks as neighbors turn up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use crate::aabb::Aabb;
use crate::{Index, Query};

/// Orders by distance, then id. Squared distances are not negative, so their bits order as they do.
type Rank = (u32, u64);

/// The answer of [`Index::find`], and the memory it works in.
#[derive(Debug, Default)]
pub struct Found {
    /// Boxes to open: the best rank they could hold, the levels below them, and their number.
    open: BinaryHeap<Reverse<(Rank, usize, u32)>>,
    best: BinaryHeap<(Rank, u32)>,
    pub(super) neighbors: Vec<(u32, f32)>,
}

impl Found {
    /// Each neighbor's slot and squared distance, in slot order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> {
        self.neighbors.iter().map(|&(slot, distance)| (slot as usize, distance))
    }
}

impl Index {
    /// Finds the neighbors of any `position` among the slots that `admits` accepts. `heading` is a
    /// unit vector, read only if the query has a field of view.
    ///
    /// To serve every point of the index, a [`BlockSearch`](crate::BlockSearch) is much faster.
    pub fn find(
        &self,
        position: Vec3,
        heading: Vec3,
        query: &Query,
        admits: impl Fn(usize) -> bool,
        found: &mut Found,
    ) {
        let Found { open, best, neighbors } = found;
        let limit = query.range * query.range;
        let group_bits = query.groups.bits();
        // A box knows its lowest id, so even a pile of points at one distance is mostly passed over.
        let beaten = |best: &BinaryHeap<(Rank, u32)>, rank: Rank| {
            best.len() >= query.nearest && best.peek().is_none_or(|worst| worst.0 < rank)
        };
        open.clear();
        open.extend(
            self.hierarchy.root().map(|root| Reverse(((0, 0), self.hierarchy.depth, root))),
        );
        while let Some(Reverse((rank, levels, number))) = open.pop()
            && !beaten(best, rank)
        {
            if levels > 0 {
                let node = &self.hierarchy.nodes[number as usize];
                for lane in 0..node.children.count_ones() as usize {
                    let distance =
                        Aabb::point(position).distance_squared(&node.bounds(lane), self.period);
                    let rank = (distance.to_bits(), node.lowest_id[lane]);
                    if distance <= limit
                        && node.group_bits[lane] & group_bits != 0
                        && !beaten(best, rank)
                    {
                        open.push(Reverse((rank, levels - 1, node.first_child + lane as u32)));
                    }
                }
                continue;
            }
            for slot in self.block(number as usize) {
                let offset = self.period.shortest(self.position(slot) - position);
                let distance = offset.length_squared();
                let rank = (distance.to_bits(), self.ids[slot]);
                if distance <= limit
                    && !beaten(best, rank)
                    && query.groups.contains(self.groups[slot])
                    && query.in_view(heading, offset)
                    && admits(slot)
                {
                    if best.len() == query.nearest {
                        best.pop();
                    }
                    best.push((rank, slot as u32));
                }
            }
        }
        neighbors.clear();
        neighbors
            .extend(best.drain().map(|((distance, _), slot)| (slot, f32::from_bits(distance))));
        neighbors.sort_unstable_by_key(|&(slot, _)| slot);
    }
}
