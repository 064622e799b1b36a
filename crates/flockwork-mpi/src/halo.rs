//! The halo: copies of the other ranks' boids that a rank's own boids can see.
//!
//! What a rank needs follows from where its boids are, not from its region. So it does not matter
//! how narrow a region is, or how many lie within one range.
//!
//! A halo has the boids of all flocks, out to the longest range of any flock on the rank. Around a cube of a million boids
//! of `classic`, that is about 150,000.

use bevy_ecs::prelude::*;
use bytemuck::{Pod, Zeroable};
use flockwork::prelude::*;
use flockwork::snapshot::WholeWorld;
use flockwork_loader::FlockInfo;
use flockwork_loader::front_end::FlockNumbers;
use glam::{Vec3, Vec3A};

use crate::position::wrapped_position;
use crate::transport::Transport;

/// A copy of another rank's boid, with all that a behavior can read from a neighbor.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct HaloBoid {
    id: u64,
    flock: u16,
    /// 1 if it sleeps, and so rouses nobody.
    is_asleep: u16,
    /// The position, the velocity and the heading.
    vectors: [[f32; 3]; 3],
}

/// The boids of one flock on one rank: how many, and the box around them.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Extent {
    count: u64,
    corners: [[f32; 3]; 2],
}

/// The region that lies within `reach` of a box.
#[derive(Clone, Copy)]
struct Zone {
    center: Vec3A,
    half: Vec3A,
    reach: f32,
}

impl Zone {
    fn around(extent: &Extent, reach: f32) -> Self {
        let [min, max] = extent.corners.map(Vec3A::from);
        Self { center: min.midpoint(max), half: (max - min) / 2.0, reach }
    }

    /// Whether the zone overlaps the box around `center`. `period` is infinite on each axis that
    /// does not wrap.
    #[inline]
    fn meets(&self, center: Vec3A, half: Vec3A, period: Vec3A) -> bool {
        let apart = (center - self.center).abs();
        let gap = (apart.min(period - apart) - self.half - half).max(Vec3A::ZERO);
        gap.length_squared() <= self.reach * self.reach
    }
}

/// Spawns the copies of other ranks' boids that this rank needs for a tick, and returns their
/// entities.
pub fn spawn(world: &mut World, flocks: &[FlockInfo], transport: &Transport) -> Vec<Entity> {
    let place = wrapped_position(world);
    let mut boids =
        world
            .query::<(Entity, &BoidId, &InFlock, &Position, &Velocity, &Heading, Option<&Asleep>)>(
            );
    let mut numbers = FlockNumbers::new(flocks);

    let mut own = vec![(0, Vec3A::MAX, Vec3A::MIN); flocks.len()];
    for (_, _, flock, position, ..) in boids.iter(world) {
        if let Some(number) = numbers.of(flock) {
            let ((count, min, max), place) = (&mut own[number], place(position));
            (*count, *min, *max) = (*count + 1, min.min(place), max.max(place));
        }
    }
    let own = own
        .into_iter()
        .map(|(count, min, max)| Extent { count, corners: [min.into(), max.into()] });
    let extents = transport.gather(own.collect());
    let whole = whole_world(&extents, flocks);
    let period = period(world.resource());
    let zones = zones_nearby(&extents, flocks, whole.margin(), period, transport.rank);

    let (mut copies, mut lent) =
        (vec![Vec::new(); transport.size], vec![Vec::new(); transport.size]);
    for (boid, id, flock, position, velocity, heading, asleep) in boids.iter(world) {
        let place = place(position);
        for (rank, zones) in &zones {
            if zones.iter().any(|zone| zone.meets(place, Vec3A::ZERO, period))
                && let Some(flock) = numbers.of(flock)
            {
                let vectors = [position.0, velocity.0, heading.0].map(Into::into);
                let is_asleep = asleep.is_some_and(|it| it.holds(*position, *velocity)).into();
                copies[*rank].push(HaloBoid { id: id.0, flock: flock as u16, is_asleep, vectors });
                lent[*rank].push(boid);
            }
        }
    }
    world.insert_resource(whole);
    let borrowed = transport.exchange_lists(&copies).concat();
    let copies = borrowed.iter().map(|&HaloBoid { id, flock, vectors, .. }| {
        let [position, velocity, heading] = vectors.map(Vec3::from);
        let state = (Position(position), Velocity(velocity), Heading(heading));
        (Boid, Unsteered, BoidId(id), InFlock(flocks[flock as usize].entity), state)
    });
    let copies = Vec::from_iter(world.spawn_batch(copies));
    let sleepers = copies.iter().zip(&borrowed).filter(|(_, boid)| boid.is_asleep == 1);
    world.insert_batch(
        sleepers.map(|(&copy, boid)| (copy, Asleep::at(Position(boid.vectors[0].into())))),
    );
    lend_arrivals(world, &lent, &copies, transport);
    copies
}

/// A crowd comes to rest around those who have arrived, so the `copies` get that state from the ranks that have `lent` them.
fn lend_arrivals(
    world: &mut World,
    lent: &[Vec<Entity>],
    copies: &[Entity],
    transport: &Transport,
) {
    // All ranks have the same rules.
    let any_arrives = world.query::<&Rule<Arrive>>().iter(world).next().is_some();
    if !any_arrives {
        return;
    }
    let messages = lent.iter().map(|boids| {
        let (states, mut bytes) =
            (boids.iter().map(|&it| world.get::<RuleState<Arrive>>(it)), Vec::new());
        let states =
            states.map(|it| it.filter(|it| it.iter().any(|state| *state != Default::default())));
        ciborium::into_writer(&Vec::from_iter(states), &mut bytes).expect("a state can be written");
        bytes
    });
    let states = transport.exchange(messages.collect()).into_iter().flat_map(|bytes| {
        ciborium::from_reader::<Vec<Option<RuleState<Arrive>>>, _>(&bytes[..])
            .expect("a rank has written it")
    });
    world.insert_batch(Vec::from_iter(
        copies.iter().zip(states).filter_map(|(&copy, state)| Some((copy, state?))),
    ));
}

/// The flocks that have boids on a rank, with their extents there.
fn present<'a>(
    extents: &'a [Extent],
    flocks: &'a [FlockInfo],
) -> impl Iterator<Item = (&'a Extent, &'a FlockInfo)> {
    extents.iter().zip(flocks).filter(|(extent, _)| extent.count > 0)
}

fn whole_world(extents: &[Vec<Extent>], flocks: &[FlockInfo]) -> WholeWorld {
    let parts =
        extents.iter().flat_map(|extents| present(extents, flocks)).map(|(extent, flock)| {
            let farthest =
                extent.corners.as_flattened().iter().fold(0.0, |most, at| at.abs().max(most));
            WholeWorld::of(extent.count, flock.settings.perception().range, farthest)
        });
    parts.fold(WholeWorld::default(), WholeWorld::and)
}

fn period(settings: &WorldSettings) -> Vec3A {
    let period = settings.bounds.period(settings.space);
    Vec3::select(period.cmpgt(Vec3::ZERO), period, Vec3::INFINITY).into()
}

/// Returns, for each other rank, the zones that its boids can see and in which `rank` may have
/// boids.
fn zones_nearby(
    extents: &[Vec<Extent>],
    flocks: &[FlockInfo],
    margin: f32,
    period: Vec3A,
    rank: usize,
) -> Vec<(usize, Vec<Zone>)> {
    let own: Vec<Zone> =
        present(&extents[rank], flocks).map(|(extent, _)| Zone::around(extent, 0.0)).collect();
    let others =
        extents.iter().enumerate().filter(|&(other, _)| other != rank).map(|(other, extents)| {
            let looking = present(extents, flocks).filter(|(_, flock)| flock.reach > 0.0);
            let zones =
                looking.map(|(extent, flock)| Zone::around(extent, 1.001 * flock.reach + margin));
            (
                other,
                zones
                    .filter(|zone| own.iter().any(|own| zone.meets(own.center, own.half, period)))
                    .collect::<Vec<_>>(),
            )
        });
    others.filter(|(_, zones)| !zones.is_empty()).collect()
}
