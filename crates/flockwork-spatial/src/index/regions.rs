//! Cuts space into regions of about equal numbers of points, and deals the items into them.
//!
//! The limits come from a sample, so clumps and stragglers spread as evenly as a uniform crowd.
//! The sample is picked by id, so the regions do not depend on the order of the input.

use std::ops::Range;

use glam::Vec3;

use super::ItemSource;
use super::cells::Cells;
use crate::simd::{Instructions, prefetch};
use crate::{Threads, make_room, split_lengths};

const POINTS_PER_SAMPLE: u64 = 128;
const MOST_REGIONS: usize = 4096;
const LEFT_OUT: u16 = u16::MAX;
const SMALLEST_CHUNK: usize = 1024;
const MOST_CHUNKS: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Regions {
    /// The lowest cell key of each region.
    pub first_keys: Vec<u64>,
    /// The number of points in each region.
    pub sizes: Vec<usize>,
    /// The region of each item, in the order of the input.
    of_items: Vec<u16>,
    chunks: Vec<Chunk>,
    chunk_size: usize,
    sample: Vec<u64>,
    /// `first_keys` as a binary tree, whose root is at 1 and whose node `n` has the children `2 n`
    /// and `2 n + 1`.
    tree: Vec<u64>,
}

/// What one task has learned about its stretch of the input.
#[derive(Debug, Default)]
struct Chunk {
    /// The numbers of some of its items.
    sample: Vec<usize>,
    farthest: f32,
    /// How many of its items lie in each region.
    counts: Vec<u32>,
}

impl Regions {
    /// Copies the positions into `axes`, in the order of the input, and samples them.
    pub fn locate(
        &mut self,
        source: &impl ItemSource,
        axes: &mut [Vec<f32>; 3],
        threads: &Threads,
    ) {
        let count = source.count();
        self.chunk_size = count.div_ceil(MOST_CHUNKS).max(SMALLEST_CHUNK);
        self.chunks.resize_with(count.div_ceil(self.chunk_size), Chunk::default);
        let [xs, ys, zs] = axes.each_mut().map(|axis| axis[..count].chunks_mut(self.chunk_size));
        let tasks = xs.zip(ys).zip(zs).zip(&mut self.chunks).zip((0..).step_by(self.chunk_size));
        threads.for_each(tasks, |((((xs, ys), zs), chunk), first)| {
            chunk.sample.clear();
            source.locate(first..first + xs.len(), [xs, ys, zs], |item, id| {
                if is_sampled(id) {
                    chunk.sample.push(item);
                }
            });
            // The bits of sizes order as they do, and those of infinity and NaN are the highest.
            let largest = |axis: &[f32]| {
                axis.iter().fold(0, |most, at| most.max(at.abs().to_bits().cast_signed()))
            };
            let mut farthest = largest(xs).max(largest(ys)).max(largest(zs));
            if farthest >= f32::INFINITY.to_bits().cast_signed() {
                for ((x, y), z) in xs.iter_mut().zip(&mut *ys).zip(&mut *zs) {
                    if !Vec3::new(*x, *y, *z).is_finite() {
                        (*x, *y, *z) = (f32::NAN, 0.0, 0.0);
                    }
                }
                let finite = xs.iter().chain(&*ys).chain(&*zs).filter(|at| !at.is_nan());
                farthest = finite.fold(0, |most, at| most.max(at.abs().to_bits().cast_signed()));
                chunk.sample.retain(|&item| !xs[item - first].is_nan());
            }
            chunk.farthest = f32::from_bits(farthest.cast_unsigned());
        });
    }

    /// The size of the largest coordinate that has been located.
    pub fn farthest(&self) -> f32 {
        self.chunks.iter().map(|chunk| chunk.farthest).fold(0.0, f32::max)
    }

    /// Chooses the regions, and finds that of each item that has been located.
    pub fn assign(
        &mut self,
        axes: [&[f32]; 3],
        cells: Cells,
        instructions: Instructions,
        threads: &Threads,
    ) {
        self.choose(axes, cells);
        let (regions, size) = (self.first_keys.len(), self.chunk_size);
        self.of_items.resize(axes[0].len(), 0);
        let [xs, ys, zs] = axes.map(|axis| axis.chunks(size));
        let tasks = xs.zip(ys).zip(zs).zip(self.of_items.chunks_mut(size)).zip(&mut self.chunks);
        let threads = if regions > 1 { threads } else { threads.for_size(0) };
        threads.for_each(tasks, |((((xs, ys), zs), of_items), chunk)| {
            instructions.run(
                #[inline(always)]
                || find_regions([xs, ys, zs], cells, &self.tree, of_items),
            );
            chunk.counts.clear();
            chunk.counts.resize(regions, 0);
            for &region in &*of_items {
                if let Some(count) = chunk.counts.get_mut(usize::from(region)) {
                    *count += 1;
                }
            }
        });
        self.sizes.clear();
        self.sizes.resize(regions, 0);
        for chunk in &self.chunks {
            self.sizes.iter_mut().zip(&chunk.counts).for_each(|(size, &n)| *size += n as usize);
        }
    }

    fn choose(&mut self, axes: [&[f32]; 3], cells: Cells) {
        self.sample.clear();
        let items = self.chunks.iter().flat_map(|chunk| &chunk.sample);
        self.sample.extend(items.map(|&item| cells.key(axes.map(|axis| axis[item]).into())));
        self.sample.sort_unstable();
        // A region has one to four thousand points, which stay in the cache while it is sorted.
        let samples = self.sample.len();
        let most = (samples / 90).clamp(12, 44).max(2 * samples.div_ceil(MOST_REGIONS - 1));
        self.first_keys.clear();
        self.first_keys.push(0);
        cut(&self.sample, 0, most, &mut 0, &mut self.first_keys);

        let places = self.first_keys.len().next_power_of_two();
        self.tree.clear();
        self.tree.push(0);
        self.tree.extend((1..places).map(|node| {
            let depth = node.ilog2();
            let first_region_above = (2 * (node - (1 << depth)) + 1) * (places >> (depth + 1));
            self.first_keys.get(first_region_above).copied().unwrap_or(u64::MAX)
        }));
    }

    /// Fills `dealt` with the items that were not left out, region by region.
    pub fn deal<S: ItemSource>(&self, source: &S, dealt: &mut Vec<S::Item>, threads: &Threads) {
        let (total, regions) = (self.sizes.iter().sum(), self.sizes.len());
        make_room(dealt, total);
        dealt.resize(total, S::FILLER);
        // Each chunk has a stretch of its own in each region.
        let mut stretches = Vec::new();
        stretches.resize_with(self.chunks.len() * regions, Default::default);
        for (region, items) in split_lengths(dealt, self.sizes.iter().copied()).enumerate() {
            let counts = self.chunks.iter().map(|chunk| chunk.counts[region] as usize);
            for (chunk, stretch) in split_lengths(items, counts).enumerate() {
                stretches[chunk * regions + region] = stretch.iter_mut();
            }
        }
        let tasks = stretches.chunks_mut(regions).zip(self.of_items.chunks(self.chunk_size));
        threads.for_each(
            tasks.zip((0..).step_by(self.chunk_size)),
            |((stretches, found), first)| {
                let range: Range<usize> = first..first + found.len();
                let mut found = found.iter();
                source.read(
                    range,
                    #[inline(always)]
                    |item| {
                        let region = found.next().expect("a source reads each item once");
                        if let Some(stretch) = stretches.get_mut(usize::from(*region)) {
                            // There are too many stretches for the processor to follow by itself.
                            prefetch(stretch.as_slice(), 3);
                            *stretch.next().expect("the counts add up") = item;
                        }
                    },
                );
            },
        );
    }
}

#[inline(always)]
fn is_sampled(id: u64) -> bool {
    id.wrapping_mul(0x9e37_79b9_7f4a_7c15) < u64::MAX / POINTS_PER_SAMPLE
}

/// Halves the sorted `sample` along the cell order, down to pieces of `most` keys or of one cell,
/// and starts a region wherever the last one, which has `filled` keys, has no room for a piece.
fn cut(sample: &[u64], first_key: u64, most: usize, filled: &mut usize, first_keys: &mut Vec<u64>) {
    let (Some(&first), Some(&last)) = (sample.first(), sample.last()) else { return };
    if sample.len() > most && first != last {
        let bit = (first ^ last).ilog2();
        let (lower, upper) = sample.split_at(sample.partition_point(|key| key >> bit & 1 == 0));
        cut(lower, first_key, most, filled, first_keys);
        cut(upper, last >> bit << bit, most, filled, first_keys);
    } else if *filled > 0 && *filled + sample.len() > most {
        first_keys.push(first_key);
        *filled = sample.len();
    } else {
        *filled += sample.len();
    }
}

#[inline(always)]
fn find_regions([xs, ys, zs]: [&[f32]; 3], cells: Cells, tree: &[u64], regions: &mut [u16]) {
    // The keys of a batch are found with vector instructions, and several binary searches in step
    // hide each other's latency.
    const BATCH: usize = 64;
    const TOGETHER: usize = 8;
    let places = tree.len();
    assert!(places.is_power_of_two());
    let mut keys = [0; BATCH];
    let batches = xs.chunks(BATCH).zip(ys.chunks(BATCH)).zip(zs.chunks(BATCH));
    for (((xs, ys), zs), regions) in batches.zip(regions.chunks_mut(BATCH)) {
        let mut found = [0; BATCH];
        if places > 1 {
            cells.find_keys([xs, ys, zs], &mut keys);
            for (keys, found) in keys.as_chunks::<TOGETHER>().0.iter().zip(found.as_chunks_mut().0)
            {
                let mut nodes = [1; TOGETHER];
                for _ in 0..places.ilog2() {
                    for (node, &key) in nodes.iter_mut().zip(keys) {
                        *node = 2 * *node + usize::from(key >= tree[*node & (places - 1)]);
                    }
                }
                *found = nodes.map(|node| (node - places) as u16);
            }
        }
        for ((region, found), x) in regions.iter_mut().zip(found).zip(xs) {
            *region = if x.is_nan() { LEFT_OUT } else { found };
        }
    }
}
