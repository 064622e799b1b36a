use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork::{
    Boid, BoidId, Clock, Heading, InFlock, Obstacle, Orientation, Path, Position, Random, Space,
    Velocity, WorldSettings,
};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::document::Names;
use crate::setup::flock::FlockNumbers;
use crate::setup::{FlockInfo, Setup};
use crate::team::Team;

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
    /// The default if it is not tracked.
    orientation: Orientation,
}

/// A record as it travels between processes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Wire(u64, usize, [Vec3; 3], Orientation);

impl From<&BoidRecord> for Wire {
    fn from(boid: &BoidRecord) -> Self {
        Self(boid.id, boid.flock, [boid.position, boid.velocity, boid.heading], boid.orientation)
    }
}

impl From<Wire> for BoidRecord {
    fn from(Wire(id, flock, [position, velocity, heading], orientation): Wire) -> Self {
        Self { id, flock, position, velocity, heading, orientation }
    }
}

/// The boids of a scenario's flocks at one tick, in id order. Clones share the boids.
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) boids: Arc<Vec<BoidRecord>>,
    /// The boids of all flocks, where this is the sample of one.
    pub(crate) everyone: Arc<Vec<BoidRecord>>,
    pub(crate) flocks: Arc<[FlockInfo]>,
    pub(crate) settings: WorldSettings,
    pub(crate) scenery: Arc<Scenery>,
    pub(crate) mean_neighbors: Option<f64>,
    pub(crate) team: Team,
    clock: Clock,
}

/// What there is besides boids, in name order.
#[derive(Debug)]
pub(crate) struct Scenery {
    pub targets: Vec<(String, Vec3)>,
    pub paths: Vec<(String, Path)>,
    pub obstacles: Vec<(Obstacle, Vec3)>,
}

impl Scenery {
    fn of(world: &World, names: &Names) -> Self {
        let targets = (names.targets.iter())
            .filter_map(|(name, &entity)| Some((name.clone(), world.get::<Position>(entity)?.0)));
        let paths = (names.paths.iter())
            .filter_map(|(name, &entity)| Some((name.clone(), world.get::<Path>(entity)?.clone())));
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
        (self.targets.iter().map(|target| target.1))
            .chain(self.paths.iter().flat_map(|(_, path)| path.points()))
            .chain(corners)
    }
}

impl Sample {
    pub(crate) fn of(world: &World, setup: &Setup, mean_neighbors: Option<f64>) -> Self {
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
            team: setup.names.team.clone(),
            clock: *world.resource(),
            boids,
            mean_neighbors,
        }
    }

    /// The number of ticks that had run.
    pub fn tick(&self) -> u64 {
        self.clock.tick()
    }

    /// Their length in all, in seconds.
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

    /// The boids of all processes in id order, for rank 0, which holds a few thousand of each at a
    /// time. The others get none. Collective, to its very end.
    pub(crate) fn in_order(&self) -> impl Iterator<Item = BoidRecord> {
        const ROUND: usize = 1 << 13;
        let mut rest = Some(&self.boids[..]);
        let rounds = std::iter::from_fn(move || {
            let own = rest?;
            let bound =
                self.team.gather(own.get(ROUND).map(|boid| boid.id)).into_iter().flatten().min();
            let (now, later) =
                own.split_at(own.partition_point(|boid| bound.is_none_or(|bound| boid.id < bound)));
            rest = bound.map(|_| later);
            let all = self.team.collect(now.iter().map(Wire::from).collect::<Vec<_>>());
            let mut all: Vec<BoidRecord> = all.into_iter().flatten().map(Into::into).collect();
            all.sort_by_key(|boid| boid.id);
            Some(all)
        });
        rounds.flatten()
    }

    /// What a picture can show: the sample itself, or for rank 0 of a team, a like share of each
    /// large flock from all processes. Collective.
    pub(crate) fn for_picture(&self) -> Self {
        const MOST_PER_FLOCK: u64 = 100_000;
        if !self.team.is_split() {
            return self.clone();
        }
        let mut counts = vec![0; self.flocks.len()];
        self.boids.iter().for_each(|boid| counts[boid.flock] += 1);
        let one_in: Vec<u64> =
            counts.into_iter().map(|count| self.team.sum(count).div_ceil(MOST_PER_FLOCK)).collect();
        let chosen = self
            .boids
            .iter()
            .filter(|boid| Random::keyed([boid.id]).bits().is_multiple_of(one_in[boid.flock]));
        let thinned = Self { boids: Arc::new(chosen.copied().collect()), ..self.clone() };
        let boids = Arc::new(thinned.in_order().collect::<Vec<_>>());
        Self { everyone: boids.clone(), boids, team: Team::default(), ..self.clone() }
    }

    /// Where the tick has a position: within the space, and inside the seam.
    pub(crate) fn place(&self, position: Vec3) -> Vec3 {
        self.settings.bounds.wrapped(self.settings.space, self.settings.space.flatten(position))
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
