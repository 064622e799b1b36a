//! What a capable Bevy user writes in an afternoon: components copied into vectors, an index built
//! each tick, and a rayon loop with one query per boid and the three rules fused into it. The blend
//! and the motion model are the engine's own.

mod grid;
mod tree;

use bevy_ecs::prelude::*;
use flockwork::BoidSettings;
use flockwork::prelude::*;
use flockwork::snapshot::Kinematics;
use flockwork_scenario::Simulation;
use glam::Vec3;

use crate::{Contender, Sums};

/// A baseline, in a world of its own.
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
    /// The loop on a kiddo tree, from the present state and settings of a workload.
    ///
    /// # Panics
    /// If `simulation` is not a workload.
    pub fn kiddo_loop(simulation: &Simulation) -> Self {
        let mut baseline = Self::from_workload(simulation);
        if baseline.world.resource::<Setup>().settings.space().is_planar() {
            baseline.schedule.add_systems(tree::tick::<2>);
        } else {
            baseline.schedule.add_systems(tree::tick::<3>);
        }
        baseline
    }

    /// The same on a uniform grid, unless the workload asks for the nearest few, at which a grid is
    /// hopeless.
    ///
    /// # Panics
    /// If `simulation` is not a workload.
    pub fn plain_grid(simulation: &Simulation) -> Option<Self> {
        let mut baseline = Self::from_workload(simulation);
        baseline.schedule.add_systems(grid::tick);
        baseline
            .world
            .resource::<Setup>()
            .settings
            .perception()
            .nearest
            .is_none()
            .then_some(baseline)
    }

    fn from_workload(simulation: &Simulation) -> Self {
        let source = simulation.world();
        let WorldSettings { space, bounds, .. } = *source.resource();
        let flock = source.entity(simulation.flock("boids").expect("a workload has this flock"));
        let (perception, motion, body) = flock.components::<(&Perception, &Motion, &Body)>();
        let settings = BoidSettings::new(
            perception,
            motion,
            body,
            &Default::default(),
            space,
            simulation.dt().as_secs_f32(),
        );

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
        Self { world, schedule: Schedule::default() }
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

impl Setup {
    /// Where one tick leads a boid whose neighbors add up to `sums`.
    #[inline]
    fn advance(&self, state: Kinematics, sums: &Sums) -> Kinematics {
        let results = sums.results(self.settings.perception().range);
        state.advance(Blend::by_priority(&results, state.heading(), &self.settings), &self.settings)
    }

    #[inline]
    fn components(&self, state: Kinematics) -> (Position, Velocity, Heading) {
        let position = self.bounds.wrapped(self.settings.space(), state.position());
        (Position(position), Velocity(state.velocity()), Heading(state.heading()))
    }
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
