//! The built-in behaviors and constraints. Each goes into a [`Rule`].
//!
//! Their accumulators, and the states that are not listed here, may change in any version.

mod alignment;
mod arrival;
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
mod formation;
mod keep_height;
mod level_flight;
mod manual;
mod navigate;
mod news;
mod orca;
mod pedestrian;
mod planning;
mod repel;
mod seek;
mod separation;
mod shared;
mod stay_within;
mod surround;
mod travel;
mod turbulence;
mod vicsek;
mod wall_following;
mod wander;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::alignment::Alignment;
pub(crate) use self::arrival::ArrivalReader;
pub use self::arrival::ArriveState;
pub use self::arrive::Arrive;
pub use self::avoid_collisions::AvoidCollisions;
pub use self::avoid_geometry::AvoidGeometry;
pub use self::avoid_ground::AvoidGround;
pub use self::avoid_walls::AvoidWalls;
pub use self::chase::Chase;
pub use self::cohesion::Cohesion;
pub use self::couzin::Couzin;
pub use self::evade::Evade;
pub use self::flee::Flee;
pub use self::follow_leader::FollowLeader;
pub use self::follow_path::{FollowPath, FollowPathState, PathJoin};
pub use self::formation::{Formation, FormationShape, FormationState, Surface};
pub use self::keep_height::KeepHeight;
pub use self::level_flight::LevelFlight;
pub use self::manual::Manual;
pub(crate) use self::navigate::begin_navigation;
#[cfg(feature = "obstacles")]
pub(crate) use self::navigate::check_cell;
pub use self::navigate::{Navigate, NavigateState};
pub(crate) use self::news::announce;
pub use self::news::{Arrived, Unreachable};
pub use self::orca::Orca;
pub use self::pedestrian::Pedestrian;
pub use self::repel::Repel;
pub use self::seek::Seek;
pub use self::separation::{Separation, SeparationFalloff};
pub use self::stay_within::StayWithin;
pub use self::surround::Surround;
pub use self::travel::Travel;
pub use self::turbulence::Turbulence;
pub use self::vicsek::Vicsek;
pub use self::wander::{Wander, WanderState};
use crate::Rule;
pub use crate::formula::{Formula, FormulaState};
use crate::wide::{Lanes, WideFloat, WidePair};

/// Expands `$each!(kind Type)` for each built-in behavior that has a form in files. It is shared
/// with the other Flockwork crates, and is not part of the API.
#[doc(hidden)]
#[macro_export]
macro_rules! __built_in_behaviors {
    ($each:ident) => {
        $each!(wide Alignment);
        $each!(simple Arrive);
        $each!(wide AvoidCollisions);
        $each!(ray AvoidGeometry);
        $each!(ray AvoidGround);
        $each!(ray AvoidWalls);
        $each!(wide Chase);
        $each!(wide Cohesion);
        $each!(wide Couzin);
        $each!(wide Evade);
        $each!(simple Flee);
        $each!(simple FollowLeader);
        $each!(simple FollowPath);
        $each!(team Formation);
        $each!(simple KeepHeight);
        $each!(simple LevelFlight);
        $each!(simple Navigate);
        $each!(constraint Orca);
        $each!(constraint Pedestrian);
        $each!(simple Repel);
        $each!(simple Seek);
        $each!(wide Separation);
        $each!(simple StayWithin);
        $each!(wide Surround);
        $each!(simple Travel);
        $each!(simple Turbulence);
        $each!(wide Vicsek);
        $each!(simple Wander);
    };
}

/// [`Cohesion`], [`Alignment`] and [`Separation`] at their defaults.
pub fn classic_rules() -> impl Bundle {
    (Rule::<Cohesion>::default(), Rule::<Alignment>::default(), Rule::<Separation>::default())
}

/// How much each neighbor counts in a mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Falloff {
    /// By its [`closeness`](WidePair::closeness).
    #[default]
    Quadratic,
    /// All the same.
    None,
}

impl Falloff {
    #[inline(always)]
    fn weight<L: Lanes>(self, pair: &WidePair<L>) -> WideFloat<L> {
        // A floor costs less than a branch.
        pair.closeness().max(if self == Self::None { 1.0 } else { 0.0 })
    }
}
