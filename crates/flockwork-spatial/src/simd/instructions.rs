//! Choosing an instruction set, and running code on it.

use super::Lanes;
use super::backend::{self, Backend};

/// Which instructions the tick may use. Results are the same with all of them.
///
/// An instruction set that the processor lacks stands for the best lesser one that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Simd {
    /// The best that this processor has, detected at run time.
    #[default]
    Detect,
    /// Only those that every processor of the compilation target has: SSE2 on x86-64, NEON on
    /// 64-bit ARM, and on wasm whatever the build has enabled. They have 4 lanes.
    Portable,
    /// SSE4.2 on x86, with 4 lanes.
    Sse4_2,
    /// AVX2 on x86, with 8 lanes.
    Avx2,
    /// AVX-512 on x86, as of Ice Lake and Zen 4, with 16 lanes.
    Avx512,
}

impl Simd {
    /// The name of the instruction set that this choice gives on this processor.
    pub fn name(self) -> &'static str {
        match (self, self.instructions().0) {
            (_, Self::Avx512) => "avx512",
            (_, Self::Avx2) => "avx2",
            (_, Self::Sse4_2) => "sse4.2",
            (Self::Detect, _) if cfg!(target_feature = "neon") => "neon",
            (Self::Detect, _) if cfg!(target_feature = "simd128") => "simd128",
            _ => "portable",
        }
    }

    /// The instruction sets that this processor has, from [`Portable`](Self::Portable) to the best.
    pub fn available() -> impl Iterator<Item = Self> {
        [Self::Portable, Self::Sse4_2, Self::Avx2, Self::Avx512]
            .into_iter()
            .filter(|&simd| simd.instructions().0 == simd)
    }

    /// What this choice comes to on this processor.
    #[inline]
    pub fn instructions(self) -> Instructions {
        #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
        {
            let found = fearless_simd::Level::new();
            let has_avx2 = found.as_avx2().is_some();
            let has_avx512 =
                found.as_avx512().is_some() || cfg!(feature = "emulate-avx512") && has_avx2;
            match self {
                Self::Detect | Self::Avx512 if has_avx512 => return Instructions(Self::Avx512),
                Self::Detect | Self::Avx512 | Self::Avx2 if has_avx2 => {
                    return Instructions(Self::Avx2);
                }
                Self::Portable => {}
                _ if found.as_sse4_2().is_some() => return Instructions(Self::Sse4_2),
                _ => {}
            }
        }
        Instructions(Self::Portable)
    }
}

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instructions(Simd);

impl Default for Instructions {
    fn default() -> Self {
        Simd::Detect.instructions()
    }
}

/// Code that is compiled once for each instruction set. `run`, and all that it passes wide values
/// to, must be `#[inline(always)]`: only inlined code is compiled with the wider instructions.
pub trait Kernel {
    /// What it returns.
    type Output;

    /// Does the work, with the instructions of `L`.
    fn run<L: Lanes>(self) -> Self::Output;
}

impl Instructions {
    /// The number of lanes.
    #[inline]
    pub fn lanes(self) -> usize {
        match self.0 {
            Simd::Avx512 => 16,
            Simd::Avx2 => 8,
            _ => 4,
        }
    }

    /// Runs `kernel` with these instructions.
    #[inline(always)]
    pub fn dispatch<K: Kernel>(self, kernel: K) -> K::Output {
        #[inline(always)]
        fn run<L: Lanes, K: Kernel>(kernel: K) -> K::Output {
            L::apart(
                #[inline(always)]
                || kernel.run::<L>(),
            )
        }
        #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
        match self.0 {
            Simd::Avx512 => return run::<backend::Avx512, K>(kernel),
            Simd::Avx2 => return run::<backend::Avx2, K>(kernel),
            Simd::Sse4_2 => return run::<backend::Sse4, K>(kernel),
            Simd::Detect | Simd::Portable => {}
        }
        run::<backend::Baseline, K>(kernel)
    }

    /// Runs plain code that the compiler can vectorize by itself, with AVX2 if these include it.
    /// Mark the closure and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(all(any(target_arch = "x86", target_arch = "x86_64"), target_feature = "sse2"))]
        if matches!(self.0, Simd::Avx2 | Simd::Avx512) {
            return backend::Avx2::apart(work);
        }
        backend::Baseline::apart(work)
    }
}
