//! The other processes of the job, when `mpirun` or `srun` has started several.
//!
//! They all run the same command. Rank 0 does the printing and writes the files.

use std::sync::OnceLock;

use flockwork_scenario::{Error, Team};

/// Where launchers tell a process how many there are.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

static TEAM: OnceLock<Team> = OnceLock::new();

#[cfg(feature = "mpi")]
pub static CLUSTER: OnceLock<flockwork_mpi::Cluster> = OnceLock::new();

pub fn team() -> Team {
    TEAM.get().cloned().unwrap_or_default()
}

pub fn is_first() -> bool {
    team().rank() == 0
}

/// How many bytes all ranks have sent each other. Collective.
pub fn bytes_sent() -> u64 {
    #[cfg(feature = "mpi")]
    if let Some(cluster) = CLUSTER.get() {
        return team().gather(cluster.bytes_sent()).into_iter().sum();
    }
    0
}

/// Calls `command`, and returns the exit status. An error is reported by one process only.
pub fn run(command: impl FnOnce() -> Result<(), Error>) -> u8 {
    let status = |is_bad_input: bool| if is_bad_input { 2 } else { 1 };
    let report = |error: Error| {
        crate::console::report(&error);
        status(error.is_bad_input())
    };
    let size =
        SIZE_VARIABLES.iter().find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
    if size.unwrap_or(1) == 1 {
        return command().map_or_else(report, |()| 0);
    }

    #[cfg(not(feature = "mpi"))]
    return report(
        Error::input("several processes were started, and this build cannot join them")
            .with_help("build it with `--features mpi`"),
    );
    #[cfg(feature = "mpi")]
    {
        let joined = |cluster: &flockwork_mpi::Cluster| {
            if TEAM.get_or_init(|| cluster.team()).size() == 1 {
                return Err(Error::input(
                    "several processes were started, but MPI has not joined them",
                )
                .with_help(
                    "use the launcher of the MPI that this was built with, or `srun --mpi=pmix`",
                ));
            }
            CLUSTER.get_or_init(|| cluster.clone());
            command()
        };
        flockwork_mpi::run(joined, |error| _ = report(error))
            .map_or_else(|failure| status(failure.is_bad_input()), |()| 0)
    }
}
