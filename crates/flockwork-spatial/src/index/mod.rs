//! Building the index: sort by cell, cut into blocks, put boxes around them.

mod cells;
mod hierarchy;
mod sort;
mod split;
mod subset;

use std::ops::Range;

use glam::Vec3;

use self::cells::Cells;
use self::hierarchy::{Hierarchy, Summary};
use self::sort::{Entry, Sorter};
use self::split::{Part, Splitter, split_at_cells};
pub use self::subset::Subset;
use crate::aabb::Aabb;
use crate::query::group_bit;
use crate::simd::WIDTH;
use crate::{Period, Scratch, Simd, Threads, make_room, split_lengths};

/// The most points in one block.
pub const BLOCK: usize = 32;

/// What the index knows about a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// A point whose position is not finite is left out.
    pub position: Vec3,
    /// Breaks ties. Results are repeatable as long as no two points share one.
    pub id: u64,
    /// What [`Groups`](crate::Groups) selects by. Small, consecutive numbers are fastest.
    pub group: u32,
}

impl Point {
    /// A point in group 0.
    #[inline]
    pub const fn new(position: Vec3, id: u64) -> Self {
        Self { position, id, group: 0 }
    }

    /// The same point in another group.
    #[inline]
    #[must_use]
    pub const fn in_group(self, group: u32) -> Self {
        Self { group, ..self }
    }
}

/// How space is divided. Both kinds find the same neighbors, in different orders.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum IndexKind {
    /// A k-d tree, which splits at medians and so fits itself to the points.
    #[default]
    KdTree,
    /// A sparse uniform grid anchored at the origin, which is quicker to build.
    Grid,
}

/// How to build and search an [`Index`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct IndexSettings {
    /// The k-d tree by default.
    pub kind: IndexKind,
    /// The range of a typical query, which sizes the cells. Queries may have any range.
    pub typical_range: f32,
    /// Sizes the cells as if some coordinate were at least this large. 0 by default.
    pub farthest: f32,
    /// No wrapping by default. In a wrapped world the points must lie within one period.
    pub period: Period,
    /// Detected by default.
    pub simd: Simd,
}

impl IndexSettings {
    /// The defaults, for queries that reach about `typical_range`.
    pub fn new(typical_range: f32) -> Self {
        Self {
            kind: IndexKind::KdTree,
            typical_range,
            farthest: 0.0,
            period: Period::NONE,
            simd: Simd::Detect,
        }
    }

    /// The side of a cell, unless a point lies beyond `farthest`.
    pub fn cell_size(&self) -> f32 {
        self.cells().size()
    }

    fn cells(&self) -> Cells {
        let cells = Cells::for_range(self.typical_range);
        cells.widened_to(self.farthest.min(f32::MAX)).unwrap_or(cells)
    }
}

/// Points in spatial order, ready to be searched. Rebuilding reuses its memory.
#[derive(Debug, Default)]
pub struct Index {
    entries: Vec<Entry>,
    pub(crate) ids: Vec<u64>,
    /// Coordinates and groups by slot, padded so that eight can be loaded from any slot.
    pub(crate) axes: [Vec<f32>; 3],
    pub(crate) groups: Vec<u32>,
    /// The first slot of each block, and the end of the last.
    pub(crate) starts: Vec<u32>,
    pub(crate) blocks: Vec<Summary>,
    pub(crate) hierarchy: Hierarchy,
    pub(crate) period: Period,
    pub(crate) simd: Simd,
    only_group: Option<u32>,
    sorter: Sorter,
    regions: Vec<Part>,
    region_blocks: Vec<Vec<(u32, Summary)>>,
    splitters: Scratch<Splitter>,
}

impl Index {
    /// Replaces the contents with the points that `point` reads from `items`, and fills `by_slot`
    /// with those items in slot order.
    ///
    /// # Panics
    /// If there are 2^31 items or more.
    pub fn rebuild<T: Copy + Send + Sync>(
        &mut self,
        items: &[T],
        point: impl Fn(&T) -> Point + Sync,
        by_slot: &mut Vec<T>,
        settings: &IndexSettings,
        threads: &Threads,
    ) {
        assert!(i32::try_from(items.len()).is_ok(), "an index holds fewer than 2^31 points");
        // Should `point` panic, no block is left that could lead a search outside the columns.
        self.starts.clear();
        self.blocks.clear();
        self.hierarchy.nodes.clear();
        let threads = threads.for_size(items.len());
        let cells = settings.cells();
        self.sorter.sort(items, &point, cells, settings.simd, threads, &mut self.entries);
        make_room(by_slot, self.entries.len());
        by_slot.truncate(self.entries.len());
        by_slot.extend_from_slice(&items[by_slot.len()..self.entries.len()]);
        self.cut_into_blocks(items, &point, by_slot, settings.kind, threads);
        self.hierarchy.rebuild(&self.blocks);
        self.only_group = self.sorter.only_group();
        self.period = settings.period;
        self.simd = settings.simd;
    }

    /// The top of the tree splits at cell boundaries into regions that are built side by side.
    /// Their size follows from the number of points alone, or it would shape the tree.
    fn cut_into_blocks<T: Copy + Send + Sync>(
        &mut self,
        items: &[T],
        point: &(impl Fn(&T) -> Point + Sync),
        by_slot: &mut [T],
        kind: IndexKind,
        threads: &Threads,
    ) {
        const SMALLEST_REGION: usize = 1024;
        const REGIONS: usize = 256;
        let count = self.entries.len();
        let most = (count / REGIONS).max(SMALLEST_REGION);
        self.regions.clear();
        split_at_cells(&self.entries, Part { range: 0..count, height: 0 }, most, &mut self.regions);
        self.region_blocks.resize_with(self.regions.len(), Vec::new);
        self.groups.resize(count + WIDTH, 0);
        self.ids.resize(count, 0);

        let lengths = || self.regions.iter().map(|region| region.range.len());
        let [xs, ys, zs] = self.axes.each_mut().map(|axis| {
            axis.resize(count + WIDTH, 0.0);
            split_lengths(axis, lengths())
        });
        let labels =
            split_lengths(&mut self.groups, lengths()).zip(split_lengths(&mut self.ids, lengths()));
        let columns = xs
            .zip(ys)
            .zip(zs)
            .zip(labels)
            .map(|(((xs, ys), zs), (groups, ids))| Columns { axes: [xs, ys, zs], groups, ids });
        let sorted =
            split_lengths(&mut self.entries, lengths()).zip(split_lengths(by_slot, lengths()));
        let tasks = self.regions.iter().zip(sorted).zip(columns).zip(&mut self.region_blocks);
        threads.for_each_with(&self.splitters, tasks, |splitter, task| {
            let (((region, (entries, by_slot)), mut columns), blocks) = task;
            let position = |entry: &Entry| point(&items[entry.source as usize]).position;
            let parts = splitter.split(entries, position, region.height, kind, threads);
            // A loop of its own, so that many of the scattered reads are in flight at once.
            for (item, entry) in by_slot.iter_mut().zip(&*entries) {
                *item = items[entry.source as usize];
            }
            blocks.clear();
            blocks.extend(parts.iter().map(|part| {
                let points = by_slot[part.range.clone()].iter().map(point);
                ((region.range.start + part.range.start) as u32, columns.fill(part, points))
            }));
        });

        for blocks in &self.region_blocks {
            self.starts.extend(blocks.iter().map(|(start, _)| start));
            self.blocks.extend(blocks.iter().map(|(_, summary)| summary));
        }
        self.starts.push(count as u32);
    }

    /// The number of points.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there are no points.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The group of all the points, if they share one.
    pub fn only_group(&self) -> Option<u32> {
        self.only_group
    }

    /// The number of blocks.
    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// The slots of a block. Blocks are consecutive and never empty.
    #[inline]
    pub fn block(&self, block: usize) -> Range<usize> {
        self.starts[block] as usize..self.starts[block + 1] as usize
    }

    /// Where the point in `slot` stood in the input.
    #[inline]
    pub fn source(&self, slot: usize) -> usize {
        self.entries[slot].source as usize
    }

    /// The id of the point in `slot`.
    #[inline]
    pub fn id(&self, slot: usize) -> u64 {
        self.ids[slot]
    }

    /// The position of the point in `slot`.
    #[inline]
    pub fn position(&self, slot: usize) -> Vec3 {
        Vec3::new(self.axes[0][slot], self.axes[1][slot], self.axes[2][slot])
    }
}

/// One region's share of the index's columns.
struct Columns<'a> {
    axes: [&'a mut [f32]; 3],
    groups: &'a mut [u32],
    ids: &'a mut [u64],
}

impl Columns<'_> {
    #[inline]
    fn fill(&mut self, block: &Part, points: impl Iterator<Item = Point>) -> Summary {
        let mut summary = Summary { height: block.height, ..Summary::EMPTY };
        let [xs, ys, zs] = self.axes.each_mut().map(|axis| &mut axis[block.range.clone()]);
        let labels =
            self.groups[block.range.clone()].iter_mut().zip(&mut self.ids[block.range.clone()]);
        for ((point, ((x, y), z)), (group, id)) in
            points.zip(xs.iter_mut().zip(ys).zip(zs)).zip(labels)
        {
            (*x, *y, *z) = point.position.into();
            (*group, *id) = (point.group, point.id);
            let (bounds, group_bits) = (Aabb::point(point.position), group_bit(point.group));
            summary.absorb(&Summary { bounds, lowest_id: point.id, group_bits, height: 0 });
        }
        summary
    }
}
