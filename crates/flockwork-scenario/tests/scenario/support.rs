pub use flockwork_scenario::*;
pub use glam::Vec3;
use miette::Diagnostic;

pub fn start(text: &str) -> Simulation {
    Simulation::new(&Scenario::parse("test.toml", text).unwrap()).unwrap()
}

pub fn built_in(name: &str, settings: &[&str]) -> Simulation {
    let mut scenario = Scenario::built_in(name).unwrap();
    settings.iter().for_each(|setting| scenario.set(setting).unwrap());
    Simulation::new(&scenario).unwrap()
}

pub fn run(simulation: &mut Simulation, ticks: u64) -> Sample {
    (0..ticks).for_each(|_| simulation.step().unwrap());
    simulation.sample()
}

/// Starts a scenario that lies beside some other files.
pub fn start_with(text: impl AsRef<[u8]>, files: &[(&str, &[u8])]) -> Result<Simulation, Error> {
    let directory = tempfile::tempdir().unwrap();
    for (name, bytes) in files.iter().chain(&[("test.toml", text.as_ref())]) {
        std::fs::write(directory.path().join(name), bytes).unwrap();
    }
    Simulation::new(&Scenario::open(directory.path().join("test.toml"))?)
}

/// Checks that the outcome is bad input whose message or advice has each of `parts`.
#[track_caller]
pub fn assert_refused(outcome: Result<Simulation, Error>, parts: &[&str]) {
    let Err(error) = outcome else { panic!("expected an error with {parts:?}") };
    let text =
        format!("{error}; {}", error.help().map(|help| help.to_string()).unwrap_or_default());
    assert!(
        error.is_bad_input() && parts.iter().all(|part| text.contains(part)),
        "expected {parts:?} in: {text}"
    );
}
