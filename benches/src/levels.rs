//! Crowds on a level of many walls.

use flockwork::{Goal, Random};
use flockwork_loader::Scenario;
use flockwork_scenario::Simulation;
use glam::{Vec2, Vec3};

use crate::boids;

/// The width of a body.
const BODY: f32 = 0.5;

/// A square level that is `bodies` wide, with 500 walls and 100,000 boids for every 512 by 512 bodies,
/// and a `player` that walks around in it. `keys` go into the flock's table.
///
/// # Panics
/// If the keys are wrong.
pub fn walled(bodies: u32, keys: &str) -> Simulation {
    let (half, share) = (BODY * bodies as f32 / 2.0, (bodies as f32 / 512.0).powi(2));
    let (count, lap) = (100_000.0 * share, 0.6 * half);
    let mut text = format!(
        "[world]\nspace = 'xy'\nbounds = {{ kind = 'bounce', min = [-{half}, -{half}], max = [{half}, {half}] }}
         [paths.lap]\npoints = [[{lap}, 0], [0, {lap}], [-{lap}, 0], [0, -{lap}]]\nclosed = true
         [targets.player]\npath = 'lap'\nspeed = 4
         [flocks.boids]\nspawn.count = {count:.0}\n{keys}\n[obstacles]\n"
    );
    let mut random = Random::keyed([11]);
    for wall in 0..(500.0 * share) as u32 {
        let (min, length) =
            (Vec2::new(random.signed(), random.signed()) * half, 4.0 + 12.0 * random.unit());
        let size = if wall % 2 == 0 { Vec2::new(length, BODY) } else { Vec2::new(BODY, length) };
        text += &format!("w{wall} = {{ shape = 'box', min = {min}, max = {} }}\n", min + size);
    }
    let scenario = Scenario::parse("walled.toml", &text).expect("the text is TOML");
    Simulation::new(&scenario).expect("the scenario is valid")
}

/// Gives each boid a goal of its own, in a square that reaches `half` from the origin.
pub fn with_goals(mut simulation: Simulation, half: f32) -> Simulation {
    let mut random = Random::keyed([12]);
    let mut goal = || Goal(Vec3::new(random.signed(), random.signed(), 0.0) * half);
    let goals = boids(&mut simulation).into_iter().map(|boid| (boid, goal()));
    simulation.app_mut().world_mut().insert_batch(goals);
    simulation
}
