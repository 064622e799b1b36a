//! What a capable Bevy user writes in an afternoon: components copied into vectors, a kiddo tree
//! built each tick, and a rayon loop with one query per boid and the three rules fused into it.
//! The blend and the motion model are the engine's own.

use std::num::NonZero;

use bevy_ecs::prelude::*;
use flockwork::BoidSettings;
use flockwork::internal::Kinematics;
use flockwork::prelude::*;
use flockwork_scenario::Simulation;
use glam::Vec3;
use kiddo::{ImmutableKdTree, SquaredEuclidean};
use rayon::prelude::*;

use crate::{Contender, Sums};

/// The baseline, in a world of its own.
pub struct Baseline {
    world: World,
    schedule: Schedule,
}

#[derive(Resource)]
struct Setup {
    settings: BoidSettings,
    bounds: Bounds,
}

#[derive(Resource, Default)]
struct MeanNeighbors(f64);

impl Baseline {
    /// Starts from the present state and settings of a workload.
    ///
    /// # Panics
    /// If `simulation` is not a workload.
    pub fn from_workload(simulation: &Simulation) -> Self {
        let source = simulation.world();
        let WorldSettings { space, bounds, .. } = *source.resource();
        let flock = source.entity(simulation.flock("boids").expect("a workload has this flock"));
        let (perception, motion, body) = flock.components::<(&Perception, &Motion, &Body)>();
        let settings =
            BoidSettings::new(perception, motion, body, space, simulation.dt().as_secs_f32());

        let mut world = World::new();
        world.insert_resource(Setup { settings: settings.expect("the workload is valid"), bounds });
        world.init_resource::<MeanNeighbors>();
        let sample = simulation.sample();
        world.spawn_batch(
            sample
                .boids()
                .iter()
                .map(|b| (Position(b.position), Velocity(b.velocity), Heading(b.heading))),
        );
        let mut schedule = Schedule::default();
        if space.is_planar() {
            schedule.add_systems(tick::<2>)
        } else {
            schedule.add_systems(tick::<3>)
        };
        Self { world, schedule }
    }

    /// Each boid's position and velocity, in id order.
    pub fn states(&mut self) -> Vec<(Vec3, Vec3)> {
        self.world
            .query::<(&Position, &Velocity)>()
            .iter(&self.world)
            .map(|(p, v)| (p.0, v.0))
            .collect()
    }
}

impl Contender for Baseline {
    fn run_tick(&mut self) {
        self.schedule.run(&mut self.world);
    }

    fn mean_neighbors(&self) -> f64 {
        self.world.resource::<MeanNeighbors>().0
    }
}

#[derive(Default)]
struct Buffers<const K: usize> {
    points: Vec<[f32; K]>,
    /// Position, then heading and speed: what is read from a neighbor, side by side.
    others: Vec<(Vec3, Vec3, f32)>,
    states: Vec<(Kinematics, u32)>,
}

fn tick<const K: usize>(
    mut boids: Query<(&mut Position, &mut Velocity, &mut Heading)>,
    setup: Res<Setup>,
    mut mean_neighbors: ResMut<MeanNeighbors>,
    mut buffers: Local<Buffers<K>>,
) {
    let Buffers { points, others, states } = &mut *buffers;
    points.clear();
    others.clear();
    states.clear();
    for (position, velocity, heading) in &boids {
        points.push(coordinates(position.0));
        others.push((position.0, heading.0, velocity.length()));
        states.push((Kinematics::new(position.0, velocity.0, heading.0), 0));
    }
    let tree = ImmutableKdTree::<f32, K>::new_from_slice(points).expect("the tree can be built");

    let Setup { settings, bounds } = &*setup;
    let range = settings.perception().range;
    states.par_iter_mut().enumerate().for_each(|(me, (state, count))| {
        let mut sums = Sums::default();
        let mut add = |from: Vec3, other: u32, distance_squared: f32| {
            if other as usize != me {
                let (position, heading, speed) = others[other as usize];
                sums.add(position - from, distance_squared, heading, speed, range);
            }
        };
        if let Some(nearest) = settings.perception().nearest {
            let with_self = NonZero::<usize>::MIN.saturating_add(nearest as usize);
            let point = coordinates(state.position());
            let query = tree.query(&point).nearest_n::<SquaredEuclidean<f32>>(with_self);
            for found in query.within(range * range).unsorted().execute() {
                add(state.position(), found.item, found.distance);
            }
        } else {
            for_each_image(state.position(), range, bounds, |from| {
                let point = coordinates(from);
                let query = tree.query(&point).within::<SquaredEuclidean<f32>>(range * range);
                query.unsorted().visit(|found| add(from, found.item, found.distance));
            });
        }
        *count = sums.count;
        *state = state
            .advance(Blend::by_priority(&sums.results(range), state.heading(), settings), settings);
    });

    let mut total = 0_u64;
    for ((mut position, mut velocity, mut heading), (state, count)) in
        boids.iter_mut().zip(&*states)
    {
        (position.0, velocity.0, heading.0) = (
            setup.bounds.wrapped(settings.space(), state.position()),
            state.velocity(),
            state.heading(),
        );
        total += u64::from(*count);
    }
    mean_neighbors.0 = total as f64 / states.len() as f64;
}

fn coordinates<const K: usize>(position: Vec3) -> [f32; K] {
    std::array::from_fn(|axis| position[axis])
}

/// The position itself and, near the seam of a wrapped plane, its images on the far side.
fn for_each_image(position: Vec3, range: f32, bounds: &Bounds, mut visit: impl FnMut(Vec3)) {
    let Bounds::Wrap { min, max, .. } = *bounds else { return visit(position) };
    let [xs, ys] = [0, 1].map(|axis| {
        let (at, size) = (position[axis], max[axis] - min[axis]);
        let low = (at - range < min[axis]).then_some(at + size);
        [Some(at), low.or((at + range > max[axis]).then_some(at - size))]
    });
    for x in xs.into_iter().flatten() {
        for y in ys.into_iter().flatten() {
            visit(Vec3::new(x, y, 0.0));
        }
    }
}
