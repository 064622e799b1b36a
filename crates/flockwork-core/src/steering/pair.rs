use glam::{Vec3, Vec3A};

use super::{BoidState, BoidView, NeighborData};
use crate::math::TINY;
use crate::snapshot::{Essentials, LaneVectors, TickContext, lanes_of};
use crate::{BoidId, Random};

/// A boid and one of its neighbors. What a behavior does not ask for is never computed.
pub struct Pair<'a, O: NeighborData = ()> {
    pub(crate) boid: &'a BoidView<'a>,
    pub(crate) neighbor: &'a BoidState,
    pub(crate) other: &'a O::Value,
    pub(crate) profiles: &'a [Essentials],
    pub(crate) offset: Vec3,
    pub(crate) distance_squared: f32,
    pub(crate) per_range_squared: f32,
}

impl<'a, O: NeighborData> Pair<'a, O> {
    /// The boid that is being steered.
    #[inline]
    pub fn boid(&self) -> &'a BoidView<'a> {
        self.boid
    }

    /// The neighbor.
    #[inline]
    pub fn neighbor(&self) -> &'a BoidState {
        self.neighbor
    }

    /// The neighbor's [`Other`](super::NeighborBehavior::Other) component.
    #[inline]
    pub fn other(&self) -> &'a O::Value {
        self.other
    }

    /// From the boid to the neighbor, the shortest way in a wrapped world.
    #[inline]
    pub fn offset(&self) -> Vec3 {
        self.offset
    }

    /// The squared length of the offset, which the search has computed already.
    #[inline]
    pub fn distance_squared(&self) -> f32 {
        self.distance_squared
    }

    /// The length of the offset.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance_squared.sqrt()
    }

    /// The unit vector toward the neighbor. Two boids at one point get opposite directions, drawn
    /// from the seed and their ids.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        if self.distance_squared > TINY * TINY {
            (Vec3A::from(self.offset) * self.distance().recip()).into()
        } else {
            direction_apart(self.boid.id(), self.neighbor.id(), self.boid.context)
        }
    }

    /// `1 - (distance / range)²`: a weight that fades from 1 to 0 at the edge of the rule's range,
    /// so that a neighbor's coming and going causes no jolt.
    #[inline]
    pub fn closeness(&self) -> f32 {
        1.0 - self.distance_squared * self.per_range_squared
    }

    /// Whether the two are in one flock, or both in none.
    #[inline]
    pub fn same_flock(&self) -> bool {
        let group = |boid: &BoidState| self.profiles[boid.profile as usize].group;
        group(self.boid) == group(self.neighbor)
    }
}

/// The direction from one boid to another at the same point. It is drawn from the seed and the two
/// ids, and is the opposite for the other boid.
#[cold]
pub fn direction_apart(from: BoidId, to: BoidId, context: &TickContext) -> Vec3 {
    let key = [context.seed, from.min(to).0, from.max(to).0];
    let direction = Random::keyed(key).direction(context.space);
    if from < to { direction } else { -direction }
}

/// [`direction_apart`] from the boids in `lanes`, whose ids `from` gives.
#[cold]
pub(crate) fn directions_apart(
    lanes: u32,
    from: &dyn Fn(usize) -> BoidId,
    to: BoidId,
    context: &TickContext,
) -> LaneVectors {
    let mut directions = LaneVectors::default();
    for lane in lanes_of(lanes) {
        directions.set(lane, direction_apart(from(lane), to, context));
    }
    directions
}
