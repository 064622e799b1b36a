use std::ops::Add;

use super::{Lanes, MOST_LANES, WideBool};

/// A whole number below 2^31 in each lane, such as a slot, a group or a count.
#[derive(Clone, Copy)]
pub struct WideInt<L: Lanes>(L::Int);

/// The places of the bits that are set in each byte.
static SET_BITS: [[u8; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0_usize);
    while byte < 256 {
        let (mut bits, mut count) = (byte, 0);
        while bits != 0 {
            table[byte][count] = bits.trailing_zeros() as u8;
            (bits, count) = (bits & (bits - 1), count + 1);
        }
        byte += 1;
    }
    table
};

impl<L: Lanes> WideInt<L> {
    /// `value` in every lane.
    #[inline(always)]
    pub fn splat(value: u32) -> Self {
        Self(L::splat_int(value))
    }

    /// `first`, `first + 1` and so on.
    #[inline(always)]
    pub fn counting_from(first: u32) -> Self {
        Self::load(&[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]) + first
    }

    /// What `value` returns for each lane.
    #[inline(always)]
    pub fn from_fn(mut value: impl FnMut(usize) -> u32) -> Self {
        let mut values = [0; MOST_LANES];
        for (lane, place) in values[..L::COUNT].iter_mut().enumerate() {
            *place = value(lane);
        }
        Self::load(&values)
    }

    /// The first of `values`, one for each lane.
    #[inline(always)]
    pub fn load(values: &[u32]) -> Self {
        Self(L::load_ints(values))
    }

    /// Overwrites the first of `values`, one for each lane.
    #[inline(always)]
    pub fn store(self, values: &mut [u32]) {
        L::store_ints(self.0, values);
    }

    /// The higher of the two.
    #[inline(always)]
    pub(crate) fn max(self, other: Self) -> Self {
        Self(L::max_ints(self.0, other.0))
    }

    /// The lanes in which `self < other`.
    #[inline(always)]
    pub fn cmplt(self, other: Self) -> WideBool<L> {
        WideBool(L::lt_ints(self.0, other.0))
    }

    /// The lanes that hold `value`.
    #[inline(always)]
    pub fn cmpeq(self, value: u32) -> WideBool<L> {
        WideBool(L::eq_ints(self.0, L::splat_int(value)))
    }

    /// Adds 1 in the lanes of `mask`.
    #[inline(always)]
    pub fn count(&mut self, mask: WideBool<L>) {
        self.0 = L::count(self.0, mask.0);
    }

    /// The lanes that share a bit with `bits`.
    #[inline(always)]
    pub fn overlaps(self, bits: u32) -> WideBool<L> {
        !Self(L::and_ints(self.0, L::splat_int(bits))).cmpeq(0)
    }

    /// `1 << (self % 32)`.
    #[inline(always)]
    pub(crate) fn bit(self) -> Self {
        Self(L::shift_left(L::splat_int(1), L::and_ints(self.0, L::splat_int(31))))
    }

    /// `first + lane` for each lane of `mask`, followed by junk. `first` is the same in all lanes.
    #[inline(always)]
    pub(crate) fn numbers_of(mask: WideBool<L>, first: Self) -> Self {
        Self::numbers_of_bits(mask.to_bits(), first)
    }

    /// The same for the lanes whose `bits` are set.
    #[inline(always)]
    pub(crate) fn numbers_of_bits(bits: u32, first: Self) -> Self {
        // Only AVX-512 has one instruction for this.
        let lanes = match L::COUNT {
            ..=8 => Self::from_fn(|lane| SET_BITS[bits as usize % 256][lane % 8].into()),
            _ => Self::counting_from(0).compress(WideBool::from_bits(bits)),
        };
        Self(L::add_ints(lanes.0, first.0))
    }

    /// Moves the lanes of `mask` to the front, and leaves junk in the rest.
    #[inline(always)]
    pub(crate) fn compress(self, mask: WideBool<L>) -> Self {
        Self(L::compress_ints(self.0, mask.0))
    }
}

impl<L: Lanes> Add<u32> for WideInt<L> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: u32) -> Self {
        Self(L::add_ints(self.0, L::splat_int(other)))
    }
}
