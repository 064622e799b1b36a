//! The fingerprint by which two runs are compared.

use bevy_ecs::prelude::*;

use crate::formula::Formula;
use crate::{Boid, BoidId, Heading, Position, Random, RuleState, Velocity};

/// A fingerprint of every boid's id, position, velocity and heading, and of the states of its formulas.
///
/// It is a wrapping sum of hashes of single boids, so it does not depend on storage order, and the
/// hashes of the parts of a world add up to that of the whole.
pub fn state_hash(world: &World) -> u64 {
    type Motion = (&'static BoidId, &'static Position, &'static Velocity, &'static Heading);
    type States = (&'static BoidId, &'static RuleState<Formula>);
    let mut sum = 0_u64;
    if let Some(mut boids) = world.try_query_filtered::<Motion, With<Boid>>() {
        for (id, position, velocity, heading) in boids.iter(world) {
            let numbers =
                [position.0, velocity.0, heading.0].into_iter().flat_map(|v| v.to_array());
            sum = sum.wrapping_add(Random::keyed(numbers.map(bits).chain([id.0])).bits());
        }
    }
    if let Some(mut boids) = world.try_query_filtered::<States, With<Boid>>() {
        for (id, states) in boids.iter(world) {
            for state in states.iter() {
                let numbers = state.numbers.iter().copied().map(bits);
                let hash = Random::keyed(numbers.chain([state.key.into(), id.0])).bits();
                sum = sum.wrapping_add(hash);
            }
        }
    }
    sum
}

/// The bits of `number`, without those that may differ between processors: the sign of a zero that `min` or `max`
/// has picked, and all of a NaN's.
fn bits(number: f32) -> u64 {
    if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits().into() }
}
