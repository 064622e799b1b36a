//! A scenario file as a tree of values, and the reading of Rust types from that tree.

mod assignment;
mod cursor;
mod deserializer;
mod key;
mod names;
mod parse;
mod tree;
mod writer;

pub use self::assignment::Assignment;
pub use self::cursor::Cursor;
pub(crate) use self::deserializer::fields_of;
pub use self::key::{Key, Quotes};
pub use self::names::Names;
pub(crate) use self::names::find;
pub use self::tree::Document;
pub(crate) use self::tree::{Node, Value};
