//! Turns a scenario's document into an app, and keeps the app in step when the document changes.

pub(crate) mod flock;
mod footprint;
pub(crate) mod obstacle;
mod part;
mod population;
mod rules;
pub(crate) mod scenery;
pub(crate) mod spawn;
pub(crate) mod world;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::{Flock, FlockworkPlugin, InFlock, Orientation, Space};
use glam::Vec3;

pub use self::flock::FlockInfo;
pub(crate) use self::footprint::Footprint;
pub(crate) use self::part::Part;
pub(crate) use self::population::Population;
pub use self::rules::Behaviors;
pub(crate) use self::world::Timing;
use self::world::WorldSection;
use crate::document::{Cursor, Document, Names};
use crate::files::Files;
use crate::team::Team;
use crate::{Error, limits};

/// The newest version of the scenario format.
pub(crate) const FORMAT: u32 = 1;

const SECTIONS: [&str; 8] =
    ["format", "world", "flocks", "targets", "paths", "obstacles", "events", "expect"];

/// The link between a document and the entities made from it.
pub(crate) struct Setup {
    /// As it stands now, after any events.
    pub document: Document,
    pub behaviors: Behaviors,
    pub files: Files,
    pub names: Names,
    /// In name order.
    pub flocks: Vec<FlockInfo>,
    pub space: Space,
    pub timing: Timing,
    /// Of scenario files, once something has needed it.
    pub schema: OnceLock<serde_json::Value>,
    /// Stands in for the corners of bounds that give none.
    spawn_box: Option<(Vec3, Vec3)>,
}

impl Setup {
    /// Checks the document apart from its events and expectations, and makes an app with
    /// everything in place but the boids.
    pub fn new(
        document: Document,
        files: Files,
        behaviors: &Behaviors,
        team: &Team,
    ) -> Result<(Self, App, Population), Error> {
        let no_names = Names::default();
        let root = Cursor::root(&document, Space::Xyz, &no_names);
        check_format(&root)?;
        root.allow_only(&SECTIONS)?;
        if named(&root, "flocks")?.len() > limits::FLOCKS {
            return Err(root
                .refuse("flocks", format_args!("are more than the limit of {}", limits::FLOCKS)));
        }
        let section = WorldSection::of(&document)?;

        let mut app = App::new();
        app.add_plugins(FlockworkPlugin::default());
        behaviors.register(&mut app);
        // A sample asks for both, and a query for an unknown component would find no boid.
        app.world_mut().register_bundle::<(InFlock, Orientation)>();
        let mut setup = Self {
            names: Names { team: team.clone(), ..spawn_named(&root, app.world_mut())? },
            behaviors: behaviors.clone(),
            flocks: Vec::new(),
            timing: section.timing,
            schema: OnceLock::new(),
            spawn_box: None,
            document,
            files,
            space: section.space(),
        };
        for part in setup.parts().into_iter().filter(|part| *part != Part::World) {
            setup.apply(&part, app.world_mut())?;
        }
        let population = Population::read(&setup.root(), &setup.flocks, section.corners())?;
        setup.spawn_box = population.extent();
        setup.apply(&Part::World, app.world_mut())?;
        Ok((setup, app, population))
    }

    pub fn root(&self) -> Cursor<'_> {
        Cursor::root(&self.document, self.space, &self.names)
    }

    /// All of them, in the order to apply them.
    pub fn parts(&self) -> Vec<Part> {
        let Names { flocks, paths, obstacles, targets, .. } = &self.names;
        let targets = targets.keys().filter(|name| !flocks.contains_key(*name));
        (paths.keys().cloned().map(Part::Path))
            .chain(targets.cloned().map(Part::Target))
            .chain(obstacles.keys().cloned().map(Part::Obstacle))
            .chain(flocks.keys().cloned().map(Part::Flock))
            .chain([Part::World])
            .collect()
    }

    /// Makes a part of `world` what the document now says.
    pub fn apply(&mut self, part: &Part, world: &mut World) -> Result<(), Error> {
        let names = &self.names;
        let root = Cursor::root(&self.document, self.space, names);
        let table = |section: &str, name: &str| {
            let table = root.get(section).and_then(|section| section.get(name));
            table.ok_or_else(|| root.refuse(section, format_args!("has lost `{name}`")))
        };
        match part {
            Part::Path(name) => {
                scenery::apply_path(&table("paths", name)?, world.entity_mut(names.paths[name]))
            }
            Part::Target(name) => scenery::apply_target(
                table("targets", name)?,
                world.entity_mut(names.targets[name]),
            ),
            Part::Obstacle(name) | Part::Pose(name) => {
                let (table, keeps_shape) =
                    (table("obstacles", name)?, matches!(part, Part::Pose(_)));
                let entity = world.entity_mut(names.obstacles[name]);
                obstacle::apply(table, entity, &mut self.files, keeps_shape)
            }
            Part::Flock(name) => {
                let place = self.flocks.partition_point(|flock| flock.name < *name);
                let (table, dt) = (table("flocks", name)?, self.timing.dt);
                let flock = flock::apply(table.clone(), name, place, world, &self.behaviors, dt)?;
                if self.flocks.get(place).is_some_and(|old| old.extra_bytes < flock.extra_bytes) {
                    let members = Footprint::of_members(world, std::slice::from_ref(&flock));
                    members.check_extras().map_err(|error| table.place(error))?;
                }
                self.flocks.splice(place..self.flocks.len().min(place + 1), [flock]);
                Ok(())
            }
            Part::World => WorldSection::read(&root)?.apply(&root, self.spawn_box, world),
        }
    }
}

fn spawn_named(root: &Cursor, world: &mut World) -> Result<Names, Error> {
    let mut spawn = |section: &str| -> Result<BTreeMap<String, Entity>, Error> {
        let names = named(root, section)?.into_iter().map(|(name, _)| name.to_owned());
        Ok(names.map(|name| (name.clone(), world.spawn(Name::new(name)).id())).collect())
    };
    let (flocks, mut targets) = (spawn("flocks")?, spawn("targets")?);
    let (paths, obstacles) = (spawn("paths")?, spawn("obstacles")?);
    for (name, table) in named(root, "targets")? {
        if flocks.contains_key(name) {
            return Err(table.error("a flock has this name too, and can also be a target"));
        }
    }
    for &flock in flocks.values() {
        world.entity_mut(flock).insert(Flock::default());
    }
    targets.extend(flocks.clone());
    Ok(Names { flocks, paths, obstacles, targets, ..Names::default() })
}

fn check_format(root: &Cursor) -> Result<(), Error> {
    let Some(format) = root.get("format") else { return Ok(()) };
    match format.read::<u32>()? {
        1..=FORMAT => Ok(()),
        0 => Err(format.error("formats count from 1")),
        newer => Err(format
            .error(format_args!(
                "format {newer} is newer than this version reads, which is {FORMAT}"
            ))
            .with_help("upgrade Flockwork")),
    }
}

/// The named tables of a section, in name order.
fn named<'a>(root: &Cursor<'a>, section: &str) -> Result<Vec<(&'a str, Cursor<'a>)>, Error> {
    let entries = root.get(section).map_or(Ok(Vec::new()), |section| section.entries())?;
    for (name, table) in &entries {
        if name.is_empty() || name.trim() != *name || name.contains(char::is_control) {
            return Err(table.error(
                "a name cannot be empty, start or end with a space, or hold a control character",
            ));
        }
    }
    Ok(entries)
}
