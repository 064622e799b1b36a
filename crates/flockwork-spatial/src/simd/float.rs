use std::fmt;
use std::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

use bytemuck::{Pod, Zeroable};

use super::{Lanes, MOST_LANES, Select, WideBool};

/// An `f32` in each lane. Its arithmetic takes another of its kind or a plain `f32` on either side,
/// and gives the same bits on every processor.
#[derive(Clone, Copy)]
pub struct WideFloat<L: Lanes>(L::Float);

/// Room for a [`WideFloat`] of any number of lanes, in one cache line.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct LaneArray(pub [f32; MOST_LANES]);

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident($a:ident, $b:ident) = $mask:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name(self, other: impl Into<Self>) -> WideBool<L> {
            let ($a, $b) = (self.0, other.into().0);
            WideBool($mask)
        }
    )*};
}

impl<L: Lanes> WideFloat<L> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: f32) -> Self {
        Self(L::splat(value))
    }

    /// 0 in every lane.
    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(0.0)
    }

    /// What `value` returns for each lane.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> f32) -> Self {
        let mut values = [0.0; MOST_LANES];
        for (lane, place) in values[..L::COUNT].iter_mut().enumerate() {
            *place = value(lane);
        }
        Self::load(&values)
    }

    /// The same for four numbers that lie side by side, which takes no longer than for one.
    #[inline(always)]
    pub fn four_from_fn(mut row: impl FnMut(usize) -> [f32; 4]) -> [Self; 4] {
        let mut rows = [[0.0; 4]; MOST_LANES];
        for (lane, place) in rows[..L::COUNT].iter_mut().enumerate() {
            *place = row(lane);
        }
        let [a, b, c, d] = L::columns(&rows);
        [Self(a), Self(b), Self(c), Self(d)]
    }

    /// The first of `values`, one for each lane.
    #[inline(always)]
    pub fn load(values: &[f32]) -> Self {
        Self(L::load(values))
    }

    /// Overwrites the first of `values`, one for each lane.
    #[inline(always)]
    pub fn store(self, values: &mut [f32]) {
        L::store(self.0, values);
    }

    /// The value in one lane.
    ///
    /// # Panics
    /// If there is no such lane.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> f32 {
        let mut values = [0.0; MOST_LANES];
        self.store(&mut values);
        values[..L::COUNT][lane]
    }

    /// Applies a function that has no wide form, such as `libm::expf`, to each lane in turn.
    #[inline(always)]
    #[must_use]
    pub fn map(self, mut function: impl FnMut(f32) -> f32) -> Self {
        let mut values = [0.0; MOST_LANES];
        self.store(&mut values);
        Self::from_fn(|lane| function(values[lane]))
    }

    /// The absolute value.
    #[inline(always)]
    #[must_use]
    pub fn abs(self) -> Self {
        Self(L::abs(self.0))
    }

    /// The square root.
    #[inline(always)]
    #[must_use]
    pub fn sqrt(self) -> Self {
        Self(L::sqrt(self.0))
    }

    /// `1 / self`.
    #[inline(always)]
    #[must_use]
    pub fn recip(self) -> Self {
        1.0 / self
    }

    /// The size of this, with the sign of `sign`.
    #[inline(always)]
    #[must_use]
    pub fn copysign(self, sign: impl Into<Self>) -> Self {
        Self(L::copysign(self.0, sign.into().0))
    }

    /// The greatest whole number that is not greater.
    #[inline(always)]
    #[must_use]
    pub fn floor(self) -> Self {
        /// From here on, every float is whole.
        const WHOLE: f32 = (1 << 23) as f32;
        let shift = Self::splat(WHOLE).copysign(self);
        let nearest = self.abs().cmplt(WHOLE).select((self + shift) - shift, self);
        nearest.cmpgt(self).select(nearest - 1.0, nearest)
    }

    /// This where it is less than `other`, and otherwise `other`. So NaN becomes `other`.
    #[inline(always)]
    #[must_use]
    pub fn min(self, other: impl Into<Self>) -> Self {
        Self(L::min(self.0, other.into().0))
    }

    /// This where it is greater than `other`, and otherwise `other`. So NaN becomes `other`.
    #[inline(always)]
    #[must_use]
    pub fn max(self, other: impl Into<Self>) -> Self {
        Self(L::max(self.0, other.into().0))
    }

    /// This, kept between `min` and `max`. NaN becomes `min`.
    #[inline(always)]
    #[must_use]
    pub fn clamp(self, min: impl Into<Self>, max: impl Into<Self>) -> Self {
        self.max(min).min(max)
    }

    comparisons! {
        /// The lanes in which `self < other`.
        cmplt(a, b) = L::lt(a, b);
        /// The lanes in which `self <= other`.
        cmple(a, b) = L::le(a, b);
        /// The lanes in which `self > other`.
        cmpgt(a, b) = L::lt(b, a);
        /// The lanes in which `self >= other`.
        cmpge(a, b) = L::le(b, a);
        /// The lanes in which `self == other`.
        cmpeq(a, b) = L::eq(a, b);
    }

    /// The lanes that are neither infinite nor NaN.
    #[inline(always)]
    pub fn is_finite(self) -> WideBool<L> {
        self.abs().cmplt(f32::INFINITY)
    }

    /// This in the lanes of `mask`, and 0 in the others. It is quicker than [`select`](WideBool::select).
    #[inline(always)]
    #[must_use]
    pub fn or_zero_unless(self, mask: WideBool<L>) -> Self {
        Self(L::keep(mask.0, self.0))
    }

    /// NaN in the lanes of `mask`, and this in the others.
    #[inline(always)]
    pub(crate) fn or_nan_if(self, mask: WideBool<L>) -> Self {
        Self(L::blank(mask.0, self.0))
    }

    /// The lower and the higher of two numbers that are not negative. NaN counts as the highest.
    #[inline(always)]
    pub(crate) fn sorted_with(self, other: Self) -> (Self, Self) {
        let (lower, higher) = L::sort_bits(self.0, other.0);
        (Self(lower), Self(higher))
    }

    /// The lowest value of any lane. None may be NaN.
    #[inline(always)]
    pub(crate) fn lowest(self) -> f32 {
        L::lowest(self.0)
    }

    /// The highest value of any lane. None may be NaN.
    #[inline(always)]
    pub(crate) fn highest(self) -> f32 {
        L::highest(self.0)
    }

    /// Moves the lanes of `mask` to the front, and leaves junk in the rest.
    #[inline(always)]
    pub(crate) fn compress(self, mask: WideBool<L>) -> Self {
        Self(L::compress(self.0, mask.0))
    }
}

impl<L: Lanes> From<f32> for WideFloat<L> {
    #[inline(always)]
    fn from(value: f32) -> Self {
        Self::splat(value)
    }
}

impl<L: Lanes> Select<L> for WideFloat<L> {
    #[inline(always)]
    fn select(mask: WideBool<L>, a: Self, b: Self) -> Self {
        Self(L::select(mask.0, a.0, b.0))
    }
}

impl<L: Lanes> Neg for WideFloat<L> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self(L::neg(self.0))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $assign_trait:ident $assign:ident,)*) => {$(
        impl<L: Lanes, T: Into<Self>> $trait<T> for WideFloat<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: T) -> Self {
                Self(L::$method(self.0, other.into().0))
            }
        }

        impl<L: Lanes> $trait<WideFloat<L>> for f32 {
            type Output = WideFloat<L>;

            #[inline(always)]
            fn $method(self, other: WideFloat<L>) -> WideFloat<L> {
                WideFloat(L::$method(L::splat(self), other.0))
            }
        }

        impl<L: Lanes, T: Into<Self>> $assign_trait<T> for WideFloat<L> {
            #[inline(always)]
            fn $assign(&mut self, other: T) {
                self.0 = L::$method(self.0, other.into().0);
            }
        }
    )*};
}

operators! {
    Add add AddAssign add_assign,
    Sub sub SubAssign sub_assign,
    Mul mul MulAssign mul_assign,
    Div div DivAssign div_assign,
}

impl<L: Lanes> fmt::Debug for WideFloat<L> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_list().entries((0..L::COUNT).map(|lane| self.lane(lane))).finish()
    }
}
