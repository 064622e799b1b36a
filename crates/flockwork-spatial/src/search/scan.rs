//! The search from a single position whose range takes in few points, which are simply all measured.

use glam::Vec3;
use smallvec::SmallVec;

use crate::aabb::{Aabb, WideAabb};
use crate::index::CHILDREN;
use crate::simd::{Kernel, Lanes, MOST_LANES, WideFloat, WideVec3};
use crate::{Index, Period};

/// The scan gives up if more boxes than this are in range on any level.
const MOST_BOXES: usize = 8;

/// Slots with their squared distances.
pub(super) type Hits = SmallVec<[(u32, f32); 64]>;

/// Adds the points within the squared distance `limit` of `position` to the `hits`, in slot order. Returns false if they
/// are more than `most`, or lie in too many boxes.
pub(super) struct Scan<'a> {
    pub index: &'a Index,
    pub position: Vec3,
    pub limit: f32,
    pub most: usize,
    pub hits: &'a mut Hits,
}

impl Kernel for Scan<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { index, position, limit, most, hits } = self;
        let Some(root) = index.hierarchy.root() else { return true };
        let wide = WideAabb::<L>::new(&Aabb::point(position), index.period);
        let (wraps, mut near, mut count) = (index.period != Period::NONE, [root; MOST_BOXES], 1);
        for _ in 0..index.hierarchy.depth {
            let (parents, parent_count) = (near, std::mem::take(&mut count));
            for &parent in &parents[..parent_count] {
                let (node, mut children) = (&index.hierarchy.nodes[parent as usize], 0);
                for first in (0..CHILDREN).step_by(L::COUNT) {
                    let (min, max) = node.corners(first);
                    children |=
                        wide.distance_squared(min, max, wraps).cmple(limit).to_bits() << first;
                }
                children &= node.children;
                while children != 0 {
                    let Some(place) = near.get_mut(count) else { return false };
                    *place = node.first_child + children.trailing_zeros();
                    (count, children) = (count + 1, children & (children - 1));
                }
            }
        }

        let mut distances = [0.0; crate::BLOCK + MOST_LANES];
        for &block in &near[..count] {
            let (slots, mut within) = (index.block(block as usize), 0);
            for first in (0..slots.len()).step_by(L::COUNT) {
                let squared = squared_distances::<L>(index, slots.start + first, position, wraps);
                squared.store(&mut distances[first..]);
                within |= u64::from(squared.cmple(limit).to_bits()) << first;
            }
            for member in crate::Members::all(slots.len()).among(within) {
                hits.push(((slots.start + member) as u32, distances[member]));
            }
            if hits.len() > most {
                return false;
            }
        }
        true
    }
}

/// The squared distances from `position` to the points from `first_slot` on, across the seam if the world `wraps`.
#[inline(always)]
pub(super) fn squared_distances<L: Lanes>(
    index: &Index,
    first_slot: usize,
    position: Vec3,
    wraps: bool,
) -> WideFloat<L> {
    let offset = WideVec3::<L>::load(index.axes(), first_slot) - position;
    if wraps { index.period.shortest_wide(offset) } else { offset }.length_squared()
}
