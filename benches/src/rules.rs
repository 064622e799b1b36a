//! The classic rules, fused. They are written out afresh, so they also check the engine's.

use flockwork::steering::{VelocityResult, priority};
use glam::Vec3;

/// What the three classic rules, at their defaults, gather from one boid's neighbors.
#[derive(Default)]
pub struct Sums {
    /// The number of neighbors.
    pub count: u32,
    weight: f32,
    offset: Vec3,
    heading: Vec3,
    speed: f32,
    away: Vec3,
}

impl Sums {
    /// Takes in one neighbor.
    #[inline]
    pub fn add(
        &mut self,
        offset: Vec3,
        distance_squared: f32,
        heading: Vec3,
        speed: f32,
        range: f32,
    ) {
        let weight = 1.0 - distance_squared / (range * range);
        self.count += 1;
        self.weight += weight;
        self.offset += offset * weight;
        self.heading += heading * weight;
        self.speed += speed * weight;
        let personal = 0.4 * range;
        if distance_squared <= personal * personal && distance_squared > 0.0 {
            self.away -= offset
                * ((personal * personal / distance_squared - 1.0)
                    / (3.0 * distance_squared.sqrt()));
        }
    }

    /// The weighted results of alignment, cohesion and separation.
    #[inline]
    pub fn results(&self, range: f32) -> [VelocityResult; 3] {
        let presence = self.weight.min(1.0);
        let (offset, heading) = (self.offset / self.weight, self.heading / self.weight);
        [
            VelocityResult::toward(heading, presence * heading.length())
                .with_speed(self.speed / self.weight, 0.5 * presence)
                .weighted(0.5),
            VelocityResult::toward(offset, presence * (2.0 * offset.length() / range).min(1.0))
                .weighted(0.3),
            VelocityResult::along(self.away).with_priority(priority::AVOIDANCE),
        ]
    }
}
