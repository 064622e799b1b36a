//! A user's behavior is read as its own type says, whatever its names.

use flockwork::Rule;
use flockwork::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use flockwork::wide::*;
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

/// The built-in rule, under another name.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
struct Huddle {
    pull: f32,
}

impl Behavior for Huddle {
    const NAME: &str = "huddle";
    type State = ();
}

impl WideBehavior for Huddle {
    type Accumulator<L: Lanes> = WideCentroid<L>;
    type Other = ();

    #[inline(always)]
    fn execute<L: Lanes>(&self, pair: &WidePair<L>, centroid: &mut WideCentroid<L>) {
        centroid.add(pair.offset(), pair.closeness().max(0.0));
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        centroid: WideCentroid<L>,
    ) -> WideResult<L> {
        let nearness = (centroid.mean().length() / (boids.range() / self.pull)).min(1.0);
        WideResult::toward(centroid.mean(), centroid.weight().min(1.0) * nearness)
    }
}

#[test]
fn a_wide_behavior_takes_the_keys_of_a_neighbor_rule() {
    let behaviors = Behaviors::default().with_wide::<Huddle>();
    assert!(behaviors.schema().contains("huddle"));
    let options = Options::default().with_behaviors(behaviors);
    let hash = |name: &str, own: &str| {
        let rule = format!("{name} = {{ {own} weight = 0.6, range = 7, fov = 200, nearest = 9 }}");
        let text = format!("flocks.a = {{ spawn.count = 200, {rule} }}");
        let mut simulation =
            Simulation::new_with(&Scenario::parse("a", &text).unwrap(), &options).unwrap();
        (0..10).for_each(|_| simulation.step().unwrap());
        simulation.state_hash()
    };
    assert_eq!(hash("huddle", "pull = 2,"), hash("cohesion", "full_at = 3.5,"));
    assert_ne!(hash("huddle", "pull = 1,"), hash("cohesion", "full_at = 3.5,"));
}

#[derive(Clone, Deserialize, JsonSchema)]
struct SpeedCap {
    most: f32,
}

impl Behavior for SpeedCap {
    const NAME: &str = "speed_cap";
    type State = ();
}

impl flockwork::steering::Constraint for SpeedCap {
    fn constrain(
        &self,
        _: &BoidView,
        (): &mut (),
        around: &flockwork::steering::Surroundings,
    ) -> glam::Vec2 {
        around.desired().clamp_length_max(self.most)
    }
}

#[test]
fn a_constraint_of_a_user_is_a_key_too() {
    let scenario = Scenario::parse(
        "a",
        "world.space = 'xy'\nflocks.a = { spawn.count = 9, speed_cap.most = 2 }",
    )
    .unwrap();
    let options =
        Options::default().with_behaviors(Behaviors::default().with_constraint::<SpeedCap>());
    let sample = run(&mut Simulation::new_with(&scenario, &options).unwrap(), 50);
    assert!((sample.measure(&Metric::MeanSpeed).unwrap() - 2.0).abs() < 1e-3);
}
