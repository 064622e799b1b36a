//! The formulas of a behavior that is written in a scenario file. This crate serves the other Flockwork crates
//! alone, and may change in any version.
//!
//! ```text
//! text ── syntax ──▶ trees ── lower ──▶ one graph of numbers ── program ──▶ steps ── machine ──▶ values
//! ```
//!
//! A vector becomes three nodes of the graph, and equal nodes are merged. Each step of the program then works on
//! a row of numbers, which holds several boids against several neighbors. So the cost of picking the next step is
//! spread thin, and the loop of each is plain code that the compiler vectorizes.

// `clippy.toml` lists the functions whose bits differ between processors.
#![cfg_attr(not(test), warn(clippy::disallowed_methods))]

mod definition;
mod elementary;
mod functions;
mod graph;
mod lower;
mod machine;
mod program;
mod spatial;
mod spelling;
mod syntax;
mod value;

pub use definition::{Definition, Mistake, Reduction};
pub use graph::{Draw, Field, Own, Pair};
pub use machine::{Memory, ROW, Row, Source};
pub use program::{Program, State, Wish};
pub use spelling::suggestion;
