//! The built-in behaviors. Each goes into a [`Rule`].

mod alignment;
mod arrive;
mod avoid_collisions;
mod avoid_geometry;
mod avoid_ground;
mod avoid_walls;
mod chase;
mod cohesion;
mod couzin;
mod evade;
mod flee;
mod follow_leader;
mod follow_path;
mod keep_height;
mod level_flight;
mod manual;
mod repel;
mod seek;
mod separation;
mod stay_within;
mod steering;
mod surround;
mod turbulence;
mod vicsek;
mod wander;

use bevy_app::App;
use bevy_ecs::prelude::*;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::alignment::Alignment;
pub(crate) use self::arrive::announce_arrivals;
pub use self::arrive::{Arrive, ArriveState, Arrived};
pub use self::avoid_collisions::AvoidCollisions;
pub use self::avoid_geometry::AvoidGeometry;
pub use self::avoid_ground::AvoidGround;
pub use self::avoid_walls::{AvoidWalls, AvoidWallsState, WallHits};
pub use self::chase::Chase;
pub use self::cohesion::{Cohesion, CohesionState};
pub use self::couzin::Couzin;
pub use self::evade::Evade;
pub use self::flee::Flee;
pub use self::follow_leader::FollowLeader;
pub use self::follow_path::{FollowPath, FollowPathState};
pub use self::keep_height::KeepHeight;
pub use self::level_flight::LevelFlight;
pub use self::manual::Manual;
pub use self::repel::Repel;
pub use self::seek::Seek;
pub use self::separation::{Separation, SeparationFalloff};
pub use self::stay_within::StayWithin;
pub use self::surround::{Surround, SurroundState};
pub use self::turbulence::Turbulence;
pub use self::vicsek::Vicsek;
pub use self::wander::{Wander, WanderState};
use crate::behavior::{NeighborBehavior, Pair, RayBehavior, SimpleBehavior};
use crate::{AddBehavior, Rule};

/// Something that wants to hear of every behavior that files can name.
pub trait BehaviorVisitor {
    /// Called once per neighbor behavior.
    fn neighbor<B: NeighborBehavior + DeserializeOwned>(&mut self);

    /// Called once per ray behavior.
    fn ray<B: RayBehavior + DeserializeOwned>(&mut self);

    /// Called once per simple behavior.
    fn simple<B: SimpleBehavior + DeserializeOwned>(&mut self);
}

/// Shows `visitor` each built-in behavior that has a form in files.
pub fn visit_built_in(visitor: &mut impl BehaviorVisitor) {
    visitor.neighbor::<Alignment>();
    visitor.simple::<Arrive>();
    visitor.neighbor::<AvoidCollisions>();
    visitor.ray::<AvoidGeometry>();
    visitor.ray::<AvoidGround>();
    visitor.ray::<AvoidWalls>();
    visitor.neighbor::<Chase>();
    visitor.neighbor::<Cohesion>();
    visitor.neighbor::<Couzin>();
    visitor.neighbor::<Evade>();
    visitor.simple::<Flee>();
    visitor.simple::<FollowLeader>();
    visitor.simple::<FollowPath>();
    visitor.simple::<KeepHeight>();
    visitor.simple::<LevelFlight>();
    visitor.simple::<Repel>();
    visitor.simple::<Seek>();
    visitor.neighbor::<Separation>();
    visitor.simple::<StayWithin>();
    visitor.neighbor::<Surround>();
    visitor.simple::<Turbulence>();
    visitor.neighbor::<Vicsek>();
    visitor.simple::<Wander>();
}

pub(crate) fn register(app: &mut App) {
    struct Register<'a>(&'a mut App);
    impl BehaviorVisitor for Register<'_> {
        fn neighbor<B: NeighborBehavior>(&mut self) {
            self.0.add_neighbor_behavior::<B>();
        }

        fn ray<B: RayBehavior>(&mut self) {
            self.0.add_ray_behavior::<B>();
        }

        fn simple<B: SimpleBehavior>(&mut self) {
            self.0.add_simple_behavior::<B>();
        }
    }
    visit_built_in(&mut Register(app));
    app.add_simple_behavior::<Manual>().add_message::<Arrived>();
}

/// [`Cohesion`], [`Alignment`] and [`Separation`] at their defaults.
pub fn classic_rules() -> impl Bundle {
    (Rule::<Cohesion>::default(), Rule::<Alignment>::default(), Rule::<Separation>::default())
}

/// How much each neighbor counts in a mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Falloff {
    /// By its [`closeness`](Pair::closeness).
    #[default]
    Quadratic,
    /// All the same.
    None,
}

impl Falloff {
    #[inline]
    fn weight(self, pair: &Pair) -> f32 {
        match self {
            Self::Quadratic => pair.closeness(),
            Self::None => 1.0,
        }
    }
}
