use bevy_ecs::prelude::*;
use flockwork_spatial::{MOST_LANES, Neighbors, Subset};

use super::others::Others;
use super::{BehaviorKind, Call};
use crate::runner::packet::SortedPairs;
use crate::runner::states::LaneStates;
use crate::snapshot::{Snapshot, lanes_of};
use crate::steering::wishes::Wishes;
use crate::steering::{NeighborBehavior, NeighborData, Pair};
use crate::{BoidSettings, Perception};

/// Runs a [`NeighborBehavior`], one pair after another.
pub struct NeighborKind<B: NeighborBehavior>(Others<B::Other>);

impl<B: NeighborBehavior> Default for NeighborKind<B> {
    fn default() -> Self {
        Self(Others::default())
    }
}

impl<B: NeighborBehavior> BehaviorKind for NeighborKind<B> {
    type Behavior = B;
    const NEEDS_NEIGHBORS: bool = true;
    const READS_COMPONENTS: bool = B::Other::NOTHING.is_none();

    #[inline]
    fn query(behavior: &B, settings: &BoidSettings) -> Option<Perception> {
        Some(behavior.query(settings))
    }

    fn prepare(&mut self, world: &World, snapshot: &Snapshot) {
        self.0.read(world, snapshot);
    }

    fn among(&self, _: &B) -> Option<&Subset> {
        self.0.present.as_ref()
    }

    fn steer(
        &self,
        call: &Call<B>,
        mut states: LaneStates<B>,
        lists: &mut SortedPairs,
        column: &mut Wishes,
    ) -> usize {
        let (lists, pairs) = lists.of(call.packet, call.sensed);
        let context = call.boids.context;
        context.instructions.run(
            #[inline(always)]
            || {
                // Finalizing is a long chain of roots and divisions. In a loop of its own, several
                // overlap.
                let (mut gathered, mut count) = ([const { None }; MOST_LANES], 0);
                for lane in lanes_of(call.boids.lanes) {
                    let neighbors = lists.of(lane, pairs);
                    count += neighbors.len();
                    gathered[lane] = Some(if !pairs.wraps() {
                        self.gather::<false>(call, lane, neighbors)
                    } else {
                        self.gather::<true>(call, lane, neighbors)
                    });
                }
                for (lane, gathered) in gathered.into_iter().enumerate() {
                    let Some(gathered) = gathered else { continue };
                    call.decide(lane, &mut states, column, |boid, state| {
                        call.behavior.finalize(boid, state, gathered)
                    });
                }
                count
            },
        )
    }
}

impl<B: NeighborBehavior> NeighborKind<B> {
    #[inline(always)]
    fn gather<const WRAPS: bool>(
        &self,
        call: &Call<B>,
        lane: usize,
        neighbors: Neighbors,
    ) -> B::Accumulator {
        let Snapshot { boids, essentials, context, .. } = call.packet.snapshot;
        let (boid, boids, period) = (&call.boids.view(lane), &boids[..], context.period);
        let per_range_squared = 1.0 / (boid.range() * boid.range());
        let mut accumulator = call.behavior.init(boid);
        for (slot, distance_squared) in neighbors.iter() {
            let (neighbor, Some(other)) = (&boids[slot], self.0.get(slot)) else { continue };
            let offset = boid.direct_offset(neighbor);
            let pair = Pair {
                boid,
                neighbor,
                other,
                profiles: essentials,
                offset: if WRAPS { period.shortest(offset) } else { offset },
                distance_squared,
                per_range_squared,
            };
            call.behavior.execute(&pair, &mut accumulator);
        }
        accumulator
    }
}
