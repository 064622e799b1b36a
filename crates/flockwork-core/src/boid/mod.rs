//! The components that make an entity a boid or a flock.

mod asleep;
pub(crate) mod control;
mod id;
mod orientation;

use bevy_ecs::prelude::*;
use glam::Vec3;

pub use self::asleep::Asleep;
pub use self::control::{Easing, SteerOnly, Stunned, Unsteered};
pub(crate) use self::id::number_waiting_boids;
pub use self::id::{BoidId, NextBoidId};
pub use self::orientation::Orientation;

/// Marks an entity that the tick steers and moves. It brings along the components that it needs.
///
/// A boid follows the settings and rules of its flock, if it is [`InFlock`], and its own.
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[require(BoidId = BoidId::UNASSIGNED, Position, Velocity, Heading, DesiredVelocity)]
pub struct Boid;

/// Marks an entity whose settings and rules apply to all the boids that are [`InFlock`] with it.
#[derive(Component, Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Flock {}

/// The flock that a boid belongs to. If that entity is gone, or is not a [`Flock`], the boid has
/// none. The flock keeps no list of members, so joining and leaving cost next to nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct InFlock(#[entities] pub Entity);

/// Where a boid is, in world units. Write it to teleport the boid.
///
/// In a planar [`Space`](crate::Space), the third coordinate is ignored and left as it is.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Position(pub Vec3);

/// How fast a boid moves, in units per second. Write it to push the boid, within its speed
/// limits. For a harder knock, see [`Stunned`].
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[require(Position)]
pub struct Velocity(pub Vec3);

/// The unit vector that a boid faces along. It follows the velocity, and survives a stop.
///
/// The default is zero, which the first tick replaces with the direction of the velocity or, at
/// rest, with one drawn from the seed.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Heading(pub Vec3);

/// The blend of a boid's rules in the last tick, before its [`Motion`](crate::Motion) limited it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct DesiredVelocity(pub Vec3);

/// Where this boid is bound, in world units. A behavior whose target is [`Place::Goal`](crate::Place::Goal)
/// steers each boid by its own. If the behavior stops at its target, a boid without a goal stands. Checkpoints keep it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Goal(pub Vec3);

wraps!(Goal(Vec3), Position(Vec3), Velocity(Vec3), Heading(Vec3), DesiredVelocity(Vec3));
