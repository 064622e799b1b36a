//! Walkers on a large terrain, and the dealing of a large formation.

use flockwork::behaviors::Formation;
use flockwork::prelude::*;
use flockwork_scenario::Simulation;
use glam::{Vec2, Vec3};

use crate::terrain::{SIDE, mesh};
use crate::{Contender, boids, workload};

/// The flock of `planar`, on the benchmarks' terrain. That is scaled to the area that the flock starts in,
/// which keeps its slopes.
///
/// # Panics
/// If the workload's keys have changed.
pub fn on_terrain(count: usize, settings: &[&str]) -> Simulation {
    let flat = workload("planar", count, &[]);
    let half = flat
        .sample()
        .boids()
        .iter()
        .map(|boid| boid.position.abs().max_element())
        .fold(0.0, f32::max);
    let walking = ["world.space=3d", "world.bounds={ kind = 'open' }", "flocks.boids.walk={}"];
    let mut simulation = workload("planar", count, &[&walking, settings].concat());
    let (vertices, triangles) = mesh();
    let middle = Vec2::splat(SIDE / 2.0);
    let scale = |vertex: Vec3| (vertex - Vec3::new(middle.x, 0.0, middle.y)) * (2.02 * half / SIDE);
    let shape = Shape::mesh(&Vec::from_iter(vertices.into_iter().map(scale)), &triangles);
    let world = simulation.app_mut().world_mut();
    world.spawn(Obstacle::new(shape.expect("the mesh is valid")));
    let places = boids(&mut simulation).into_iter().zip(flat.sample().boids().to_vec()).map(
        |(boid, flat)| {
            let [position, velocity, heading] = [flat.position, flat.velocity, flat.heading]
                .map(|it| Vec3::new(it.x, 0.0, it.y + it.z));
            (boid, (Position(position - Vec3::Y * half), Velocity(velocity), Heading(heading)))
        },
    );
    simulation.app_mut().world_mut().insert_batch(places);
    simulation
}

/// A flock that takes another shape in every tick, so that each tick deals all its places.
pub struct Dealing {
    simulation: Simulation,
    shapes: Vec<Formation>,
}

impl Dealing {
    /// The boids of `classic`, with the `shapes` in turn in place of its rules.
    pub fn new(count: usize, shapes: Vec<Formation>) -> Self {
        let off =
            ["cohesion", "alignment", "separation"].map(|rule| format!("flocks.boids.{rule}=[]"));
        Self { simulation: workload("classic", count, &off.each_ref().map(String::as_str)), shapes }
    }
}

impl Contender for Dealing {
    fn run_tick(&mut self) {
        self.shapes.rotate_left(1);
        let flock = self.simulation.flock("boids").expect("a workload has this flock");
        self.simulation
            .app_mut()
            .world_mut()
            .entity_mut(flock)
            .insert(Rule::new(self.shapes[0].clone()));
        self.simulation.run_tick();
    }

    fn mean_neighbors(&self) -> f64 {
        0.0
    }
}
