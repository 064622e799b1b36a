//! A parallel sample sort of points by cell, then id.
//!
//! Each chunk of the input is dealt into buckets, then each bucket collects its share of every
//! chunk and sorts it in cache. The bucket limits come from a sample, so clumps and stragglers
//! spread as evenly as a uniform crowd. Ids make the order total, so no trace of the input's order
//! or of the buckets is left.

use glam::{Vec3, Vec3A};

use super::Point;
use super::cells::Cells;
use crate::buffer::grow;
use crate::{Scratch, Simd, Threads, split_lengths};

const BUCKET_SIZE: usize = 1024;
const MOST_BUCKETS: usize = 1024;
const SAMPLES_PER_BUCKET: usize = 4;
const SMALLEST_CHUNK: usize = 4096;
const MOST_CHUNKS: usize = 128;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub key: u64,
    /// The point's place in the input.
    pub source: u32,
    /// The id, if it fits. It settles most ties without a look at the input.
    short_id: u32,
}

const _: () = assert!(size_of::<Entry>() == 16);

#[derive(Debug, Default)]
pub(super) struct Sorter {
    /// The keys that part the buckets, as a binary tree whose root is at 1 and whose node `n` has
    /// the children `2 n` and `2 n + 1`. There are as many buckets as places, a power of two.
    limits: Vec<u64>,
    sample: Vec<u64>,
    dealt: Vec<Entry>,
    chunks: Vec<Chunk>,
    bucket_sizes: Vec<usize>,
    scratch: Scratch<Buffers>,
}

#[derive(Debug, Default)]
struct Chunk {
    /// Where each bucket starts in this chunk, and where the last one ends.
    starts: Vec<u32>,
    farthest: f32,
    lowest_group: u32,
    highest_group: u32,
}

#[derive(Debug, Default)]
struct Buffers {
    entries: Vec<Entry>,
    axes: [Vec<f32>; 3],
    keys: Vec<u64>,
    buckets: Vec<u32>,
    order: [Vec<u64>; 2],
}

impl Sorter {
    /// Fills `sorted` with the items whose position is finite.
    pub fn sort<T: Sync>(
        &mut self,
        items: &[T],
        point: &(impl Fn(&T) -> Point + Sync),
        cells: Cells,
        simd: Simd,
        threads: &Threads,
        sorted: &mut Vec<Entry>,
    ) {
        let chunk_size = items.len().div_ceil(MOST_CHUNKS).max(SMALLEST_CHUNK);
        self.deal(items, point, cells, simd, chunk_size, threads);
        let farthest = self.chunks.iter().map(|chunk| chunk.farthest).fold(0.0, f32::max);
        if let Some(cells) = cells.widened_to(farthest) {
            self.deal(items, point, cells, simd, chunk_size, threads);
        }
        self.collect(&|source| point(&items[source]).id, chunk_size, threads, sorted);
    }

    /// The group of all the points last sorted, if they share one.
    pub fn only_group(&self) -> Option<u32> {
        let lowest = self.chunks.iter().map(|chunk| chunk.lowest_group).min();
        let highest = self.chunks.iter().map(|chunk| chunk.highest_group).max();
        lowest.filter(|_| lowest == highest)
    }

    fn deal<T: Sync>(
        &mut self,
        items: &[T],
        point: &(impl Fn(&T) -> Point + Sync),
        cells: Cells,
        simd: Simd,
        chunk_size: usize,
        threads: &Threads,
    ) {
        self.choose_limits(items.len(), |item| cells.key(point(&items[item]).position));
        self.dealt.resize(items.len(), Entry::default());
        self.chunks.resize_with(items.len().div_ceil(chunk_size), Chunk::default);
        let tasks = items.chunks(chunk_size).zip(self.dealt.chunks_mut(chunk_size));
        let tasks = tasks.zip(&mut self.chunks).zip((0_u32..).step_by(chunk_size));
        threads.for_each_with(&self.scratch, tasks, |buffers, (((items, dealt), chunk), first)| {
            let count = buffers.read(items, first, point, chunk);
            simd.run(
                #[inline(always)]
                || buffers.find_keys(count, cells),
            );
            buffers.deal(count, &self.limits, &mut chunk.starts, dealt);
        });
    }

    fn choose_limits(&mut self, count: usize, key: impl Fn(usize) -> u64) {
        let buckets = (count / BUCKET_SIZE).next_power_of_two().min(MOST_BUCKETS);
        let samples = (buckets * SAMPLES_PER_BUCKET).min(count);
        self.sample.clear();
        self.sample.extend((0..samples).map(|sample| key(sample * (count / samples))));
        self.sample.sort_unstable();
        self.limits.clear();
        self.limits.push(0);
        self.limits.extend((1..buckets).map(|node| {
            let level = node.ilog2();
            let first_bucket_above = (2 * (node - (1 << level)) + 1) * (buckets >> (level + 1));
            self.sample[first_bucket_above * SAMPLES_PER_BUCKET]
        }));
    }

    fn collect(
        &mut self,
        id: &(dyn Fn(usize) -> u64 + Sync),
        chunk_size: usize,
        threads: &Threads,
        sorted: &mut Vec<Entry>,
    ) {
        self.bucket_sizes.clear();
        self.bucket_sizes.resize(self.limits.len(), 0);
        for chunk in &self.chunks {
            for (size, ends) in self.bucket_sizes.iter_mut().zip(chunk.starts.windows(2)) {
                *size += (ends[1] - ends[0]) as usize;
            }
        }
        sorted.resize(self.bucket_sizes.iter().sum(), Entry::default());
        let tasks = split_lengths(sorted, self.bucket_sizes.iter().copied()).enumerate();
        threads.for_each_with(&self.scratch, tasks, |buffers, (bucket, sorted)| {
            buffers.entries.clear();
            for (chunk, dealt) in self.chunks.iter().zip(self.dealt.chunks(chunk_size)) {
                let share = chunk.starts[bucket] as usize..chunk.starts[bucket + 1] as usize;
                buffers.entries.extend_from_slice(&dealt[share]);
            }
            buffers.sort_into(sorted, id);
        });
    }
}

impl Buffers {
    /// Takes in the points with a finite position, and returns their number.
    fn read<T>(
        &mut self,
        items: &[T],
        first: u32,
        point: impl Fn(&T) -> Point,
        chunk: &mut Chunk,
    ) -> usize {
        let entries = grow(&mut self.entries, items.len());
        let [xs, ys, zs] = self.axes.each_mut().map(|axis| grow(axis, items.len()));
        let (mut count, mut farthest, mut lowest, mut highest) = (0, Vec3A::ZERO, u32::MAX, 0);
        for (item, source) in items.iter().zip(first..) {
            let Point { position, id, group } = point(item);
            let size = Vec3A::from(position).abs();
            if size.cmplt(Vec3A::INFINITY).all() {
                (farthest, lowest, highest) =
                    (farthest.max(size), lowest.min(group), highest.max(group));
                entries[count] =
                    Entry { key: 0, source, short_id: id.try_into().unwrap_or(u32::MAX) };
                (xs[count], ys[count], zs[count]) = position.into();
                count += 1;
            }
        }
        (chunk.farthest, chunk.lowest_group, chunk.highest_group) =
            (farthest.max_element(), lowest, highest);
        count
    }

    #[inline(always)]
    fn find_keys(&mut self, count: usize, cells: Cells) {
        let [xs, ys, zs] = &self.axes;
        for (((key, &x), &y), &z) in grow(&mut self.keys, count).iter_mut().zip(xs).zip(ys).zip(zs)
        {
            *key = cells.key(Vec3::new(x, y, z));
        }
    }

    /// Copies the first `count` entries to `dealt`, bucket by bucket.
    fn deal(&mut self, count: usize, limits: &[u64], starts: &mut Vec<u32>, dealt: &mut [Entry]) {
        // Several binary searches in step hide each other's latency.
        const TOGETHER: usize = 4;
        let padded = count.next_multiple_of(TOGETHER);
        let (keys, buckets) = (grow(&mut self.keys, padded), grow(&mut self.buckets, padded));
        let mut table = [0; MOST_BUCKETS];
        table[..limits.len()].copy_from_slice(limits);
        for (keys, found) in keys.as_chunks::<TOGETHER>().0.iter().zip(buckets.as_chunks_mut().0) {
            let mut nodes = [1; TOGETHER];
            for _ in 0..limits.len().ilog2() {
                for (node, &key) in nodes.iter_mut().zip(keys) {
                    *node = 2 * *node + usize::from(key >= table[*node % MOST_BUCKETS]);
                }
            }
            *found = nodes.map(|node| (node - limits.len()) as u32);
        }

        starts.clear();
        starts.resize(limits.len() + 1, 0);
        let cursors = &mut starts[1..];
        for &bucket in &self.buckets[..count] {
            cursors[bucket as usize] += 1;
        }
        counts_to_starts(cursors);
        for ((entry, &key), &bucket) in
            self.entries.iter().zip(&self.keys).zip(&self.buckets[..count])
        {
            let cursor = &mut cursors[bucket as usize];
            dealt[*cursor as usize] = Entry { key, ..*entry };
            *cursor += 1;
        }
    }

    /// Radix-sorts on the leading bits in which the keys differ, then settles what ties remain.
    fn sort_into(&mut self, sorted: &mut [Entry], id: &dyn Fn(usize) -> u64) {
        const DIGIT: u32 = 9;
        let digit = |value: u64, pass: u32| (value >> (32 + DIGIT * pass)) as usize % (1 << DIGIT);
        let keys = self.entries.iter().map(|entry| entry.key);
        let (low, high) = keys.clone().fold((u64::MAX, 0), |(a, b), key| (a.min(key), b.max(key)));
        let shift =
            (u64::BITS - high.saturating_sub(low).leading_zeros()).saturating_sub(2 * DIGIT);

        let [order, spare] = &mut self.order;
        order.clear();
        order.extend(keys.zip(0..).map(|(key, place)| (key - low) >> shift << 32 | place));
        spare.resize(order.len(), 0);
        let mut cursors = [[0; 1 << DIGIT]; 2];
        for &value in order.iter() {
            cursors[0][digit(value, 0)] += 1;
            cursors[1][digit(value, 1)] += 1;
        }
        for (cursors, pass) in cursors.iter_mut().zip(0..) {
            counts_to_starts(cursors);
            for &value in order.iter() {
                let cursor = &mut cursors[digit(value, pass)];
                spare[*cursor as usize] = value;
                *cursor += 1;
            }
            std::mem::swap(order, spare);
        }
        for (entry, &value) in sorted.iter_mut().zip(order.iter()) {
            *entry = self.entries[value as u32 as usize];
        }

        let mut start = 0;
        for tied in order.chunk_by(|a, b| a >> 32 == b >> 32) {
            if tied.len() > 1 {
                sorted[start..start + tied.len()].sort_unstable_by(|a, b| {
                    let by_id = || id(a.source as usize).cmp(&id(b.source as usize));
                    (a.key, a.short_id).cmp(&(b.key, b.short_id)).then_with(by_id)
                });
            }
            start += tied.len();
        }
    }
}

fn counts_to_starts(counts: &mut [u32]) {
    let mut total = 0;
    for count in counts {
        total += std::mem::replace(count, total);
    }
}
