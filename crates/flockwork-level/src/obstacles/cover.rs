//! What the obstacles put over a rectangle of the map: slabs that span all of it, and edges.

use glam::{Mat3, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::grid::Grid;
use super::listed::Listed;
use super::piece::Piece;
use super::pieces::Store;
use super::placed::PlacedObstacle;
use super::rectangle::Rectangle;
use super::sheets::{self, Heights};
use super::terrain::{Expanse, Terrain};
use super::tiles::Tiles;
use super::underfoot::Local;
use crate::stature::{Sounding, Stature, at_height};

/// A solid that spans the whole rectangle, and whose top is gentle enough to stand on.
#[derive(Clone, Copy, Debug)]
struct Slab {
    bottom: Heights,
    top: Heights,
}

pub(super) struct Cover<'a> {
    rectangle: Rectangle,
    stature: &'a Stature,
    slabs: SmallVec<[Slab; 8]>,
    /// All that lies below this height is solid.
    ground: f32,
    /// The highest point of all that is no slab.
    highest_edge: f32,
}

impl<'a> Cover<'a> {
    pub fn new(rectangle: Rectangle, stature: &'a Stature) -> Self {
        Self {
            rectangle,
            stature,
            slabs: SmallVec::new(),
            ground: f32::MIN,
            highest_edge: f32::MIN,
        }
    }

    /// The height below which all is solid.
    pub fn ground(&self) -> f32 {
        self.ground
    }

    /// Whether anything but slabs rises above the ground.
    pub fn has_edge(&self) -> bool {
        self.highest_edge > self.ground
    }

    pub fn add(&mut self, placed: &PlacedObstacle) {
        let local = self.rectangle.shifted(-placed.position.xz());
        match &placed.pieces.store {
            Store::Listed(listed) => match &listed.list[..] {
                [
                    piece
                    @ (Piece::HalfSpace { .. } | Piece::Cuboid { .. } | Piece::Capsule { .. }),
                ] => {
                    self.add_convex(piece, local, placed);
                }
                _ if listed.floor.is_some() => self.add_floor(listed, local, placed),
                _ => self.add_faces(placed, listed),
            },
            Store::Terrain(terrain) => self.add_terrain(terrain, local, placed),
            Store::Tiles(tiles) => self.add_tiles(tiles, local, placed),
        }
    }

    fn add_terrain(&mut self, terrain: &Terrain, local: Rectangle, placed: &PlacedObstacle) {
        let mut column = Sounding::EMPTY;
        Local::from(placed).add_to(&mut column, at_height(self.rectangle.min, f32::MAX), 0.0);
        match terrain.expanse(local, column.floor.is_some(), self.stature) {
            Expanse::Nothing => {}
            Expanse::Gentle([low, high]) => {
                let top = Heights::of([low, high].map(|it| it + placed.position.y), low == high);
                self.add_slab(Heights::of([f32::NEG_INFINITY], true), top);
            }
            Expanse::Broken => self.add_edge(placed.bounds.maxs.y),
        }
    }

    fn add_tiles(&mut self, tiles: &Tiles, local: Rectangle, placed: &PlacedObstacle) {
        let Some(span) = tiles.span(local.column()) else { return };
        let is_unbroken = match tiles.frame().is_upright() {
            true => tiles.sides(span, |side| !local.meets(tiles.ends(&side).map(Vec3::xz))),
            false => placed.pieces.each_in(local.column(), |_, _| false),
        };
        if !is_unbroken {
            self.add_edge(placed.bounds.maxs.y);
        } else if tiles.frame().is_upright() && tiles.is_wall_at(at_height(local.min, 0.0)) {
            self.add_level(tiles.levels().map(|height| height + placed.position.y));
        }
    }

    fn add_floor(&mut self, listed: &Listed, local: Rectangle, placed: &PlacedObstacle) {
        let is_unbroken = placed.pieces.each_in(local.column(), |piece, _| {
            !matches!(piece, Piece::Wall { ends, .. } if local.meets(ends.map(Vec3::xz)))
        });
        if !is_unbroken {
            self.add_edge(f32::INFINITY);
        } else if listed.is_enclosed(at_height(local.min, 0.0), placed.pieces.space) {
            self.add_level([f32::NEG_INFINITY, f32::INFINITY]);
        } else {
            self.add_level([f32::NEG_INFINITY, placed.position.y]);
        }
    }

    fn add_level(&mut self, [bottom, top]: [f32; 2]) {
        self.add_slab(Heights::of([bottom], true), Heights::of([top], true));
    }

    fn add_slab(&mut self, bottom: Heights, top: Heights) {
        if bottom.high == f32::NEG_INFINITY {
            self.ground = self.ground.max(top.low.min(f32::MAX));
        }
        self.slabs.push(Slab { bottom, top });
    }

    fn add_edge(&mut self, top: f32) {
        self.highest_edge = self.highest_edge.max(top.min(f32::MAX));
    }

    fn add_convex(&mut self, piece: &Piece, local: Rectangle, placed: &PlacedObstacle) {
        let is_beside = match *piece {
            Piece::Capsule { start, end, radius } => {
                !local.grown(radius).meets([start.xz(), end.xz()])
            }
            Piece::Cuboid { center, half, rotation } => {
                let axes = Mat3::from_quat(rotation);
                let (middle, reach) =
                    (local.min.midpoint(local.max), (local.max - local.min) / 2.0);
                (0..3).map(|axis| axes.col(axis).xz().perp()).any(|across| {
                    let width =
                        (axes.transpose() * Vec3::new(across.x, 0.0, across.y)).abs().dot(half);
                    across.dot(middle - center.xz()).abs()
                        > 1.000_01 * (width + across.abs().dot(reach))
                })
            }
            _ => false,
        };
        if is_beside {
            return;
        }
        let (is_endless, rise) = (matches!(piece, Piece::HalfSpace { .. }), placed.position.y);
        let spans = local.corners().map(|corner| piece.span(corner, 0.0));
        match spans {
            [None, None, None, None] if is_endless => {}
            [Some(a), Some(b), Some(c), Some(d)] if !matches!(piece, Piece::Capsule { .. }) => {
                let (spans, normal) = ([a, b, c, d], a.2);
                let is_flat = normal.xz().length_squared() < sheets::FLAT * sheets::FLAT;
                let [bottom, top] = [spans.map(|it| it.0 + rise), spans.map(|it| it.1 + rise)]
                    .map(|heights| Heights::of(heights, is_flat));
                // A convex solid has one face on top if its corners do.
                if spans.iter().all(|it| it.2 == normal) && normal.y >= self.stature.least_up {
                    self.add_slab(bottom, top);
                } else {
                    self.add_edge(if is_endless { top.high } else { placed.bounds.maxs.y });
                }
            }
            _ => self.add_edge(placed.bounds.maxs.y),
        }
    }

    fn add_faces(&mut self, placed: &PlacedObstacle, listed: &Listed) {
        let Some(sheets) = sheets::over((placed, listed), self.rectangle, self.stature) else {
            return self.add_edge(placed.bounds.maxs.y);
        };
        // Where a closed part starts, and the last face of one, at which an overlapping part goes on.
        let (mut start, mut last) = (None, None);
        for sheet in sheets {
            if !sheet.encloses {
                self.add_slab(sheet.heights, sheet.heights);
            } else if sheet.faces_up {
                self.add_slab(start.take().or(last).unwrap_or(sheet.heights), sheet.heights);
                last = Some(sheet.heights);
            } else {
                start.get_or_insert(sheet.heights);
            }
        }
        if start.is_some() {
            self.add_edge(placed.bounds.maxs.y);
        }
    }

    /// The ascending heights of the floors that have headroom, if all above the ground is level.
    pub fn level_floors(&mut self) -> Option<SmallVec<[f32; 4]>> {
        let (ground, stature) = (self.ground, self.stature);
        let is_level = |slab: &Slab| slab.top.is_level(stature) && slab.bottom.is_level(stature);
        self.slabs.retain(|slab| slab.top.high > ground || slab.top.low == ground);
        self.slabs.iter().all(is_level).then(|| self.floors())
    }

    /// Whether the only floor is the top of one slab, with all the others under it.
    pub fn is_one_slope(&mut self) -> bool {
        let by_top = |a: &&Slab, b: &&Slab| a.top.high.total_cmp(&b.top.high);
        let Some(&slope) = self.slabs.iter().max_by(by_top) else { return false };
        let rivals = self.slabs.iter().filter(|it| it.top.high > slope.top.low).count();
        if rivals > usize::from(slope.top.high > slope.top.low) {
            return false;
        }
        self.floors().len() == 1
    }

    /// The tops that may have headroom somewhere.
    fn floors(&mut self) -> SmallVec<[f32; 4]> {
        self.slabs.sort_by(|a, b| b.top.high.total_cmp(&a.top.high));
        let (mut floors, mut ceiling) = (SmallVec::<[f32; 4]>::new(), f32::INFINITY);
        for slab in &self.slabs {
            if slab.top.low < f32::INFINITY && ceiling >= slab.top.low + 0.98 * self.stature.height
            {
                floors.push(slab.top.low.midpoint(slab.top.high));
            }
            ceiling = ceiling.min(slab.bottom.high);
        }
        floors.reverse();
        floors
    }
}
