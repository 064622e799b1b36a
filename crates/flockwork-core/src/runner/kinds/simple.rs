use std::marker::PhantomData;

use super::{BehaviorKind, Call};
use crate::runner::packet::SortedPairs;
use crate::runner::states::LaneStates;
use crate::snapshot::lanes_of;
use crate::steering::SimpleBehavior;
use crate::steering::wishes::Wishes;

/// Runs a [`SimpleBehavior`], one boid after another.
pub struct SimpleKind<B>(PhantomData<B>);

impl<B> Default for SimpleKind<B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<B: SimpleBehavior> BehaviorKind for SimpleKind<B> {
    type Behavior = B;

    #[inline]
    fn steer(
        &self,
        call: &Call<B>,
        mut states: LaneStates<B>,
        _: &mut SortedPairs,
        column: &mut Wishes,
    ) -> usize {
        for lane in lanes_of(call.boids.lanes) {
            call.decide(lane, &mut states, column, |boid, state| call.behavior.steer(boid, state));
        }
        0
    }
}
