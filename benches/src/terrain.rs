//! Boids over a large terrain mesh, and the plain parry loop that the engine is measured against.

use flockwork::prelude::*;
use flockwork::{Random, RayBuffer};
use flockwork_scenario::Simulation;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::query::{Ray, RayCast, ShapeCastOptions, cast_shapes};
use parry3d::shape::{Ball, TriMesh};
use rayon::prelude::*;

use crate::{Contender, boids, workload};

/// 224 by 224 cells make 100,352 triangles.
const CELLS: u32 = 224;
pub(crate) const SIDE: f32 = 300.0;
/// Boids fill a layer twice as deep as their rays are long, which has about the density of `classic`.
const RAY_LENGTH: f32 = 10.0;
const RADIUS: f32 = 0.25;

fn height(x: f32, z: f32) -> f32 {
    4.0 * (x / 17.0).sin() * (z / 23.0).cos() + 0.5 * (x / 2.3 + z / 3.1).sin()
}

pub(crate) fn mesh() -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let row = CELLS + 1;
    let places = (0..row * row)
        .map(|number| [number % row, number / row].map(|step| step as f32 * SIDE / CELLS as f32));
    let cells = (0..CELLS * row).filter(|cell| cell % row < CELLS);
    (
        places.map(|[x, z]| Vec3::new(x, height(x, z), z)).collect(),
        cells
            .flat_map(|cell| [[cell, cell + row, cell + 1], [cell + 1, cell + row, cell + row + 1]])
            .collect(),
    )
}

/// `classic`, in a layer that starts `lift` above the terrain. With `has_ground`, the terrain is a
/// solid obstacle and each boid casts one ray down.
pub fn over_terrain(count: usize, lift: f32, has_ground: bool) -> Simulation {
    let mut simulation = workload("classic", count, &[]);
    let flock = simulation.flock("boids").expect("a workload has this flock");
    let mut random = Random::keyed([3]);
    let places = boids(&mut simulation).into_iter().map(|boid| {
        let (x, z) = (random.unit() * SIDE, random.unit() * SIDE);
        (
            boid,
            Position(Vec3::new(
                x,
                height(x, z) + lift + RADIUS + 2.0 * RAY_LENGTH * random.unit(),
                z,
            )),
        )
    });
    let world = simulation.app_mut().world_mut();
    world.insert_batch(places);
    if has_ground {
        let (vertices, triangles) = mesh();
        world.spawn(Obstacle::new(Shape::mesh(&vertices, &triangles).expect("the mesh is valid")));
        world.entity_mut(flock).insert(Rule::new(AvoidGround::default().with_height(RAY_LENGTH)));
    }
    simulation
}

/// The share of the last tick's rays that hit.
pub fn share_of_hits(simulation: &Simulation) -> f64 {
    let rays = simulation.world().resource::<RayBuffer>();
    rays.iter().filter(|cast| cast.hit().is_some()).count() as f64 / rays.iter().count() as f64
}

/// One parry ray cast and one shape cast per boid, in a rayon loop, and nothing else.
pub struct PlainCasts {
    mesh: TriMesh,
    boids: Vec<(Vec3, Vec3)>,
    dt: f32,
    /// The share of the last tick's rays that hit.
    pub share_of_hits: f64,
}

impl PlainCasts {
    /// For the boids of [`over_terrain`].
    ///
    /// # Panics
    /// If parry refuses the mesh.
    pub fn from_workload(simulation: &Simulation) -> Self {
        let (vertices, triangles) = mesh();
        let boids =
            simulation.sample().boids().iter().map(|boid| (boid.position, boid.velocity)).collect();
        let mesh = TriMesh::new(vertices, triangles).expect("the mesh is valid");
        Self { mesh, boids, dt: simulation.dt().as_secs_f32(), share_of_hits: 0.0 }
    }
}

impl Contender for PlainCasts {
    fn run_tick(&mut self) {
        let hits = self.boids.par_iter().filter(|&&(position, velocity)| {
            let options = ShapeCastOptions::with_max_time_of_impact(self.dt);
            let ball = (Pose::from_translation(position), Ball::new(RADIUS));
            std::hint::black_box(
                cast_shapes(
                    &ball.0,
                    velocity,
                    &ball.1,
                    &Pose::IDENTITY,
                    Vec3::ZERO,
                    &self.mesh,
                    options,
                )
                .ok(),
            );
            self.mesh
                .cast_local_ray_and_get_normal(&Ray::new(position, Vec3::NEG_Y), RAY_LENGTH, true)
                .is_some()
        });
        self.share_of_hits = hits.count() as f64 / self.boids.len() as f64;
    }

    fn mean_neighbors(&self) -> f64 {
        0.0
    }
}
