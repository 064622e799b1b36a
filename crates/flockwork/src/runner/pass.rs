//! The rules of one pass, split into what boids share and the numbers that ride in lanes.

use flockwork_spatial::{Groups, Sight};

use crate::tasks::CHUNK;

/// What must be the same for boids to be steered together.
pub(crate) struct SharedRule<B> {
    pub behavior: B,
    pub priority: Option<u8>,
    /// The key tells the rule from a boid's others for this behavior.
    pub key: u32,
    /// The flocks that it sees, if it looks for neighbors.
    pub groups: Option<Groups>,
}

impl<B> SharedRule<B> {
    /// Whether all but the behavior is the same.
    #[inline(always)]
    pub fn is_like(&self, priority: Option<u8>, key: u32, groups: &Option<Groups>) -> bool {
        self.priority == priority && self.key == key && self.groups == *groups
    }
}

/// The rule of the boids of one profile.
#[derive(Clone, Copy)]
pub(crate) struct RuleNumbers {
    /// Where the rest of the rule is, or [`NO_RULE`].
    pub shared: u32,
    pub weight: f32,
    /// For a behavior that needs no neighbors, it has the perception range.
    pub sight: Sight,
}

pub(super) const NO_RULE: u32 = u32::MAX;

/// Marks a place among [`Pass::of_boids`], as opposed to [`Pass::of_flocks`].
pub(super) const OF_BOID: u32 = 1 << 31;

impl RuleNumbers {
    pub const NONE: Self = Self { shared: NO_RULE, weight: 0.0, sight: Sight::new(1.0) };
}

pub(crate) struct Pass<B> {
    pub by_profile: Vec<RuleNumbers>,
    pub of_flocks: Vec<SharedRule<B>>,
    /// The rules that differ from their flock's, in a list for each chunk of individual profiles.
    pub of_boids: Vec<Vec<SharedRule<B>>>,
}

impl<B> Default for Pass<B> {
    fn default() -> Self {
        Self { by_profile: Vec::new(), of_flocks: Vec::new(), of_boids: Vec::new() }
    }
}

impl<B> Pass<B> {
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
