//! What a model is given.

use glam::Vec2;

/// The body that a velocity is wanted for. It stands at the origin.
#[derive(Clone, Copy, Debug)]
pub struct Agent {
    /// The velocity that it has.
    pub velocity: Vec2,
    /// The velocity that it would take if it were alone.
    pub desired: Vec2,
    /// The radius of its body.
    pub radius: f32,
    /// A speed that is usual for it, and never 0.
    pub typical_speed: f32,
    /// The most that it can do.
    pub max_speed: f32,
    /// The seconds for which it will keep the new velocity.
    pub dt: f32,
    /// Two random numbers from -1 to 1 that it keeps for a moment. They end standoffs.
    pub whim: Vec2,
    /// 1 if turning from the first axis toward the second is a turn to its left, and otherwise -1.
    pub handedness: f32,
}

/// Another boid, as the one that is being steered sees it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// The shortest way to its center. It is never zero: two boids at one point are set a little apart.
    pub offset: Vec2,
    /// Its velocity, in units per second.
    pub velocity: Vec2,
    /// The velocity that its behaviors desire in this tick.
    pub desired: Vec2,
    /// The radius of its body.
    pub radius: f32,
    /// The share of the effort to avoid each other that falls to the boid that is being steered. It is a
    /// half between equals, and 1 if the neighbor does not give way.
    pub share: f32,
}

impl Neighbor {
    /// Puts one together, from the fields in their order.
    #[doc(hidden)]
    #[inline(always)]
    pub fn new(offset: Vec2, velocity: Vec2, desired: Vec2, radius: f32, share: f32) -> Self {
        Self { offset, velocity, desired, radius, share }
    }
}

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
    pub(crate) is_of_box: bool,
}

impl Wall {
    /// A wall that stands alone, and so has two sides.
    #[doc(hidden)]
    pub fn new(ends: [Vec2; 2], radius: f32, velocity: Vec2) -> Self {
        Self { ends, radius, velocity, is_of_box: false }
    }

    /// A side of a box, which has the box on its left.
    #[doc(hidden)]
    pub fn of_box(ends: [Vec2; 2], velocity: Vec2) -> Self {
        Self { ends, radius: 0.0, velocity, is_of_box: true }
    }

    /// As much as can matter of an endless wall, if it lies within `range`. `toward` is a unit vector.
    #[doc(hidden)]
    pub fn endless(toward: Vec2, distance: f32, range: f32, velocity: Vec2) -> Option<Self> {
        let (foot, half) = (toward * distance.max(1e-6 * range), toward.perp() * (4.0 * range));
        (distance < range).then(|| Self::new([foot + half, foot - half], 0.0, velocity))
    }

    /// The wall as seen from `point`, unless that is the back of a box's side.
    #[doc(hidden)]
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
    pub(crate) fn hides(&self, offset: Vec2) -> bool {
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
