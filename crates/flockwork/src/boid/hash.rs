use bevy_ecs::prelude::*;

use crate::{Boid, BoidId, Heading, Position, Random, Velocity};

/// A fingerprint of every boid's id, position, velocity and heading, to the bit.
///
/// It is a wrapping sum of one hash per boid, so it does not depend on storage order, and the
/// hashes of the parts of a world add up to that of the whole.
pub fn state_hash(world: &World) -> u64 {
    type State = (&'static BoidId, &'static Position, &'static Velocity, &'static Heading);
    let Some(mut boids) = world.try_query_filtered::<State, With<Boid>>() else { return 0 };
    let hashes = boids.iter(world).map(|(id, position, velocity, heading)| {
        let numbers = [position.0, velocity.0, heading.0].into_iter().flat_map(|v| v.to_array());
        Random::keyed(numbers.map(|number| number.to_bits().into()).chain([id.0])).bits()
    });
    hashes.fold(0, u64::wrapping_add)
}
