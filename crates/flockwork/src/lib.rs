//! Fast, deterministic flocking and steering for Bevy.
//!
//! ```
//! use bevy_app::App;
//! use flockwork::prelude::*;
//! use glam::Vec3;
//!
//! let mut app = App::new();
//! app.add_plugins(FlockworkPlugin::default());
//!
//! let world = app.world_mut();
//! let birds = world.spawn((Flock::default(), classic_rules())).id();
//! let first = world.spawn((Boid, InFlock(birds), Position(Vec3::ZERO))).id();
//! world.spawn((Boid, InFlock(birds), Position(Vec3::X)));
//!
//! // A game's `FixedUpdate` does this by itself.
//! flockwork::step(world, std::time::Duration::from_millis(20));
//! assert_ne!(world.get::<Position>(first).unwrap().0, Vec3::ZERO);
//! ```
//!
//! - A [`Boid`] is an entity with a [`Position`], a [`Velocity`] and a [`Heading`].
//! - A [`Flock`] is an entity too. A [`Rule`], [`Perception`], [`Motion`], [`Body`], [`Walk`] or [`Blend`] on
//!   it applies to every member. The same component on a boid replaces it for that boid.
//! - A [`Rule`] holds one of the [`behaviors`], or one of yours written on the traits in
//!   [`steering`] and [`wide`].
//! - Each tick runs the [`Stage`]s in order.

// `clippy.toml` lists the functions whose bits differ between processors.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

#[macro_use]
mod macros;

pub mod behaviors;
mod boid;
mod checkpoint;
mod clock;
mod contacts;
mod diagnostics;
mod fault;
#[cfg(feature = "obstacles")]
mod field_view;
mod finder;
mod formula;
mod ground;
mod hash;
mod math;
mod navigation;
#[cfg(feature = "obstacles")]
mod obstacles;
mod plane;
mod plugin;
mod pose;
mod random;
#[cfg(feature = "reflect")]
mod reflect;
mod rotation;
mod runner;
#[cfg(feature = "schema")]
mod schema;
mod settings;
mod snapshot;
mod stage;
mod stats;
mod stature;
pub mod steering;
mod targets;
mod tasks;
#[cfg(test)]
mod testing;
mod tick;
mod transform;
mod walls;
pub mod wide;

pub use boid::{
    Boid, BoidId, DesiredVelocity, Flock, Goal, Heading, InFlock, NextBoidId, Orientation,
    Position, SteerOnly, Stunned, Unsteered, Velocity,
};
pub use checkpoint::{Checkpoint, CheckpointError};
pub use clock::Clock;
pub use contacts::{ContactEnded, ContactStarted, Contacts, ReportContacts};
pub use diagnostics::FlockworkDiagnosticsPlugin;
pub use fault::{Fault, FaultKind};
pub use finder::{BoidFinder, FoundBoid};
pub use flockwork_spatial::{IndexKind, Simd, Threads};
pub use hash::state_hash;
#[cfg(feature = "obstacles")]
pub use obstacles::{Geometry, Obstacle, Shape};
pub use plugin::{AddBehavior, FlockworkPlugin, step};
pub use random::Random;
pub use runner::RayBuffer;
pub use settings::{
    Body, BoidSettings, Bounds, FlockList, Individual, Ledges, Motion, Perception, Sees,
    SettingError, Space, SpeedLimit, Vary, Walk, WorldSettings, check,
};
pub use stage::{SenseSystems, Stage, TickSystems};
pub use stats::TickStats;
pub use steering::blend::{Blend, CustomBlend};
pub use steering::rule::{Rule, RuleOf, Rules};
pub use steering::state::RuleState;
pub use targets::{Keyframes, Path, Patrol, Place, Sighting, Target, Targets};
pub use tick::steer::{Contribution, Readout};
pub use transform::{Facing, TransformSyncSystems};

/// What a game needs to spawn and tune flocks.
pub mod prelude {
    pub use crate::behaviors::{
        Alignment, Arrive, Arrived, AvoidCollisions, AvoidGeometry, AvoidGround, AvoidWalls, Chase,
        Cohesion, Couzin, Evade, Falloff, Flee, FollowLeader, FollowPath, Formation,
        FormationShape, KeepHeight, LevelFlight, Manual, Navigate, Orca, Pedestrian, Repel, Seek,
        Separation, SeparationFalloff, StayWithin, Surround, Travel, Turbulence, Unreachable,
        Vicsek, Wander, classic_rules,
    };
    pub use crate::steering::{Layers, RayPattern, VelocityResult};
    pub use crate::{
        AddBehavior, Blend, Body, Boid, BoidFinder, BoidId, Bounds, ContactEnded, ContactStarted,
        DesiredVelocity, Facing, Flock, FlockworkPlugin, Goal, Heading, InFlock, Individual,
        Keyframes, Ledges, Motion, Orientation, Path, Patrol, Perception, Place, Position,
        ReportContacts, Rule, RuleOf, RuleState, Sees, Space, SpeedLimit, SteerOnly, Stunned,
        Target, TickSystems, Unsteered, Vary, Velocity, Walk, WorldSettings,
    };
    #[cfg(feature = "obstacles")]
    pub use crate::{Obstacle, Shape};
}

/// For the other Flockwork crates and the benchmarks alone. It may change in any version.
#[doc(hidden)]
pub mod internal {
    pub use crate::checkpoint::BATCH;
    #[cfg(feature = "obstacles")]
    pub use crate::field_view::{FieldView, check_field};
    pub use crate::plugin::TickSchedule;
    pub use crate::rotation::compose;
    pub use crate::snapshot::{Kinematics, WholeWorld, release_tick_memory};
    pub use crate::transform::place_newcomers;
}
