use bevy_app::{App, Last, Plugin};
use bevy_diagnostic::{Diagnostic, DiagnosticPath, Diagnostics, RegisterDiagnostic};
use bevy_ecs::prelude::*;

use crate::{Stage, TickStats};

/// Publishes the [`TickStats`] as Bevy diagnostics, in each frame that has had a tick. They are
/// those of its last tick.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FlockworkDiagnosticsPlugin {}

impl FlockworkDiagnosticsPlugin {
    /// The number of boids.
    pub const BOIDS: DiagnosticPath = DiagnosticPath::const_new("flockwork/boids");

    /// The mean number of neighbors.
    pub const NEIGHBORS: DiagnosticPath = DiagnosticPath::const_new("flockwork/neighbors");

    /// The time of all stages together, in milliseconds.
    pub const TICK: DiagnosticPath = DiagnosticPath::const_new("flockwork/tick");

    /// The time of one stage, in milliseconds, such as `flockwork/tick/steer`.
    pub fn stage(stage: Stage) -> DiagnosticPath {
        DiagnosticPath::from_components([Self::TICK.as_str(), stage.name()])
    }
}

impl Plugin for FlockworkDiagnosticsPlugin {
    fn build(&self, app: &mut App) {
        for path in Stage::ALL.iter().map(|&stage| Self::stage(stage)).chain([Self::TICK]) {
            app.register_diagnostic(Diagnostic::new(path).with_suffix("ms"));
        }
        app.register_diagnostic(Diagnostic::new(Self::BOIDS))
            .register_diagnostic(Diagnostic::new(Self::NEIGHBORS))
            .add_systems(Last, measure.run_if(resource_exists_and_changed::<TickStats>));
    }
}

fn measure(stats: Res<TickStats>, mut diagnostics: Diagnostics) {
    type Paths = FlockworkDiagnosticsPlugin;
    if stats.is_added() && stats.boids() == 0 {
        return;
    }
    let time = |&stage: &Stage| stats.duration(stage).as_secs_f64() * 1e3;
    for stage in Stage::ALL {
        diagnostics.add_measurement(&Paths::stage(*stage), || time(stage));
    }
    diagnostics.add_measurement(&Paths::TICK, || Stage::ALL.iter().map(time).sum());
    diagnostics.add_measurement(&Paths::BOIDS, || stats.boids() as f64);
    diagnostics.add_measurement(&Paths::NEIGHBORS, || stats.mean_neighbors());
}
