//! The `flockwork-viewer` command.

fn main() -> std::process::ExitCode {
    flockwork_viewer::main(flockwork_scenario::Behaviors::default())
}
