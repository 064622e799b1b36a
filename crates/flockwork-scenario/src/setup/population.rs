//! The boids that a scenario starts with, and their ids.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bevy_ecs::prelude::*;
use flockwork::{Boid, BoidId, Heading, InFlock, Position, Velocity, WorldSettings};
use glam::Vec3;

use super::spawn::{Scatter, seeded_heading};
use super::world::WorldSection;
use super::{FlockInfo, named};
use crate::document::Cursor;
use crate::state_file::{self, Row};
use crate::{Error, limits};

/// A generous figure for the memory that one boid takes, in the ECS and the tick together.
const BYTES_PER_BOID: u64 = 500;

enum Source {
    Scatter(Scatter),
    Rows(Vec<Row>),
}

#[derive(Default)]
pub(crate) struct Population {
    /// By flock, in name order.
    sources: Vec<Vec<Source>>,
    given_ids: HashSet<u64>,
    /// The files whose rows name their flocks. Each is read once, however many flocks list it.
    shared_files: Vec<PathBuf>,
    count: u64,
}

impl Population {
    pub(super) fn read(
        root: &Cursor,
        flocks: &[FlockInfo],
        directory: &Path,
        world: &WorldSection,
    ) -> Result<Self, Error> {
        let mut population = Self::default();
        population.sources.resize_with(flocks.len(), Vec::new);
        let mut any_spawn = false;
        for (flock, (_, table)) in named(root, "flocks")?.into_iter().enumerate() {
            for mut spawn in table.get("spawn").iter().flat_map(Cursor::items) {
                any_spawn = true;
                if let Some(file) = spawn.take("file") {
                    spawn.allow_only(&[]).map_err(|error| {
                        error.with_help("a spawn from a file takes no other key")
                    })?;
                    let path = directory.join(file.read::<String>()?);
                    population.add_file(&path, flock, flocks).map_err(|error| file.place(error))?;
                } else {
                    let scatter = Scatter::read(&spawn, &flocks[flock].settings, world.corners())?;
                    population.count += scatter.count;
                    population.sources[flock].push(Source::Scatter(scatter));
                }
                check_room(population.count).map_err(|error| spawn.place(error))?;
            }
        }
        if !any_spawn {
            return Err(root
                .error("a scenario needs a flock with a `spawn`")
                .with_help("start with `[flocks.birds]` and `spawn = { count = 1000 }`"));
        }
        Ok(population)
    }

    fn add_file(&mut self, path: &Path, flock: usize, flocks: &[FlockInfo]) -> Result<(), Error> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        if self.shared_files.contains(&identity) {
            return Ok(());
        }
        let names: Vec<&str> = flocks.iter().map(|flock| flock.name.as_str()).collect();
        let rows =
            state_file::read(path, flocks[flock].settings.space(), &names, &mut self.given_ids)?;
        if rows.iter().any(|row| row.flock.is_some()) {
            self.shared_files.push(identity);
        }
        self.count += rows.len() as u64;
        for row in rows {
            let sources = &mut self.sources[row.flock.unwrap_or(flock)];
            match sources.last_mut() {
                Some(Source::Rows(rows)) => rows.push(row),
                _ => sources.push(Source::Rows(vec![row])),
            }
        }
        Ok(())
    }

    /// The box around all spawns, if they are all shapes.
    pub(super) fn extent(&self) -> Option<(Vec3, Vec3)> {
        let extents = self.sources.iter().flatten().map(|source| match source {
            Source::Scatter(scatter) => Some(scatter.extent()),
            Source::Rows(_) => None,
        });
        extents.reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))))?
    }

    /// Boids without an id of their own are numbered above the highest that a file gives.
    pub fn spawn(self, world: &mut World, flocks: &[FlockInfo]) {
        let WorldSettings { space, seed, .. } = *world.resource();
        let mut next = self.given_ids.into_iter().max().map_or(0, |highest| highest + 1);
        for (sources, flock) in self.sources.into_iter().zip(flocks) {
            for source in sources {
                match source {
                    Source::Scatter(scatter) => {
                        spawn_scatter(world, flock.entity, &scatter, next);
                        next += scatter.count;
                    }
                    Source::Rows(rows) => {
                        let boids = rows.into_iter().map(|row| {
                            let id = row.id.unwrap_or(next);
                            next += u64::from(row.id.is_none());
                            let heading = space.flatten(row.velocity).try_normalize();
                            (
                                id,
                                [
                                    row.position,
                                    row.velocity,
                                    heading.unwrap_or_else(|| seeded_heading(seed, id, space)),
                                ],
                            )
                        });
                        spawn_boids(world, flock.entity, boids);
                    }
                }
            }
        }
    }
}

fn spawn_scatter(world: &mut World, flock: Entity, scatter: &Scatter, first: u64) {
    let seed = world.resource::<WorldSettings>().seed;
    spawn_boids(
        world,
        flock,
        (first..first + scatter.count).map(|id| (id, scatter.draw(seed, id, first))),
    );
}

fn spawn_boids(world: &mut World, flock: Entity, boids: impl Iterator<Item = (u64, [Vec3; 3])>) {
    let WorldSettings { space, bounds, .. } = *world.resource();
    world.spawn_batch(boids.map(|(id, [position, velocity, heading])| {
        (
            Boid,
            BoidId(id),
            InFlock(flock),
            Position(bounds.wrap(space, position)),
            Velocity(velocity),
            Heading(heading),
        )
    }));
}

/// Asks for the address space without touching it, since running out later would abort.
fn check_room(count: u64) -> Result<(), Error> {
    if count > limits::BOIDS {
        return Err(Error::input(format_args!(
            "{count} boids in all are above the limit of {}",
            limits::BOIDS
        )));
    }
    let bytes = count * BYTES_PER_BOID;
    let mut probe = Vec::<u8>::new();
    let fits = usize::try_from(bytes).is_ok_and(|bytes| probe.try_reserve_exact(bytes).is_ok());
    std::hint::black_box(&probe);
    if fits {
        return Ok(());
    }
    Err(Error::input(format_args!(
        "{count} boids need about {} MB, which this process cannot have",
        bytes / 1_000_000
    )))
}
