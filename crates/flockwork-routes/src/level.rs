//! What stands in a body's way.

use glam::Vec2;

/// All the points within `radius` of the line between its `ends`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wall {
    /// They are equal for a round pillar.
    pub ends: [Vec2; 2],
    /// Half of the thickness.
    pub radius: f32,
}

/// An endless line, with all that lies behind it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fence {
    /// Any point of the line.
    pub point: Vec2,
    /// The unit vector toward the open side.
    pub normal: Vec2,
}

/// Where the world ends, by its lowest and its highest corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Edges {
    /// It has no end.
    #[default]
    Open,
    /// A body's center stays inside.
    Closed(Vec2, Vec2),
    /// A body that leaves on one side comes back on the other.
    Wrapped(Vec2, Vec2),
}

/// The walls of a world.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    /// Their order has no effect on any route.
    pub walls: Vec<Wall>,
    /// The endless walls.
    pub fences: Vec<Fence>,
    /// Where the world ends.
    pub edges: Edges,
}

impl Edges {
    /// The shortest offset between two points.
    #[inline]
    pub fn offset(self, from: Vec2, to: Vec2) -> Vec2 {
        let Self::Wrapped(min, max) = self else { return to - from };
        let period = max - min;
        to - from - period * ((to - from) / period + 0.5).floor()
    }

    /// The place inside the world that `point` counts as.
    #[inline]
    pub(crate) fn confine(self, point: Vec2) -> Vec2 {
        match self {
            Self::Open => point,
            Self::Closed(min, max) => point.max(min).min(max),
            Self::Wrapped(min, max) => point - (max - min) * ((point - min) / (max - min)).floor(),
        }
    }
}

impl Level {
    /// A level that reaches as far as this one, with one wall in place of all.
    pub fn outline(&self) -> Self {
        let boxes = (self.walls.iter())
            .map(|&Wall { ends: [a, b], radius }| [a.min(b) - radius, a.max(b) + radius]);
        let ends = boxes.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let walls = Vec::from_iter(ends.map(|ends| Wall { ends, radius: 0.0 }));
        Self { walls, fences: Vec::new(), edges: self.edges }
    }

    /// The walls, cut to a wrapped world. There a body can come upon a fence from behind, across the
    /// seam, so the fences are among them.
    pub(crate) fn finite_walls(&self) -> Vec<Wall> {
        let Edges::Wrapped(min, max) = self.edges else { return self.walls.clone() };
        let fences = self.fences.iter().map(|&Fence { point, normal }| {
            let middle = min.midpoint(max) - normal * (min.midpoint(max) - point).dot(normal);
            let half = normal.perp() * min.distance(max);
            Wall { ends: [middle - half, middle + half], radius: 0.0 }
        });
        let walls = self.walls.iter().copied().chain(fences).filter_map(|Wall { ends, radius }| {
            Some(Wall { ends: clip(ends, min - radius, max + radius)?, radius })
        });
        walls.collect()
    }

    /// A number that is the same for equal levels, and all but surely differs for others.
    pub(crate) fn fingerprint(&self) -> u64 {
        let walls = self.walls.iter().map(|wall| (wall.ends, wall.radius));
        let fences = self.fences.iter().map(|fence| ([fence.point, fence.normal], -1.0));
        let edges = match self.edges {
            Edges::Open => ([Vec2::ZERO; 2], -2.0),
            Edges::Closed(min, max) => ([min, max], -3.0),
            Edges::Wrapped(min, max) => ([min, max], -4.0),
        };
        let hashes = (walls.chain(fences).chain([edges]))
            .map(|([a, b], last)| [a.x, a.y, b.x, b.y, last].into_iter().fold(1, mix));
        hashes.fold(0, u64::wrapping_add)
    }
}

/// Stirs a number into a hash.
pub(crate) fn mix(hash: u64, number: f32) -> u64 {
    let mixed = (hash ^ u64::from(number.to_bits())).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    mixed ^ mixed >> 29
}

impl Wall {
    /// The offset to `point` from the nearest point of the wall's middle line.
    #[inline]
    pub fn away(&self, point: Vec2) -> Vec2 {
        from_line(point, self.ends)
    }

    /// Whether the walk from `from` to `to` crosses the wall's middle line.
    #[inline]
    pub fn is_crossed(&self, from: Vec2, to: Vec2) -> bool {
        let parts = |[a, b]: [Vec2; 2], [c, d]: [Vec2; 2]| {
            (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
        };
        parts(self.ends, [from, to]) && parts([from, to], self.ends)
    }

    /// Whether the walk from `from` to `to` comes within `clearance` of the wall. One that starts
    /// nearer than that is blocked only if it comes nearer still.
    #[inline]
    pub(crate) fn blocks(&self, from: Vec2, to: Vec2, clearance: f32) -> bool {
        let ([a, b], reach, walk) = (self.ends, self.radius + clearance, to - from);
        let sides = [walk.perp_dot(a - from), walk.perp_dot(b - from)];
        let is_to_one_side = (sides[0] < 0.0) == (sides[1] < 0.0);
        let least = sides[0].abs().min(sides[1].abs());
        if is_to_one_side && least * least > reach * reach * walk.length_squared() {
            return false;
        }
        let is_behind = |point: Vec2| (b - a).perp_dot(point - a) < 0.0;
        if !is_to_one_side && is_behind(from) != is_behind(to) {
            return true;
        }
        let offsets = [self.away(to), from_line(a, [from, to]), from_line(b, [from, to])];
        let limit = (reach * reach).min(0.998 * self.away(from).length_squared());
        offsets.into_iter().any(|offset| offset.length_squared() < limit)
    }
}

/// The offset to `point` from the nearest point between two ends.
#[inline]
pub(crate) fn from_line(point: Vec2, [a, b]: [Vec2; 2]) -> Vec2 {
    let share = (point - a).dot(b - a) / (b - a).length_squared().max(f32::MIN_POSITIVE);
    point - a - (b - a) * share.clamp(0.0, 1.0)
}

/// The part of a line that lies within a box.
#[inline]
pub(crate) fn clip([a, b]: [Vec2; 2], min: Vec2, max: Vec2) -> Option<[Vec2; 2]> {
    if a.min(b).cmpge(min).all() && a.max(b).cmple(max).all() {
        return Some([a, b]);
    } else if (a.max(b).cmplt(min) | a.min(b).cmpgt(max)).any() {
        return None;
    }
    // A line may be far longer than the box is wide, and then needs the precision.
    let (start, way, mut enter, mut leave) = (a.as_dvec2(), b.as_dvec2() - a.as_dvec2(), 0.0, 1.0);
    for axis in (0..2).filter(|&axis| way[axis] != 0.0) {
        let [low, high] = [min, max].map(|side| (f64::from(side[axis]) - start[axis]) / way[axis]);
        (enter, leave) = (low.min(high).max(enter), low.max(high).min(leave));
    }
    (enter <= leave).then(|| [enter, leave].map(|share| (start + way * share).as_vec2()))
}
