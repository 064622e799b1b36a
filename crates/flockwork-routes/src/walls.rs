//! Where a body of one size can stand, and where it can walk straight.

use glam::Vec2;

use crate::level::{Edges, Fence, Level, Wall};
use crate::tiles::Tiles;

/// A walk keeps this many radii from every wall, so that a gap of exactly one body counts as closed.
const TO_WALK: f32 = 1.002;
/// A body is sent to stand this many radii from a wall, which leaves room for rounding.
pub(crate) const TO_STAND: f32 = 1.02;

/// The walls of a level, sorted into tiles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Walls {
    pub tiles: Tiles,
    pub radius: f32,
    pub fences: Vec<Fence>,
    /// The walls that come within two radii of each tile. Those across a seam are moved to its side.
    pub by_tile: Vec<Vec<Wall>>,
}

impl Walls {
    pub fn new(level: &Level, radius: f32, tiles: Tiles) -> Self {
        let mut by_tile = vec![Vec::new(); tiles.count()];
        for wall in level.finite_walls() {
            tiles.near(wall.ends, wall.radius + 2.0 * radius, |tile, shift| {
                by_tile[tile].push(Wall { ends: wall.ends.map(|end| end - shift), ..wall });
            });
        }
        Self { tiles, radius, fences: level.fences.clone(), by_tile }
    }

    /// Whether a body can walk straight from `from` by `offset`, given that it can stand at the end.
    #[inline]
    pub fn is_clear(&self, from: Vec2, offset: Vec2) -> bool {
        let (to, clearance) = (from + offset, TO_WALK * self.radius);
        !self.tiles.any_along([from, to], |tile, shift| {
            self.by_tile[tile].iter().any(|wall| wall.blocks(from - shift, to - shift, clearance))
        })
    }

    /// The way out of the wall that a body at `point` would be deepest in, if it would be in any.
    fn way_out(&self, point: Vec2) -> Option<Vec2> {
        let tile = self.tiles.at(self.tiles.place_of(point));
        let walls = tile.into_iter().flat_map(|(tile, shift)| {
            self.by_tile[tile].iter().map(move |wall| {
                let away = wall.away(point - shift);
                let aside = (wall.ends[1] - wall.ends[0]).perp().normalize_or(Vec2::X);
                (away.length() - wall.radius, away.normalize_or(aside))
            })
        });
        let fences = self.fences.iter().map(|it| ((point - it.point).dot(it.normal), it.normal));
        let order = |(gap, normal): &(f32, Vec2)| (*gap, normal.x, normal.y);
        let (gap, normal) =
            walls.chain(fences).reduce(|a, b| if order(&b) < order(&a) { b } else { a })?;
        (gap < (TO_WALK + 0.005) * self.radius).then(|| normal * (TO_STAND * self.radius - gap))
    }

    pub fn can_stand(&self, point: Vec2) -> bool {
        let edges = self.tiles.edges;
        let is_outside = matches!(edges, Edges::Closed(..)) && edges.confine(point) != point;
        !is_outside && self.way_out(point).is_none()
    }

    /// The place near `point` that a body is pushed to by the walls, unless they crush it.
    pub fn standing_place(&self, mut point: Vec2) -> Option<Vec2> {
        for _ in 0..12 {
            point = self.tiles.edges.confine(point);
            let Some(way_out) = self.way_out(point) else { return Some(point) };
            point += way_out;
        }
        None
    }

    /// Where a body ends that pushes from `point` toward `goal`, and slides along the walls.
    pub fn slide(&self, mut point: Vec2, goal: Vec2) -> Vec2 {
        let (edges, mut stride) = (self.tiles.edges, self.radius);
        for _ in 0..400 {
            let left = edges.offset(point, goal);
            let is_progress = |next: &Vec2| {
                edges.offset(*next, goal).length() < left.length() - 1e-3 * stride
                    && self.is_clear(point, edges.offset(point, *next))
            };
            match self.standing_place(point + left.clamp_length_max(stride)).filter(is_progress) {
                Some(next) => (point, stride) = (next, 2.0 * stride),
                None if stride < self.radius / 16.0 => break,
                None => stride /= 2.0,
            }
        }
        point
    }
}
