//! [`Lanes`] on arrays, which the compiler maps to whatever the target is sure to have.

use std::array::from_fn;
use std::ops::{Add, BitAnd, Mul, Sub};

use super::{Lanes, Mask, PACK, WIDTH};

#[derive(Clone, Copy)]
pub(super) struct Portable;

#[derive(Clone, Copy)]
pub(super) struct Wide<T>([T; WIDTH]);

type Floats = Wide<f32>;
type Ints = Wide<u32>;

impl<T: Copy> Wide<T> {
    #[inline(always)]
    fn zip<U>(self, other: Self, operation: impl Fn(T, T) -> U) -> Wide<U> {
        Wide(from_fn(|lane| operation(self.0[lane], other.0[lane])))
    }

    #[inline(always)]
    fn compare(self, other: Self, holds: impl Fn(T, T) -> bool) -> Ints {
        self.zip(other, |a, b| if holds(a, b) { u32::MAX } else { 0 })
    }

    #[inline(always)]
    fn packed(self, mask: Mask) -> [T; WIDTH] {
        let order = &PACK.0[mask % 256];
        from_fn(|lane| self.0[order[lane] as usize % WIDTH])
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $type:ty) => {
        impl $trait for $type {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, $trait::$method)
            }
        }
    };
}

operator!(Add, add, Floats);
operator!(Sub, sub, Floats);
operator!(Mul, mul, Floats);
operator!(BitAnd, bitand, Ints);

macro_rules! inlined {
    ($($method:item)*) => { $(#[inline(always)] $method)* };
}

impl Lanes for Portable {
    const NAME: &'static str = "portable";
    type Floats = Floats;
    type Ints = Ints;

    #[inline(never)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    inlined! {
        fn splat(self, value: f32) -> Floats { Wide([value; WIDTH]) }
        fn load(self, values: &[f32; WIDTH]) -> Floats { Wide(*values) }
        fn min(self, a: Floats, b: Floats) -> Floats { a.zip(b, |a, b| if a < b { a } else { b }) }
        fn max(self, a: Floats, b: Floats) -> Floats { a.zip(b, |a, b| if a > b { a } else { b }) }
        fn abs(self, a: Floats) -> Floats { Wide(a.0.map(f32::abs)) }
        fn flip_sign(self, a: Floats, sign: Floats) -> Floats {
            a.zip(sign, |a, sign| f32::from_bits(a.to_bits() ^ (sign.to_bits() & 1 << 31)))
        }
        fn less(self, a: Floats, b: Floats) -> Ints { a.compare(b, |a, b| a < b) }
        fn at_most(self, a: Floats, b: Floats) -> Ints { a.compare(b, |a, b| a <= b) }
        fn splat_int(self, value: u32) -> Ints { Wide([value; WIDTH]) }
        fn load_ints(self, values: &[u32; WIDTH]) -> Ints { Wide(*values) }
        fn sub_ints(self, a: Ints, b: Ints) -> Ints { a.zip(b, u32::wrapping_sub) }
        fn equal(self, a: Ints, b: Ints) -> Ints { a.compare(b, |a, b| a == b) }
        fn bit(self, a: Ints) -> Ints { Wide(a.0.map(crate::query::group_bit)) }
        fn mask(self, a: Ints) -> Mask {
            (0..WIDTH).fold(0, |mask, lane| mask | Mask::from(a.0[lane] >> 31 != 0) << lane)
        }
        fn pack(self, values: Floats, mask: Mask, out: &mut [f32; WIDTH]) {
            *out = values.packed(mask);
        }
        fn pack_ints(self, values: Ints, mask: Mask, out: &mut [u32; WIDTH]) {
            *out = values.packed(mask);
        }
    }
}
