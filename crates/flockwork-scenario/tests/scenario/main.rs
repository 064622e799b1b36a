//! Scenarios as a researcher uses them. One module per promise, in one binary to keep linking short.

mod errors;
mod flocking;
mod metrics;
mod obstacles;
mod showcases;
mod spawning;
mod state_files;
mod support;
