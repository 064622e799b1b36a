//! Getting the text of files, from wherever they are stored.

mod arrays;
mod named;
mod source;
pub(crate) mod text;

pub use self::arrays::{Arrays, BoidArrays, Mesh};
pub use self::named::Files;
pub use self::source::{DiskFiles, FileSource, MemoryFiles, extension};
