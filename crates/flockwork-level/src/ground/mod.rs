//! The ground around one walker, from the solid obstacles and from what a game reports.
//!
//! A level move is laid onto it in strides of at most half a radius. A foot is a disc, and the search for what it spans runs
//! only where the vertical line finds no firm floor. Moving obstacles act first, and one that turns or deforms counts as moving
//! as it does at the foot. Every move but a plain stride is then checked against the fixed surfaces alone.
//!
//! Nothing is kept from tick to tick. Whether a walker stands or falls, and on what, follows from its
//! position and velocity.

mod escape;
mod fall;
#[cfg(feature = "obstacles")]
mod feel;
mod fixed;
mod footing;
#[cfg(feature = "obstacles")]
mod probe;
mod rays;
mod ride;
#[cfg(feature = "obstacles")]
mod room;
mod scouts;
mod site;
#[cfg(feature = "obstacles")]
mod slope;
mod stance;
mod stride;
mod survey;
mod wary;

pub(crate) use self::rays::GroundRays;
pub use self::site::Land;
pub(crate) use self::site::Site;
#[cfg(feature = "obstacles")]
pub use self::slope::Slope;
pub(crate) use self::stance::{Poise, Stance};
pub(crate) use self::survey::Surveyor;
pub(crate) use self::wary::Wary;
#[cfg(feature = "obstacles")]
pub(crate) use self::{stance::TOUCHING, stride::rolled};
