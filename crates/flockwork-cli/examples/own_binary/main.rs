//! The whole command line, with one more behavior that scenario files can name.
//!
//! ```sh
//! cargo run --example own_binary -- run crates/flockwork-cli/examples/own_binary/whirlpool.toml
//! ```

use std::process::ExitCode;

use flockwork::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use flockwork::{BoidSettings, SettingError, check};
use flockwork_scenario::Behaviors;
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

/// Circles the origin.
#[derive(Clone, Deserialize, JsonSchema)]
struct Orbit {
    /// Of the circle.
    radius: f32,
    /// As seen from above.
    #[serde(default)]
    clockwise: bool,
}

impl Behavior for Orbit {
    const NAME: &str = "orbit";
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("radius", self.radius)
    }
}

impl SimpleBehavior for Orbit {
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        let (inward, distance) = boid.offset_to(Vec3::ZERO).normalize_and_length();
        let around = boid.space().left_of(inward) * if self.clockwise { 1.0 } else { -1.0 };
        VelocityResult::toward(around + inward * 2.0 * (distance / self.radius - 1.0), 1.0)
    }
}

fn main() -> ExitCode {
    flockwork_cli::main(Behaviors::default().with_simple::<Orbit>())
}
