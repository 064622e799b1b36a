//! Runs Flockwork across the ranks of an MPI job.
//!
//! **Do not depend on this crate.** It serves the `mpi` feature of `flockwork-cli`, and may change
//! in any version.
//!
//! A world is cut into one region for each rank. Before a tick, each rank gets a halo: copies of
//! the other ranks' boids that its own boids can see. After the tick, a boid that has left its
//! region migrates to the new owner, with all its state. A sweep needs none of that: its runs are
//! handed to the ranks as they come free.

mod cluster;
mod halo;
mod migration;
mod position;
mod regions;
mod sweep;
mod transport;

pub use self::cluster::{Cluster, Failure, run};
