//! Routes at any angle for round bodies among walls in a plane, or on floors. It serves the other Flockwork crates,
//! and may change in any version.
//!
//! A shortest walk bends only around corners. So a [`Map`] has *waypoints* one body radius off each
//! corner, and links between those that see each other. Links are short, which keeps the map's size in
//! proportion to the area; further waypoints along walls and in the open carry a route over long
//! stretches. A body then heads for the farthest waypoint of its route that it can see. [`Floors`] have
//! waypoints of another kind, and the searches work on either as a [`Chart`].
//!
//! Every result follows from the arguments alone, whatever was computed before.

// `clippy.toml` lists the functions whose bits differ between processors.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod chart;
mod crowd;
mod floors;
mod ground;
mod level;
mod map;
mod search;
mod tiles;
mod walls;
mod waypoints;

pub use self::chart::{Chart, Links, Waypoint};
pub use self::crowd::Crowd;
pub use self::floors::{Build, CellHeights, Floors, MOST_FLOOR_TILES, Survey};
pub use self::ground::{Destination, Ground};
pub use self::level::{Edges, Fence, Level, Wall};
pub use self::map::Map;
pub use self::search::{Field, Route};
pub use self::tiles::{MOST_TILES, Tiles};
