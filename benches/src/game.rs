//! A workload in a game's frame loop.

use bevy_ecs::hierarchy::ChildOf;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use flockwork_scenario::Simulation;
use glam::Quat;

use crate::{Contender, boids};

/// Whole frames of one fixed tick each, half of which the picture has yet to show. Bevy's own
/// propagation to `GlobalTransform` is not among them.
pub struct Game(Simulation);

impl Game {
    /// Boids without a `Transform`.
    pub fn bare(mut simulation: Simulation) -> Self {
        let dt = simulation.dt();
        let mut time = Time::<Fixed>::from_duration(dt);
        time.accumulate_overstep(dt / 2);
        let app = simulation.app_mut().add_plugins(TimePlugin);
        app.insert_resource(time).insert_resource(TimeUpdateStrategy::ManualDuration(dt)).update();
        Self(simulation)
    }

    /// Each with an interpolated, banking `Transform`.
    pub fn with_transforms(mut simulation: Simulation) -> Self {
        let batch = boids(&mut simulation).into_iter().map(|boid| (boid, Transform::default()));
        simulation.app_mut().world_mut().insert_batch(batch);
        Self::bare(simulation)
    }

    /// The same, as children of one entity that is moved and turned.
    pub fn under_a_parent(mut simulation: Simulation) -> Self {
        let all = boids(&mut simulation);
        let world = simulation.app_mut().world_mut();
        let parent = world
            .spawn(Transform::from_xyz(1.0, 2.0, 3.0).with_rotation(Quat::from_rotation_y(1.0)))
            .id();
        world.insert_batch(all.into_iter().map(|boid| (boid, ChildOf(parent))));
        Self::with_transforms(simulation)
    }
}

impl Contender for Game {
    fn run_tick(&mut self) {
        let before = self.0.tick();
        self.0.app_mut().update();
        assert_eq!(self.0.tick(), before + 1);
    }

    fn mean_neighbors(&self) -> f64 {
        self.0.mean_neighbors()
    }
}
