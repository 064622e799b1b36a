//! Neighbor search over plain slices: the part of Flockwork that knows nothing of the ECS.
//!
//! **Do not depend on this crate.** It serves the `flockwork` crate, and changes with the search.
//! Only [`IndexKind`], [`Simd`] and [`Threads`] are kept, and that crate exports them.
//!
//! An [`Index`] puts points in a spatial order and cuts that order into blocks of at most
//! [`BLOCK`] nearby points. A point's place in the order is its *slot*. A [`BlockSearch`] finds
//! the neighbors of a whole block at once, and [`Index::find`] those of a single position.
//!
//! Slots and neighbor lists depend on the points alone: not on their order in the input, the
//! number of threads or the instruction set.
//!
//! ```
//! use flockwork_spatial::{BlockSearch, Index, IndexSettings, Members, Point, Query, Request, Threads};
//! use glam::Vec3;
//!
//! let points: Vec<Point> = (0..3).map(|id| Point::new(Vec3::X * id as f32, id)).collect();
//! let mut index = Index::default();
//! let mut by_slot = Vec::new();
//! index.rebuild(&points, |point| *point, &mut by_slot, &IndexSettings::new(1.0), &Threads::default());
//!
//! let query = Query::new(1.0);
//! let mut search = BlockSearch::default();
//! search.run(&index, 0, &[Members::all(3)], &[Request::for_all(&query)], &by_slot, |_| Vec3::X);
//! for (member, slot) in index.block(0).enumerate() {
//!     let in_the_middle = by_slot[slot].id == 1;
//!     assert_eq!(search.answers(0).of(member).len(), if in_the_middle { 2 } else { 1 });
//! }
//! ```

mod aabb;
mod buffer;
mod index;
mod period;
mod query;
mod search;
mod simd;
mod threads;

pub use buffer::make_room;
pub use index::{BLOCK, Index, IndexKind, IndexSettings, Point, Subset};
pub use period::Period;
pub use query::{Groups, Query};
pub use search::{Answers, BlockSearch, Found, Members, Neighbors, Request};
pub use simd::{Simd, prefetch};
pub use threads::{Scratch, Threads, split_lengths};
