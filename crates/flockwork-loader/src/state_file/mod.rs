//! Reading state files, which have one CSV row per boid.

mod columns;
mod header;
mod location;
mod numbers;
mod read;

pub use self::columns::{COLUMNS, name_cell};
pub(crate) use self::read::{Reader, Row};
