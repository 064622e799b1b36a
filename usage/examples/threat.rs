//! A behavior that reads a component of yours from its neighbors, and keeps state that a system of
//! yours reads: sheep grow afraid of whatever is menacing, and calm down slowly.

use std::time::Duration;

use bevy_app::{App, FixedUpdate};
use bevy_ecs::prelude::*;
use flockwork::prelude::*;
use flockwork::steering::*;
use flockwork::{Clock, Stage};
use glam::Vec3;

/// How frightening a boid is. Boids without it are not even seen by `Fear`.
#[derive(Component, Clone)]
struct Menace(f32);

#[derive(Clone)]
struct Fear {
    /// The seconds in which full fear fades.
    calm_time: f32,
}

impl Behavior for Fear {
    const NAME: &str = "fear";
    /// How afraid the boid is, from 0 to 1.
    type State = f32;
}

impl NeighborBehavior for Fear {
    type Accumulator = WeightedSum;
    type Other = &'static Menace;

    fn execute(&self, pair: &Pair<Self::Other>, away: &mut WeightedSum) {
        away.add(-pair.direction(), pair.other().0 * pair.closeness());
    }

    fn finalize(&self, boid: &BoidView, fear: &mut f32, away: WeightedSum) -> VelocityResult {
        *fear = (*fear - boid.dt() / self.calm_time).max(away.sum().length()).min(1.0);
        VelocityResult::along(away.sum())
            .with_speed(boid.settings().max_speed(), *fear)
            .with_priority(priority::AVOIDANCE)
    }
}

fn report(sheep: Query<&RuleState<Fear>>, clock: Res<Clock>) {
    if clock.tick().is_multiple_of(25) {
        let afraid = sheep.iter().filter(|fear| fear.get() > 0.2).count();
        println!("{:.1} s: {afraid} sheep are afraid", clock.time());
    }
}

fn main() {
    let mut app = App::new();
    app.add_plugins(FlockworkPlugin::new(WorldSettings::default().with_space(Space::Xz)))
        .add_neighbor_behavior::<Fear>()
        .add_systems(FixedUpdate, report.after(Stage::Integrate));

    let world = app.world_mut();
    let grazing =
        Motion::default().with_cruise_speed(0.2).with_max_speed(5.0).with_max_acceleration(10.0);
    let sheep = world.spawn((Flock::default(), grazing, Rule::new(Fear { calm_time: 2.0 }))).id();
    let pasture = (0..100).map(|n| Position(Vec3::new((n % 10) as f32, 0.0, (n / 10) as f32)));
    world.spawn_batch(pasture.map(|position| (Boid, InFlock(sheep), position)));
    world.spawn((Boid, Menace(2.0), Position(Vec3::new(-10.0, 0.0, 4.5)), Velocity(Vec3::X * 5.0)));

    for _ in 0..400 {
        flockwork::step(world, Duration::from_millis(20));
    }
}
