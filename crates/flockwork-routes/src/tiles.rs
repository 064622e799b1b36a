//! The squares that a level is cut into.

use glam::{IVec2, Vec2};

use crate::level::{Edges, Level, clip};

/// A map of this many tiles takes about half a gigabyte.
pub const MOST_TILES: usize = 1 << 20;

/// A link ends at most this many tiles from where it starts.
pub(crate) const LINK_REACH: i32 = 2;

/// A grid over the part of a level that has walls. Beyond it, every line is clear.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tiles {
    pub(crate) origin: Vec2,
    pub(crate) size: Vec2,
    pub(crate) counts: IVec2,
    /// Where the world ends.
    pub edges: Edges,
}

impl Tiles {
    /// The tiles for bodies of this `radius`. By default one is 16 bodies wide, or wider if that would
    /// make thousands more tiles than walls.
    ///
    /// # Errors
    /// If tiles of the given `width` would be more than [`MOST_TILES`], the error is their number.
    pub fn new(level: &Level, radius: f32, width: Option<f32>) -> Result<Self, f64> {
        let most = if width.is_some() { MOST_TILES } else { 4 * level.walls.len() };
        let (min, max) = extent(level, radius);
        // Far from the origin, smaller tiles could not be told apart.
        let least = 1e-5 * min.abs().max(max.abs()).max_element();
        let mut side = width.unwrap_or(32.0 * radius).max(least);
        loop {
            let (origin, size, counts) = match level.edges {
                // Then no link is so long that the other way around would be shorter.
                Edges::Wrapped(..) => {
                    let counts = ((max - min) / side).ceil().max(Vec2::splat(7.0));
                    (min, (max - min) / counts, counts)
                }
                // The outermost tiles stay empty.
                _ => {
                    let (first, last) = ((min / side).floor() - 1.0, (max / side).floor() + 1.0);
                    (first * side, Vec2::splat(side), last - first + 1.0)
                }
            };
            let count = counts.as_dvec2().element_product();
            if count <= most.clamp(4096, MOST_TILES) as f64 {
                return Ok(Self { origin, size, counts: counts.as_ivec2(), edges: level.edges });
            } else if width.is_some() || !count.is_finite() {
                return Err(count);
            }
            side *= 2.0;
        }
    }

    /// The lowest and the highest corner of the grid.
    pub fn corners(&self) -> (Vec2, Vec2) {
        (self.origin, self.origin + self.size * self.counts.as_vec2())
    }

    /// The number of tiles.
    pub fn count(&self) -> usize {
        self.counts.element_product() as usize
    }

    /// The column and the row of `point`, which may lie beyond the grid.
    #[inline]
    pub(crate) fn place_of(&self, point: Vec2) -> IVec2 {
        // Without SSE4.1, `floor` is a call.
        let place = ((point - self.origin) / self.size).clamp(Vec2::splat(-1e8), Vec2::splat(1e8));
        place.as_ivec2() - IVec2::from(place.as_ivec2().as_vec2().cmpgt(place))
    }

    pub(crate) fn place(&self, tile: usize) -> IVec2 {
        IVec2::new(tile as i32 % self.counts.x, tile as i32 / self.counts.x)
    }

    pub(crate) fn center(&self, place: IVec2) -> Vec2 {
        self.origin + self.size * (place.as_vec2() + 0.5)
    }

    /// The number of the tile at `place`. Beyond a seam, that lies on the other side of the world, and
    /// the vector moves it from there to `place`.
    #[inline]
    pub(crate) fn at(&self, place: IVec2) -> Option<(usize, Vec2)> {
        let number = |place: IVec2| (place.y * self.counts.x + place.x) as usize;
        if place.cmpge(IVec2::ZERO).all() && place.cmplt(self.counts).all() {
            return Some((number(place), Vec2::ZERO));
        }
        let Edges::Wrapped(min, max) = self.edges else { return None };
        Some((
            number(place.rem_euclid(self.counts)),
            place.div_euclid(self.counts).as_vec2() * (max - min),
        ))
    }

    /// The tiles that are at most `reach` columns and rows from `place`.
    #[inline]
    pub(crate) fn around(&self, place: IVec2, reach: i32) -> impl Iterator<Item = (usize, Vec2)> {
        let steps =
            (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| IVec2::new(x, y)));
        steps.filter_map(move |step| self.at(place + step))
    }

    /// The outermost tiles on the sides that face a `place` beyond the grid.
    pub(crate) fn facing(&self, place: IVec2) -> impl Iterator<Item = (usize, Vec2)> {
        let nearest = place.clamp(IVec2::ZERO, self.counts - 1);
        let column = (0..self.counts.y).map(move |y| nearest.with_y(y));
        let row = (0..self.counts.x).map(move |x| nearest.with_x(x));
        (column.filter(move |_| nearest.x != place.x))
            .chain(row.filter(move |_| nearest.y != place.y))
            .filter_map(|place| self.at(place))
    }

    /// Whether `test` holds for any tile that a line passes, tried in order from its start.
    #[inline]
    pub(crate) fn any_along(
        &self,
        line: [Vec2; 2],
        mut test: impl FnMut(usize, Vec2) -> bool,
    ) -> bool {
        let Some([from, to]) = self.within(line, 0.0) else { return false };
        let (mut place, last, way) = (self.place_of(from), self.place_of(to), to - from);
        let step = (last - place).signum();
        let border = self.origin + self.size * (place + step.max(IVec2::ZERO)).as_vec2();
        let (mut next, stride) = ((border - from) / way, self.size / way.abs());
        loop {
            if self.at(place).is_some_and(|(tile, shift)| test(tile, shift)) {
                return true;
            } else if place == last {
                return false;
            }
            let axis = usize::from(place.x == last.x || place.y != last.y && next.y < next.x);
            place[axis] += step[axis];
            next[axis] += stride[axis];
        }
    }

    /// The part of a line that comes within `margin` of the grid, or all of it in a wrapped world.
    #[inline]
    pub(crate) fn within(&self, line: [Vec2; 2], margin: f32) -> Option<[Vec2; 2]> {
        let (min, max) = self.corners();
        match self.edges {
            Edges::Wrapped(..) => Some(line),
            _ => clip(line, min - margin, max + margin),
        }
    }

    /// Calls `visit` with every tile within `reach` of a line, and a few more.
    pub(crate) fn near(&self, line: [Vec2; 2], reach: f32, mut visit: impl FnMut(usize, Vec2)) {
        let Some([a, b]) = self.within(line, reach) else { return };
        let place = |point: Vec2| self.place_of(point).clamp(IVec2::NEG_ONE, self.counts);
        for x in place(a.min(b) - reach).x..=place(a.max(b) + reach).x {
            let (middle, half) = (self.center(IVec2::splat(x)).x, self.size.x / 2.0 + reach);
            let (min, max) =
                (Vec2::new(middle - half, f32::MIN), Vec2::new(middle + half, f32::MAX));
            let Some([a, b]) = clip([a, b], min, max) else { continue };
            let rows = place(a.min(b) - reach).y..=place(a.max(b) + reach).y;
            rows.filter_map(|y| self.at(IVec2::new(x, y)))
                .for_each(|(tile, shift)| visit(tile, shift));
        }
    }
}

/// The box around the part of a level in which a body may have to make a detour.
fn extent(level: &Level, radius: f32) -> (Vec2, Vec2) {
    let boxes = level.walls.iter().map(|wall| {
        let ([a, b], reach) = (wall.ends, wall.radius + 2.0 * radius);
        (a.min(b) - reach, a.max(b) + reach)
    });
    let (low, high) = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
    match level.edges {
        Edges::Wrapped(min, max) => (min, max),
        edges => (edges.confine(low), edges.confine(high)),
    }
}
