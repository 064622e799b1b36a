//! The boids of one tick, copied out of the world.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork::{
    Boid, BoidId, Clock, Heading, InFlock, Orientation, Position, Velocity, WorldSettings,
};
use flockwork_loader::FlockInfo;
use flockwork_loader::internal::{FlockNumbers, Setup};
use glam::{Quat, Vec3};

use super::scenery::Scenery;
use crate::team::Team;

/// One boid at one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct BoidRecord {
    /// The boid's [`BoidId`].
    pub id: u64,
    /// The index of the boid's flock among the [`flock_names`](Sample::flock_names).
    pub flock: usize,
    /// The position, in world units.
    pub position: Vec3,
    /// The velocity, in units per second.
    pub velocity: Vec3,
    /// The direction that the boid faces, as a unit vector.
    pub heading: Vec3,
    /// The orientation has its default value if the simulation does not track orientations.
    pub(super) orientation: Orientation,
}

/// The boids of a scenario's flocks at one tick, in id order. Clones share the boids.
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) boids: Arc<Vec<BoidRecord>>,
    /// The boids of all flocks, even if this is the sample of one flock.
    pub(crate) everyone: Arc<Vec<BoidRecord>>,
    pub(crate) flocks: Arc<[FlockInfo]>,
    pub(crate) settings: WorldSettings,
    pub(crate) scenery: Arc<Scenery>,
    pub(crate) mean_neighbors: Option<f64>,
    pub(crate) team: Team,
    pub(super) clock: Clock,
}

impl Sample {
    pub(crate) fn of(
        world: &World,
        setup: &Setup,
        team: &Team,
        mean_neighbors: Option<f64>,
    ) -> Self {
        let mut numbers = FlockNumbers::new(&setup.flocks);
        type Data<'a> = (&'a BoidId, &'a InFlock, (&'a Position, &'a Velocity, &'a Heading));
        let mut boids = Vec::new();
        if let Some(mut query) =
            world.try_query_filtered::<(Data<'static>, Option<&Orientation>), With<Boid>>()
        {
            boids.reserve_exact(query.query(world).count());
            boids.extend(query.iter(world).filter_map(|((id, flock, state), orientation)| {
                Some(BoidRecord {
                    id: id.0,
                    flock: numbers.of(flock)?,
                    position: state.0.0,
                    velocity: state.1.0,
                    heading: state.2.0,
                    orientation: orientation.copied().unwrap_or_default(),
                })
            }));
        }
        boids.sort_unstable_by_key(|boid| boid.id);
        let boids = Arc::new(boids);
        Self {
            everyone: boids.clone(),
            flocks: setup.flocks[..].into(),
            settings: world.resource::<WorldSettings>().clone(),
            scenery: Scenery::of(world, &setup.names).into(),
            team: team.clone(),
            clock: *world.resource(),
            boids,
            mean_neighbors,
        }
    }

    /// The number of ticks that had run.
    pub fn tick(&self) -> u64 {
        self.clock.tick()
    }

    /// The simulated time that had passed, in seconds.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// The boids, in id order.
    pub fn boids(&self) -> &[BoidRecord] {
        &self.boids
    }

    /// The rotation of a boid that faces -Z, with +Y up. It is level unless the simulation
    /// [tracks orientations](crate::Simulation::track_orientations).
    pub fn rotation(&self, boid: &BoidRecord) -> Quat {
        let level = || Orientation::level(boid.heading, self.settings.space);
        Some(boid.orientation)
            .filter(|&own| own != Orientation::default())
            .unwrap_or_else(level)
            .rotation()
    }

    /// The names of the scenario's flocks, in order.
    pub fn flock_names(&self) -> impl Iterator<Item = &str> {
        self.flocks.iter().map(|flock| flock.name.as_str())
    }

    /// Where the target called `name` is. A flock stands for its boid with the lowest id.
    pub fn target(&self, name: &str) -> Option<Vec3> {
        let placed = self.scenery.targets.iter().find(|target| target.0 == name);
        placed.map(|target| target.1).or_else(|| Some(self.first_of(name)?.position))
    }

    pub(crate) fn first_of(&self, flock: &str) -> Option<&BoidRecord> {
        let flock = self.flock_names().position(|other| other == flock)?;
        self.everyone.iter().find(|boid| boid.flock == flock)
    }

    /// The part of the sample that belongs to the flock called `name`.
    #[must_use]
    pub fn of_flock(&self, name: &str) -> Self {
        let flock = self.flock_names().position(|other| other == name);
        if flock.is_some() && self.flocks.len() == 1 {
            return self.clone();
        }
        let boids = self.boids.iter().filter(|boid| Some(boid.flock) == flock).copied().collect();
        Self { boids: Arc::new(boids), mean_neighbors: None, ..self.clone() }
    }

    /// Returns `position` as the tick sees it: flattened into the space, and wrapped into the
    /// bounds.
    pub(crate) fn place(&self, position: Vec3) -> Vec3 {
        self.settings.bounds.wrapped(self.settings.space, self.settings.space.flatten(position))
    }

    /// The largest perception range among the flocks that have boids here.
    pub(crate) fn range(&self) -> f32 {
        self.boids
            .iter()
            .map(|boid| self.flocks[boid.flock].settings.perception().range)
            .fold(0.0, f32::max)
    }

    /// The shortest offset between two points.
    pub(crate) fn offset(&self, from: Vec3, to: Vec3) -> Vec3 {
        self.settings.bounds.offset(self.settings.space, from, to)
    }

    /// The radius of a boid's body.
    pub(crate) fn radius(&self, boid: &BoidRecord) -> f32 {
        self.flocks[boid.flock].settings.radius()
    }
}
