//! Flat convex polygons, which can be cut to a range on any axis.

use flockwork_routes::Wall;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// Four corners, and one more for each of four cuts.
const MOST_CORNERS: usize = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct Polygon {
    corners: [Vec3; MOST_CORNERS],
    len: usize,
}

impl Polygon {
    pub fn new(corners: &[Vec3]) -> Self {
        let mut polygon = Self::default();
        corners.iter().for_each(|&corner| polygon.push(corner));
        polygon
    }

    fn push(&mut self, corner: Vec3) {
        if self.len < MOST_CORNERS {
            self.corners[self.len] = corner;
            self.len += 1;
        }
    }

    pub fn corners(&self) -> &[Vec3] {
        &self.corners[..self.len]
    }

    fn sides(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let next = |corner: usize| if corner + 1 == self.len { 0 } else { corner + 1 };
        (0..self.len).map(move |corner| [self.corners[corner], self.corners[next(corner)]])
    }

    /// The part whose coordinates on `axis` lie from `low` to `high`.
    pub fn within(&self, axis: usize, low: f32, high: f32) -> Self {
        self.cut(|corner| corner[axis] - low).cut(|corner| high - corner[axis])
    }

    /// The part in which the linear function `room` is not negative.
    fn cut(&self, room: impl Fn(Vec3) -> f32) -> Self {
        let mut kept = Self::default();
        for [a, b] in self.sides() {
            let (from, to) = (room(a), room(b));
            if from >= 0.0 {
                kept.push(a);
            }
            if (from >= 0.0) != (to >= 0.0) {
                kept.push(a + (b - a) * (from / (from - to)));
            }
        }
        kept
    }

    /// The area that it covers, seen from above.
    pub fn area(&self) -> f32 {
        let from_first = |corner: Vec3| (corner - self.corners[0]).xz();
        self.sides().map(|[a, b]| from_first(a).perp_dot(from_first(b))).sum::<f32>().abs() / 2.0
    }

    /// The side that is nearest to `point`, seen from above, and of several the longest.
    pub fn nearest_side(&self, point: Vec2) -> Option<Wall> {
        let sides = self.sides().map(|ends| Wall { ends: ends.map(Vec3::xz), radius: 0.0 });
        // Rounding must not make a short side of an upright face win over the whole of it.
        let rank = |side: &Wall| {
            let distance = side.away(point).length();
            let length = side.ends[0].distance(side.ends[1]);
            distance * (1.0 - 1e-3 * length / (length + distance).max(f32::MIN_POSITIVE))
        };
        sides.map(|side| (rank(&side), side)).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cut_triangle_matches_the_case_on_paper() {
        let ramp = Polygon::new(&[Vec3::ZERO, Vec3::Z * 4.0, Vec3::new(4.0, 2.0, 0.0)]);
        let band = ramp.within(1, 0.5, 1.0);
        assert_eq!((ramp.area(), band.area()), (8.0, 2.5));
        let side = band.nearest_side(Vec2::new(-5.0, 1.0)).unwrap();
        assert_eq!(side.away(Vec2::new(-5.0, 1.0)), Vec2::new(-6.0, 0.0));
        assert!(ramp.within(1, 3.0, 4.0).nearest_side(Vec2::ZERO).is_none());
    }
}
