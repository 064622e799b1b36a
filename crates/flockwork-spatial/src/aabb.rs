//! Axis-aligned boxes and the distances between them.
//!
//! Every distance here rounds in the same steps as the distance between two points, and rounding
//! is monotonic. So a box is never farther than a point inside it, and culling needs no margin.

use glam::{Vec3, Vec3A};

use crate::Period;
use crate::simd::Lanes;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Aabb {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Aabb {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline]
    pub fn point(position: Vec3) -> Self {
        Self { min: position.into(), max: position.into() }
    }

    #[inline]
    pub fn around(positions: impl Iterator<Item = Vec3>) -> Self {
        positions.map(Self::point).fold(Self::EMPTY, Self::union)
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn size(&self) -> Vec3 {
        (self.max - self.min).into()
    }

    /// The length, per axis, of the shortest way from this box to `other` across the seam.
    #[inline]
    pub fn gap_across_seam(&self, other: &Self, period: Period) -> Vec3A {
        period.0 - (other.max - self.min).max(self.max - other.min)
    }

    pub fn distance_squared(&self, other: &Self, period: Period) -> f32 {
        let direct = (other.min - self.max).max(self.min - other.max);
        let gap = self.gap_across_seam(other, period).min(direct).max(Vec3A::ZERO);
        Vec3::from(gap).length_squared()
    }
}

/// One box, ready to be measured against eight others at a time.
pub(crate) struct WideAabb<L: Lanes> {
    min: [L::Floats; 3],
    max: [L::Floats; 3],
    period: [L::Floats; 3],
}

impl<L: Lanes> WideAabb<L> {
    #[inline(always)]
    pub fn new(lanes: L, bounds: &Aabb, period: Period) -> Self {
        Self {
            min: lanes.splat3(bounds.min.into()),
            max: lanes.splat3(bounds.max.into()),
            period: lanes.splat3(period.0.into()),
        }
    }

    #[inline(always)]
    pub fn distance_squared(
        &self,
        lanes: L,
        min: [L::Floats; 3],
        max: [L::Floats; 3],
        wraps: bool,
    ) -> L::Floats {
        let mut gaps = min;
        for axis in 0..3 {
            let mut gap = lanes.max(min[axis] - self.max[axis], self.min[axis] - max[axis]);
            if wraps {
                let span = lanes.max(max[axis] - self.min[axis], self.max[axis] - min[axis]);
                gap = lanes.min(self.period[axis] - span, gap);
            }
            gaps[axis] = lanes.max(gap, lanes.splat(0.0));
        }
        lanes.dot(gaps, gaps)
    }

    /// The same as for boxes of no size, in fewer steps.
    #[inline(always)]
    pub fn distance_squared_to_points(
        &self,
        lanes: L,
        points: [L::Floats; 3],
        wraps: bool,
    ) -> L::Floats {
        if wraps {
            return self.distance_squared(lanes, points, points, true);
        }
        let mut gaps = points;
        for axis in 0..3 {
            gaps[axis] =
                points[axis] - lanes.min(lanes.max(points[axis], self.min[axis]), self.max[axis]);
        }
        lanes.dot(gaps, gaps)
    }
}
