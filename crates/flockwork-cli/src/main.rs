//! The `flockwork` command.

fn main() -> std::process::ExitCode {
    flockwork_cli::main(flockwork_scenario::Behaviors::default())
}
