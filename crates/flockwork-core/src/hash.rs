//! The fingerprint by which two runs are compared.

use bevy_ecs::prelude::*;

use crate::{Boid, BoidId, Heading, Position, Random, Velocity};

/// What features add to the hash.
#[derive(Resource, Default)]
pub(crate) struct HashParts(pub Vec<fn(&World) -> u64>);

/// A fingerprint of every boid's id, position, velocity and heading, and of the states that features
/// [add](crate::ExtendTick::add_to_state_hash).
///
/// It is a wrapping sum of hashes of single boids, so it does not depend on storage order, and the
/// hashes of the parts of a world add up to that of the whole.
pub fn state_hash(world: &World) -> u64 {
    type Motion = (&'static BoidId, &'static Position, &'static Velocity, &'static Heading);
    let parts = world.get_resource::<HashParts>().into_iter().flat_map(|all| &all.0);
    let mut sum = parts.map(|part| part(world)).fold(0, u64::wrapping_add);
    if let Some(mut boids) = world.try_query_filtered::<Motion, With<Boid>>() {
        for (&id, position, velocity, heading) in boids.iter(world) {
            let numbers =
                [position.0, velocity.0, heading.0].into_iter().flat_map(|v| v.to_array());
            sum = sum.wrapping_add(hash_of_boid(id, numbers, None));
        }
    }
    sum
}

/// The hash of some `numbers` of one boid. A `key` tells them from its other numbers.
pub fn hash_of_boid(id: BoidId, numbers: impl Iterator<Item = f32>, key: Option<u64>) -> u64 {
    Random::keyed(numbers.map(bits).chain(key).chain([id.0])).bits()
}

/// The bits of `number`, without those that may differ between processors: the sign of a zero that `min` or `max`
/// has picked, and all of a NaN's.
fn bits(number: f32) -> u64 {
    if number.is_nan() { u64::MAX } else { (number + 0.0).to_bits().into() }
}
