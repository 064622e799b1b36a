use std::marker::PhantomData;

use super::{BehaviorKind, Call};
use crate::runner::packet::SortedPairs;
use crate::snapshot::lanes_of;
use crate::steering::SimpleBehavior;
use crate::steering::columns::Column;

/// Runs a [`SimpleBehavior`], one boid after another.
pub(crate) struct SimpleKind<B>(PhantomData<B>);

impl<B> Default for SimpleKind<B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<B: SimpleBehavior> BehaviorKind for SimpleKind<B> {
    type Behavior = B;

    #[inline]
    fn steer(&self, call: &Call<B>, _: &mut SortedPairs, column: &mut Column) -> usize {
        for lane in lanes_of(call.boids.lanes) {
            call.decide(lane, column, |boid, state| call.behavior.steer(boid, state));
        }
        0
    }
}
