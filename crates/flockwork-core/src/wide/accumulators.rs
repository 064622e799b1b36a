use flockwork_spatial::{Lanes, Select, WideBool, WideFloat, WideVec3};

/// What a [`WideBehavior`](super::WideBehavior) gathers from the neighbors.
///
/// A number or a vector is a plain sum from zero, a truth value starts false, `()` gathers nothing,
/// and a tuple gathers several things.
pub trait WideAccumulator<L: Lanes>: Select<L> {
    /// The value before the first neighbor.
    fn init() -> Self;
}

macro_rules! starts {
    ($([$($part:ident),*] $type:ty = $start:expr;)*) => {$(
        impl<L: Lanes, $($part: WideAccumulator<L>),*> WideAccumulator<L> for $type {
            #[inline(always)]
            fn init() -> Self {
                $start
            }
        }
    )*};
}

starts! {
    [] () = {};
    [] WideBool<L> = WideBool::splat(false);
    [] WideFloat<L> = WideFloat::zero();
    [] WideVec3<L> = WideVec3::zero();
    [] WideCentroid<L> = WideCentroid(WideAccumulator::init());
    [T] WideMinBy<L, T> = WideMinBy((f32::INFINITY.into(), T::init()));
    [A, B] (A, B) = (A::init(), B::init());
    [A, B, C] (A, B, C) = (A::init(), B::init(), C::init());
    [A, B, C, D] (A, B, C, D) = (A::init(), B::init(), C::init(), D::init());
}

/// The weighted mean of some vectors. Add offsets, not positions: they are right across the seam
/// of a wrapped world, and keep their precision far from the origin.
#[derive(Clone, Copy, Debug)]
pub struct WideCentroid<L: Lanes>((WideVec3<L>, WideFloat<L>));

impl<L: Lanes> WideCentroid<L> {
    /// Takes in one vector.
    #[inline(always)]
    pub fn add(&mut self, vector: impl Into<WideVec3<L>>, weight: impl Into<WideFloat<L>>) {
        let (Self((sum, total)), weight) = (self, weight.into());
        *sum += vector.into() * weight;
        *total += weight;
    }

    /// The weighted sum of the vectors.
    #[inline(always)]
    pub fn sum(&self) -> WideVec3<L> {
        self.0.0
    }

    /// The sum of the weights.
    #[inline(always)]
    pub fn weight(&self) -> WideFloat<L> {
        self.0.1
    }

    /// The mean, or zero where nothing had any weight.
    #[inline(always)]
    pub fn mean(&self) -> WideVec3<L> {
        self.weight().cmpgt(0.0).select(self.sum() / self.weight(), WideVec3::zero())
    }
}

impl<L: Lanes> Select<L> for WideCentroid<L> {
    #[inline(always)]
    fn select(mask: WideBool<L>, a: Self, b: Self) -> Self {
        Self(mask.select(a.0, b.0))
    }
}

/// The value with the lowest score. For the highest, negate the scores.
#[derive(Clone, Copy, Debug)]
pub struct WideMinBy<L: Lanes, T>((WideFloat<L>, T));

impl<L: Lanes, T: Select<L>> WideMinBy<L, T> {
    /// Takes in one value. A score that is NaN or +∞ is ignored, and of equal scores the first
    /// stays.
    #[inline(always)]
    pub fn add(&mut self, score: impl Into<WideFloat<L>>, value: T) {
        let score = score.into();
        self.0 = score.cmplt(self.0.0).select((score, value), self.0);
    }

    /// The lanes that have taken in a value, and the winning score and value of each.
    #[inline(always)]
    pub fn best(self) -> (WideBool<L>, WideFloat<L>, T) {
        let (score, value) = self.0;
        (score.cmplt(f32::INFINITY), score, value)
    }
}

impl<L: Lanes, T: Select<L>> Select<L> for WideMinBy<L, T> {
    #[inline(always)]
    fn select(mask: WideBool<L>, a: Self, b: Self) -> Self {
        Self(mask.select(a.0, b.0))
    }
}
