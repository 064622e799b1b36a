//! The other processes of the job, when `mpirun` or `srun` has started several.
//!
//! They all run the same command. Rank 0 does the printing and writes the files.

#[cfg(feature = "mpi")]
use std::sync::OnceLock;

use flockwork_scenario::Team;

#[cfg(feature = "mpi")]
pub static CLUSTER: OnceLock<flockwork_mpi::Cluster> = OnceLock::new();

pub fn team() -> Team {
    #[cfg(feature = "mpi")]
    if let Some(cluster) = CLUSTER.get() {
        return cluster.team();
    }
    Team::default()
}

pub fn is_first() -> bool {
    team().rank() == 0
}

/// Returns how many bytes all ranks have sent each other. Every rank must call it.
pub fn bytes_sent() -> u64 {
    #[cfg(feature = "mpi")]
    if let Some(cluster) = CLUSTER.get() {
        return team().gather(cluster.bytes_sent()).into_iter().sum();
    }
    0
}
