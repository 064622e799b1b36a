//! Routes at any angle for round bodies, among walls in a plane or on floors above each other. It serves the other
//! Flockwork crates, and may change in any version.
//!
//! A [`Map`] is a tree of tiles, which are small near walls and large in the open. Each is made from a [`Survey`] of the
//! level when it is first needed. A shortest walk bends only around corners. So a tile has waypoints one body radius off
//! each corner, gates on its sides, and the straight walks between those. A body heads for the farthest waypoint of its
//! [`Route`] or [`FlowField`] that it can see.
//!
//! An [`AirMap`] does the same for the free volume in three dimensions.
//!
//! Every result follows from the arguments alone, whatever was computed before.
//!
//! rerecast and spade are not used: voxels would lose narrow doors in a plane, and a triangulation gives neither clearance
//! nor refraction. The map also has to wrap, and to give the same bits on every processor.

// `clippy.toml` lists the functions whose bits differ between processors.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod air;
mod chart;
mod crowd;
mod hash;
mod map;
mod outline;
mod overview;
mod rect;
mod search;
mod shortcuts;
mod survey;
mod terms;
mod tile;
mod wall;

pub use self::air::{AirMap, AirRoute, Volume};
pub use self::chart::Chart;
pub use self::crowd::Crowd;
pub use self::map::Map;
pub use self::outline::Outline;
pub use self::rect::{Edges, Rect};
pub use self::search::{Destination, FlowField, Ground, Islands, Lead, Route, Waypoint};
pub use self::survey::{Build, Floor, Plain, Probe, Stop, Survey};
pub use self::terms::{Leap, Passage, Post, Terms, Zone};
pub use self::wall::Wall;
