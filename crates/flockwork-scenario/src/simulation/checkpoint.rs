//! Saving a whole simulation, and resuming it.
//!
//! The engine's checkpoint holds the boids. Its attachment, in JSON, holds the rest.
//!
//! In a team, every rank reads through the whole file and keeps its share, as it does with a state file.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;
use std::sync::Arc;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use flockwork::{
    BoidId, Checkpoint, CheckpointError, Heading, Orientation, Patrol, Position, Velocity,
    WorldSettings,
};
use flockwork_loader::front_end::{Assignment, Files, MemoryEstimate, check_memory, excerpt};
use flockwork_loader::{DiskFiles, Error, Scenario};
use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::Simulation;
use super::options::Options;
use crate::check::Checked;
use crate::crossings::{Balances, Counts, Passages};
use crate::expect::{Expectation, Tally};
use crate::output::OutputFile;

const LAYOUT: u32 = 1;

/// The memory that a running boid takes, for each byte that it takes in a file.
const BYTES_PER_BYTE: u64 = 5;

/// The one field of an attachment that every layout has.
#[derive(Deserialize)]
struct LayoutVersion {
    scenario_checkpoint: u32,
}

#[derive(Serialize, Deserialize)]
struct Attachment {
    /// The version of this layout.
    scenario_checkpoint: u32,
    /// The version of Flockwork that wrote the checkpoint.
    version: String,
    name: String,
    text: String,
    assignments: Vec<String>,
    changes: Vec<(u64, String)>,
    files: Files,
    /// The state of each target and obstacle, by its dotted key.
    scenery: BTreeMap<String, SceneryState>,
    tallies: BTreeMap<String, Tally>,
    mean_neighbors: Option<f64>,
    has_orientations: bool,
    #[serde(default)]
    has_gaits: bool,
    /// The net count of each line and flock. It is only read, from checkpoints that lack `passages`.
    #[serde(default, skip_serializing)]
    crossings: BTreeMap<String, Vec<i64>>,
    #[serde(default)]
    passages: Counts,
    #[serde(default)]
    balances: Balances,
}

/// The state that a target or an obstacle keeps between ticks.
#[derive(Serialize, Deserialize)]
struct SceneryState {
    position: Vec3,
    velocity: Option<Vec3>,
    heading: Option<Vec3>,
    patrol_start: Option<f64>,
}

impl Simulation {
    /// Writes a checkpoint that needs no other file, not even the scenario.
    ///
    /// # Errors
    /// If the file cannot be written.
    pub fn save(&self, mut file: OutputFile) -> Result<(), Error> {
        self.write_checkpoint(&mut file).map_err(|error| file.failed(error))?;
        file.finish()
    }

    /// Checks that saving to `path` loses nothing: any file there is a checkpoint that this run has passed.
    ///
    /// # Errors
    /// Says what would be lost.
    pub fn check_supersedes(&self, path: &Path) -> Result<(), Error> {
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            return Ok(());
        }
        let head =
            File::open(path).ok().and_then(|file| Checkpoint::read_head(BufReader::new(file)).ok());
        let saved =
            head.and_then(|it| Some((it.clock().tick(), Attachment::read(it.attachment()).ok()?)));
        let own = fixed_settings(&self.scenario.document().text, self.scenario.assignments());
        let problem = match saved {
            None => "this file is no checkpoint that this version can resume".to_owned(),
            Some((_, saved)) if fixed_settings(&saved.text, &saved.assignments) != own => {
                "this checkpoint is of another scenario, or of other settings".to_owned()
            }
            Some((tick, _)) if tick > self.tick() => {
                format!("this checkpoint is at tick {tick}, and the run only at {}", self.tick())
            }
            Some((tick, saved))
                if !self.changes.starts_with(&saved.changes)
                    || self.changes.get(saved.changes.len()).is_some_and(|next| next.0 < tick) =>
            {
                "this checkpoint is of another branch of the run".to_owned()
            }
            Some(_) => return Ok(()),
        };
        Err(Error::input(format_args!("{problem}, so it would be lost")).at(path.display()))
    }

    /// Writes what [`save`](Self::save) would.
    pub fn write_checkpoint(&self, out: &mut dyn Write) -> Result<(), CheckpointError> {
        let scenery = self.scenery().filter_map(|(key, entity)| {
            let entity = self.world().get_entity(entity).ok()?;
            let state = SceneryState {
                position: entity.get::<Position>()?.0,
                velocity: entity.get::<Velocity>().map(|velocity| velocity.0),
                heading: entity.get::<Heading>().map(|heading| heading.0),
                patrol_start: entity.get::<Patrol>().map(|patrol| patrol.start),
            };
            Some((key, state))
        });
        let attachment = Attachment {
            scenario_checkpoint: LAYOUT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            name: self.scenario.name().to_owned(),
            text: self.scenario.document().text.to_string(),
            assignments: self.scenario.assignments().to_vec(),
            changes: self.changes.clone(),
            files: self.setup.files.clone(),
            scenery: scenery.collect(),
            tallies: Expectation::tallies(&self.expectations),
            mean_neighbors: self.mean_neighbors,
            has_orientations: self.has_orientations,
            has_gaits: self.has_gaits,
            crossings: BTreeMap::new(),
            passages: self.crossings.counts.clone(),
            balances: self.crossings.balances.clone(),
        };
        let attachment = serde_json::to_vec(&attachment).map_err(io::Error::from)?;
        let boids = self.boids_by_id();
        Checkpoint::of_part(self.world(), &[])?
            .with_attachment(attachment)
            .write_with(self.parts(&boids), out)
    }

    pub(super) fn boids_by_id(&self) -> Vec<Entity> {
        let Some(mut boids) =
            self.world().try_query_filtered::<(Entity, &BoidId), Allow<Disabled>>()
        else {
            return Vec::new();
        };
        boids.iter(self.world()).sort::<&BoidId>().map(|(boid, _)| boid).collect()
    }

    /// Gives rank 0 the `boids` of one process after another, a few thousand at a time. Every
    /// process must run the iterator to its end.
    fn parts(&self, boids: &[Entity]) -> impl Iterator<Item = Result<Checkpoint, CheckpointError>> {
        let (team, mut own) = (self.team(), boids.chunks(flockwork::checkpoint::BATCH));
        let counts = team.gather(own.len()).into_iter().enumerate();
        counts.flat_map(|(rank, count)| std::iter::repeat_n(rank, count)).map(move |rank| {
            let boids = if rank == team.rank() { own.next() } else { None };
            let part = Checkpoint::of_part(self.world(), boids.unwrap_or_default())?;
            if rank == 0 {
                return Ok(part);
            }
            let mut bytes = ByteBuf::new();
            part.write(&mut *bytes)?;
            team.collect(bytes).get(rank).map_or(Ok(part), |bytes| Checkpoint::read(&bytes[..]))
        })
    }

    /// Carries on from a checkpoint, with the same bits as a run that never stopped.
    ///
    /// # Errors
    /// If the file is cut short, corrupt or too new, or needs a behavior that `options` lack.
    pub fn resume(path: impl AsRef<Path>, options: &Options) -> Result<Self, Error> {
        Self::reopen(path.as_ref(), None, options)
    }

    /// Like [`resume`](Self::resume), with the length and the expectations that the file of
    /// `scenario` has now. What has been [`set`](Scenario::set) on `scenario` plays no part.
    ///
    /// # Errors
    /// As for `resume`, or if the file differs from the checkpoint's in anything else.
    pub fn resume_as(
        path: impl AsRef<Path>,
        scenario: &Scenario,
        options: &Options,
    ) -> Result<Self, Error> {
        Self::reopen(path.as_ref(), Some(scenario), options)
    }

    /// Carries on from what [`write_checkpoint`](Self::write_checkpoint) wrote. Errors call it `name`.
    pub fn read_checkpoint(name: &str, mut bytes: &[u8], options: &Options) -> Result<Self, Error> {
        let size = bytes.len() as u64;
        Self::restore(Path::new(name), (&mut bytes, size), None, options)
    }

    fn reopen(path: &Path, scenario: Option<&Scenario>, options: &Options) -> Result<Self, Error> {
        let file = File::open(path).map_err(|error| refusal(error.into(), path))?;
        let size = file.metadata().map_or(0, |file| file.len());
        Self::restore(path, (&mut BufReader::new(file), size), scenario, options)
    }

    fn restore(
        path: &Path,
        (file, size): (&mut dyn Read, u64),
        scenario: Option<&Scenario>,
        options: &Options,
    ) -> Result<Self, Error> {
        let refuse = |error| refusal(error, path);
        let share = size / options.team.size() as u64;
        check_memory(path.display(), share.saturating_mul(BYTES_PER_BYTE))?;
        let checkpoint = Checkpoint::read_part(file, options.team.rank(), options.team.size())
            .map_err(refuse)?;
        let mut saved =
            Attachment::read(checkpoint.attachment()).map_err(|error| error.in_file(path))?;
        scenario.map_or(Ok(()), |scenario| saved.replace_scenario(scenario))?;

        let tick = checkpoint.clock().tick();
        options.team.agree("the checkpoint", (tick, checkpoint.attachment(), &saved.text))?;
        let mut simulation = Self::replay(&saved, tick, options).map_err(|error| {
            error.about(format_args!(
                "as saved in {} by version {}",
                path.display(),
                excerpt(&saved.version)
            ))
        })?;
        let scenery: Vec<_> = simulation.scenery().collect();
        let world = simulation.app.world_mut();
        checkpoint.restore(world).map_err(refuse)?;
        drop(checkpoint);
        for (key, entity) in scenery {
            saved.scenery.get(&key).inspect(|saved| saved.restore(world.entity_mut(entity)));
        }
        if has_non_finite_boid(world) {
            return Err(refuse(CheckpointError::Corrupt("a boid's state is not finite".into())));
        }
        let members = MemoryEstimate::of_members(world, &simulation.setup.flocks);
        members.check_extras().map_err(|error| error.in_file(path))?;
        simulation.regroup()?;
        // Ranks do not count, so what they save must not look as if they had.
        simulation.crossings.counts.clear();
        if !options.team.is_split() {
            let of_nets = |(line, nets): (String, Vec<i64>)| {
                (line, Vec::from_iter(nets.into_iter().map(Passages::of_net)))
            };
            simulation
                .crossings
                .counts
                .extend(saved.crossings.into_iter().map(of_nets).chain(saved.passages));
            simulation.crossings.balances = saved.balances;
        }
        Ok(Self {
            expectations: Expectation::with_tallies(simulation.expectations, &saved.tallies, tick),
            changes: saved.changes,
            mean_neighbors: saved.mean_neighbors,
            has_orientations: saved.has_orientations,
            has_gaits: saved.has_gaits,
            ..simulation
        })
    }

    /// Makes a simulation without boids, whose settings are those that the saved run had at `tick`.
    fn replay(saved: &Attachment, tick: u64, options: &Options) -> Result<Self, Error> {
        let files = saved.files.clone().beside(Path::new(&saved.name), Arc::new(DiskFiles));
        let mut scenario = Scenario::parse(&saved.name, &saved.text)?.with_files(files);
        saved.assignments.iter().try_for_each(|assignment| scenario.set(assignment))?;
        let mut checked = Checked::read(&scenario, &options.behaviors, options.team.share())?;
        let world_at_start = checked.app.world().resource::<WorldSettings>().clone();
        checked.plan.skip_to(tick, &saved.changes, checked.app.world_mut())?;
        Ok(Self { world_at_start, ..Self::from_checked(checked, scenario, options) })
    }

    fn scenery(&self) -> impl Iterator<Item = (String, Entity)> {
        let names = &self.setup.names;
        [("targets", &names.targets), ("obstacles", &names.obstacles)].into_iter().flat_map(
            |(section, names)| {
                names.iter().map(move |(name, &entity)| (format!("{section}.{name}"), entity))
            },
        )
    }
}

/// What the `text` of a scenario says after the `assignments`, apart from its length and its expectations.
fn fixed_settings(text: &str, assignments: &[String]) -> Option<serde_json::Value> {
    let mut scenario = Scenario::parse("", text).ok()?;
    let mut all = assignments.iter().map(String::as_str).chain(["world.ticks=0", "expect=[]"]);
    all.try_for_each(|assignment| scenario.set(assignment)).ok()?;
    Some(scenario.document().root.to_json())
}

fn refusal(error: CheckpointError, path: &Path) -> Error {
    match error {
        CheckpointError::Io(error) => {
            Error::input(format_args!("cannot read {}: {error}", path.display()))
        }
        CheckpointError::Newer(_) => {
            Error::input(error).in_file(path).with_help("upgrade Flockwork")
        }
        _ => Error::input(error).in_file(path),
    }
}

/// Whether any boid's state is not finite. A game may save such a boid, but a scenario would have
/// failed before saving it.
fn has_non_finite_boid(world: &mut World) -> bool {
    let mut boids = world.query::<(&Position, &Velocity, &Heading, Option<&Orientation>)>();
    boids.iter(world).any(|(position, velocity, heading, orientation)| {
        !([position.0, velocity.0, heading.0].iter().all(|vector| vector.is_finite())
            && orientation.is_none_or(|orientation| orientation.rotation().is_finite()))
    })
}

impl Attachment {
    fn read(bytes: &[u8]) -> Result<Self, Error> {
        let Ok(LayoutVersion { scenario_checkpoint: layout }) = serde_json::from_slice(bytes)
        else {
            return Err(Error::input("the checkpoint holds no scenario")
                .with_help("only the program that wrote it can resume it"));
        };
        if layout > LAYOUT {
            return Err(Error::input("the checkpoint is newer than this version reads")
                .with_help("upgrade Flockwork"));
        }
        serde_json::from_slice(bytes)
            .map_err(|error| Error::input(CheckpointError::Corrupt(error.to_string())))
    }

    fn replace_scenario(&mut self, scenario: &Scenario) -> Result<(), Error> {
        if fixed_settings(&self.text, &[]) != fixed_settings(&scenario.document().text, &[]) {
            return Err(Error::input("the checkpoint was made from another scenario")
                .at(scenario.name())
                .with_help(
                    "a checkpoint holds its scenario, and settings can be changed on resuming it",
                ));
        }
        (self.name, self.text) = (scenario.name().to_owned(), scenario.document().text.to_string());
        self.assignments.retain(|text| {
            Assignment::parse(text).is_ok_and(|set| set.key.parts() != ["world", "ticks"])
        });
        Ok(())
    }
}

impl SceneryState {
    fn restore(&self, mut entity: EntityWorldMut) {
        entity.remove::<(Velocity, Heading)>().insert(Position(self.position));
        if let Some(velocity) = self.velocity {
            entity.insert(Velocity(velocity));
        }
        if let Some(heading) = self.heading {
            entity.insert(Heading(heading));
        }
        if let Some((mut patrol, start)) = entity.get_mut::<Patrol>().zip(self.patrol_start) {
            patrol.start = start;
        }
    }
}
