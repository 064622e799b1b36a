//! Turning verdicts into lists.
//!
//! Most of the search's filters first note a verdict on everything and then pack the list, since a
//! processor overlaps more turns of two short loops than of one long one.

use crate::buffer::grow;
use crate::simd::{Lanes, WideInt};

/// Writes `first + lane` to the start of `list` for each lane that has its bit set, for each `first`
/// and its bits among `vectors`. Returns how many numbers that makes.
#[inline(always)]
pub(super) fn pack<L: Lanes>(
    vectors: impl ExactSizeIterator<Item = (u32, u32)>,
    list: &mut Vec<u32>,
) -> usize {
    let (count, mut len) = (vectors.len(), 0);
    let list = grow(list, count.checked_mul(L::COUNT).expect("the vectors are in memory"));
    for (first, bits) in vectors.take(count) {
        let bits = bits & ((1 << L::COUNT) - 1);
        debug_assert!(len + L::COUNT <= list.len());
        #[expect(unsafe_code, reason = "a bounds check would be a third of this loop")]
        // SAFETY: the list has a whole vector of room for each turn, and no turn uses up more.
        let room = unsafe { list.get_unchecked_mut(len..len + L::COUNT) };
        WideInt::<L>::numbers_of_bits(bits, WideInt::splat(first)).store(room);
        len += bits.count_ones() as usize;
    }
    len
}
