//! A user's behavior is read as its own type says, whatever its names.

use flockwork::Rule;
use flockwork::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
struct Target {
    score: u8,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
struct Color {
    weight: f32,
    goal: Target,
}

impl Behavior for Color {
    const NAME: &str = "color";
    type State = ();
}

impl SimpleBehavior for Color {
    fn steer(&self, _: &BoidView, (): &mut ()) -> VelocityResult {
        VelocityResult::NONE
    }
}

#[test]
fn its_name_fields_and_types_win_over_those_of_flockwork() {
    let text =
        "flocks.a = { spawn.count = 1, color = { weight = 70, priority = 9, goal.score = 3 } }";
    let options = Options::default().with_behaviors(Behaviors::default().with_simple::<Color>());
    let simulation = Simulation::new_with(&Scenario::parse("a", text).unwrap(), &options).unwrap();
    let expected = Rule::new(Color { weight: 70.0, goal: Target { score: 3 } }).with_priority(9);
    assert_eq!(simulation.world().get(simulation.flock("a").unwrap()), Some(&expected));
}
