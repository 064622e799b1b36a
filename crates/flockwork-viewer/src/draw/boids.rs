//! From the simulation's boids to darts.

use bevy::prelude::*;
use flockwork::prelude::*;
use flockwork_loader::front_end::FlockNumbers;

use super::coloring::{Coloring, NeighborCount, Scale};
use super::darts::{Dart, Darts};
use crate::camera::Rig;
use crate::session::Session;

type Shown<'a> = (
    &'a Position,
    &'a Velocity,
    &'a Heading,
    &'a InFlock,
    Option<&'a RuleState<NeighborCount>>,
    (&'a BoidId, Option<&'a flockwork::Individual>),
);

pub fn show(
    mut session: NonSendMut<Session>,
    (coloring, mut scale): (Res<Coloring>, ResMut<Scale>),
    (rig, window): (Res<Rig>, Single<&Window>),
    mut darts: Darts,
) {
    let mut boids = session.world_mut().query::<Shown<'static>>();
    let (world, lag) = (session.world(), session.lag());
    let WorldSettings { space, bounds, seed, .. } = *world.resource();
    let value = |(_, velocity, _, _, neighbors, _): Shown| match *coloring {
        Coloring::Flock => 0.0,
        Coloring::Speed => velocity.length(),
        Coloring::Neighbors => neighbors.map_or(0.0, |neighbors| neighbors.get() as f32),
    };

    let flocks = session.simulation.flocks();
    let (mut counts, mut seen) = (vec![0_u32; flocks.len()], Scale { low: f32::MAX, high: 0.0 });
    let mut numbers = FlockNumbers::new(flocks);
    let mut number = |flock: &InFlock| numbers.of(flock).unwrap_or(0);
    for boid in boids.iter(world) {
        counts[number(boid.3)] += 1;
        (seen.low, seen.high) = (seen.low.min(value(boid)), seen.high.max(value(boid)));
    }
    // The scale has a least width, so that rounding errors in a steady speed do not span all the
    // colors.
    *scale = Scale { low: seen.low.min(seen.high * 0.9), ..seen };

    // Bodies are often smaller than a pixel. The fewer a flock has, the larger they are drawn.
    let least_size =
        |count: u32| (120.0 / (count as f32).sqrt()).clamp(1.5, 9.0) * rig.pixel(&window);
    let least_sizes: Vec<f32> = counts.into_iter().map(least_size).collect();
    darts.show(
        space.up(),
        boids.iter(world).map(|boid @ (position, velocity, heading, flock, _, (id, own))| {
            let flock = number(flock);
            let [red, green, blue] = match *coloring {
                Coloring::Flock => flocks[flock].color,
                _ => Scale::color((value(boid) - scale.low) / (scale.high - scale.low).max(1e-9)),
            };
            Dart {
                position: space.flatten(bounds.wrapped(space, position.0 - velocity.0 * lag)),
                size: flocks[flock].radius_of(seed, *id, own).max(least_sizes[flock]),
                heading: heading.0,
                color: [red, green, blue, 255],
            }
        }),
    );
}
