//! The plugin as a game uses it. One module per promise, in one binary to keep linking short.

mod arena;
mod bad_input;
mod bounds;
mod checkpoints;
mod combat;
mod constraints;
mod control;
mod defaults;
mod determinism;
mod game;
mod ground;
mod horde;
#[cfg(feature = "reflect")]
mod insight;
mod lifecycle;
#[cfg(feature = "obstacles")]
mod meshes;
mod neighbors;
mod orientation;
#[cfg(feature = "obstacles")]
mod rays;
mod rollback;
mod rules;
mod solids;
mod steering;
mod support;
#[cfg(feature = "obstacles")]
mod walls;
mod wide;
