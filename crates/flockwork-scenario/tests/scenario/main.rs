//! Scenarios as a researcher uses them. One module per promise, in one binary to keep linking short.

mod checkpoints;
mod crowd_metrics;
mod crowds;
mod errors;
mod expectations;
mod extremes;
mod flocking;
mod frames;
mod individuals;
mod keys;
mod manifests;
mod metrics;
mod navigation;
mod notes;
mod obstacles;
mod orca;
mod own_behaviors;
mod pedestrians;
mod posed;
mod routes;
mod spawning;
mod state_files;
mod support;
mod sweeps;
mod timeline;
mod tuning;
