use glam::Vec2;

/// A side of an obstacle that faces a boid: all the points within `radius` of the line between its `ends`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Wall {
    /// The offsets to its left end and to its right end. They are equal for a round pillar.
    pub ends: [Vec2; 2],
    /// Half of its thickness.
    pub radius: f32,
    /// The velocity of its obstacle, in units per second.
    pub velocity: Vec2,
    /// Whether it is a side of a box, whose next sides lead away from both ends at right angles.
    pub is_of_box: bool,
}

impl Wall {
    /// A wall that stands alone, and so has two sides.
    pub fn new(ends: [Vec2; 2], radius: f32, velocity: Vec2) -> Self {
        Self { ends, radius, velocity, is_of_box: false }
    }

    /// A side of a box, which has the box on its left.
    pub fn of_box(ends: [Vec2; 2], velocity: Vec2) -> Self {
        Self { ends, radius: 0.0, velocity, is_of_box: true }
    }

    /// As much as can matter of an endless wall, if it lies within `range`. `toward` is a unit vector.
    pub fn endless(toward: Vec2, distance: f32, range: f32, velocity: Vec2) -> Option<Self> {
        let (foot, half) = (toward * distance.max(1e-6 * range), toward.perp() * (4.0 * range));
        (distance < range).then(|| Self::new([foot + half, foot - half], 0.0, velocity))
    }

    /// The wall as seen from `point`, unless that is the back of a box's side.
    #[inline]
    pub fn seen_from(&self, point: Vec2) -> Option<Self> {
        let [a, b] = self.ends.map(|end| end - point);
        match a.perp_dot(b) < 0.0 {
            true => Some(Self { ends: [a, b], ..*self }),
            false => (!self.is_of_box).then_some(Self { ends: [b, a], ..*self }),
        }
    }

    /// The offset to the nearest point of the line between the ends.
    #[inline]
    pub fn nearest(&self) -> Vec2 {
        let [a, b] = self.ends;
        let share = -a.dot(b - a) / (b - a).length_squared().max(f32::MIN_POSITIVE);
        // Both walls at a corner have to agree on it to the bit.
        if share >= 1.0 { b } else { a + (b - a) * share.max(0.0) }
    }

    /// Whether the wall stands between the boid and the point at `offset`.
    #[inline]
    pub fn hides(&self, offset: Vec2) -> bool {
        let [left, right] = self.ends;
        (left.perp_dot(offset) <= 0.0)
            & (right.perp_dot(offset) >= 0.0)
            & ((right - left).perp_dot(offset - left) > 0.0)
    }

    /// The distance from the boid's center to the wall's surface.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.nearest().length() - self.radius
    }
}
