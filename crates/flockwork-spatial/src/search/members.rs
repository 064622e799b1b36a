use crate::BLOCK;

/// A set of a block's members, each numbered by its slot's distance from the block's first.
/// Iterating gives the numbers in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Members(u32);

const _: () = assert!(BLOCK == u32::BITS as usize);

impl Members {
    /// No one.
    pub const NONE: Self = Self(0);

    /// The whole of a block of `count` points.
    #[inline(always)]
    pub fn all(count: usize) -> Self {
        Self(((1_u64 << count.min(BLOCK)) - 1) as u32)
    }

    /// Those for whom `keep` holds. It is asked about every number below [`BLOCK`], so that the
    /// compiler can ask about several at once.
    #[inline(always)]
    #[must_use]
    pub fn such_that(self, keep: impl Fn(usize) -> bool) -> Self {
        Self(self.0 & (0..BLOCK).fold(0, |bits, member| bits | u32::from(keep(member)) << member))
    }

    /// Those who are not among `others`.
    #[inline(always)]
    #[must_use]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// Those who are in either set.
    #[inline(always)]
    #[must_use]
    pub fn with(self, others: Self) -> Self {
        Self(self.0 | others.0)
    }

    /// Whether `member` is in the set.
    #[inline(always)]
    pub fn contains(self, member: usize) -> bool {
        member < BLOCK && self.0 >> member & 1 != 0
    }

    /// Whether the set has no members.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub(super) fn insert(&mut self, member: usize) {
        self.0 |= 1 << member;
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, member: usize) {
        self.0 &= !(1 << member);
    }
}

impl Iterator for Members {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let member = self.0.trailing_zeros() as usize;
            self.0 &= self.0 - 1;
            member
        })
    }
}
