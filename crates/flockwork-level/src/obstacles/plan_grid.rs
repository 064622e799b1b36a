//! The triangles of a mesh, sorted into a grid as seen from above. A walker finds the one under it
//! with a few loads, where the hierarchy would take dozens.

use std::ops::RangeInclusive;

use flockwork_spatial::prefetch;
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::piece::Piece;
use super::polygon::Polygon;

/// The grid gets coarser until its lists have at most this many entries for each triangle.
const ENTRIES_PER_TRIANGLE: u64 = 32;

pub(super) struct PlanGrid {
    origin: Vec2,
    per_size: Vec2,
    counts: UVec2,
    cells: Vec<Cell>,
    /// The numbers of the triangles of each cell, starting with the one that covers most of it.
    entries: Vec<u32>,
}

#[derive(Clone, Copy)]
pub(super) struct Cell {
    first: u32,
    count: u32,
    /// The least Y coordinate of the normals, or 0 if any triangle may lie over another.
    pub least_up: f32,
    /// The highest point of the mesh in the cell.
    pub top: f32,
}

impl PlanGrid {
    pub fn new(pieces: &[Piece], bounds: Aabb) -> Self {
        let triangles = (0..).zip(pieces).filter_map(|(number, piece)| match *piece {
            Piece::Triangle { corners, normal } => Some((number, corners, normal.y)),
            _ => None,
        });
        let extent = (bounds.maxs - bounds.mins).xz();
        let extent = extent.max(Vec2::splat(1e-6 * extent.max_element() + 1e-12));
        // The cells of a square terrain come out as its own squares.
        let mut side = (2.0 * extent.element_product() / pieces.len() as f32).sqrt();
        let mut grid = loop {
            let counts =
                (extent / side).round().min(Vec2::splat(pieces.len() as f32)).max(Vec2::ONE);
            let (origin, per_size) = (bounds.mins.xz(), counts / extent);
            let (cells, entries) = Default::default();
            let grid = Self { origin, per_size, counts: counts.as_uvec2(), cells, entries };
            let spans = triangles.clone().map(|(_, corners, _)| grid.span_of(&corners));
            let entries = spans.map(|span| span.map(|it| it.count() as u64)).map(|[x, z]| x * z);
            if entries.sum::<u64>() <= ENTRIES_PER_TRIANGLE * pieces.len() as u64 {
                break grid;
            }
            side *= 1.5;
        };
        grid.fill(triangles);
        grid
    }

    fn fill(&mut self, triangles: impl Iterator<Item = (u32, [Vec3; 3], f32)>) {
        let empty = Cell { first: 0, count: 0, least_up: 1.0, top: f32::NEG_INFINITY };
        self.cells = vec![empty; self.counts.element_product() as usize];
        // For each cell, the share that is covered, and whether any triangle faces down and any up.
        let mut covers = vec![(0.0, [false; 2]); self.cells.len()];
        let (mut entries, margin) = (Vec::new(), self.margin());
        for (number, corners, up) in triangles {
            let [columns, rows] = self.span_of(&corners);
            let in_cells = Polygon::new(&corners.map(|corner| {
                let place = (corner.xz() - self.origin) * self.per_size;
                Vec3::new(place.x, corner.y, place.y)
            }));
            for z in rows {
                let strip = in_cells.within(2, z as f32 - margin, z as f32 + 1.0 + margin);
                for x in columns.clone() {
                    let part = strip.within(0, x as f32 - margin, x as f32 + 1.0 + margin);
                    let Some(top) = part.corners().iter().map(|it| it.y).reduce(f32::max) else {
                        continue;
                    };
                    let place = z * self.counts.x + x;
                    let (cell, cover) =
                        (&mut self.cells[place as usize], &mut covers[place as usize]);
                    (cell.count, cell.top) = (cell.count + 1, cell.top.max(top));
                    cell.least_up = cell.least_up.min(up.abs());
                    (cover.0, cover.1[usize::from(up > 0.0)]) = (cover.0 + part.area(), true);
                    entries.push((place, !part.area().to_bits(), number));
                }
            }
        }
        entries.sort_unstable();
        self.entries = entries.into_iter().map(|entry| entry.2).collect();
        let (mut first, whole) = (0, (1.0 + 2.0 * margin) * (1.0 + 2.0 * margin));
        for (cell, (share, faces)) in self.cells.iter_mut().zip(covers) {
            (cell.first, first) = (first, first + cell.count);
            // A cell that is covered exactly once has one sheet, and so no edge with anything under it.
            if (share - whole).abs() > margin || faces == [true; 2] {
                cell.least_up = 0.0;
            }
        }
    }

    /// The share of a cell by which rounding may move a point.
    fn margin(&self) -> f32 {
        1e-4 + 1e-6 * self.counts.max_element() as f32
    }

    fn span_of(&self, corners: &[Vec3; 3]) -> [RangeInclusive<u32>; 2] {
        let ([a, b, c], margin) = (corners.map(Vec3::xz), self.margin() / self.per_size);
        self.span(a.min(b).min(c) - margin, a.max(b).max(c) + margin)
    }

    #[inline(always)]
    fn span(&self, min: Vec2, max: Vec2) -> [RangeInclusive<u32>; 2] {
        let (first, last) = (self.place_of(min), self.place_of(max));
        [first.x..=last.x, first.y..=last.y]
    }

    #[inline(always)]
    fn place_of(&self, point: Vec2) -> UVec2 {
        ((point - self.origin) * self.per_size).as_uvec2().min(self.counts - 1)
    }

    /// Starts to fetch what is under some `places`. Each load needs the one before, so they go in rounds.
    pub fn prefetch(&self, pieces: &[Piece], places: impl Iterator<Item = Vec2>) {
        let cells = SmallVec::<[&Cell; 64]>::from_iter(places.map(|place| self.cell_at(place)));
        cells.iter().for_each(|&cell| prefetch(std::slice::from_ref(cell), 0));
        cells.iter().for_each(|cell| prefetch(&self.entries, cell.first as usize));
        for &number in cells.iter().flat_map(|cell| self.triangles(cell).iter().take(2)) {
            prefetch(pieces, number as usize);
            prefetch(pieces, number as usize + 1);
        }
    }

    /// The cell that is nearest to `point`.
    #[inline(always)]
    pub fn cell_at(&self, point: Vec2) -> &Cell {
        let place = self.place_of(point);
        &self.cells[(place.y * self.counts.x + place.x) as usize]
    }

    /// Calls `visit` with the cells that reach into the square from `min` to `max`.
    #[inline(always)]
    pub fn cells_in(&self, min: Vec2, max: Vec2, mut visit: impl FnMut(&Cell)) {
        let (first, last) = (self.place_of(min), self.place_of(max));
        for row in (first.y..last.y + 1).map(|z| z * self.counts.x) {
            self.cells[(row + first.x) as usize..=(row + last.x) as usize]
                .iter()
                .for_each(&mut visit);
        }
    }

    #[inline(always)]
    pub fn triangles(&self, cell: &Cell) -> &[u32] {
        &self.entries[cell.first as usize..][..cell.count as usize]
    }
}
