use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use flockwork::{
    Boid, BoidId, Heading, InFlock, Obstacle, Path, Position, Space, Velocity, WorldSettings,
};
use glam::Vec3;

use crate::document::Names;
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
    pub(crate) scenery: Scenery,
}

/// What there is besides boids, in name order.
#[derive(Clone, Debug)]
pub(crate) struct Scenery {
    pub targets: Vec<(String, Vec3)>,
    pub paths: Vec<Path>,
    pub obstacles: Vec<(Obstacle, Vec3)>,
}

impl Scenery {
    fn of(world: &World, names: &Names) -> Self {
        let targets = names
            .targets
            .iter()
            .filter_map(|(name, &entity)| Some((name.clone(), world.get::<Position>(entity)?.0)));
        let paths = names.paths.values().filter_map(|&entity| world.get::<Path>(entity).cloned());
        let obstacles = names.obstacles.values().filter_map(|&entity| {
            Some((world.get::<Obstacle>(entity)?.clone(), world.get::<Position>(entity)?.0))
        });
        Self { targets: targets.collect(), paths: paths.collect(), obstacles: obstacles.collect() }
    }

    /// The points that a picture should have in it.
    pub fn landmarks(&self, space: Space) -> impl Iterator<Item = Vec3> {
        let corners = self.obstacles.iter().flat_map(move |(obstacle, position)| {
            if space.is_planar() {
                obstacle.outline(*position, space, 1e-3).into_flattened()
            } else {
                obstacle.triangles(*position, 0.0).into_flattened()
            }
        });
        self.targets
            .iter()
            .map(|target| target.1)
            .chain(self.paths.iter().flat_map(Path::points))
            .chain(corners)
    }
}

impl Sample {
    pub(crate) fn of(world: &World, flocks: &[FlockInfo], names: &Names) -> Self {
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
        Self {
            boids,
            flocks: flocks.to_vec(),
            settings: world.resource::<WorldSettings>().clone(),
            scenery: Scenery::of(world, names),
        }
    }

    /// The boids, in id order.
    pub fn boids(&self) -> &[BoidRecord] {
        &self.boids
    }

    /// The names of the scenario's flocks, in order.
    pub fn flock_names(&self) -> impl Iterator<Item = &str> {
        self.flocks.iter().map(|flock| flock.name.as_str())
    }

    /// Where the target called `name` is.
    pub fn target(&self, name: &str) -> Option<Vec3> {
        self.scenery.targets.iter().find(|target| target.0 == name).map(|target| target.1)
    }

    /// The part of the sample that belongs to the flock called `name`.
    #[must_use]
    pub fn of_flock(&self, name: &str) -> Self {
        let flock = self.flock_names().position(|other| other == name);
        let boids = self.boids.iter().filter(|boid| Some(boid.flock) == flock).copied().collect();
        Self {
            boids,
            flocks: self.flocks.clone(),
            settings: self.settings.clone(),
            scenery: self.scenery.clone(),
        }
    }

    /// The shortest offset between two points.
    pub(crate) fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.settings.bounds.offset(self.settings.space, from, to)
    }
}
