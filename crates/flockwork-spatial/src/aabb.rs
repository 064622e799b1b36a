//! Axis-aligned boxes and the distances between them.
//!
//! Every distance here rounds in the same steps as the distance between two points, and rounding
//! is monotonic. So a box is never farther than a point inside it, and culling needs no margin.

use glam::{Vec3, Vec3A};

use crate::Period;
use crate::simd::{Lanes, WideBool, WideFloat, WideVec3};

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
}

/// One box, ready to be measured against a vector of others at a time.
pub(crate) struct WideAabb<L: Lanes> {
    min: WideVec3<L>,
    max: WideVec3<L>,
    period: WideVec3<L>,
}

impl Aabb {
    /// The box around the `points` in the lanes of `mask`.
    #[inline(always)]
    pub fn around_lanes<L: Lanes>(points: WideVec3<L>, mask: WideBool<L>) -> Self {
        let low = mask.select(points, Vec3::INFINITY.into());
        Self::between(low, mask.select(points, Vec3::NEG_INFINITY.into()))
    }

    /// The box around all the lanes of the `vectors`.
    #[inline(always)]
    pub fn around_vectors<L: Lanes>(vectors: impl Iterator<Item = WideVec3<L>>) -> Self {
        let (mut low, mut high) = (Vec3::INFINITY.into(), Vec3::NEG_INFINITY.into());
        for points in vectors {
            (low, high) = (lower(points, low), higher(points, high));
        }
        Self::between(low, high)
    }

    #[inline(always)]
    fn between<L: Lanes>(low: WideVec3<L>, high: WideVec3<L>) -> Self {
        Self {
            min: Vec3A::new(low.x.lowest(), low.y.lowest(), low.z.lowest()),
            max: Vec3A::new(high.x.highest(), high.y.highest(), high.z.highest()),
        }
    }
}

impl<L: Lanes> WideAabb<L> {
    #[inline(always)]
    pub fn new(bounds: &Aabb, period: Period) -> Self {
        Self {
            min: WideVec3::splat(bounds.min.into()),
            max: WideVec3::splat(bounds.max.into()),
            period: WideVec3::splat(period.0.into()),
        }
    }

    #[inline(always)]
    pub fn distance_squared(
        &self,
        min: WideVec3<L>,
        max: WideVec3<L>,
        wraps: bool,
    ) -> WideFloat<L> {
        let mut gap = higher(min - self.max, self.min - max);
        if wraps {
            gap = lower(self.period - higher(max - self.min, self.max - min), gap);
        }
        higher(gap, WideVec3::zero()).length_squared()
    }

    /// The same as for boxes of no size, in fewer steps.
    #[inline(always)]
    pub fn distance_squared_to_points(&self, points: WideVec3<L>, wraps: bool) -> WideFloat<L> {
        if wraps {
            return self.distance_squared(points, points, true);
        }
        (points - lower(higher(points, self.min), self.max)).length_squared()
    }
}

#[inline(always)]
fn lower<L: Lanes>(a: WideVec3<L>, b: WideVec3<L>) -> WideVec3<L> {
    WideVec3::new(a.x.min(b.x), a.y.min(b.y), a.z.min(b.z))
}

#[inline(always)]
fn higher<L: Lanes>(a: WideVec3<L>, b: WideVec3<L>) -> WideVec3<L> {
    WideVec3::new(a.x.max(b.x), a.y.max(b.y), a.z.max(b.z))
}
