use std::marker::PhantomData;

use super::{BehaviorKind, Call};
use crate::runner::packet::{Packet, SortedPairs};
use crate::runner::ray_buffer::RayBuffer;
use crate::runner::states::LaneStates;
use crate::snapshot::lanes_of;
use crate::steering::wishes::Wishes;
use crate::steering::{Accumulator, BoidView, RayBehavior, Rays};
use crate::tasks::blocks_per_task;

/// Runs a [`RayBehavior`], one boid after another.
pub struct RayKind<B>(PhantomData<B>);

impl<B> Default for RayKind<B> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<B: RayBehavior> BehaviorKind for RayKind<B> {
    type Behavior = B;
    const CASTS_RAYS: bool = true;

    fn ray_count(behavior: &B) -> usize {
        behavior.ray_count()
    }

    #[inline(always)]
    fn cast(behavior: &B, boid: &BoidView, rays: &mut Rays) {
        behavior.rays(boid, rays);
    }

    #[inline]
    fn steer(
        &self,
        call: &Call<B>,
        mut states: LaneStates<B>,
        _: &mut SortedPairs,
        column: &mut Wishes,
    ) -> usize {
        let (behavior, &Packet { world, snapshot, block, first, .. }) =
            (call.behavior, call.packet);
        let (task, slots) =
            (block.number / blocks_per_task(&snapshot.index), snapshot.index.block(block.number));
        let (casts, starts) = world.resource::<RayBuffer>().of_block(task, &slots, call.sensed);
        for lane in lanes_of(call.boids.lanes) {
            call.decide(lane, &mut states, column, |boid, state| {
                let (mut hits, mut misses) = <(B::Hits, B::Misses)>::init();
                for cast in &casts[starts[first + lane] as usize..starts[first + lane + 1] as usize]
                {
                    match cast.hit() {
                        Some(hit) => behavior.on_hit(boid, cast.ray(), hit, &mut hits),
                        None => behavior.on_miss(boid, cast.ray(), &mut misses),
                    }
                }
                behavior.finalize(boid, state, hits, misses)
            });
        }
        0
    }
}
