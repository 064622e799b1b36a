//! The `flockwork` command line, as a library, so that your own binary can add behaviors to it.

mod bench;
mod catalog;
mod console;
mod run;
mod start;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use flockwork_scenario::Behaviors;

/// Fast, deterministic flocking and steering.
#[derive(Parser)]
#[command(name = "flockwork", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario and print a summary
    Run(run::Run),
    /// Time a scenario's ticks
    Bench(bench::Bench),
    /// List the built-in scenarios
    List,
    /// Print a built-in scenario, to start your own from
    Show {
        /// A name from `flockwork list`
        name: String,
    },
}

/// Runs the command that the process's arguments name, with `behaviors` known to scenario files.
///
/// The status is 0 for success, 1 for a failure while running and 2 for bad input or usage.
pub fn main(behaviors: Behaviors) -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Run(run) => run.execute(behaviors),
        Command::Bench(bench) => bench.execute(behaviors),
        Command::List => catalog::list(),
        Command::Show { name } => catalog::show(&name),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            console::report(&error);
            ExitCode::from(if error.is_bad_input() { 2 } else { 1 })
        }
    }
}
