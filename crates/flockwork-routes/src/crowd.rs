//! How densely bodies stand.

use std::f32::consts::PI;

use glam::{Vec2, Vec3};

use crate::tiles::Tiles;

/// A tile has this many cells along each side.
const CELLS: i32 = 4;
/// Bodies that cover less than this share of the ground are in nobody's way.
const SPARSE: f32 = 0.1;
/// What a body at full speed counts for in a jam, beside one that stands.
const FLOWING: f32 = 0.2;

/// On floors, bodies are counted in this many layers, after which the first comes again.
const LAYERS: i32 = 8;

/// The bodies on a level, counted in cells.
#[derive(Clone, Debug)]
pub struct Crowd {
    cells: Tiles,
    /// How many layers of cells there are, and how many of them fit into a unit of height.
    layers: (i32, f32),
    /// The share of each cell that bodies cover, and that share with each weighted by its slowness.
    covered: Vec<Vec2>,
}

impl Crowd {
    /// Counts `bodies`: the position and radius of each, and its speed as a share of what is usual for it.
    /// With the height of a `layer`, those on different floors are kept apart.
    pub fn new(
        tiles: &Tiles,
        layer: Option<f32>,
        bodies: impl Iterator<Item = (Vec3, f32, f32)>,
    ) -> Self {
        let cells =
            Tiles { size: tiles.size / CELLS as f32, counts: tiles.counts * CELLS, ..*tiles };
        let layers = layer.map_or((1, 0.0), |height| (LAYERS, height.recip()));
        let mut crowd =
            Self { cells, layers, covered: vec![Vec2::ZERO; cells.count() * layers.0 as usize] };
        let per_square = PI / cells.size.element_product();
        for (position, radius, pace) in bodies {
            if let Some(cell) = crowd.number_of(position) {
                let slowness = (1.0 - pace).max(FLOWING);
                crowd.covered[cell] += Vec2::new(1.0, slowness) * (radius * radius * per_square);
            }
        }
        crowd
    }

    #[inline]
    fn number_of(&self, point: Vec3) -> Option<usize> {
        let ((cell, _), (count, per_unit)) =
            (self.cells.at(self.cells.place_of(point.truncate()))?, self.layers);
        if count == 1 {
            return Some(cell);
        }
        // A floor at a round height must not lie on the border between two layers.
        Some(
            cell * LAYERS as usize
                + ((point.z * per_unit + 0.437).floor() as i32).rem_euclid(LAYERS) as usize,
        )
    }

    #[inline]
    fn cell(&self, point: Vec3) -> Vec2 {
        let covered = self.number_of(point).map_or(Vec2::ZERO, |cell| self.covered[cell]);
        (covered - SPARSE).clamp(Vec2::ZERO, Vec2::ONE)
    }

    /// How dense the crowd is at `point`, from 0 to 1.
    #[inline]
    pub(crate) fn density(&self, point: Vec3) -> f32 {
        self.cell(point).x
    }

    /// How jammed the walk from `from` by `offset` is on average, from 0 to 1.
    #[inline]
    pub(crate) fn jam_along(&self, from: Vec3, offset: Vec3) -> f32 {
        let samples =
            (offset.truncate().abs() / self.cells.size).max_element().min(15.0) as u32 + 1;
        let step = offset / samples as f32;
        let points = (0..samples).map(|sample| from + step * (sample as f32 + 0.5));
        points.map(|point| self.cell(point).y).sum::<f32>() / samples as f32
    }
}
