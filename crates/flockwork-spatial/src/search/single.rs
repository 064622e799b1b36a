//! The search from a single position: best first, with a bound that shrinks as neighbors turn up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::Vec3;

use super::scan::{Hits, Scan, squared_distances};
use crate::aabb::{Aabb, WideAabb};
use crate::query::group_bit;
use crate::simd::{Kernel, Lanes};
use crate::{BLOCK, Groups, Index, Members, Period, Query, Sight};

/// Orders by distance, then id. Squared distances are not negative, so their bits order as they do.
type Rank = (u32, u64);

/// The answer of [`Index::find`], and the memory it works in.
#[derive(Debug, Default)]
pub struct Found {
    /// Boxes to open: the best rank they could hold, the levels below them, and their number.
    open: BinaryHeap<Reverse<(Rank, usize, u32)>>,
    best: BinaryHeap<(Rank, u32)>,
    pub(super) neighbors: Hits,
}

impl Found {
    /// Each neighbor's slot and squared distance, in slot order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> {
        self.neighbors.iter().map(|&(slot, distance)| (slot as usize, distance))
    }
}

/// The point that a search starts from.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Seeker {
    pub position: Vec3,
    pub heading: Vec3,
    pub group: u32,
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
        self.find_as(
            &Seeker { position, heading, group: 0 },
            query.sight,
            &query.groups,
            admits,
            found,
        );
    }

    pub(super) fn find_as(
        &self,
        &Seeker { position, heading, group }: &Seeker,
        sight: Sight,
        groups: &Groups,
        admits: impl Fn(usize) -> bool,
        found: &mut Found,
    ) {
        let Found { open, best, neighbors } = found;
        let (limit, nearest) = (sight.range * sight.range, sight.nearest as usize);
        let is_wanted = |slot: usize| {
            let offset = || self.period.shortest(self.position(slot) - position);
            groups.contains(self.groups[slot], group)
                && (!sight.has_view() || sight.in_view(heading, offset()))
                && admits(slot)
        };
        neighbors.clear();
        let most = nearest.saturating_mul(4).max(neighbors.inline_size());
        if self.instructions.dispatch(Scan { index: self, position, limit, most, hits: neighbors })
        {
            neighbors.retain(|hit| is_wanted(hit.0 as usize));
            return self.keep_nearest(neighbors, nearest);
        }

        let group_bits = groups.bits(group_bit(group));
        // A box knows its lowest id, so even a pile of points at one distance is mostly passed over.
        let beaten = |best: &BinaryHeap<(Rank, u32)>, rank: Rank| {
            best.len() >= nearest && best.peek().is_none_or(|worst| worst.0 < rank)
        };
        let mut distances = [0.0; BLOCK];
        open.clear();
        open.extend(
            self.hierarchy.root().map(|root| Reverse(((0, 0), self.hierarchy.depth, root))),
        );
        while let Some(Reverse((rank, levels, number))) = open.pop()
            && !beaten(best, rank)
        {
            let limit = match best.peek() {
                Some(((worst, _), _)) if best.len() >= nearest => f32::from_bits(*worst),
                _ => limit,
            };
            let part =
                if levels > 0 { Part::Node(number as usize) } else { Part::Block(number as usize) };
            let within = self.instructions.dispatch(Within {
                index: self,
                part,
                position,
                limit,
                distances: &mut distances,
            });
            if levels > 0 {
                let node = &self.hierarchy.nodes[number as usize];
                for lane in within {
                    let rank = (distances[lane].to_bits(), node.lowest_id[lane]);
                    if node.group_bits[lane] & group_bits != 0 && !beaten(best, rank) {
                        open.push(Reverse((rank, levels - 1, node.first_child + lane as u32)));
                    }
                }
                continue;
            }
            for member in within {
                let slot = self.starts[number as usize] as usize + member;
                let rank = (distances[member].to_bits(), self.ids[slot]);
                if !beaten(best, rank) && is_wanted(slot) {
                    if best.len() < nearest {
                        best.push((rank, slot as u32));
                    } else if let Some(mut worst) = best.peek_mut() {
                        *worst = (rank, slot as u32);
                    }
                }
            }
        }
        neighbors.clear();
        neighbors
            .extend(best.drain().map(|((distance, _), slot)| (slot, f32::from_bits(distance))));
        neighbors.sort_unstable_by_key(|&(slot, _)| slot);
    }

    /// Leaves the `count` nearest of some `hits`, in their order.
    pub(super) fn keep_nearest(&self, hits: &mut Hits, count: usize) {
        let rank = |&(slot, squared): &(u32, f32)| (squared.to_bits(), self.ids[slot as usize]);
        if hits.len() <= count {
            return;
        }
        // Counting the nearer ones takes no branch.
        let distances = smallvec::SmallVec::<[f32; 64]>::from_iter(hits.iter().map(|it| it.1));
        let nearer = |squared: f32| {
            distances.iter().fold(0, |count, &it| count + u32::from(it < squared)) as usize
        };
        let (mut kept, is_few) = (0, hits.len() <= hits.inline_size());
        for place in (0..hits.len()).take_while(|_| is_few) {
            hits[kept] = hits[place];
            kept += usize::from(nearer(distances[place]) < count);
        }
        hits.truncate(if is_few { kept } else { usize::MAX });
        if hits.len() > count {
            let mut ranks = Vec::from_iter(hits.iter().map(rank));
            let first_beyond = *ranks.select_nth_unstable(count).1;
            hits.retain(|hit| rank(hit) < first_beyond);
        }
    }
}

#[derive(Clone, Copy)]
enum Part {
    Node(usize),
    Block(usize),
}

/// Fills in the squared `distances` from `position` to the children of a node or the points of a block,
/// and returns those that are within `limit`.
struct Within<'a> {
    index: &'a Index,
    part: Part,
    position: Vec3,
    limit: f32,
    distances: &'a mut [f32; BLOCK],
}

impl Kernel for Within<'_> {
    type Output = Members;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Members {
        let Self { index, part, position, limit, distances } = self;
        let (wide, wraps) = (
            WideAabb::<L>::new(&Aabb::point(position), index.period),
            index.period != Period::NONE,
        );
        let count = match part {
            Part::Node(node) => index.hierarchy.nodes[node].children.count_ones() as usize,
            Part::Block(block) => index.block(block).len(),
        };
        let mut within = 0;
        for first in (0..count).step_by(L::COUNT) {
            let squared = match part {
                Part::Node(node) => {
                    let (min, max) = index.hierarchy.nodes[node].corners(first);
                    wide.distance_squared(min, max, wraps)
                }
                Part::Block(block) => {
                    squared_distances(index, index.block(block).start + first, position, wraps)
                }
            };
            squared.store(&mut distances[first..]);
            within |= u64::from(squared.cmple(limit).to_bits()) << first;
        }
        Members::all(count).among(within)
    }
}
