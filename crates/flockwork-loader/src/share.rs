//! Setting up only some of a scenario's boids.

use std::ops::Range;

use flockwork::Random;

use crate::error::Error;

/// Which of a scenario's boids a world gets: by default all, or else one of several equal shares.
#[derive(Clone, Copy, Debug)]
pub struct Share {
    index: usize,
    count: usize,
    /// Makes the error for a feature that needs all the boids. It is `None` for the whole.
    refusal: Option<fn(&str) -> Error>,
}

impl Default for Share {
    fn default() -> Self {
        Self { index: 0, count: 1, refusal: None }
    }
}

impl Share {
    /// The share numbered `index` out of `count`. If there are several, `refusal` is given the
    /// description of any feature that needs all the boids in one world, and words the error.
    pub fn new(index: usize, count: usize, refusal: fn(&str) -> Error) -> Self {
        Self { index, count, refusal: (count > 1).then_some(refusal) }
    }

    /// Refuses `feature` unless the world gets all the boids.
    pub fn require_whole(self, feature: &str) -> Result<(), Error> {
        self.refusal.map_or(Ok(()), |refusal| Err(refusal(feature)))
    }

    /// The number of shares in all.
    pub fn count(self) -> usize {
        self.count
    }

    /// Whether the boid with this number belongs to the share.
    pub(crate) fn contains(self, number: u64) -> bool {
        // The number is hashed because ids may have a pattern, such as all being even.
        self.count == 1 || Random::keyed([number]).bits() % self.count as u64 == self.index as u64
    }

    /// The share's part of a run of consecutive ids.
    pub(crate) fn of_ids(self, ids: Range<u64>) -> impl Iterator<Item = u64> {
        (ids.start + self.index as u64..ids.end).step_by(self.count)
    }
}
