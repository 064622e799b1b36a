//! Turns a scenario's document into entities, and updates them when the document changes.

mod dead_links;
mod floors;
mod goals;
mod hosting;
mod memory;
mod part;
mod places;
mod population;
mod reach;
mod sources;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::OnceLock;

use bevy_ecs::prelude::*;
use flockwork::behaviors::Formula;
use flockwork::{Area, Flock, Obstacle, Sources, Space, WorldSettings};
use glam::Vec3;

pub(crate) use self::dead_links::notes_on_links;
pub use self::hosting::{Hosting, Scope};
pub use self::memory::MemoryEstimate;
pub use self::part::Part;
pub use self::population::Population;
pub(crate) use self::reach::check_journeys;
use crate::behaviors::Behaviors;
use crate::document::{Assignment, Cursor, Document, Key, Names};
use crate::error::Error;
use crate::files::Files;
use crate::limits;
use crate::share::Share;
use crate::tables::flock::FlockInfo;
use crate::tables::optional::set_optional;
use crate::tables::root::{SECTIONS, check_format, named};
use crate::tables::world::{Timing, WorldSection};
use crate::tables::{area, field, flock, formula, link, obstacle, scenery};

/// The link between a document and the entities made from it.
#[derive(Clone)]
pub struct Setup {
    /// The document as it stands now, after any events.
    pub document: Document,
    /// The behaviors that the document can name.
    pub behaviors: Behaviors,
    /// The files that the document names.
    pub files: Files,
    /// The entities that the document names.
    pub names: Names,
    /// The flocks as they are now, in name order.
    pub flocks: Vec<FlockInfo>,
    /// The space that the boids move in, which cannot change during a run.
    pub space: Space,
    /// The length of the run and of its ticks.
    pub timing: Timing,
    /// Which of the boids the world gets.
    pub share: Share,
    /// Whether it runs in a game, which may have flocks of its own and can play the crossing of a link.
    pub(crate) is_hosted: bool,
    /// What a game keeps for itself.
    pub(crate) hosting: Hosting,
    /// The JSON Schema of scenario files, once something has needed it.
    pub(crate) schema: OnceLock<serde_json::Value>,
    /// The remarks that reading state files and trying out the events have given cause for.
    pub(crate) notes: BTreeSet<String>,
    /// The box around the spawns, which serves as the bounds if those give no corners.
    spawn_box: Option<(Vec3, Vec3)>,
    /// Whether the ticks before tick 0 are running, in which events start no source.
    is_settling: bool,
}

impl Setup {
    /// Checks the document apart from its events and expectations, and sets up everything but the
    /// boids in `world`, which must have the plugin.
    pub(crate) fn new(
        document: Document,
        files: Files,
        behaviors: &Behaviors,
        share: Share,
        world: &mut World,
    ) -> Result<(Self, Population), Error> {
        let no_names = Names::default();
        let root = Cursor::root(&document, Space::Xyz, &no_names, share);
        check_format(&root)?;
        root.allow_only(&SECTIONS)?;
        if named(&root, "flocks")?.len() > limits::FLOCKS {
            return Err(root
                .refuse("flocks", format_args!("are more than the limit of {}", limits::FLOCKS)));
        }
        let (section, mut behaviors) = (WorldSection::of(&document)?, behaviors.clone());
        let root = Cursor::root(&document, section.space(), &no_names, share);
        let only_fields = Names { fields: field::types(&root)?, ..Names::default() };
        behaviors.formulas =
            formula::read_all(&Cursor::root(&document, Space::Xyz, &only_fields, share))?;

        let mut setup = Self {
            names: Names { fields: only_fields.fields, ..spawn_named(&root, world)? },
            behaviors,
            flocks: Vec::new(),
            timing: section.timing,
            schema: OnceLock::new(),
            notes: BTreeSet::new(),
            spawn_box: None,
            is_settling: false,
            document,
            files,
            share,
            is_hosted: false,
            hosting: Hosting::default(),
            space: section.space(),
        };
        for part in setup.parts().into_iter().filter(|part| *part != Part::World) {
            setup.apply(&part, world)?;
        }
        let population = Population::read(&setup.root(), &setup.flocks, section.corners(), world)?;
        setup.spawn_box = population.extent();
        setup.apply(&Part::World, world)?;
        Ok((setup, population))
    }

    /// A cursor at the top of the document.
    pub fn root(&self) -> Cursor<'_> {
        Cursor::root(&self.document, self.space, &self.names, self.share)
    }

    /// The entity of the target, or of the flock or the area that serves as one, called `name`.
    pub fn target(&self, name: &str) -> Result<Entity, Error> {
        self.root().context.target(name)
    }

    /// The name of each field and its color in sRGB, in order.
    pub fn fields(&self) -> impl Iterator<Item = (&String, [u8; 3])> {
        self.names.fields.keys().zip(field::colors(&self.root()))
    }

    /// The behaviors that the scenario defines, by name.
    pub fn formulas(&self) -> impl Iterator<Item = &Formula> {
        self.behaviors.formulas.values()
    }

    /// Reads the state files that `population` names. If the run `has_begun`, the ids in them are
    /// ignored.
    pub(crate) fn load(
        &mut self,
        population: &mut Population,
        has_begun: bool,
    ) -> Result<(), Error> {
        let root = Cursor::root(&self.document, self.space, &self.names, self.share);
        population.load(&root, &self.flocks, &mut self.files, &mut self.notes, has_begun)
    }

    /// Spawns boids into the `flock` of this name, as an event would whose `spawn` had the keys of the inline `table`.
    pub fn spawn(&mut self, flock: &str, table: &str, world: &mut World) -> Result<(), Error> {
        let (entity, Assignment { key, node }) =
            (self.names.flock(flock)?, Assignment::parse(&format!("spawn={table}"))?);
        if let Some(rate) = self.root().detached(&node, &key).get("rate") {
            return Err(rate
                .error("makes a source, which must stand in the scenario")
                .with_help("give it `rate = 0` there, and set that later"));
        }
        let number = self.flocks.iter().take_while(|flock| flock.entity != entity).count();
        let (mut population, bounds) =
            (Population::new(self.share), world.resource::<WorldSettings>().bounds);
        population.add(
            self.root().detached(&node, &key),
            number,
            &self.flocks,
            bounds.corners(),
            world,
        )?;
        self.load(&mut population, true)?;
        population.join(world, &self.flocks)
    }

    /// Remarks on what is no mistake, but changes the run in a way that may not be meant. They
    /// cover the document as it is now in `world`, its events, and the state files that were read.
    pub fn notes(&self, world: &World) -> Vec<String> {
        let mut notes = self.notes.clone();
        notes.extend(self.notes_on_places(&self.parts(), &[], world));
        notes.extend(goals::notes(&self.root(), self.files.has_given_goals));
        if !self.is_hosted {
            notes.extend(link::notes_without_game(&self.root()));
        }
        let Names { paths, obstacles, links, targets, .. } = &self.names;
        if !obstacles.values().any(|&it| world.get::<Obstacle>(it).is_some_and(|it| it.solid)) {
            let walkers = self.flocks.iter().filter(|flock| flock.settings.is_grounded());
            notes.extend(walkers.map(|FlockInfo { name, .. }| {
                format!(
                    "`flocks.{name}` walks, but there is no solid obstacle to stand on, so it falls"
                )
            }));
        }
        let is_applied = |name: &str| {
            self.flocks
                .iter()
                .any(|flock| self.root().nearest(&["flocks", &flock.name]).get(name).is_some())
        };
        let idle = self.behaviors.formulas.keys().filter(|name| !is_applied(name));
        notes.extend(idle.map(|name| {
            format!("no flock applies `behaviors.{name}` now; give one `{name} = {{}}`")
        }));
        let names = [paths, obstacles, links, targets].into_iter().flat_map(BTreeMap::keys);
        let garbled = names.filter(|name| name.contains(char::REPLACEMENT_CHARACTER));
        notes.extend(garbled.map(|name| {
            format!("the name `{name}` has lost a letter; save the scenario as UTF-8")
        }));
        notes.into_iter().collect()
    }

    /// Says which places in `parts`, and in the events at the keys `events`, wrap to others.
    pub(crate) fn notes_on_places(
        &self,
        parts: &[Part],
        events: &[&Key],
        world: &World,
    ) -> Vec<String> {
        let (root, bounds) = (self.root(), world.resource::<WorldSettings>().bounds);
        let of_parts = parts.iter().flat_map(|part| places::of_part(&root, part, bounds));
        let of_events =
            events.iter().flat_map(|key| places::of_event(&root.nearest(&key.0), bounds));
        of_parts.chain(of_events).collect()
    }

    /// Lists all the parts of the scenario, in the order in which they must be applied.
    pub(crate) fn parts(&self) -> Vec<Part> {
        let Names { flocks, paths, obstacles, areas, links, fields, targets: _ } = &self.names;
        (paths.keys().cloned().map(Part::Path))
            .chain(self.names.plain_targets().into_keys().map(Part::Target))
            .chain(obstacles.keys().cloned().map(Part::Obstacle))
            .chain(areas.keys().cloned().map(Part::Area))
            .chain(links.keys().cloned().map(Part::Link))
            .chain(fields.keys().cloned().map(Part::Field))
            .chain(flocks.keys().cloned().map(Part::Flock))
            .chain([Part::World])
            .collect()
    }

    /// Says whether the ticks before tick 0 are running, in which no event happens.
    pub fn set_settling(&mut self, is_settling: bool, world: &mut World) -> Result<(), Error> {
        self.is_settling = is_settling;
        self.flocks.iter().try_for_each(|flock| self.apply_sources(flock, world))
    }

    fn apply_sources(&self, flock: &FlockInfo, world: &mut World) -> Result<(), Error> {
        if self.hosting.scope == Scope::All {
            let sources = sources::of(flock, &self.root(), self.is_settling, world)?;
            set_optional(&mut world.entity_mut(flock.entity), sources);
        }
        Ok(())
    }

    /// Updates one `part` of `world` to match what the document now says.
    pub fn apply(&mut self, part: &Part, world: &mut World) -> Result<(), Error> {
        if self.hosting.keeps(part) {
            return Ok(());
        }
        let names = &self.names;
        let root = Cursor::root(&self.document, self.space, names, self.share);
        part.check_exists(names, world)?;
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
            Part::Area(name) => {
                let entity = world.entity_mut(names.areas[name]);
                let is_only_target = self.hosting.scope == Scope::Flocks;
                area::apply(&table("areas", name)?, entity, &mut self.files, is_only_target)?;
                // A source fills an area as that is now.
                let is_ready = names.areas.values().all(|&it| world.get::<Area>(it).is_some());
                let mut fed = self
                    .flocks
                    .iter()
                    .filter(|it| is_ready && world.get::<Sources>(it.entity).is_some())
                    .collect::<Vec<_>>()
                    .into_iter();
                fed.try_for_each(|flock| self.apply_sources(flock, world))
            }
            Part::Link(name) => {
                let entity = world.entity_mut(names.links[name]);
                link::apply(&table("links", name)?, entity, self.is_hosted)
            }
            Part::Field(name) => {
                field::apply(&table("fields", name)?, name, world, &mut self.files)
            }
            Part::Flock(name) => {
                let place = self.flocks.partition_point(|flock| flock.name < *name);
                let (table, dt) = (table("flocks", name)?, self.timing.dt);
                let flock = flock::apply(
                    table.clone(),
                    name,
                    place,
                    (world, &mut self.files),
                    &self.behaviors,
                    dt,
                )?;
                if self.flocks.get(place).is_some_and(|old| old.extra_bytes < flock.extra_bytes) {
                    let members = MemoryEstimate::of_members(world, std::slice::from_ref(&flock));
                    members.check_extras().map_err(|error| table.place(error))?;
                }
                self.flocks.splice(place..self.flocks.len().min(place + 1), [flock]);
                self.apply_sources(&self.flocks[place], world)
            }
            Part::World => {
                WorldSection::read(&root)?.apply(&root, self.spawn_box, world)?;
                field::lay(&root, world)
            }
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
    let (areas, links) = (spawn("areas")?, spawn("links")?);
    for (name, table) in named(root, "targets")?.into_iter().chain(named(root, "areas")?) {
        if flocks.contains_key(name) {
            return Err(table.error("a flock has this name too, and can also be a target"));
        }
    }
    for (name, table) in named(root, "areas")? {
        if targets.contains_key(name) {
            return Err(table.error("a target has this name too, and an area is also a target"));
        }
    }
    for (name, table) in named(root, "links")? {
        if targets.contains_key(name) || areas.contains_key(name) {
            let problem =
                "a target or an area has this name too, so a checkpoint could not tell them apart";
            return Err(table.error(problem));
        }
    }
    for &flock in flocks.values() {
        world.entity_mut(flock).insert(Flock::default());
    }
    targets.extend(flocks.clone().into_iter().chain(areas.clone()));
    Ok(Names { flocks, paths, obstacles, areas, links, targets, fields: BTreeMap::new() })
}
