//! Reading the lists that a search has made.

use super::Places;
use crate::BLOCK;

/// The neighbors of each member of a block, under one request.
#[derive(Clone, Copy, Debug)]
pub struct Answers<'a> {
    pub(super) places: &'a Places,
    pub(super) slots: &'a [u32],
    pub(super) distances_squared: &'a [f32],
    pub(super) points: usize,
}

impl<'a> Answers<'a> {
    /// The neighbors of `member`. One that did not ask has none.
    #[inline(always)]
    pub fn of(&self, member: usize) -> Neighbors<'a> {
        let places = self.places;
        let list = if places.answered.contains(member) {
            places.lists[member % BLOCK].clone()
        } else {
            0..0
        };
        Neighbors {
            slots: &self.slots[list.clone()],
            distances_squared: &self.distances_squared[list],
            points: self.points,
        }
    }
}

/// The neighbors of one point, in slot order. The point itself is not among them.
#[derive(Clone, Copy, Debug)]
pub struct Neighbors<'a> {
    slots: &'a [u32],
    distances_squared: &'a [f32],
    /// Every slot is below this.
    points: usize,
}

impl<'a> Neighbors<'a> {
    /// How many there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Each neighbor's slot and squared distance.
    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, f32)> + use<'a> {
        self.slots
            .iter()
            .zip(self.distances_squared)
            .map(|(&slot, &distance)| (slot as usize, distance))
    }

    /// Like [`iter`](Self::iter), also giving each neighbor's item from `items`, which are in slot
    /// order. One bounds check serves them all.
    ///
    /// # Panics
    /// If there are fewer items than points in the index.
    #[inline(always)]
    #[expect(unsafe_code, reason = "a check per pair costs a tenth of a behavior's time")]
    pub fn with<'b, T>(
        &self,
        items: &'b [T],
    ) -> impl Iterator<Item = (usize, &'b T, f32)> + use<'a, 'b, T> {
        assert!(items.len() >= self.points, "every point has an item");
        self.iter().map(move |(slot, distance)| {
            debug_assert!(slot < items.len());
            // SAFETY: an answered list was made in the last run, from slots of that run's index,
            // and `points` is the size of that index.
            (slot, unsafe { items.get_unchecked(slot) }, distance)
        })
    }
}
