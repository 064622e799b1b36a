//! Numbers side by side in the lanes of a vector, on whatever instructions the processor has.
//!
//! Code is written once against [`Lanes`], and compiled for all [`Instructions`]. Every set does the
//! same IEEE operations in each lane and never fuses a multiply with an add, so all give the same
//! bits.

mod backend;
mod float;
mod instructions;
mod int;
mod lane_vectors;
mod mask;
mod vec3;

pub use self::backend::{Lanes, MOST_LANES, OneLane};
pub use self::float::{LaneArray, WideFloat};
pub use self::instructions::{Instructions, Kernel, Simd};
pub use self::int::WideInt;
pub use self::lane_vectors::LaneVectors;
pub use self::mask::{Select, WideBool};
pub use self::vec3::WideVec3;

const LINE: usize = 64;

/// Starts to fetch `items[index]` into the cache, on processors that can be asked to. Any index is
/// harmless.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let start = items.as_ptr().wrapping_add(index).cast::<i8>();
    (0..size_of::<T>().div_ceil(LINE))
        .for_each(|line| prefetch_line(start.wrapping_add(line * LINE)));
    if align_of::<T>() < size_of::<T>().min(LINE) {
        prefetch_line(start.wrapping_add(size_of::<T>() - 1));
    }
}

/// Where the caller keeps a cache line for each slot, which the search fetches for it in good time.
#[derive(Clone, Copy, Debug)]
pub struct RowAddress {
    first: usize,
    stride: usize,
}

impl RowAddress {
    /// The `rows`, by slot.
    #[inline]
    pub fn of<T>(rows: &[T]) -> Self {
        const { assert!(size_of::<T>() == LINE) };
        Self { first: rows.as_ptr().addr(), stride: LINE }
    }

    #[inline(always)]
    pub(crate) fn prefetch(self, slot: usize) {
        prefetch_line(std::ptr::without_provenance(
            self.first.wrapping_add(slot.wrapping_mul(self.stride)),
        ));
    }
}

impl Default for RowAddress {
    /// Without rows, one line is fetched again and again, which costs less than a branch.
    fn default() -> Self {
        static ANY: u8 = 0;
        Self { first: std::ptr::from_ref(&ANY).addr(), stride: 0 }
    }
}

#[inline(always)]
fn prefetch_line(address: *const i8) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "an intrinsic")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch of any address is harmless.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
    let _ = address;
}
