//! What boids learn of the level before they are steered.

#[cfg(feature = "obstacles")]
mod obstacles;
mod walkers;

#[cfg(feature = "obstacles")]
pub(crate) use self::obstacles::{answer_rays, find_clearances};
pub(crate) use self::walkers::{any_mover, prepare_walkers};
