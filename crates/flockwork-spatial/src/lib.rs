//! Neighbor search over plain slices: the part of Flockwork that knows nothing of the ECS.
//!
//! **Do not depend on this crate.** It serves the `flockwork` crate, and changes with the search.
//! Only the items that it exports again are kept, such as [`IndexKind`] and [`WideFloat`].
//!
//! An [`Index`] puts points in a spatial order and cuts that order into blocks of at most
//! [`BLOCK`] nearby points. A point's place in the order is its *slot*. A [`BlockSearch`] finds
//! the neighbors of a block, a *packet* at a time: as many consecutive slots as a vector has lanes.
//! [`Index::find`] finds those of a single position.
//!
//! Slots and neighbors depend on the points alone: not on their order in the input, the number of
//! threads or the instruction set.
//!
//! ```
//! use flockwork_spatial::{Index, IndexSettings, Point, Query, Threads};
//! use glam::Vec3;
//!
//! let points: Vec<Point> = (0..3).map(|id| Point::new(Vec3::X * id as f32, id)).collect();
//! let mut index = Index::default();
//! let mut by_slot = Vec::new();
//! index.rebuild(&points, |point| *point, &mut by_slot, &IndexSettings::new(1.0), &Threads::default());
//!
//! index.for_each_neighborhood(&Query::new(1.0), |slot, neighbors| {
//!     let in_the_middle = by_slot[slot].id == 1;
//!     assert_eq!(neighbors.len(), if in_the_middle { 2 } else { 1 });
//! });
//! ```

// `clippy.toml` lists the functions whose bits differ between processors.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod aabb;
mod buffer;
mod index;
mod matching;
mod members;
mod period;
mod query;
mod search;
mod simd;
mod threads;

pub use buffer::make_room;
pub use index::{Index, IndexKind, IndexSettings, ItemSource, Point, Subset};
pub use matching::match_places;
pub use members::{BLOCK, Members};
pub use period::Period;
pub use query::{Groups, Kind, Query, Sight};
pub use search::{
    BlockSearch, Found, KindSearch, LaneLists, Neighbors, Pair, Pairs, Request, Screens, Table,
    Tabulator, Wanted,
};
pub use simd::{
    Instructions, Kernel, LaneArray, LaneVectors, Lanes, MOST_LANES, OneLane, RowAddress, Select,
    Simd, WideBool, WideFloat, WideInt, WideVec3, prefetch,
};
pub use threads::{Scratch, Threads, split_lengths};
