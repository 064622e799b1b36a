use bevy_ecs::prelude::*;
use flockwork_spatial::{Kernel, Lanes, MOST_LANES, Pairs, Subset};

use super::others::Others;
use super::{BehaviorKind, Call};
use crate::runner::packet::SortedPairs;
use crate::runner::states::LaneStates;
use crate::snapshot::Snapshot;
use crate::steering::NeighborData;
use crate::steering::wishes::Wishes;
use crate::wide::{WideBehavior, WidePair, WideView};
use crate::{BoidSettings, Perception};

/// Runs a [`WideBehavior`], with one boid in each lane.
pub struct WideKind<B: WideBehavior>(Others<B::Other>);

impl<B: WideBehavior> Default for WideKind<B> {
    fn default() -> Self {
        Self(Others::default())
    }
}

impl<B: WideBehavior> BehaviorKind for WideKind<B> {
    type Behavior = B;
    const NEEDS_NEIGHBORS: bool = B::SEES_NEIGHBORS;
    const READS_COMPONENTS: bool = B::Other::NOTHING.is_none();

    #[inline]
    fn query(behavior: &B, settings: &BoidSettings) -> Option<Perception> {
        B::SEES_NEIGHBORS.then(|| behavior.query(settings))
    }

    #[inline]
    fn are_equal(one: &B, other: &B) -> bool {
        one == other
    }

    fn prepare(&mut self, world: &World, snapshot: &Snapshot) {
        self.0.read(world, snapshot);
    }

    fn among(&self, _: &B) -> Option<&Subset> {
        self.0.present.as_ref()
    }

    #[inline]
    fn steer(
        &self,
        call: &Call<B>,
        mut states: LaneStates<B>,
        _: &mut SortedPairs,
        column: &mut Wishes,
    ) -> usize {
        let pairs = B::SEES_NEIGHBORS.then(|| call.packet.search.pairs(call.sensed));
        states.change_all(
            call.boids.lanes,
            #[inline(always)]
            |states| {
                call.boids.context.instructions.dispatch(Steer {
                    call,
                    others: &self.0,
                    pairs,
                    states,
                    column,
                });
            },
        );
        pairs.map_or(0, |pairs| pairs.count()) * call.boids.lanes.count_ones() as usize
    }
}

struct Steer<'a, B: WideBehavior> {
    call: &'a Call<'a, B>,
    others: &'a Others<B::Other>,
    pairs: Option<Pairs<'a>>,
    states: &'a mut [B::State; MOST_LANES],
    column: &'a mut Wishes,
}

impl<B: WideBehavior> Kernel for Steer<'_, B> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { call, others, pairs, states, column } = self;
        // A copy is known not to change, so the compiler can take its branches out of the loop.
        let copy =
            (size_of::<B>() <= 64 && !std::mem::needs_drop::<B>()).then(|| call.behavior.clone());
        steer::<L, B>(
            copy.as_ref().unwrap_or(call.behavior),
            call,
            others,
            pairs,
            &mut states[..L::COUNT],
            column,
        );
    }
}

#[inline(always)]
fn steer<L: Lanes, B: WideBehavior>(
    behavior: &B,
    call: &Call<B>,
    others: &Others<B::Other>,
    pairs: Option<Pairs>,
    states: &mut [B::State],
    column: &mut Wishes,
) {
    let (snapshot, boids) = (
        call.packet.snapshot,
        &WideView::<L>::new(call.boids, call.packet.lanes, pairs, call.capped),
    );
    let start = behavior.init(boids);
    let accumulator = match pairs {
        Some(pairs) if B::SEES_NEIGHBORS && pairs.wraps() => {
            accumulate::<L, B, true>(behavior, boids, snapshot, others, pairs, start)
        }
        Some(pairs) if B::SEES_NEIGHBORS => {
            accumulate::<L, B, false>(behavior, boids, snapshot, others, pairs, start)
        }
        _ => start,
    };
    let result = behavior.finalize(boids, states, accumulator);
    call.store(result, column);
}

#[inline(always)]
fn accumulate<L: Lanes, B: WideBehavior, const WRAPS: bool>(
    behavior: &B,
    boids: &WideView<L>,
    snapshot: &Snapshot,
    others: &Others<B::Other>,
    pairs: Pairs,
    mut accumulator: B::Accumulator<L>,
) -> B::Accumulator<L> {
    let (all, profiles) = (&snapshot.boids[..], &snapshot.essentials[..]);
    for found in pairs.iter::<L>() {
        let (neighbor, Some(other)) = (&all[found.slot()], others.get(found.slot())) else {
            continue;
        };
        let (distance_squared, is_seen) = (found.distance_squared(), found.seen());
        let mut changed = accumulator;
        behavior.execute(
            &WidePair { boids, neighbor, other, profiles, wraps: WRAPS, distance_squared, is_seen },
            &mut changed,
        );
        accumulator =
            if B::ADDS_ONLY_IF_SEEN { changed } else { is_seen.select(changed, accumulator) };
    }
    accumulator
}
