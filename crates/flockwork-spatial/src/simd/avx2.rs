//! [`Lanes`] on AVX2.
#![expect(unsafe_code, reason = "intrinsics of an instruction set that is detected at run time")]

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, Mul, Sub};

use super::{Lanes, Mask, PACK, WIDTH};

/// Exists only on a processor with AVX2, as do the vectors that it makes.
#[derive(Clone, Copy)]
pub(super) struct Avx2(());

#[derive(Clone, Copy)]
pub(super) struct Floats(__m256);

#[derive(Clone, Copy)]
pub(super) struct Ints(__m256i);

impl Avx2 {
    #[inline]
    pub fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Self(()))
    }
}

/// Defines methods from intrinsics that touch no memory.
macro_rules! in_registers {
    ($(fn $name:ident($this:ident $(, $argument:ident: $type:ty)*) -> $output:ty $body:block)*) => {$(
        #[inline(always)]
        fn $name($this $(, $argument: $type)*) -> $output {
            // SAFETY: the receiver proves that AVX2 is present, and the body needs nothing else.
            unsafe { $body }
        }
    )*};
}

impl Add for Floats {
    type Output = Self;
    in_registers! { fn add(self, other: Self) -> Self { Self(_mm256_add_ps(self.0, other.0)) } }
}

impl Sub for Floats {
    type Output = Self;
    in_registers! { fn sub(self, other: Self) -> Self { Self(_mm256_sub_ps(self.0, other.0)) } }
}

impl Mul for Floats {
    type Output = Self;
    in_registers! { fn mul(self, other: Self) -> Self { Self(_mm256_mul_ps(self.0, other.0)) } }
}

impl BitAnd for Ints {
    type Output = Self;
    in_registers! {
        fn bitand(self, other: Self) -> Self { Self(_mm256_and_si256(self.0, other.0)) }
    }
}

impl Lanes for Avx2 {
    const NAME: &'static str = "avx2";
    type Floats = Floats;
    type Ints = Ints;

    #[inline(always)]
    fn apart<R>(self, work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enabled<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` saw each of these features before it made `self`.
        unsafe { enabled(work) }
    }

    in_registers! {
        fn splat(self, value: f32) -> Floats { Floats(_mm256_set1_ps(value)) }
        fn min(self, a: Floats, b: Floats) -> Floats { Floats(_mm256_min_ps(a.0, b.0)) }
        fn max(self, a: Floats, b: Floats) -> Floats { Floats(_mm256_max_ps(a.0, b.0)) }
        fn abs(self, a: Floats) -> Floats { Floats(_mm256_andnot_ps(_mm256_set1_ps(-0.0), a.0)) }
        fn flip_sign(self, a: Floats, sign: Floats) -> Floats {
            Floats(_mm256_xor_ps(a.0, _mm256_and_ps(sign.0, _mm256_set1_ps(-0.0))))
        }
        fn less(self, a: Floats, b: Floats) -> Ints {
            Ints(_mm256_castps_si256(_mm256_cmp_ps::<_CMP_LT_OQ>(a.0, b.0)))
        }
        fn at_most(self, a: Floats, b: Floats) -> Ints {
            Ints(_mm256_castps_si256(_mm256_cmp_ps::<_CMP_LE_OQ>(a.0, b.0)))
        }
        fn splat_int(self, value: u32) -> Ints { Ints(_mm256_set1_epi32(value.cast_signed())) }
        fn sub_ints(self, a: Ints, b: Ints) -> Ints { Ints(_mm256_sub_epi32(a.0, b.0)) }
        fn equal(self, a: Ints, b: Ints) -> Ints { Ints(_mm256_cmpeq_epi32(a.0, b.0)) }
        fn bit(self, a: Ints) -> Ints {
            Ints(_mm256_sllv_epi32(self.splat_int(1).0, (a & self.splat_int(31)).0))
        }
        fn mask(self, a: Ints) -> Mask { _mm256_movemask_ps(_mm256_castsi256_ps(a.0)) as Mask }
    }

    #[inline(always)]
    fn load(self, values: &[f32; WIDTH]) -> Floats {
        // SAFETY: AVX2 is present, and the reference covers the 32 bytes that are read.
        Floats(unsafe { _mm256_loadu_ps(values.as_ptr()) })
    }

    #[inline(always)]
    fn load_ints(self, values: &[u32; WIDTH]) -> Ints {
        // SAFETY: AVX2 is present, and the reference covers the 32 bytes that are read.
        Ints(unsafe { _mm256_loadu_si256(values.as_ptr().cast()) })
    }

    #[inline(always)]
    fn pack(self, values: Floats, mask: Mask, out: &mut [f32; WIDTH]) {
        let order = self.load_ints(&PACK.0[mask % 256]).0;
        // SAFETY: AVX2 is present, and the reference covers the 32 bytes that are written.
        unsafe { _mm256_storeu_ps(out.as_mut_ptr(), _mm256_permutevar8x32_ps(values.0, order)) }
    }

    #[inline(always)]
    fn pack_ints(self, values: Ints, mask: Mask, out: &mut [u32; WIDTH]) {
        let order = self.load_ints(&PACK.0[mask % 256]).0;
        let out = out.as_mut_ptr().cast();
        // SAFETY: AVX2 is present, and the reference covers the 32 bytes that are written.
        unsafe { _mm256_storeu_si256(out, _mm256_permutevar8x32_epi32(values.0, order)) }
    }
}
