//! Cuts sorted points into blocks: at cell boundaries first, then with kiddo's k-d tree.

use std::ops::Range;

use glam::Vec3;
use kiddo::{Eytzinger, FlatVec, KdTree};

use super::IndexKind;
use super::sort::Entry;
use crate::aabb::Aabb;
use crate::buffer::{grow, refill};
use crate::{BLOCK, Threads};

/// A stretch of points that belong together.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub range: Range<usize>,
    /// How high in the tree the split before this part lies. Cell splits lie above kiddo's.
    pub height: u8,
}

pub(super) const LOWEST_CELL_SPLIT: u8 = 64;

/// The most points in a leaf of a k-d tree. The points of a leaf lie close together, and fill the
/// lanes of a vector.
const LEAF: usize = 8;

/// The k-d tree stops splitting at cell boundaries at this many points, and hands them to kiddo.
const TREES: usize = 8192;

/// Fewer points than this make one tree, although its leaves then do not line up with the lanes.
const SMALL_TREE: usize = 256;

/// The grid stops splitting at cell boundaries at this many points, and cuts them into full blocks.
/// A block then wastes few lanes, and its box still cannot take in much that lies between its points.
const STRETCH: usize = 4 * BLOCK;

/// Halves `part` along the cell order until each piece has at most `most` points or is one cell.
fn split_at_cells(entries: &[Entry], part: Part, most: usize, out: &mut Vec<Part>) {
    let points = &entries[part.range.clone()];
    let (Some(first), Some(last)) = (points.first(), points.last()) else { return };
    if points.len() <= most || first.key == last.key {
        return out.push(part);
    }
    let bit = (first.key ^ last.key).ilog2();
    let middle = part.range.start + points.partition_point(|entry| entry.key >> bit & 1 == 0);
    let upper = Part { range: middle..part.range.end, height: LOWEST_CELL_SPLIT + bit as u8 };
    split_at_cells(entries, Part { range: part.range.start..middle, ..part }, most, out);
    split_at_cells(entries, upper, most, out);
}

#[derive(Debug, Default)]
pub(super) struct Splitter {
    parts: Vec<Part>,
    blocks: Vec<Part>,
    positions: Vec<Vec3>,
    coordinates: Vec<u32>,
    unsorted: Vec<Entry>,
}

type Tree<const K: usize> = KdTree<u32, u32, Eytzinger, FlatVec<u32, u32, K, LEAF>, K, LEAF>;

impl Splitter {
    /// Reorders `entries` into blocks. The first of them has the given `height`.
    pub fn split(
        &mut self,
        entries: &mut [Entry],
        position: impl Fn(&Entry) -> Vec3,
        height: u8,
        kind: IndexKind,
        threads: &Threads,
    ) -> &[Part] {
        let most = match kind {
            IndexKind::KdTree => TREES,
            IndexKind::Grid => STRETCH,
        };
        let mut parts = std::mem::take(&mut self.parts);
        split_at_cells(entries, Part { range: 0..entries.len(), height }, most, &mut parts);
        self.blocks.clear();
        for Part { range, height } in parts.drain(..) {
            let (mut rest, is_one_cell) = (&mut entries[range.clone()], range.len() > most);
            while rest.len() > LEAF && (is_one_cell || kind == IndexKind::KdTree) {
                // Medians halve a power of two into full leaves.
                let count = match rest.len() {
                    count if is_one_cell || count < SMALL_TREE => count,
                    count => 1 << count.ilog2(),
                };
                let entries = rest.split_off_mut(..count).expect("there are that many");
                refill(&mut self.positions, entries.iter().map(&position));
                self.split_at_medians(entries, threads);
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
    fn split_at_medians(&mut self, entries: &mut [Entry], threads: &Threads) {
        let size = Aabb::around(self.positions.iter().copied()).size();
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| size[b].total_cmp(&size[a]));
        let [long, middle, short] = axes.map(|axis| size[axis]);
        let leaves = entries.len().div_ceil(LEAF) as f32;
        if middle <= 2.0 * long / leaves {
            self.build_tree(entries, [axes[0]], threads);
        } else if short * short <= 4.0 * long * middle / leaves {
            self.build_tree(entries, [axes[0], axes[1]], threads);
        } else {
            self.build_tree(entries, axes, threads);
        }
    }

    fn build_tree<const K: usize>(
        &mut self,
        entries: &mut [Entry],
        axes: [usize; K],
        threads: &Threads,
    ) {
        let points = grow(&mut self.coordinates, K * entries.len()).as_chunks_mut::<K>().0;
        for (point, position) in points.iter_mut().zip(&self.positions) {
            *point = axes.map(|axis| ordered_bits(position.to_array()[axis % 3]));
        }
        let tree = build(points, threads);
        refill(&mut self.unsorted, entries.iter().copied());
        for (entry, (place, _)) in entries.iter_mut().zip(tree.iter()) {
            *entry = self.unsorted[place as usize];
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
