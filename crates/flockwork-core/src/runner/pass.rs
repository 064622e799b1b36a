//! The rules of one pass, split into what boids share and the numbers that ride in lanes.

use flockwork_spatial::{Groups, Sight};

use super::packet::Block;
use crate::tasks::CHUNK;

/// What must be the same for boids to be steered together.
pub struct SharedRule<B> {
    /// The behavior, prepared for this tick.
    pub behavior: B,
    /// The priority, if the rule has one.
    pub priority: Option<u8>,
    /// The key tells the rule from a boid's others for this behavior.
    pub key: u32,
    /// The flocks that it sees, if it looks for neighbors.
    pub groups: Option<Groups>,
}

impl<B> SharedRule<B> {
    /// Whether all but the behavior is the same.
    #[inline(always)]
    pub(crate) fn is_like(&self, priority: Option<u8>, key: u32, groups: &Option<Groups>) -> bool {
        self.priority == priority && self.key == key && self.groups == *groups
    }
}

/// The rule of the boids of one profile.
#[derive(Clone, Copy, PartialEq)]
pub struct RuleNumbers {
    /// Where the rest of the rule is, if there is one. [`Pass::shared`] finds it.
    pub shared: u32,
    /// The rule's weight.
    pub weight: f32,
    /// For a behavior that needs no neighbors, it has the perception range.
    pub sight: Sight,
}

pub(super) const NO_RULE: u32 = u32::MAX;

/// Marks a place among [`Pass::of_boids`], as opposed to [`Pass::of_flocks`].
pub(super) const OF_BOID: u32 = 1 << 31;

impl RuleNumbers {
    pub(crate) const NONE: Self = Self { shared: NO_RULE, weight: 0.0, sight: Sight::new(1.0) };
}

/// One rule of a behavior for each profile. A boid with several rules of the behavior has one in each pass.
pub struct Pass<B> {
    /// The rule of each profile.
    pub by_profile: Vec<RuleNumbers>,
    /// The rule of each [kin](crate::snapshot::Snapshot::kin_of), if all its profiles have the same.
    pub(super) by_kin: Vec<Option<RuleNumbers>>,
    pub(super) of_flocks: Vec<SharedRule<B>>,
    /// The rules that differ from their flock's, in a list for each chunk of individual profiles.
    pub(super) of_boids: Vec<Vec<SharedRule<B>>>,
}

impl<B> Default for Pass<B> {
    fn default() -> Self {
        Self {
            by_profile: Vec::new(),
            by_kin: Vec::new(),
            of_flocks: Vec::new(),
            of_boids: Vec::new(),
        }
    }
}

impl<B> Pass<B> {
    /// The rule of all the boids of `block`, if they are known to have the same.
    #[inline(always)]
    pub(super) fn numbers_of_all(&self, block: &Block) -> Option<RuleNumbers> {
        match block.only_profile {
            Some(profile) => Some(self.by_profile[profile]),
            None => self.by_kin[block.only_kin?],
        }
    }

    /// The rule at a place that [`RuleNumbers::shared`] gives.
    #[inline(always)]
    pub fn shared(&self, place: u32) -> Option<&SharedRule<B>> {
        if place & OF_BOID == 0 {
            return self.of_flocks.get(place as usize);
        }
        let place = (place ^ OF_BOID) as usize;
        self.of_boids.get(place / CHUNK)?.get(place % CHUNK)
    }
}
