//! A `spawn`: its keys, and boids scattered at random in a shape or an area.

mod keys;
mod random;
mod shape;

pub(crate) use self::keys::{Extra, FileKeys, Keys, SourceKeys};
pub(crate) use self::random::{RandomSpawn, seeded_heading};
