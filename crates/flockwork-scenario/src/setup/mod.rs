//! Turns a scenario's document into an app.

mod flock;
mod obstacle;
mod population;
mod rules;
mod scenery;
mod spawn;
mod world;

use bevy_app::App;
use flockwork::{BoidSettings, Flock, FlockworkPlugin, Space, WorldSettings};

pub(crate) use self::population::Population;
pub use self::rules::Behaviors;
pub(crate) use self::world::Timing;
use self::world::WorldSection;
use crate::document::{Context, Cursor, Names};
use crate::{Error, Scenario};

/// The newest version of the scenario format.
const FORMAT: u32 = 1;

#[derive(Clone, Debug)]
pub(crate) struct FlockInfo {
    pub name: String,
    pub entity: bevy_ecs::entity::Entity,
    pub settings: BoidSettings,
}

/// A checked scenario with everything in place but the boids.
pub(crate) struct Setup {
    pub app: App,
    pub timing: Timing,
    /// In name order.
    pub flocks: Vec<FlockInfo>,
    pub names: Names,
    pub population: Population,
}

impl Setup {
    pub fn read(scenario: &Scenario, behaviors: &Behaviors) -> Result<Self, Error> {
        let no_names = Names::default();
        let context = Context { document: &scenario.document, space: Space::Xyz, names: &no_names };
        let root = context.root();
        check_format(&root)?;
        root.allow_only(&["format", "world", "flocks", "targets", "paths", "obstacles"])?;
        let space = root.get("world").and_then(|world| world.get("space"));
        let context =
            Context { space: space.map_or(Ok(Space::Xyz), |space| space.read())?, ..context };
        let world = WorldSection::read(&context.root())?;

        let mut app = App::new();
        app.add_plugins(FlockworkPlugin::new(world.settings()));
        behaviors.register(&mut app);
        let mut names = Names::default();
        for (name, _) in named(&root, "flocks")? {
            names.flocks.insert(name.to_owned(), app.world_mut().spawn(Flock::default()).id());
        }

        for (name, _) in named(&root, "paths")? {
            names.paths.insert(name.to_owned(), app.world_mut().spawn_empty().id());
        }
        names.targets = names.flocks.clone();
        for (name, table) in named(&root, "targets")? {
            if names.targets.insert(name.to_owned(), app.world_mut().spawn_empty().id()).is_some() {
                return Err(table.error("a flock has this name too, and can also be a target"));
            }
        }

        let root = Context { names: &names, ..context }.root();
        for (name, table) in named(&root, "paths")? {
            scenery::apply_path(&table, app.world_mut().entity_mut(names.paths[name]))?;
        }
        for (name, table) in named(&root, "targets")? {
            scenery::apply_target(table, app.world_mut().entity_mut(names.targets[name]))?;
        }
        let mut obstacles = Vec::new();
        for (name, table) in named(&root, "obstacles")? {
            let entity = app.world_mut().spawn_empty();
            obstacles.push((name.to_owned(), entity.id()));
            obstacle::apply(table, entity, &scenario.directory)?;
        }
        let mut flocks = Vec::new();
        for (name, table) in named(&root, "flocks")? {
            let entity = names.flocks[name];
            let settings =
                flock::apply(table, app.world_mut(), entity, behaviors, world.timing.dt)?;
            flocks.push(FlockInfo { name: name.to_owned(), entity, settings });
        }
        let population = Population::read(&root, &flocks, &scenario.directory, &world)?;
        app.world_mut().resource_mut::<WorldSettings>().bounds =
            world.bounds(&root, population.extent())?;
        names.obstacles.extend(obstacles);
        Ok(Self { app, timing: world.timing, flocks, names, population })
    }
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
