use flockwork_spatial::{Lanes, WideBool, WideFloat, WideInt, WideVec3};

use super::WideView;
use crate::math::TINY;
use crate::snapshot::{BoidState, Essentials};
use crate::steering::NeighborData;
use crate::steering::pair::directions_apart;

/// The boids in all the lanes, and one neighbor. What a behavior does not ask for is never computed.
pub struct WidePair<'a, L: Lanes, O: NeighborData = ()> {
    pub(crate) boids: &'a WideView<'a, L>,
    pub(crate) neighbor: &'a BoidState,
    pub(crate) other: &'a O::Value,
    pub(crate) profiles: &'a [Essentials],
    /// Whether the neighbor may lie across the seam of a wrapped world.
    pub(crate) wraps: bool,
    pub(crate) distance_squared: WideFloat<L>,
    pub(crate) is_seen: WideBool<L>,
}

impl<'a, L: Lanes, O: NeighborData> WidePair<'a, L, O> {
    /// The boids that are being steered.
    #[inline(always)]
    pub fn boids(&self) -> &'a WideView<'a, L> {
        self.boids
    }

    /// The neighbor, which is the same for all lanes.
    #[inline(always)]
    pub fn neighbor(&self) -> &'a BoidState {
        self.neighbor
    }

    /// The neighbor's [`Other`](super::WideBehavior::Other) component.
    #[inline(always)]
    pub fn other(&self) -> &'a O::Value {
        self.other
    }

    /// The offset from each boid to the neighbor, the shortest way in a wrapped world.
    #[inline(always)]
    pub fn offset(&self) -> WideVec3<L> {
        let direct = WideVec3::splat(self.neighbor.position()) - self.boids.position();
        if self.wraps { self.boids.boids.context.period.shortest_wide(direct) } else { direct }
    }

    /// The squared length of the offset, which the search has computed already.
    #[inline(always)]
    pub fn distance_squared(&self) -> WideFloat<L> {
        self.distance_squared
    }

    /// The length of the offset.
    #[inline(always)]
    pub fn distance(&self) -> WideFloat<L> {
        self.distance_squared.sqrt()
    }

    /// The unit vector toward the neighbor. Two boids at one point get opposite directions, drawn
    /// from the seed and their ids.
    #[inline(always)]
    pub fn direction(&self) -> WideVec3<L> {
        let direction = self.offset() * self.distance().recip();
        let coincide = self.distance_squared.cmple(TINY * TINY);
        if !coincide.any() {
            return direction;
        }
        let (states, context) = (self.boids.boids.states, self.boids.boids.context);
        let id = |lane: usize| states.get(lane).unwrap_or(self.neighbor).id();
        let apart = directions_apart(coincide.to_bits(), &id, self.neighbor.id(), context);
        coincide.select(apart.load(), direction)
    }

    /// `1 - (distance / range)²`: a weight that fades from 1 to 0 at the edge of the rule's range,
    /// so that a neighbor's coming and going causes no jolt.
    #[inline(always)]
    pub fn closeness(&self) -> WideFloat<L> {
        1.0 - self.distance_squared * self.boids.per_range_squared
    }

    /// `weight` in the lanes that see the neighbor, and 0 in the others.
    #[inline(always)]
    pub fn if_seen(&self, weight: WideFloat<L>) -> WideFloat<L> {
        weight.or_zero_unless(self.is_seen)
    }

    /// The lanes whose boid is in the neighbor's flock, or like the neighbor in none.
    #[inline(always)]
    pub fn same_flock(&self) -> WideBool<L> {
        let group = |boid: &BoidState| self.profiles[boid.profile as usize].group;
        let groups = WideInt::from_fn(|lane| self.boids.boids.states.get(lane).map_or(0, group));
        groups.cmpeq(group(self.neighbor))
    }
}
