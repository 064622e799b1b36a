//! Velocities that keep round bodies in a plane from running into each other and into walls. It serves
//! the other Flockwork crates, and may change in any version, apart from [`Neighbor`] and [`Wall`], which
//! `flockwork::steering` exports.
//!
//! Each model is a function of one [`Agent`], its neighbors and the walls near it, and keeps no state.

// `clippy.toml` lists the functions whose bits differ between processors.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod orca;
mod pedestrian;
mod surroundings;

pub use self::orca::Orca;
pub use self::pedestrian::Pedestrian;
pub use self::surroundings::{Agent, Neighbor, Wall};
