//! Awkward variants of `classic`, each of which could make a simpler engine fall off a cliff.

use std::f32::consts::PI;
use std::fmt::Write;

use bevy_ecs::prelude::*;
use flockwork::Random;
use flockwork::prelude::*;
use flockwork_loader::Scenario;
use flockwork_scenario::Simulation;
use glam::Vec3;

use crate::{Contender, boids, workload};

const RANGE: f32 = 5.0;

/// Makes a case of some number of boids, with a `world.index=…` setting.
pub type Case = fn(usize, &str) -> Box<dyn Contender>;

/// The cases, by name.
pub const CLIFFS: [(&str, Case); 8] = [
    ("1,000 flocks, mingled", many_flocks),
    ("a flat flock in 3D", flat),
    ("settings and rules that differ on every boid", individuals),
    ("1% despawned and spawned each tick", churn),
    ("one boid a million ranges away", straggler),
    ("all look ten times as far for three hawks", hawks),
    ("all at one point, `nearest = 7`", |count, index| pile(count, index, false)),
    ("all held at one point, `nearest = 7`", |count, index| pile(count, index, true)),
];

/// The side of `classic`'s cube.
fn side(count: usize) -> f32 {
    (count as f32 / 0.0573).cbrt()
}

fn many_flocks(count: usize, index: &str) -> Box<dyn Contender> {
    let (each, side) = (count / 1000, side(count));
    let mut text = "world.dt = 0.01\n".to_owned();
    for flock in 0..1000 {
        let spawn = format!("count = {each}, min = [0, 0, 0], max = [{side}, {side}, {side}]");
        let rules = "cohesion = {}, alignment = {}, separation = {}";
        writeln!(text, "flocks.f{flock} = {{ spawn = {{ {spawn} }}, {rules} }}")
            .expect("a string takes any text");
    }
    let mut scenario = Scenario::parse("many flocks", &text).expect("the text is TOML");
    scenario.set(index).expect("the setting is well formed");
    Box::new(Simulation::new(&scenario).expect("the scenario is valid"))
}

fn flat(count: usize, index: &str) -> Box<dyn Contender> {
    let side = (count as f32 * PI * RANGE * RANGE / 30.0).sqrt();
    let spawn = format!(
        "flocks.boids.spawn={{ count = {count}, min = [0, 0, 0], max = [{side}, 0, {side}] }}"
    );
    let mut simulation = workload("classic", count, &[index, &spawn]);
    let world = simulation.app_mut().world_mut();
    for (mut velocity, mut heading) in
        world.query::<(&mut Velocity, &mut Heading)>().iter_mut(world)
    {
        heading.0 = heading.with_y(0.0).normalize();
        velocity.0 = heading.0 * RANGE;
    }
    Box::new(simulation)
}

fn individuals(count: usize, index: &str) -> Box<dyn Contender> {
    let mut simulation = workload("classic", count, &[index]);
    let mut random = Random::keyed([1]);
    let mut around = |value: f32| value * (1.0 + 0.1 * random.signed());
    for boid in boids(&mut simulation) {
        simulation.app_mut().world_mut().entity_mut(boid).insert((
            Perception::new(around(RANGE)),
            Motion::default().with_cruise_speed(around(RANGE)),
            Rule::<Cohesion>::default().with_weight(around(0.3)),
            Rule::<Alignment>::default().with_weight(around(0.5)),
            Rule::<Separation>::default().with_weight(around(1.0)),
        ));
    }
    Box::new(simulation)
}

/// A simulation with some work before each tick, which is timed with it.
struct Prepared<F>(Simulation, F);

impl<F: FnMut(&mut World)> Contender for Prepared<F> {
    fn run_tick(&mut self) {
        self.1(self.0.app_mut().world_mut());
        self.0.run_tick();
    }

    fn mean_neighbors(&self) -> f64 {
        self.0.mean_neighbors()
    }
}

fn churn(count: usize, index: &str) -> Box<dyn Contender> {
    let mut simulation = workload("classic", count, &[index]);
    let flock = simulation.flock("boids").expect("a workload has this flock");
    let (mut living, mut random) = (boids(&mut simulation), Random::keyed([2]));
    Box::new(Prepared(simulation, move |world: &mut World| {
        for _ in 0..count / 100 {
            let boid = &mut living[random.bits() as usize % count];
            world.despawn(*boid);
            let position =
                Vec3::new(random.signed(), random.signed(), random.signed()) * side(count) / 2.0;
            *boid = world.spawn((Boid, InFlock(flock), Position(position))).id();
        }
    }))
}

fn straggler(count: usize, index: &str) -> Box<dyn Contender> {
    let mut simulation = workload("classic", count, &[index]);
    let boid = boids(&mut simulation)[0];
    simulation.app_mut().world_mut().entity_mut(boid).insert(Position(Vec3::splat(1e6 * RANGE)));
    Box::new(simulation)
}

fn hawks(count: usize, index: &str) -> Box<dyn Contender> {
    let hawks = "flocks.hawks.spawn={ count = 3, radius = 30 }";
    let fear = "flocks.boids.separation=[{}, { sees = [\"hawks\"], range = 50 }]";
    Box::new(workload("classic", count, &[index, hawks, fear]))
}

/// Left alone, the pile bursts into a tiny dense cloud. Held, it stays one point.
fn pile(count: usize, index: &str, held: bool) -> Box<dyn Contender> {
    let spawn =
        format!("flocks.boids.spawn={{ count = {count}, radius = 0, velocity = [0, 0, 0] }}");
    Box::new(Prepared(
        workload("topological", count, &[index, &spawn]),
        move |world: &mut World| {
            if held {
                world
                    .query::<&mut Position>()
                    .iter_mut(world)
                    .for_each(|mut position| position.0 = Vec3::ZERO);
            }
        },
    ))
}
