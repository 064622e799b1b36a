use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use flockwork::{Boid, BoidId, Heading, InFlock, Position, Velocity, WorldSettings};
use glam::Vec3;

use crate::setup::FlockInfo;

/// One boid at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoidRecord {
    /// Its [`BoidId`].
    pub id: u64,
    /// Its flock's place among the [`flock_names`](Sample::flock_names).
    pub flock: usize,
    /// In world units.
    pub position: Vec3,
    /// In units per second.
    pub velocity: Vec3,
    /// A unit vector.
    pub heading: Vec3,
}

/// The boids of a scenario's flocks at one tick, in id order.
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) boids: Vec<BoidRecord>,
    pub(crate) flocks: Vec<FlockInfo>,
    pub(crate) settings: WorldSettings,
}

impl Sample {
    pub(crate) fn of(world: &World, flocks: &[FlockInfo]) -> Self {
        let numbers: EntityHashMap<usize> =
            flocks.iter().map(|flock| flock.entity).zip(0..).collect();
        let mut boids = Vec::new();
        if let Some(mut query) = world
            .try_query_filtered::<(&BoidId, &InFlock, &Position, &Velocity, &Heading), With<Boid>>()
        {
            boids.extend(query.iter(world).filter_map(
                |(id, flock, position, velocity, heading)| {
                    let flock = *numbers.get(&flock.0)?;
                    Some(BoidRecord {
                        id: id.0,
                        flock,
                        position: position.0,
                        velocity: velocity.0,
                        heading: heading.0,
                    })
                },
            ));
        }
        boids.sort_unstable_by_key(|boid| boid.id);
        Self { boids, flocks: flocks.to_vec(), settings: world.resource::<WorldSettings>().clone() }
    }

    /// The boids, in id order.
    pub fn boids(&self) -> &[BoidRecord] {
        &self.boids
    }

    /// The names of the scenario's flocks, in order.
    pub fn flock_names(&self) -> impl Iterator<Item = &str> {
        self.flocks.iter().map(|flock| flock.name.as_str())
    }

    /// The part of the sample that belongs to the flock called `name`.
    #[must_use]
    pub fn of_flock(&self, name: &str) -> Self {
        let flock = self.flock_names().position(|other| other == name);
        let boids = self.boids.iter().filter(|boid| Some(boid.flock) == flock).copied().collect();
        Self { boids, flocks: self.flocks.clone(), settings: self.settings.clone() }
    }

    /// The shortest offset between two points.
    pub(crate) fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.settings.bounds.offset(self.settings.space, from, to)
    }
}
