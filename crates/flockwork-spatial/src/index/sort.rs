//! A parallel sample sort of points by cell, then id.
//!
//! Each chunk of the input is dealt into buckets, then each bucket collects its share of every
//! chunk and sorts it in cache. The bucket limits come from a sample, so clumps and stragglers
//! spread as evenly as a uniform crowd. Ids make the order total, so no trace of the input's order
//! or of the buckets is left.

use glam::Vec3A;

use super::Point;
use super::cells::Cells;
use crate::{Scratch, Threads, split_lengths};

const BUCKET_SIZE: usize = 1024;
const MOST_BUCKETS: usize = 1024;
const SAMPLES_PER_BUCKET: usize = 4;
const SMALLEST_CHUNK: usize = 4096;
const MOST_CHUNKS: usize = 128;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Entry {
    pub key: u64,
    pub id: u64,
    pub position: glam::Vec3,
    pub group: u32,
    /// The point's place in the input.
    pub source: u32,
}

const _: () = assert!(size_of::<Entry>() == 40);

#[derive(Debug, Default)]
pub(super) struct Sorter {
    /// The first key of each bucket, the first bucket's being unused. A power of two of them.
    limits: Vec<u64>,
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
        threads: &Threads,
        sorted: &mut Vec<Entry>,
    ) {
        let chunk_size = items.len().div_ceil(MOST_CHUNKS).max(SMALLEST_CHUNK);
        self.deal(items, point, cells, chunk_size, threads);
        let farthest = self.chunks.iter().map(|chunk| chunk.farthest).fold(0.0, f32::max);
        if let Some(cells) = cells.widened_to(farthest) {
            self.deal(items, point, cells, chunk_size, threads);
        }
        self.collect(chunk_size, threads, sorted);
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
        chunk_size: usize,
        threads: &Threads,
    ) {
        self.choose_limits(items.len(), |item| cells.key(point(&items[item]).position));
        self.dealt.resize(items.len(), Entry::default());
        self.chunks.resize_with(items.len().div_ceil(chunk_size), Chunk::default);
        let tasks = items.chunks(chunk_size).zip(self.dealt.chunks_mut(chunk_size));
        let tasks = tasks.zip(&mut self.chunks).zip((0_u32..).step_by(chunk_size));
        threads.for_each_with(&self.scratch, tasks, |buffers, (((items, dealt), chunk), first)| {
            let mut farthest = Vec3A::ZERO;
            let (mut count, mut lowest, mut highest) = (0, u32::MAX, 0);
            buffers.entries.resize(buffers.entries.len().max(items.len()), Entry::default());
            for (item, source) in items.iter().zip(first..) {
                let Point { position, id, group } = point(item);
                let size = Vec3A::from(position).abs();
                if size.cmplt(Vec3A::INFINITY).all() {
                    farthest = farthest.max(size);
                    (lowest, highest) = (lowest.min(group), highest.max(group));
                    let key = cells.key(position);
                    buffers.entries[count] = Entry { key, id, position, group, source };
                    count += 1;
                }
            }
            chunk.farthest = farthest.max_element();
            (chunk.lowest_group, chunk.highest_group) = (lowest, highest);
            buffers.deal(count, &self.limits, &mut chunk.starts, dealt);
        });
    }

    fn choose_limits(&mut self, count: usize, key: impl Fn(usize) -> u64) {
        let buckets = (count / BUCKET_SIZE).next_power_of_two().min(MOST_BUCKETS);
        let samples = (buckets * SAMPLES_PER_BUCKET).min(count);
        self.limits.clear();
        self.limits.extend((0..samples).map(|sample| key(sample * (count / samples))));
        self.limits.sort_unstable();
        for bucket in 1..buckets {
            self.limits[bucket] = self.limits[bucket * SAMPLES_PER_BUCKET];
        }
        self.limits.resize(buckets, 0);
    }

    fn collect(&mut self, chunk_size: usize, threads: &Threads, sorted: &mut Vec<Entry>) {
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
            buffers.sort_into(sorted);
        });
    }
}

impl Buffers {
    /// Copies the first `count` entries to `dealt`, bucket by bucket.
    fn deal(&mut self, count: usize, limits: &[u64], starts: &mut Vec<u32>, dealt: &mut [Entry]) {
        // Several binary searches in step hide each other's latency.
        const TOGETHER: usize = 8;
        self.entries.resize(count.next_multiple_of(TOGETHER), Entry::default());
        self.buckets.clear();
        for entries in self.entries.as_chunks::<TOGETHER>().0 {
            let mut buckets = [0; TOGETHER];
            for level in (0..limits.len().ilog2()).rev() {
                for (bucket, entry) in buckets.iter_mut().zip(entries) {
                    let upper = *bucket + (1 << level);
                    let beyond = entry.key >= limits[upper & (limits.len() - 1)];
                    *bucket = std::hint::select_unpredictable(beyond, upper, *bucket);
                }
            }
            self.buckets.extend(buckets.map(|bucket| bucket as u32));
        }

        starts.clear();
        starts.resize(limits.len() + 1, 0);
        let cursors = &mut starts[1..];
        for &bucket in &self.buckets[..count] {
            cursors[bucket as usize] += 1;
        }
        counts_to_starts(cursors);
        for (entry, &bucket) in self.entries.iter().zip(&self.buckets[..count]) {
            let cursor = &mut cursors[bucket as usize];
            dealt[*cursor as usize] = *entry;
            *cursor += 1;
        }
    }

    /// Radix-sorts on the leading bits in which the keys differ, then settles what ties remain.
    fn sort_into(&mut self, sorted: &mut [Entry]) {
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
                sorted[start..start + tied.len()]
                    .sort_unstable_by_key(|entry| (entry.key, entry.id));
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
