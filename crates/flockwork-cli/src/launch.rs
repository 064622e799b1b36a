//! Running a command alone or as one rank of an MPI job, and turning its result into an exit status.

use flockwork_loader::Error;

use crate::console;
#[cfg(feature = "mpi")]
use crate::ranks::{CLUSTER, team};

/// The environment variables in which launchers tell a process how many processes there are.
const SIZE_VARIABLES: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

/// The user sets this environment variable to make several launched processes work independently.
const ALONE: &str = "FLOCKWORK_ALONE";

/// Calls `command`, and returns the exit status. An error is reported by one process only.
pub fn run(command: impl FnOnce() -> Result<(), Error>) -> u8 {
    let status = |is_bad_input: bool| if is_bad_input { 2 } else { 1 };
    let report = |error: Error| {
        console::report(&error);
        status(error.is_bad_input())
    };
    let size =
        SIZE_VARIABLES.iter().find_map(|name| std::env::var(name).ok()?.parse::<usize>().ok());
    if size.unwrap_or(1) == 1 || std::env::var_os(ALONE).is_some() {
        return command().map_or_else(report, |()| 0);
    }

    #[cfg(not(feature = "mpi"))]
    {
        console::note(&format!(
            "without the `mpi` feature, each process works alone; {ALONE}=1 says that is meant"
        ));
        command().map_or_else(report, |()| 0)
    }
    #[cfg(feature = "mpi")]
    {
        let joined = |cluster: &flockwork_mpi::Cluster| {
            if CLUSTER.get_or_init(|| cluster.clone()).team().size() == 1 {
                return Err(Error::input(
                    "several processes were started, but MPI has not joined them",
                )
                .with_help(
                    "use the launcher of the MPI that this was built with, or `srun --mpi=pmix`",
                ));
            }
            (team().agree("their arguments", Vec::from_iter(std::env::args_os().skip(1))))
                .map_err(|error| {
                    error.with_help(format_args!("for runs that are apart, set {ALONE}=1"))
                })?;
            flockwork_loader::front_end::share_memory_limit(ranks_on_this_machine().unwrap_or(1));
            command()
        };
        flockwork_mpi::run(joined, |error| _ = report(error))
            .map_or_else(|failure| status(failure.is_bad_input()), |()| 0)
    }
}

/// Returns how many ranks the launcher says are on this machine. Slurm lists them for all machines,
/// as in `8(x3),7`, and then the least is taken.
#[cfg(feature = "mpi")]
fn ranks_on_this_machine() -> Option<u64> {
    let names = ["OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"];
    let counts = names.iter().find_map(|name| std::env::var(name).ok())?;
    counts.split(',').filter_map(|count| count.split('(').next()?.parse().ok()).min()
}
