//! The ground around one walker, from the solid obstacles and from what a game reports.
//!
//! Nothing is kept from tick to tick. Whether a walker stands or falls, and on what, follows from its
//! position and velocity.

#[cfg(feature = "obstacles")]
mod feel;
mod rays;
#[cfg(feature = "obstacles")]
mod room;
mod site;
mod stride;
mod survey;

pub(crate) use self::rays::GroundRays;
pub use self::site::Land;
pub(crate) use self::site::Site;
pub(crate) use self::stride::Stance;
pub use self::survey::floor_tiles;
