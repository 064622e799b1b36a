use glam::{Vec3, Vec3A};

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
}

impl Default for Period {
    fn default() -> Self {
        Self::NONE
    }
}
