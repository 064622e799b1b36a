//! The tables of a scenario file: the keys of each, their checks, and the components they become.
//!
//! The doc comments on the types that derive `JsonSchema` are shown to users, in editors and in the
//! viewer.

pub(crate) mod area;
pub(crate) mod color;
mod condition;
mod corners;
pub(crate) mod despawn;
pub(crate) mod event;
pub(crate) mod expect;
pub(crate) mod field;
pub(crate) mod flock;
pub(crate) mod formula;
pub(crate) mod journey;
pub(crate) mod link;
pub(crate) mod obstacle;
pub(crate) mod optional;
pub(crate) mod root;
pub(crate) mod scenery;
pub(crate) mod spawn;
pub(crate) mod terms;
pub(crate) mod transition;
pub(crate) mod vary;
pub(crate) mod world;
