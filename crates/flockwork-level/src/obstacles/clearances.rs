use bevy_ecs::prelude::*;
use flockwork_core::snapshot::BoidVectors;
use glam::Vec3;

/// Which boids can move in this tick without a sweep, because no solid obstacle is near them.
#[derive(Resource, Default)]
pub(crate) struct Clearances(BoidVectors);

impl Clearances {
    /// Forgets the last tick's, and makes room for entities up to the index `last`.
    pub fn begin(&mut self, last: u32) {
        self.0.begin(last);
    }

    /// Notes that `boid` meets nothing within `step` of `place`.
    #[inline(always)]
    pub fn set(&self, boid: Entity, place: Vec3, step: f32) {
        self.0.set(boid, place, step.to_bits());
    }

    /// Whether the move needs no sweep.
    #[inline(always)]
    pub fn covers(&self, boid: Entity, start: Vec3, end: Vec3) -> bool {
        self.0.get(boid).is_some_and(|(place, step)| {
            let step = f32::from_bits(step as u32);
            place == start && start.distance_squared(end) <= step * step
        })
    }
}
