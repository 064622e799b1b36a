//! How densely bodies stand.

use std::f32::consts::PI;

use glam::{IVec2, Vec2};

use crate::tiles::Tiles;

/// A tile has this many cells along each side.
const CELLS: i32 = 4;
/// Bodies that cover less than this share of the ground are in nobody's way.
const SPARSE: f32 = 0.1;
/// What a body at full speed counts for in a jam, beside one that stands.
const FLOWING: f32 = 0.2;

/// The bodies on a level, counted in cells.
#[derive(Clone, Debug)]
pub struct Crowd {
    cells: Tiles,
    /// The share of each cell that bodies cover, and that share with each weighted by its slowness.
    covered: Vec<Vec2>,
}

impl Crowd {
    /// Counts `bodies`: the position and radius of each, and its speed as a share of what is usual for it.
    pub fn new(tiles: &Tiles, bodies: impl Iterator<Item = (Vec2, f32, f32)>) -> Self {
        let cells =
            Tiles { size: tiles.size / CELLS as f32, counts: tiles.counts * CELLS, ..*tiles };
        let (mut covered, per_square) =
            (vec![Vec2::ZERO; cells.count()], PI / cells.size.element_product());
        for (position, radius, pace) in bodies {
            if let Some((cell, _)) = cells.at(cells.place_of(position)) {
                let slowness = (1.0 - pace).max(FLOWING);
                covered[cell] += Vec2::new(1.0, slowness) * (radius * radius * per_square);
            }
        }
        Self { cells, covered }
    }

    #[inline]
    fn cell(&self, place: IVec2) -> Vec2 {
        let covered = self.cells.at(place).map_or(Vec2::ZERO, |(cell, _)| self.covered[cell]);
        (covered - SPARSE).clamp(Vec2::ZERO, Vec2::ONE)
    }

    /// How dense the crowd is at `point`, from 0 to 1.
    #[inline]
    pub(crate) fn density(&self, point: Vec2) -> f32 {
        self.cell(self.cells.place_of(point)).x
    }

    /// How jammed the walk from `from` by `offset` is on average, from 0 to 1.
    #[inline]
    pub(crate) fn jam_along(&self, from: Vec2, offset: Vec2) -> f32 {
        let samples = (offset.abs() / self.cells.size).max_element().min(15.0) as u32 + 1;
        let step = offset / samples as f32;
        let points = (0..samples).map(|sample| from + step * (sample as f32 + 0.5));
        points.map(|point| self.cell(self.cells.place_of(point)).y).sum::<f32>() / samples as f32
    }
}
