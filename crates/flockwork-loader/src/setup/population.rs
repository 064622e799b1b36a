//! Boids that are about to be spawned, and their ids.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use bevy_ecs::prelude::*;
use flockwork::{Boid, BoidId, Heading, InFlock, NextBoidId, Position, Velocity, WorldSettings};
use glam::Vec3;

use super::floors::Floors;
use super::goals;
use super::memory::MemoryEstimate;
use crate::document::Cursor;
use crate::error::Error;
use crate::files::{Arrays, Files};
use crate::share::Share;
use crate::state_file::{FlockNames, Reader, Row, Wanted};
use crate::tables::flock::FlockInfo;
use crate::tables::root::named;
use crate::tables::spawn::{FileKeys, RandomSpawn, seeded_heading};

enum Origin {
    RandomSpawn(RandomSpawn),
    /// A state file that has yet to be read, and the dotted key that names it.
    File {
        keys: FileKeys,
        key: Vec<String>,
    },
    ReadBoids(ReadBoids),
}

/// One flock's rows of a state file.
#[derive(Default)]
struct ReadBoids {
    /// The rows in this world's share, each with its position among all the rows that have no id.
    kept: Vec<(u64, Row)>,
    without_id: u64,
}

/// The boids that some spawns will make.
#[derive(Default)]
pub struct Population {
    /// The spawns, each with the index of its flock.
    sources: Vec<(usize, Origin)>,
    /// The ids that state files have given to the boids of this world's share.
    given_ids: HashSet<u64>,
    above_given: u64,
    /// The memory that the boids of all shares take together.
    total_memory: MemoryEstimate,
    share: Share,
}

impl Population {
    pub(crate) fn new(share: Share) -> Self {
        Self { share, ..Self::default() }
    }

    /// Reads the spawns that the flocks start with. A spawn with no size of its own fills `bounds`.
    pub(super) fn read(
        root: &Cursor,
        flocks: &[FlockInfo],
        bounds: Option<(Vec3, Vec3)>,
        world: &World,
    ) -> Result<Self, Error> {
        let mut population = Self::new(root.context.share);
        for (number, (_, table)) in named(root, "flocks")?.into_iter().enumerate() {
            for spawn in table.items_under("spawn") {
                population.add(spawn, number, flocks, bounds, world)?;
            }
        }
        let events = root.items_under("events");
        let has_boids =
            !population.sources.is_empty() || events.iter().any(|it| it.get("spawn").is_some());
        if !has_boids && root.context.names.fields.is_empty() {
            return Err(root
                .error("a scenario needs a flock with a `spawn`")
                .with_help("start with `[flocks.birds]` and `spawn = { count = 1000 }`"));
        }
        Ok(population)
    }

    pub(crate) fn add(
        &mut self,
        mut spawn: Cursor,
        flock: usize,
        flocks: &[FlockInfo],
        bounds: Option<(Vec3, Vec3)>,
        world: &World,
    ) -> Result<(), Error> {
        let source = if let Some(file) = spawn.get("file") {
            if let Some(read) = spawn.get("read") {
                self.share
                    .require_whole("a spawn with `read`")
                    .map_err(|error| read.place(error))?;
            }
            let keys = spawn.take_fields()?;
            let help = "a spawn from a file takes no other keys than `frame` and `read`";
            spawn.allow_only(&[]).map_err(|error| error.with_help(help))?;
            Origin::File { keys, key: file.key().0 }
        } else if let Some(key) = ["frame", "read"].into_iter().find(|key| spawn.get(key).is_some())
        {
            return Err(spawn.refuse(key, "needs `file`"));
        } else {
            let random = RandomSpawn::read(&spawn, &flocks[flock].settings, bounds, world)?;
            self.total_memory =
                self.total_memory + MemoryEstimate::of(random.count, &flocks[flock]);
            Origin::RandomSpawn(random)
        };
        self.sources.push((flock, source));
        self.memory().check().map_err(|error| spawn.place(error))
    }

    /// Reads the state files, and adds to `notes` what they have that is not used. If the boids join
    /// a run that `has_begun`, they get new ids.
    pub(super) fn load(
        &mut self,
        root: &Cursor,
        flocks: &[FlockInfo],
        files: &mut Files,
        notes: &mut BTreeSet<String>,
        has_begun: bool,
    ) -> Result<(), Error> {
        let names = FlockNames::new(flocks);
        // A file whose rows name their flocks is read once, however many flocks list it.
        let mut shared = HashMap::new();
        let steers_by_goals = std::cell::LazyCell::new(|| goals::are_needed(root));
        for (flock, source) in std::mem::take(&mut self.sources) {
            let Origin::File { keys: FileKeys { file: name, frame, read }, key } = source else {
                self.sources.push((flock, source));
                continue;
            };
            let (path, place) = (files.path(&name), |error| root.nearest(&key).place(error));
            if let Some(Arrays::Boids(boids)) = files.arrays(&name, has_begun).as_deref() {
                let mut rows = ReadBoids::default();
                for row in boids.rows() {
                    row.and_then(|row| self.add_row(row, &flocks[flock], &mut rows))
                        .map_err(place)?;
                }
                files.has_given_goals |= !boids.goals.is_empty();
                self.sources.push((flock, Origin::ReadBoids(rows)));
                self.memory().check().map_err(place)?;
                continue;
            }
            // A run that has begun may have its files from a checkpoint, so the source is not asked
            // about them.
            let identity = if has_begun { path.clone() } else { files.canonical_path(&name) };
            let identity = (identity, frame);
            match shared.get(&identity) {
                Some(first) if *first == read => continue,
                Some(_) => {
                    let problem =
                        "its rows name their flocks, so every spawn of it needs the same `read`";
                    return Err(place(Error::input(problem)));
                }
                None => {}
            }
            let (mut by_flock, mut names_flocks) = (BTreeMap::<usize, ReadBoids>::new(), false);
            let mut has_goals = false;
            let wanted = match &read {
                None if *steers_by_goals => Wanted::AnyGoal,
                read => Wanted::These(read.as_deref().unwrap_or_default()),
            };
            let mut reader =
                Reader::new(&path, (frame, wanted), root.context.space, &names, |mut row: Row| {
                    has_goals |= row.extras.goal.is_some();
                    row.id = row.id.filter(|_| !has_begun);
                    names_flocks |= row.flock.is_some();
                    let flock = row.flock.unwrap_or(flock);
                    self.add_row(row, &flocks[flock], by_flock.entry(flock).or_default())
                });
            match has_begun {
                true => files.read_and_keep(&name).and_then(|text| reader.read(&text, true)),
                false => files.stream(&name, |piece, is_last| reader.read(&piece, is_last)),
            }
            .map_err(place)?;
            let summary = reader.finish()?;
            notes.extend(summary.notes);
            files.plain.extend(summary.is_plain.then_some(name));
            if has_goals {
                self.share.require_whole("a spawn with goals").map_err(place)?;
                files.has_given_goals = true;
            }
            shared.extend(names_flocks.then_some((identity, read)));
            self.sources
                .extend(by_flock.into_iter().map(|(flock, rows)| (flock, Origin::ReadBoids(rows))));
            self.memory().check().map_err(place)?;
        }
        self.sources.sort_by_key(|&(flock, _)| flock);
        Ok(())
    }

    /// Counts a row, and keeps it if it is in this world's share. All rows with one id fall into
    /// the same share, so a repeated id is always noticed.
    fn add_row(&mut self, row: Row, flock: &FlockInfo, rows: &mut ReadBoids) -> Result<(), Error> {
        let is_kept = self.share.contains(row.id.unwrap_or(self.count()));
        if let Some(id) = row.id.filter(|&id| is_kept && !self.given_ids.insert(id)) {
            return Err(Error::input(format_args!(
                "column `id`: another boid has the id {id} already"
            )));
        }
        rows.kept.extend(is_kept.then_some((rows.without_id, row)));
        rows.without_id += u64::from(row.id.is_none());
        self.above_given = self.above_given.max(row.id.map_or(0, |id| id + 1));
        self.total_memory = self.total_memory + MemoryEstimate::of(1, flock);
        // A file does not say how many rows it has, so the memory is checked now and then.
        if self.count().is_multiple_of(1 << 18) { self.memory().check() } else { Ok(()) }
    }

    /// The number of boids in all shares together.
    pub fn count(&self) -> u64 {
        self.total_memory.boids
    }

    /// Estimates the memory of the boids in this world's share.
    pub fn memory(&self) -> MemoryEstimate {
        self.total_memory.share(self.share.count())
    }

    /// Fails if the boids' ids would overflow after the ids that `world` has given out.
    pub(crate) fn check_ids(&self, world: &World) -> Result<(), Error> {
        let first = world.resource::<NextBoidId>().0;
        match first.checked_add(self.above_given).and_then(|next| next.checked_add(self.count())) {
            Some(_) => Ok(()),
            None => Err(Error::input("the world has too few boid ids left")),
        }
    }

    /// Returns the box around all spawns, or `None` if any of them is a state file.
    pub(super) fn extent(&self) -> Option<(Vec3, Vec3)> {
        let extents = self.sources.iter().map(|(_, source)| match source {
            Origin::RandomSpawn(random) => Some(random.extent()),
            Origin::File { .. } | Origin::ReadBoids(_) => None,
        });
        extents.reduce(|a, b| a.zip(b).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))))?
    }

    /// Keeps the boids of the flocks whose numbers pass the `test`.
    pub(crate) fn retain(&mut self, test: impl Fn(usize) -> bool) {
        self.sources.retain(|&(flock, _)| test(flock));
        if self.sources.is_empty() {
            self.above_given = 0;
        }
    }

    /// Spawns the boids into a run that has begun, if there is memory for them.
    pub(crate) fn join(self, world: &mut World, flocks: &[FlockInfo]) -> Result<(), Error> {
        if self.count() > 0 {
            // The boids that exist already are counted too, since one more boid can double the lists that hold them.
            (MemoryEstimate::of_members(world, flocks) + self.memory()).check()?;
            self.spawn(world, flocks);
        }
        Ok(())
    }

    /// Spawns this world's share of the boids. Boids without an id of their own are numbered above
    /// every id that the world or a file has given.
    pub fn spawn(self, world: &mut World, flocks: &[FlockInfo]) {
        let WorldSettings { space, seed, .. } = *world.resource();
        drop(self.given_ids);
        // In a world that has had boids before, the ids from files are shifted past theirs.
        let first = world.resource::<NextBoidId>().0;
        let mut next = first + self.above_given;
        let mut floors = None;
        for (flock, source) in self.sources {
            let flock = &flocks[flock];
            match source {
                Origin::RandomSpawn(random) => {
                    let floors = random
                        .heights_of_floor()
                        .map(|_| &*floors.get_or_insert_with(|| Floors::of(world)));
                    let boids = self.share.of_ids(next..next + random.count).map(|id| {
                        let [mut position, velocity, heading] = random.draw(seed, id, next);
                        if random.gives_feet() {
                            let radius = flock.radius_of(seed, BoidId(id), None);
                            position = Floors::center(floors, &random, position, radius);
                        }
                        (id, [position, velocity, heading])
                    });
                    let boids = spawn_boids(world, flock, boids);
                    world.insert_batch(boids.into_iter().zip(random.goals(seed, next)));
                    next += random.count;
                }
                Origin::ReadBoids(rows) => {
                    let boids = rows.kept.iter().map(|(number, row)| {
                        let id = row.id.map_or(next + number, |id| first + id);
                        let heading = space.flatten(row.velocity).try_normalize();
                        let heading = heading.unwrap_or_else(|| seeded_heading(seed, id, space));
                        (id, [row.position, row.velocity, heading])
                    });
                    let boids = spawn_boids(world, flock, boids);
                    let extras =
                        || boids.iter().zip(&rows.kept).map(|(&boid, (_, row))| (boid, row.extras));
                    world.insert_batch(extras().filter_map(|(boid, it)| Some((boid, it.goal?))));
                    world.insert_batch(
                        extras().filter_map(|(boid, it)| Some((boid, it.individual?))),
                    );
                    next += rows.without_id;
                }
                Origin::File { .. } => {}
            }
        }
        world.insert_resource(NextBoidId(next));
    }
}

fn spawn_boids(
    world: &mut World,
    flock: &FlockInfo,
    boids: impl Iterator<Item = (u64, [Vec3; 3])>,
) -> Vec<Entity> {
    let WorldSettings { space, bounds, .. } = *world.resource();
    let mut boids = boids.map(|(id, [position, velocity, heading])| {
        let position = Position(bounds.wrapped(space, position));
        (Boid, BoidId(id), InFlock(flock.entity), position, Velocity(velocity), Heading(heading))
    });
    if flock.states.is_empty() {
        return world.spawn_batch(boids).collect();
    }
    // Adding a state moves a boid to another table, and the first keeps its memory. So only a few
    // boids are in it at a time.
    let mut all = Vec::new();
    loop {
        let first = all.len();
        all.extend(world.spawn_batch(boids.by_ref().take(1024)));
        if all.len() == first {
            return all;
        }
        flock.states.iter().for_each(|add| add(world, &all[first..]));
    }
}
