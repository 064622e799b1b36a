//! Runs behaviors over packets of boids, whatever their types.
//!
//! A *pass* is one rule of one behavior. A boid can have several rules of a behavior, so the first
//! pass is for the rule on the boid or its flock, and each later one for an attached rule.

mod behavior;
mod defaults;
mod drafts;
mod kinds;
mod packet;
mod pass;
mod ray_buffer;
mod resolve;
mod states;

use std::any::TypeId;
use std::ops::Range;

use bevy_ecs::prelude::*;

use self::behavior::BehaviorRunner;
pub(crate) use self::defaults::{RuleDefaults, find_defaults};
pub use self::kinds::{BehaviorKind, Call, NeighborKind, RayKind, SimpleKind, TeamKind, WideKind};
pub use self::packet::{Block, Packet, SortedPairs};
pub(crate) use self::packet::{Output, Requests};
pub use self::pass::{Pass, RuleNumbers, SharedRule};
pub use self::ray_buffer::{RayBatch, RayBuffer};
pub use self::states::LaneStates;
use crate::settings::Defaults;
use crate::snapshot::{BoidState, Profile, Snapshot};
use crate::steering::rule::KnownBehaviors;
pub use crate::steering::wishes::Wishes;
pub use crate::wide::view::Boids;

/// One behavior's part in the tick. Each call serves a block or a packet, and the loop inside is
/// compiled for that behavior.
pub(crate) trait Runner: Send + Sync {
    fn name(&self) -> &'static str;

    /// The rules of a behavior that casts rays are resolved in the Sense stage, and all others in
    /// the Steer stage.
    fn casts_rays(&self) -> bool;

    fn is_constraint(&self) -> bool;

    /// Whether any entity has a rule of the behavior.
    fn is_in_use(&mut self, world: &World) -> bool;

    /// Whether the behavior of any rule has defaults of its own. Call [`is_in_use`](Self::is_in_use) first.
    fn brings_defaults(&self, world: &World) -> bool;

    /// The defaults of the rule on `holder`, if it has one.
    fn defaults_on(&self, holder: EntityRef) -> Option<Defaults>;

    /// For a constraint, notes in the settings of each profile whether it has a rule.
    fn mark_constrained(&self, profiles: &mut [Profile]);

    /// For a constraint, reads what the blend and the earlier constraints have left.
    fn survey(&mut self, world: &World, snapshot: &Snapshot);

    /// Reads the rules. `first_ray_pass` is the number of passes that cast rays before this behavior's.
    fn resolve_rules(&mut self, world: &World, snapshot: &Snapshot, first_ray_pass: usize);

    /// The most rules of the behavior that any boid has.
    fn pass_count(&self) -> usize;

    /// Adds the rays of each of `boids` to `batch`.
    fn cast_rays(
        &self,
        pass: usize,
        world: &World,
        snapshot: &Snapshot,
        boids: &[BoidState],
        batch: &mut RayBatch,
    );

    /// Starts to fetch the rules of `boids`, which lie scattered if those have profiles of their own.
    fn prefetch_rules(&self, pass: usize, boids: &[BoidState]);

    /// Adds what the boids of `block` need to know about their neighbors.
    fn request_neighbors<'a>(&'a self, pass: usize, block: &Block, requests: &mut Requests<'a>);

    /// Makes the boids' states ready to be changed. Entities must stay as they are until steering ends.
    fn find_states(&mut self, world: &mut World);

    /// Adds a result for each boid that has a rule in this pass. `requests` are the numbers of those
    /// that it added.
    fn steer(&self, pass: usize, packet: &Packet, requests: Range<usize>, output: &mut Output);

    /// Makes this tick's states the current ones.
    fn commit_states(&mut self, world: &mut World);
}

#[derive(Resource, Default)]
pub(crate) struct Runners {
    /// They stand in the order of their names, so that the order of registration cannot show in a sum.
    pub runners: Vec<Box<dyn Runner>>,
}

impl Runners {
    fn insert(&mut self, runner: Box<dyn Runner>) {
        let place = self.runners.partition_point(|other| other.name() <= runner.name());
        if self.runners[..place].last().is_some_and(|other| other.name() == runner.name()) {
            log::warn!(
                "two behaviors are named `{}`, so they draw the same random numbers",
                runner.name()
            );
        }
        self.runners.insert(place, runner);
    }
}

/// Gives a behavior its runner. Returns false if it has one already.
pub(crate) fn register<K: BehaviorKind>(world: &mut World) -> bool {
    let mut known = world.get_resource_or_init::<KnownBehaviors>();
    if !known.registered.insert(TypeId::of::<K::Behavior>()) {
        return false;
    }
    let runner = Box::new(BehaviorRunner::<K>::new(world));
    world.get_resource_or_init::<Runners>().insert(runner);
    true
}
