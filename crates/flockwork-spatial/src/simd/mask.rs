use std::ops::{BitAnd, BitOr, Not};

use super::Lanes;

/// A truth value in each lane. It takes the place of `if`, through [`select`](Self::select).
#[derive(Clone, Copy)]
pub struct WideBool<L: Lanes>(pub(super) L::Mask);

/// A wide value that can be put together from the lanes of two others.
pub trait Select<L: Lanes>: Copy {
    /// `a` in the lanes where `mask` holds, and `b` in the others.
    fn select(mask: WideBool<L>, a: Self, b: Self) -> Self;
}

impl<L: Lanes> WideBool<L> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: bool) -> Self {
        Self::from_bits(if value { u32::MAX } else { 0 })
    }

    /// The lanes whose bits are set in `bits`.
    #[inline(always)]
    pub fn from_bits(bits: u32) -> Self {
        Self(L::from_bits(bits))
    }

    /// One bit for each lane.
    #[inline(always)]
    pub fn to_bits(self) -> u32 {
        L::to_bits(self.0)
    }

    /// The value in one lane.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> bool {
        lane < L::COUNT && self.to_bits() >> lane & 1 != 0
    }

    /// Whether it holds in any lane. Use it only to skip work that would change no lane, since which
    /// boids share a vector differs between processors.
    #[inline(always)]
    pub fn any(self) -> bool {
        self.to_bits() != 0
    }

    /// `a` in the lanes where this holds, and `b` in the others.
    #[inline(always)]
    pub fn select<T: Select<L>>(self, a: T, b: T) -> T {
        T::select(self, a, b)
    }
}

impl<L: Lanes> BitAnd for WideBool<L> {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(L::and(self.0, other.0))
    }
}

impl<L: Lanes> BitOr for WideBool<L> {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(L::or(self.0, other.0))
    }
}

impl<L: Lanes> Not for WideBool<L> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(L::not(self.0))
    }
}

impl<L: Lanes> Select<L> for WideBool<L> {
    #[inline(always)]
    fn select(mask: Self, a: Self, b: Self) -> Self {
        mask & a | !mask & b
    }
}

impl<L: Lanes> Select<L> for () {
    #[inline(always)]
    fn select(_: WideBool<L>, (): (), (): ()) {}
}

macro_rules! tuples {
    ($(($($part:ident $number:tt),*))*) => {$(
        impl<L: Lanes, $($part: Select<L>),*> Select<L> for ($($part,)*) {
            #[inline(always)]
            fn select(mask: WideBool<L>, a: Self, b: Self) -> Self {
                ($(mask.select(a.$number, b.$number),)*)
            }
        }
    )*};
}

tuples!((A 0, B 1)(A 0, B 1, C 2)(A 0, B 1, C 2, D 3));
