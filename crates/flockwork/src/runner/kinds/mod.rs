//! What differs between the kinds of behavior.

mod constraint;
mod giants;
mod neighbor;
mod others;
mod ray;
mod simple;
mod team;
mod wide;

use bevy_ecs::prelude::*;
use flockwork_spatial::{LaneArray, Lanes, Subset, WideBool, WideFloat};

pub(crate) use self::constraint::ConstraintKind;
pub(crate) use self::neighbor::NeighborKind;
pub(crate) use self::ray::RayKind;
pub(crate) use self::simple::SimpleKind;
pub(crate) use self::team::TeamKind;
pub(crate) use self::wide::WideKind;
use super::packet::{Packet, SortedPairs};
use super::pass::Pass;
use super::states::Loan;
use crate::snapshot::Snapshot;
use crate::steering::columns::Column;
use crate::steering::{Behavior, BoidView, Rays, VelocityResult};
use crate::wide::{Boids, WideResult};
use crate::{BoidSettings, Perception};

pub(crate) trait BehaviorKind: Default + Send + Sync + 'static {
    type Behavior: Behavior;
    const CASTS_RAYS: bool = false;
    const NEEDS_NEIGHBORS: bool = false;
    /// Whether it runs after the blend, and changes the outcomes instead of giving results.
    const CONSTRAINS: bool = false;

    fn cast(_: &Self::Behavior, _: &BoidView, _: &mut Rays) {}

    /// The behavior's default neighbors, if it needs any.
    fn query(_: &Self::Behavior, _: &BoidSettings) -> Option<Perception> {
        None
    }

    /// Whether boids with either behavior are known to be steered alike.
    fn are_equal(_: &Self::Behavior, _: &Self::Behavior) -> bool {
        false
    }

    /// Reads what the behavior needs from the world, once per tick in which it is used.
    fn prepare(&mut self, _: &World, _: &Snapshot) {}

    /// Decides what holds for whole teams, once the rules of a tick are known.
    fn muster(&mut self, _: &World, _: &Snapshot, _: &[Pass<Self::Behavior>]) {}

    /// For a constraint, reads what the blend and the earlier constraints have left.
    fn survey(&mut self, _: &World, _: &Snapshot, _: &[Pass<Self::Behavior>]) {}

    /// Which boids can be neighbors, unless all can.
    fn among(&self, _: &Self::Behavior) -> Option<&Subset> {
        None
    }

    /// Fills in the lanes of `column` that `call` is for. Returns the number of pairs that it ran.
    fn steer(
        &self,
        call: &Call<Self::Behavior>,
        lists: &mut SortedPairs,
        column: &mut Column,
    ) -> usize;
}

/// One rule, and the boids of a packet that it is run for.
pub(crate) struct Call<'a, B: Behavior> {
    pub behavior: &'a B,
    pub priority: Option<u8>,
    pub weights: &'a LaneArray,
    /// A bit for each lane that sees only its nearest few.
    pub capped: u32,
    pub boids: Boids<'a>,
    pub packet: &'a Packet<'a>,
    /// The number of the request for neighbors, or of the pass, among those that cast rays if it does.
    pub sensed: usize,
    /// The states, if the behavior keeps any.
    pub states: Option<&'a Loan<'a, B>>,
}

impl<B: Behavior> Call<'_, B> {
    /// Stores the `result` of all lanes, with the rule's priority and weights.
    #[inline(always)]
    pub fn store<L: Lanes>(&self, mut result: WideResult<L>, column: &mut Column) {
        if let Some(priority) = self.priority {
            result = result.with_priority(priority);
        }
        column.store(
            WideBool::from_bits(self.boids.lanes),
            result.weighted(WideFloat::load(&self.weights.0)),
        );
    }

    /// Stores what `decide` wishes for one boid, and the state that it leaves.
    #[inline(always)]
    fn decide(
        &self,
        lane: usize,
        column: &mut Column,
        decide: impl FnOnce(&BoidView, &mut B::State) -> VelocityResult,
    ) {
        let mut state = self.states.map(|states| states.get(lane)).unwrap_or_default();
        let result = decide(&self.boids.view(lane), &mut state).weighted(self.weights.0[lane]);
        column.set(lane, result.with_priority(self.priority.unwrap_or(result.priority())));
        if let Some(states) = self.states {
            states.put(lane, state);
        }
    }
}
