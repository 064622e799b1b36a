//! The stages of the tick, which `plugin.rs` puts in order.
//!
//! A stage hands its work to the next through the snapshot, and never imports another stage.

pub(crate) mod gather;
pub(crate) mod index;
pub(crate) mod integrate;
pub(crate) mod sense;
pub(crate) mod steer;
