//! Cuts sorted points into blocks: at cell boundaries first, then with kiddo's k-d tree.
//!
//! The largest power of two in each piece, or all of a small flock, goes to kiddo, whose leaves are blocks. kiddo takes its axes
//! in turn, so it is given only those along which the piece is worth splitting. On the grid, only a crowded cell goes to it.

use std::ops::Range;

use glam::Vec3A;
use kiddo::{Eytzinger, FlatVec, KdTree};

use super::IndexKind;
use super::cells::Cells;
use super::packets::GroupIntoPackets;
use crate::aabb::Aabb;
use crate::buffer::{grow, refill};
use crate::simd::Instructions;
use crate::{BLOCK, Threads};

/// What is the same for every region.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub cells: Cells,
    pub kind: IndexKind,
    pub instructions: Instructions,
    pub threads: &'a Threads,
}

/// A stretch of points that belong together.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub range: Range<usize>,
    /// How high in the tree the split before this part lies. Cell splits lie above kiddo's.
    pub height: u8,
}

pub(super) const LOWEST_CELL_SPLIT: u8 = 64;

/// The k-d tree stops splitting at cell boundaries at this many points, and hands them to kiddo. Smaller trees have
/// fewer levels to build, but kiddo allocates several times for each.
const TREES: usize = 20 * BLOCK;

/// The grid stops splitting at cell boundaries at this many points, and cuts them into full blocks.
/// A block then wastes few lanes, and its box still cannot take in much that lies between its points.
const STRETCH: usize = 4 * BLOCK;

/// Halves `part` along the cell order until each piece has at most `most` points or is one cell.
fn split_at_cells(order: &[u32], keys: &[u64], part: Part, most: usize, out: &mut Vec<Part>) {
    let (points, key) = (&order[part.range.clone()], |place: &u32| keys[*place as usize]);
    let (Some(first), Some(last)) = (points.first().map(key), points.last().map(key)) else {
        return;
    };
    if points.len() <= most || first == last {
        return out.push(part);
    }
    let bit = (first ^ last).ilog2();
    let middle = part.range.start + points.partition_point(|place| key(place) >> bit & 1 == 0);
    let upper = Part { range: middle..part.range.end, height: LOWEST_CELL_SPLIT + bit as u8 };
    split_at_cells(order, keys, Part { range: part.range.start..middle, ..part }, most, out);
    split_at_cells(order, keys, upper, most, out);
}

#[derive(Debug, Default)]
pub(super) struct Splitter {
    parts: Vec<Part>,
    blocks: Vec<Part>,
    positions: Vec<Vec3A>,
    coordinates: Vec<u32>,
    unsorted: Vec<u32>,
}

type Tree<const K: usize> = KdTree<u32, u32, Eytzinger, FlatVec<u32, u32, K, BLOCK>, K, BLOCK>;

impl Splitter {
    /// Puts the points into blocks. Their `order` is of places in the `axes` and the `keys`, and is sorted by those.
    /// The first block has the given `height`.
    pub fn split(
        &mut self,
        order: &mut [u32],
        (axes, keys): ([&[f32]; 3], &[u64]),
        height: u8,
        Plan { kind, instructions, threads, .. }: Plan,
    ) -> &[Part] {
        let most = match kind {
            IndexKind::KdTree => TREES,
            IndexKind::Grid => STRETCH,
        };
        let mut parts = std::mem::take(&mut self.parts);
        split_at_cells(order, keys, Part { range: 0..order.len(), height }, most, &mut parts);
        // kiddo allocates for each tree, so only a small flock has one for each power of two in it.
        let trees_per_part = if parts.len() == 1 { TREES } else { 1 };
        self.blocks.clear();
        for Part { range, height } in parts.drain(..) {
            let is_one_cell = range.len() > most;
            if is_one_cell || kind == IndexKind::KdTree {
                let mut rest = &mut order[range.clone()];
                for _ in 0..trees_per_part {
                    if rest.len() < 2 * BLOCK {
                        break;
                    }
                    // Medians halve a power of two into full leaves. What is left makes its own in the order of the cells.
                    let count = if is_one_cell { rest.len() } else { 1 << rest.len().ilog2() };
                    let tree = rest.split_off_mut(..count).expect("there are that many");
                    self.split_at_medians(tree, axes, threads);
                }
                instructions.dispatch(GroupIntoPackets { order: &mut order[range.clone()], axes });
            }
            self.blocks.extend(range.clone().step_by(BLOCK).zip(0_u32..).map(|(start, number)| {
                Part {
                    range: start..range.end.min(start + BLOCK),
                    height: if number == 0 { height } else { number.trailing_zeros() as u8 + 1 },
                }
            }));
        }
        self.parts = parts;
        &self.blocks
    }

    /// kiddo takes its axes in turn, so it is given only those worth splitting, longest first.
    /// Otherwise a flat flock would be sliced into wide, thin leaves.
    fn split_at_medians(
        &mut self,
        order: &mut [u32],
        [xs, ys, zs]: [&[f32]; 3],
        threads: &Threads,
    ) {
        let position = |place: usize| Vec3A::new(xs[place], ys[place], zs[place]);
        refill(&mut self.positions, order.iter().map(|&place| position(place as usize)));
        let size = Aabb::around(self.positions.iter().map(|&position| position.into())).size();
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
        let [long, middle, short] = axes.map(|axis| size[axis]);
        let leaves = order.len().div_ceil(BLOCK) as f32;
        if middle <= 2.0 * long / leaves {
            self.build_tree(order, [axes[0]], threads);
        } else if short * short <= 4.0 * long * middle / leaves {
            self.build_tree(order, [axes[0], axes[1]], threads);
        } else {
            self.build_tree(order, axes, threads);
        }
    }

    fn build_tree<const K: usize>(
        &mut self,
        order: &mut [u32],
        axes: [usize; K],
        threads: &Threads,
    ) {
        let points = grow(&mut self.coordinates, K * order.len()).as_chunks_mut::<K>().0;
        for (point, position) in points.iter_mut().zip(&self.positions) {
            *point = axes.map(|axis| ordered_bits(position[axis % 3]));
        }
        let tree = build(points, threads);
        refill(&mut self.unsorted, order.iter().copied());
        for (place, (number, _)) in order.iter_mut().zip(tree.iter()) {
            *place = self.unsorted[number as usize];
        }
    }
}

/// Integers that order as the floats do, and compare in fewer steps.
fn ordered_bits(value: f32) -> u32 {
    let bits = value.to_bits();
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
}

fn build<const K: usize>(points: &[[u32; K]], threads: &Threads) -> Tree<K> {
    // Regions are built side by side. Only a heavily crowded cell needs threads of its own.
    const CROWDED: usize = 1 << 16;
    let tree = match (points.len(), threads.count()) {
        #[cfg(feature = "parallel")]
        (CROWDED.., 2..) => threads.install(|| {
            Tree::builder()
                .with_parallel_construction_threshold(CROWDED / 8)
                .build_from_slice(points)
        }),
        (..CROWDED, _) | (CROWDED.., _) => {
            Tree::builder().with_serial_construction().build_from_slice(points)
        }
    };
    tree.expect("leaves have no size limit, and places fit in 32 bits")
}
