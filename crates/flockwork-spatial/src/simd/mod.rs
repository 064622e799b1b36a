//! Eight lanes at a time, on AVX2 or on plain arrays.
//!
//! The search is written once against [`Lanes`]. Both implementations do the same IEEE operations
//! in the same order and never fuse a multiply with an add, so they give the same bits.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use std::ops::{Add, BitAnd, Mul, Sub};

use glam::Vec3;

use self::portable::Portable;

pub(crate) const WIDTH: usize = 8;

/// One bit per lane, in the low eight.
pub(crate) type Mask = usize;

/// Which instructions the search may use. Results are the same either way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Simd {
    /// The best that this processor has, detected at run time.
    #[default]
    Detect,
    /// Only those that every processor of the compilation target has.
    Portable,
}

impl Simd {
    /// The name of the instruction set that this choice gives on this processor.
    pub fn name(self) -> &'static str {
        struct Name;
        impl Kernel for Name {
            type Output = &'static str;
            fn run<L: Lanes>(self, _: L) -> &'static str {
                L::NAME
            }
        }
        self.dispatch(Name)
    }

    /// Runs `work` compiled for these instructions, as far as it is inlined: mark the closure and
    /// what it calls `#[inline(always)]`. Floating-point results are the same either way.
    #[doc(hidden)]
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        struct Closure<F>(F);
        impl<R, F: FnOnce() -> R> Kernel for Closure<F> {
            type Output = R;
            #[inline(always)]
            fn run<L: Lanes>(self, _: L) -> R {
                self.0()
            }
        }
        self.dispatch(Closure(work))
    }

    #[inline(always)]
    pub(crate) fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        #[cfg(target_arch = "x86_64")]
        if self == Self::Detect
            && let Some(avx2) = avx2::Avx2::detect()
        {
            return avx2.apart(
                #[inline(always)]
                || kernel.run(avx2),
            );
        }
        Portable.apart(
            #[inline(always)]
            || kernel.run(Portable),
        )
    }
}

/// Code to be compiled once per instruction set. `run`, and all that it passes its lanes to, must
/// be `#[inline(always)]`: only inlined code is compiled with the wider instructions.
pub(crate) trait Kernel {
    type Output;
    fn run<L: Lanes>(self, lanes: L) -> Self::Output;
}

/// Proof that an instruction set is present, and its operations. A comparison gives all ones in
/// the lanes where it holds.
pub(crate) trait Lanes: Copy {
    const NAME: &'static str;
    type Floats: Copy
        + Add<Output = Self::Floats>
        + Sub<Output = Self::Floats>
        + Mul<Output = Self::Floats>;
    type Ints: Copy + BitAnd<Output = Self::Ints>;

    /// Runs `work` as a function of its own, so that a hot loop has the registers to itself. Mark
    /// the closure `#[inline(always)]`.
    fn apart<R>(self, work: impl FnOnce() -> R) -> R;

    fn splat(self, value: f32) -> Self::Floats;
    fn load(self, values: &[f32; WIDTH]) -> Self::Floats;
    /// `a` where `a < b`, otherwise `b`.
    fn min(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    /// `a` where `a > b`, otherwise `b`.
    fn max(self, a: Self::Floats, b: Self::Floats) -> Self::Floats;
    fn abs(self, a: Self::Floats) -> Self::Floats;
    /// `a`, negated in the lanes where `sign` has its sign bit set.
    fn flip_sign(self, a: Self::Floats, sign: Self::Floats) -> Self::Floats;
    fn less(self, a: Self::Floats, b: Self::Floats) -> Self::Ints;
    fn at_most(self, a: Self::Floats, b: Self::Floats) -> Self::Ints;

    fn splat_int(self, value: u32) -> Self::Ints;
    fn load_ints(self, values: &[u32; WIDTH]) -> Self::Ints;
    /// Wraps on overflow, so subtracting a comparison counts the lanes where it holds.
    fn sub_ints(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    fn equal(self, a: Self::Ints, b: Self::Ints) -> Self::Ints;
    /// `1 << (a % 32)`.
    fn bit(self, a: Self::Ints) -> Self::Ints;
    /// The top bit of each lane.
    fn mask(self, a: Self::Ints) -> Mask;

    /// Moves the lanes chosen by `mask` to the front of `out`, and fills the rest with junk.
    fn pack(self, values: Self::Floats, mask: Mask, out: &mut [f32; WIDTH]);
    fn pack_ints(self, values: Self::Ints, mask: Mask, out: &mut [u32; WIDTH]);

    #[inline(always)]
    fn splat3(self, value: Vec3) -> [Self::Floats; 3] {
        [self.splat(value.x), self.splat(value.y), self.splat(value.z)]
    }

    /// Adds in the order of [`Vec3::dot`].
    #[inline(always)]
    fn dot(self, a: [Self::Floats; 3], b: [Self::Floats; 3]) -> Self::Floats {
        a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
    }

    /// `first`, `first + 1` and so on.
    #[inline(always)]
    fn count_from(self, first: u32) -> Self::Ints {
        const DOWN: [u32; WIDTH] = [0, !0, !1, !2, !3, !4, !5, !6];
        self.sub_ints(self.splat_int(first), self.load_ints(&DOWN))
    }

    /// The mask of the lanes that share a bit with `bits`.
    #[inline(always)]
    fn overlap(self, a: Self::Ints, bits: u32) -> Mask {
        self.mask(self.equal(a & self.splat_int(bits), self.splat_int(0))) ^ first_lanes(WIDTH)
    }
}

/// Starts to fetch `items[index]` into the cache, on processors that can be asked to. Any index is
/// harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    const LINE: usize = 64;
    let start = items.as_ptr().wrapping_add(index).cast::<i8>();
    (0..size_of::<T>().div_ceil(LINE))
        .for_each(|line| prefetch_line(start.wrapping_add(line * LINE)));
}

#[inline(always)]
fn prefetch_line(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "an intrinsic")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(address);
    }
    let _ = address;
}

/// The mask of the first `count` lanes.
#[inline(always)]
pub(crate) fn first_lanes(count: usize) -> Mask {
    (1 << count.min(WIDTH)) - 1
}

/// The eight values from `start` on.
#[inline(always)]
pub(crate) fn window<T>(values: &[T], start: usize) -> &[T; WIDTH] {
    values[start..start + WIDTH].try_into().expect("the slice has WIDTH values")
}

#[inline(always)]
pub(crate) fn window_mut<T>(values: &mut [T], start: usize) -> &mut [T; WIDTH] {
    (&mut values[start..start + WIDTH]).try_into().expect("the slice has WIDTH values")
}

/// # Safety
/// `start + WIDTH` must be at most `values.len()`.
#[inline(always)]
#[expect(unsafe_code, reason = "for the innermost loops")]
pub(crate) unsafe fn window_unchecked<T>(values: &[T], start: usize) -> &[T; WIDTH] {
    debug_assert!(start + WIDTH <= values.len());
    // SAFETY: the caller promises that the window lies within the slice.
    unsafe { &*values.as_ptr().add(start).cast() }
}

/// # Safety
/// `start + WIDTH` must be at most `values.len()`.
#[inline(always)]
#[expect(unsafe_code, reason = "for the innermost loops")]
pub(crate) unsafe fn window_unchecked_mut<T>(values: &mut [T], start: usize) -> &mut [T; WIDTH] {
    debug_assert!(start + WIDTH <= values.len());
    // SAFETY: the caller promises that the window lies within the slice.
    unsafe { &mut *values.as_mut_ptr().add(start).cast() }
}

#[repr(align(32))]
struct PackTable([[u32; WIDTH]; 256]);

/// For each mask, the numbers of its set bits in rising order.
static PACK: PackTable = {
    let mut table = [[0; WIDTH]; 256];
    let mut mask = 0_usize;
    while mask < 256 {
        let (mut rest, mut count) = (mask, 0);
        while rest != 0 {
            table[mask][count] = rest.trailing_zeros();
            rest &= rest - 1;
            count += 1;
        }
        mask += 1;
    }
    PackTable(table)
};
