//! Behaviors that steer several boids at once, one in each lane of a SIMD vector. The
//! built-in ones are written this way, and it is about twice as fast as a
//! [`NeighborBehavior`](crate::steering::NeighborBehavior). Both kinds mix in one flock.
//!
//! Write the formula as for one boid, on [`WideFloat`] and [`WideVec3`]. In place of `if`, compare
//! and [`select`](WideBool::select).
//!
//! ```
//! use flockwork::prelude::*;
//! use flockwork::steering::Behavior;
//! use flockwork::wide::*;
//!
//! /// Steers to the neighbors that are faster than the boid.
//! #[derive(Clone, PartialEq)]
//! struct KeepUp;
//!
//! impl Behavior for KeepUp {
//!     const NAME: &str = "keep_up";
//!     type State = ();
//! }
//!
//! impl WideBehavior for KeepUp {
//!     type Accumulator<L: Lanes> = WideVec3<L>;
//!     type Other = ();
//!
//!     #[inline(always)]
//!     fn execute<L: Lanes>(&self, pair: &WidePair<L>, pull: &mut WideVec3<L>) {
//!         let is_faster = pair.boids().speed().cmplt(pair.neighbor().speed());
//!         *pull += is_faster.select(pair.direction() * pair.closeness(), WideVec3::zero());
//!     }
//!
//!     #[inline(always)]
//!     fn finalize<L: Lanes>(&self, _: &WideView<L>, _: &mut [()], pull: WideVec3<L>) -> WideResult<L> {
//!         WideResult::along(pull)
//!     }
//! }
//!
//! let mut app = bevy_app::App::new();
//! app.add_plugins(FlockworkPlugin::default()).add_wide_behavior::<KeepUp>();
//! app.world_mut().spawn((Flock::default(), Rule::new(KeepUp).with_range(10.0)));
//! ```
//!
//! Mark every function and closure that handles wide values `#[inline(always)]`. One that is not
//! inlined is compiled without the wide instructions: it gives the same result, many times slower.
//!
//! Which boids share a vector differs between processors. So results stay the same everywhere as
//! long as no lane's value goes into another lane.

mod accumulators;
mod pair;
pub(crate) mod view;

pub use flockwork_spatial::{Lanes, Select, WideBool, WideFloat, WideVec3};

pub use self::accumulators::{WideAccumulator, WideCentroid, WideMinBy};
pub use self::pair::WidePair;
pub use self::view::{Boids, WideView};
pub use crate::steering::wide_result::WideResult;
use crate::steering::{Behavior, NeighborData};
use crate::{BoidSettings, Perception};

/// A behavior that looks at each neighbor in turn, for several boids at once. Register it with
/// `add_wide_behavior`.
///
/// For each vector of nearby boids, the tick calls [`init`](Self::init), then
/// [`execute`](Self::execute) for each boid that is a neighbor of any of them, and then
/// [`finalize`](Self::finalize). Boids share these calls if their behaviors are equal. Their
/// weights, ranges, speeds and sizes may differ.
pub trait WideBehavior: Behavior + PartialEq {
    /// A behavior that needs no neighbors sets this to false, and has only [`finalize`](Self::finalize).
    const SEES_NEIGHBORS: bool = true;

    /// Set this if [`execute`](Self::execute) only adds finite numbers times a weight that has been through
    /// [`WidePair::if_seen`]. The tick then need not undo the change in the other lanes, which is quicker.
    const ADDS_ONLY_IF_SEEN: bool = false;

    /// What is gathered from the neighbors.
    type Accumulator<L: Lanes>: WideAccumulator<L>;

    /// `&'static C` to read your component `C` from each neighbor, or `()`. Boids without the
    /// component are not neighbors.
    type Other: NeighborData;

    /// Who counts as a neighbor, before the rule's own settings are applied.
    #[inline]
    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone()
    }

    /// The accumulator to start from. Override it to work out, once, something that every pair
    /// needs.
    #[inline(always)]
    fn init<L: Lanes>(&self, boids: &WideView<L>) -> Self::Accumulator<L> {
        let _ = boids;
        WideAccumulator::init()
    }

    /// Takes in one neighbor. The tick keeps the change only in the lanes that see it, so the
    /// formula needs no test for that. The other lanes may hold any number, NaN included.
    #[inline(always)]
    fn execute<L: Lanes>(
        &self,
        pair: &WidePair<L, Self::Other>,
        accumulator: &mut Self::Accumulator<L>,
    ) {
        let _ = (pair, accumulator);
    }

    /// Turns what was gathered into wishes. It is also called for boids without neighbors.
    /// `states` has one state for each lane.
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        states: &mut [Self::State],
        accumulator: Self::Accumulator<L>,
    ) -> WideResult<L>;
}
