//! The traits and types that behaviors are written on. The built-in ones steer
//! through the same traits.
//!
//! A behavior is a type that holds its own settings. It implements [`Behavior`] and one of
//! [`NeighborBehavior`], [`RayBehavior`] and [`SimpleBehavior`], and is registered through
//! `AddBehavior`. For more speed, a neighbor behavior can be written on the
//! trait in [`wide`](crate::wide) instead. A `Constraint` has the last word on what they all desire.
//!
//! ```
//! use flockwork::steering::*;
//! use flockwork::prelude::*;
//!
//! /// Follows the fastest boid in sight.
//! #[derive(Clone)]
//! struct Tailgate;
//!
//! impl Behavior for Tailgate {
//!     const NAME: &str = "tailgate";
//!     type State = ();
//! }
//!
//! impl NeighborBehavior for Tailgate {
//!     type Accumulator = MaxBy<glam::Vec3>;
//!     type Other = ();
//!
//!     fn execute(&self, pair: &Pair, fastest: &mut Self::Accumulator) {
//!         fastest.add(pair.neighbor().speed(), pair.offset());
//!     }
//!
//!     fn finalize(&self, _: &BoidView, _: &mut (), fastest: Self::Accumulator) -> VelocityResult {
//!         fastest.best().map_or(VelocityResult::NONE, |(_, offset)| VelocityResult::toward(offset, 1.0))
//!     }
//! }
//!
//! let mut app = bevy_app::App::new();
//! app.add_plugins(FlockworkPlugin::default()).add_neighbor_behavior::<Tailgate>();
//! app.world_mut().spawn((Flock::default(), Rule::new(Tailgate).with_range(10.0)));
//! ```
//!
//! To keep results repeatable, draw random numbers from [`BoidView::random`] and take trigonometry
//! from the `libm` crate.

mod accumulators;
pub(crate) mod blend;
pub(crate) mod pair;
mod pattern;
mod ray;
mod result;
pub(crate) mod rule;
pub(crate) mod state;
pub(crate) mod team;
mod view;
pub(crate) mod wide_result;
pub(crate) mod wishes;

use bevy_ecs::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::accumulators::{Accumulator, Centroid, MaxBy, MinBy, WeightedSum};
pub use self::pair::{Pair, direction_apart};
pub use self::pattern::RayPattern;
pub use self::ray::{Hit, Layers, Ray, RayBehavior, RayCast, Rays};
pub use self::result::{VelocityResult, priority};
pub use self::team::{Member, TeamBehavior};
pub use self::view::BoidView;
pub use crate::settings::Defaults;
pub use crate::snapshot::BoidState;
use crate::{BoidSettings, Perception, SettingError};

/// What every behavior has. It is cloned once per tick for each flock, and for each boid whose own rule
/// has other settings, so keep it small.
pub trait Behavior: Clone + Send + Sync + 'static {
    /// The key in scenario files and error messages. Behaviors run in the order of their names,
    /// and each name keys its own random numbers, so give each of yours its own.
    const NAME: &'static str;

    /// The weight that a new [`Rule`](crate::Rule) starts with.
    const WEIGHT: f32 = 1.0;

    /// Whether it goes by boids that lie beyond any range, so that a world cannot be split over processes.
    const SEES_ALL: bool = false;

    /// Whether it keeps boids as far apart as its range, which a crowd then needs to come to rest. See
    /// [`BoidView::spacing`].
    const KEEPS_APART: bool = false;

    /// What is kept per boid between ticks, or `()` for nothing. Systems read it through
    /// [`RuleState`](crate::RuleState).
    type State: Default + Clone + Serialize + DeserializeOwned + Send + Sync + 'static;

    /// The defaults that it brings to the boid's own settings, such as the speed of a person.
    #[inline]
    fn defaults(&self) -> Defaults {
        Defaults::NONE
    }

    /// Whether these settings need the state. A behavior that needs none is handed a fresh default
    /// each tick, and nothing is stored.
    fn keeps_state(&self) -> bool {
        size_of::<Self::State>() > 0
    }

    /// Tells a state that equals the default. While a boid's state is and stays so, the tick neither reads nor writes it.
    const IS_BLANK: Option<fn(&Self::State) -> bool> = None;

    /// Makes states last while their rules are off or gone. The function tells a state's [`state_key`](Self::state_key).
    const LASTING: Option<fn(&Self::State) -> u32> = None;

    /// For a behavior whose states are [lasting](Self::LASTING), a number that is the same for all rules that go on from one state.
    fn state_key(&self) -> Option<u32> {
        None
    }

    /// Lets boids with this behavior fall [asleep](crate::Asleep). The function gives a number for all that the behavior reads,
    /// apart from the boid and its neighbors, and a sleeper is steered when that changes. `Some(sleep_key)` suits any that does not
    /// depend on the time or on chance. By default boids stay awake.
    const SLEEP_KEY: Option<SleepKey<Self>> = None;

    /// Looks up what every boid will need, such as where a target is. It is called each tick, on
    /// the tick's own clone, before [`validate`](Self::validate).
    fn prepare(&mut self, world: &World) {
        let _ = world;
    }

    /// Calls `visit` with each entity that the settings name, such as a target. A [`Checkpoint`](crate::Checkpoint)
    /// uses it to point them at a boid that it has spawned again.
    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        let _ = visit;
    }

    /// Whether serde keeps all of this value. A boid's own rule is left out of a checkpoint's file if it does not.
    fn is_storable(&self) -> bool {
        true
    }

    /// Checks the settings, alone and against those of the boid that uses them.
    ///
    /// # Errors
    /// Names the setting at fault. The rule is then skipped, and reported once.
    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        let _ = boid;
        Ok(())
    }
}

/// A behavior that looks at each neighbor in turn.
///
/// Per boid, the tick calls [`init`](Self::init), [`execute`](Self::execute) once per neighbor, in
/// an order that depends on the present state alone, and [`finalize`](Self::finalize).
pub trait NeighborBehavior: Behavior {
    /// What is gathered from the neighbors.
    type Accumulator: Accumulator;

    /// `&'static C` to read your component `C` from each neighbor, or `()`. Boids without the
    /// component are not neighbors.
    type Other: NeighborData;

    /// Who counts as a neighbor, before the rule's own settings are applied.
    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone()
    }

    /// The accumulator to start from. Override it to work out, once, something that every pair
    /// needs.
    #[inline]
    fn init(&self, boid: &BoidView) -> Self::Accumulator {
        let _ = boid;
        Self::Accumulator::init()
    }

    /// Takes in one neighbor. This is the hottest code of the tick; mark it `#[inline]`.
    fn execute(&self, pair: &Pair<Self::Other>, accumulator: &mut Self::Accumulator);

    /// Turns what was gathered into a wish. Also called for a boid without neighbors.
    fn finalize(
        &self,
        boid: &BoidView,
        state: &mut Self::State,
        accumulator: Self::Accumulator,
    ) -> VelocityResult;
}

/// A behavior that needs no neighbors.
pub trait SimpleBehavior: Behavior {
    /// The boid's wish.
    fn steer(&self, boid: &BoidView, state: &mut Self::State) -> VelocityResult;
}

/// What a [`NeighborBehavior`] can read from neighbors: `()`, or `&'static C` for any cloneable
/// component `C`.
pub trait NeighborData: sealed::Sealed + 'static {
    /// The component.
    type Value: Clone + Send + Sync + 'static;

    /// The value that stands for no component, unless one is read.
    const NOTHING: Option<&'static Self::Value>;

    /// The value of `entity`.
    fn read(world: &World, entity: Entity) -> Option<&Self::Value>;
}

impl NeighborData for () {
    type Value = ();
    const NOTHING: Option<&'static ()> = Some(&());

    fn read(_: &World, _: Entity) -> Option<&()> {
        Some(&())
    }
}

impl<C: Component + Clone> NeighborData for &'static C {
    type Value = C;
    const NOTHING: Option<&'static C> = None;

    fn read(world: &World, entity: Entity) -> Option<&C> {
        world.get(entity)
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for () {}
    impl<C> Sealed for &'static C {}
}

/// The type of [`Behavior::SLEEP_KEY`]. If the function gives nothing, the boids stay awake.
pub type SleepKey<B> = fn(&B, &World) -> Option<u64>;
