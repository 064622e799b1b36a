use glam::{Vec3, Vec3A};

use crate::simd::{Lanes, WideFloat, WideVec3};

/// The size after which a wrapped world repeats, per axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period(pub(crate) Vec3A);

impl Period {
    /// A world that does not wrap.
    pub const NONE: Self = Self(Vec3A::INFINITY);

    /// A world that wraps after `size` on each axis where that is positive and finite.
    pub fn new(size: Vec3) -> Self {
        Self(Vec3::select(size.cmpgt(Vec3::ZERO), size, Vec3::INFINITY).into())
    }

    /// The shortest form of the offset between two points that lie within one period.
    #[inline]
    pub fn shortest(&self, offset: Vec3) -> Vec3 {
        let offset = Vec3A::from(offset);
        let direct = offset.abs();
        let around = (self.0 - direct).cmplt(direct);
        Vec3A::select(around, offset - self.0.copysign(offset), offset).into()
    }

    /// The same as [`shortest`](Self::shortest), in each lane.
    #[inline(always)]
    pub fn shortest_wide<L: Lanes>(&self, offset: WideVec3<L>) -> WideVec3<L> {
        #[inline(always)]
        fn along<L: Lanes>(offset: WideFloat<L>, period: f32) -> WideFloat<L> {
            let (direct, period) = (offset.abs(), WideFloat::splat(period));
            (period - direct).cmplt(direct).select(offset - period.copysign(offset), offset)
        }
        WideVec3::new(
            along(offset.x, self.0.x),
            along(offset.y, self.0.y),
            along(offset.z, self.0.z),
        )
    }
}

impl Default for Period {
    fn default() -> Self {
        Self::NONE
    }
}
