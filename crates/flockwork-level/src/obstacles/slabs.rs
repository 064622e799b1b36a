use glam::{Vec3, Vec3A};

/// The lowest and the highest corner of a box.
pub(super) type Corners = (Vec3A, Vec3A);

pub(super) const EVERYWHERE: Corners = (Vec3A::MIN, Vec3A::MAX);

#[inline(always)]
pub(super) fn overlap(a: Corners, b: Corners) -> bool {
    !(a.0.cmpgt(b.1) | a.1.cmplt(b.0)).any()
}

/// The distance from `point` to a box, which is 0 inside it.
#[inline(always)]
pub(super) fn distance_to_box(point: Vec3, (min, max): Corners) -> f32 {
    point.distance(point.max(min.into()).min(max.into()))
}

/// A direction, ready to be tested against many boxes.
pub(super) struct Slabs {
    pub direction: Vec3,
    inverse: Vec3A,
}

impl Slabs {
    pub fn new(direction: Vec3) -> Self {
        Self {
            direction,
            inverse: Vec3A::from(direction).recip().clamp(Vec3A::splat(-1e24), Vec3A::splat(1e24)),
        }
    }

    /// How far along the ray enters the box, or `f32::MAX` if not within `length`.
    #[inline]
    pub fn entry(&self, (min, max): Corners, origin: Vec3, length: f32) -> f32 {
        // The margin keeps a ray that runs exactly along a side of the box inside it.
        let (origin, margin) = (Vec3A::from(origin), Vec3A::splat(1e-12));
        let to_min = (min - origin - margin) * self.inverse;
        let to_max = (max - origin + margin) * self.inverse;
        let enter = to_min.min(to_max).max(Vec3A::ZERO).max_element();
        let leave = to_min.max(to_max).min(Vec3A::splat(length)).min_element();
        if enter <= leave * (1.0 + 1e-6) { enter * (1.0 - 1e-6) } else { f32::MAX }
    }
}
