//! A scenario in a game, whose file may change and whose clock may jump while it runs.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use flockwork::{BoidId, Fields, Flock, InFlock, Position, Unsteered};

use crate::behaviors::Behaviors;
use crate::document::{Document, Names, Node, find};
use crate::error::Error;
use crate::plan::Plan;
use crate::scenario::Scenario;
use crate::setup::{Hosting, Part, Population, Scope, Setup};
use crate::timeline::{NoPeers, Timeline};

/// A scenario that is set up in a game's world. It is told the seconds since it started, and keeps up with them.
pub struct HostedScenario {
    setup: Setup,
    timeline: Timeline,
    /// The document and the events before any has been played.
    start: (Document, Timeline),
    /// The last tick whose events have been played.
    tick: u64,
    /// The ids of the boids that stand in for targets, by name.
    bound_boids: Vec<(String, BoidId)>,
    /// The entities that the game has named for targets, which may since have been replaced.
    given_targets: BTreeMap<String, Entity>,
}

impl HostedScenario {
    /// Sets `scenario` up in `world`, but plays no event yet.
    ///
    /// # Errors
    /// Names the first mistake. The world is then unchanged.
    pub fn new(
        scenario: &Scenario,
        behaviors: &Behaviors,
        hosting: Hosting,
        world: &mut World,
    ) -> Result<Self, Error> {
        let (mut hosted, population) = Self::checked(scenario, behaviors, hosting, world)?;
        hosted.check_fields(&Names::default(), world)?;
        hosted.take_over(&Names::default(), world);
        let outcome = hosted.apply(hosted.setup.parts(), world).and_then(|()| {
            hosted.spawn(population, &Names::default(), world);
            hosted.timeline.play(0, &mut hosted.setup, world, &NoPeers)
        });
        outcome.inspect_err(|_| hosted.remove(world)).map(|()| hosted)
    }

    /// Checks a `scenario` in a scratch world. The entities in the result are still those of that world.
    fn checked(
        scenario: &Scenario,
        behaviors: &Behaviors,
        hosting: Hosting,
        world: &World,
    ) -> Result<(Self, Population), Error> {
        let (mut new, population) = Self::of(Plan::checked(scenario, behaviors)?);
        let setup = &mut new.setup;
        population.check_ids(world)?;
        let mut targets = setup.names.targets.clone();
        targets.retain(|name, _| !setup.names.flocks.contains_key(name));
        for name in hosting.targets.keys() {
            find(&targets, "target", name).map_err(|error| error.at(scenario.name()))?;
        }
        let bound =
            hosting.targets.iter().filter_map(|(name, &it)| Some((name.clone(), *world.get(it)?)));
        (new.bound_boids, new.given_targets) = (bound.collect(), hosting.targets.clone());
        (setup.hosting, setup.is_hosted) = (hosting, true);
        Ok((new, population))
    }

    fn of(Plan { setup, population, timeline }: Plan) -> (Self, Population) {
        let (start, (bound_boids, given_targets)) =
            ((setup.document.clone(), timeline.clone()), Default::default());
        (Self { start, setup, timeline, tick: 0, given_targets, bound_boids }, population)
    }

    /// Goes on at `seconds` with another version of the scenario. Only what differs is set up again. The boids
    /// stay, but for those of flocks that come or go.
    ///
    /// # Errors
    /// Names the first mistake. If that is in a file or a name, the world is unchanged.
    pub fn reload(
        &mut self,
        scenario: &Scenario,
        hosting: Hosting,
        seconds: f64,
        world: &mut World,
    ) -> Result<(), Error> {
        let (given_targets, mut hosting) = (hosting.targets.clone(), hosting);
        for (name, target) in &mut hosting.targets {
            // A checkpoint may have brought it back as another entity.
            if self.given_targets.get(name) == Some(target) {
                *target = self.setup.names.targets[name];
            }
        }
        let (mut new, population) = Self::checked(scenario, &self.setup.behaviors, hosting, world)?;
        new.given_targets = given_targets;
        new.tick = new.setup.timing.ticks_in(seconds);
        new.timeline.skip_to(new.tick, &mut new.setup)?;
        let inherited = own_names(&self.setup);
        new.check_fields(&inherited, world)?;
        let old = std::mem::replace(self, new);
        self.succeed((&old.setup, &old.timeline), &inherited, population, world)
    }

    /// Does the same at `tick` for a run of its own, whose `setup` and `timeline` become those of a `plan` that was checked
    /// in another world. A flock whose `spawn` has changed is spawned anew.
    ///
    /// # Errors
    /// If there is no memory for the change.
    pub fn reload_run(
        (setup, timeline): (&mut Setup, &mut Timeline),
        plan: Plan,
        tick: u64,
        world: &mut World,
    ) -> Result<(), Error> {
        plan.population.check_ids(world)?;
        let (mut new, population) = Self::of(plan);
        new.tick = tick;
        new.timeline.skip_to(tick, &mut new.setup)?;
        let mut inherited = own_names(setup);
        let spawn = |name: &str, setup| origin(&["flocks", name, "spawn"], setup);
        inherited.flocks.retain(|name, _| spawn(name, setup) == spawn(name, &new.setup));
        let outcome = new.succeed((setup, timeline), &inherited, population, world);
        (*setup, *timeline) = (new.setup, new.timeline);
        outcome
    }

    /// Takes the place of another setup and its timeline, and keeps the entities of the `inherited` names.
    fn succeed(
        &mut self,
        (before, timeline): (&Setup, &Timeline),
        inherited: &Names,
        population: Population,
        world: &mut World,
    ) -> Result<(), Error> {
        self.take_over(inherited, world);
        let kept = EntityHashSet::from_iter(entities(&own_names(&self.setup)));
        despawn(entities(&own_names(before)).filter(|it| !kept.contains(it)).collect(), world);
        let start =
            |name: &str, setup| ["start", "file"].map(|key| origin(&["fields", name, key], setup));
        let fields = inherited.fields.keys();
        remove_fields(fields.filter(|it| start(it, before) != start(it, &self.setup)), world);

        let after = &mut self.setup;
        let [old_entities, new_entities] =
            [before, &*after].map(|it| Vec::from_iter(entities(&it.names)));
        let is_alike = (old_entities, before.space, &before.files.checksums, &before.hosting)
            == (new_entities, after.space, &after.files.checksums, &after.hosting);
        let [old_formulas, new_formulas] =
            [before, &*after].map(|it| it.document.root.get(&["behaviors"]).map(Node::to_json));
        let parts = if is_alike
            && old_formulas == new_formulas
            && before.names.fields == after.names.fields
        {
            after.flocks.clone_from(&before.flocks);
            self.changed_since(&before.document, timeline)
        } else {
            after.parts()
        };
        self.apply(parts, world)?;
        self.timeline.set_velocities(self.tick, &self.setup, world)?;
        self.spawn(population, inherited, world);
        Ok(())
    }

    /// Fields are known by their names alone, so the scenario must not take any but its `old` ones.
    fn check_fields(&self, old: &Names, world: &World) -> Result<(), Error> {
        let is_taken = |name: &&String| {
            !old.fields.contains_key(*name) && world.resource::<Fields>().get(name).is_some()
        };
        match self.setup.names.fields.keys().find(is_taken) {
            Some(name) => Err(Error::input(format_args!("the world has a field `{name}` already"))
                .at(&self.setup.document.name)
                .with_help("give the fields of the game and of each scenario names of their own")),
            None => Ok(()),
        }
    }

    /// Gives each name the entity that it had among the `old` ones, or the game's, or else a new one.
    fn take_over(&mut self, old: &Names, world: &mut World) {
        let Setup { names, hosting, flocks, .. } = &mut self.setup;
        let mut fill = |new: &mut BTreeMap<String, Entity>, old: &BTreeMap<String, Entity>| {
            for (name, entity) in new {
                let kept = old.get(name).copied().filter(|&it| world.get_entity(it).is_ok());
                *entity = kept.unwrap_or_else(|| world.spawn(Name::new(name.clone())).id());
            }
        };
        names.targets = names.plain_targets();
        names.targets.retain(|name, _| !hosting.targets.contains_key(name));
        let level = names.obstacles.values_mut().chain(names.links.values_mut());
        level.for_each(|entity| *entity = Entity::PLACEHOLDER);
        fill(&mut names.flocks, &old.flocks);
        fill(&mut names.targets, &old.targets);
        fill(&mut names.paths, &old.paths);
        fill(&mut names.areas, &old.areas);
        if hosting.scope != Scope::Flocks {
            fill(&mut names.obstacles, &old.obstacles);
            fill(&mut names.links, &old.links);
        }
        for others in [&names.flocks, &names.areas, &hosting.targets] {
            names.targets.extend(others.clone());
        }
        for flock in flocks {
            flock.entity = names.flocks[&flock.name];
            world.entity_mut(flock.entity).insert_if_new(Flock::default());
        }
        // An event that despawns near a target asks for its `Position`.
        for &target in hosting.targets.values() {
            if let Some(mut target) =
                world.get_entity_mut(target).ok().filter(|it| !it.contains::<Flock>())
            {
                target.insert_if_new(Position::default());
            }
        }
    }

    fn apply(&mut self, parts: Vec<Part>, world: &mut World) -> Result<(), Error> {
        parts.iter().try_for_each(|part| self.setup.apply(part, world))
    }

    /// Spawns the boids of the flocks that are not among the `old` ones.
    fn spawn(&self, mut population: Population, old: &Names, world: &mut World) {
        if self.setup.hosting.scope == Scope::All {
            population.retain(|flock| !old.flocks.contains_key(&self.setup.flocks[flock].name));
            population.spawn(world, &self.setup.flocks);
        }
    }

    /// The parts that another state of the document and its events had otherwise.
    fn changed_since(&self, document: &Document, timeline: &Timeline) -> Vec<Part> {
        let parts = self
            .setup
            .parts()
            .into_iter()
            .filter_map(|part| part.change(document, &self.setup.document));
        let ramped = timeline.ramped_parts().cloned();
        Vec::from_iter(BTreeSet::from_iter(parts.chain(ramped)))
    }

    /// Plays the events that are due by `seconds`.
    ///
    /// # Errors
    /// If one changes an entity that has been despawned, or does not fit into memory.
    pub fn play_until(&mut self, seconds: f64, world: &mut World) -> Result<(), Error> {
        while self.tick < self.setup.timing.ticks_in(seconds) {
            self.tick += 1;
            let outcome = self.timeline.play(self.tick, &mut self.setup, world, &NoPeers);
            outcome.map_err(|error| error.while_running(self.tick))?;
        }
        Ok(())
    }

    /// Gives the world the settings that it has at `seconds`, earlier or later, and leaves its boids alone.
    ///
    /// # Errors
    /// As for [`play_until`](Self::play_until).
    pub fn jump_to(&mut self, seconds: f64, world: &mut World) -> Result<(), Error> {
        let tick = self.setup.timing.ticks_in(seconds);
        let is_quiet = (self.timeline.last_change..=self.tick).contains(&tick);
        self.tick = tick;
        self.find_revived_targets(world);
        if is_quiet {
            return Ok(());
        }
        let document = std::mem::replace(&mut self.setup.document, self.start.0.clone());
        let timeline = std::mem::replace(&mut self.timeline, self.start.1.clone());
        self.timeline.skip_to(self.tick, &mut self.setup)?;
        self.apply(self.changed_since(&document, &timeline), world)?;
        self.timeline.set_velocities(self.tick, &self.setup, world)
    }

    /// A boid of the game's that stands in for a target has another entity if a checkpoint has brought it back.
    fn find_revived_targets(&mut self, world: &mut World) {
        for (name, id) in &self.bound_boids {
            if world.get_entity(self.setup.names.targets[name]).is_err() {
                let revived = world
                    .query::<(Entity, &BoidId)>()
                    .iter(world)
                    .find(|it| it.1 == id)
                    .map(|it| it.0);
                self.setup.names.targets.extend(revived.map(|boid| (name.clone(), boid)));
            }
        }
    }

    /// The link between the document and its entities.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Despawns what it has spawned, and the members of its flocks.
    pub fn remove(&self, world: &mut World) {
        despawn(entities(&own_names(&self.setup)).collect(), world);
        remove_fields(self.setup.names.fields.keys(), world);
    }
}

/// The names of the entities that a scenario has spawned, each once.
fn own_names(Setup { names, hosting, .. }: &Setup) -> Names {
    let mut own = names.clone();
    own.targets = names.plain_targets();
    own.targets.retain(|name, _| !hosting.targets.contains_key(name));
    for level in [&mut own.obstacles, &mut own.links] {
        level.retain(|_, entity| *entity != Entity::PLACEHOLDER);
    }
    own
}

fn entities(names: &Names) -> impl Iterator<Item = Entity> {
    let Names { flocks, paths, obstacles, areas, links, targets, fields: _ } = names;
    [flocks, paths, obstacles, areas, links, targets]
        .into_iter()
        .flat_map(BTreeMap::values)
        .copied()
}

/// What the document has at these `keys`, with the checksums of the files that it names there.
fn origin(keys: &[&str], setup: &Setup) -> Option<impl PartialEq + use<>> {
    let value = setup.document.root.get(keys)?.to_json();
    let tables = value.as_array().map_or(std::slice::from_ref(&value), |it| it);
    let files = tables.iter().filter_map(|it| it.as_str().or(it["file"].as_str()));
    let checksums = Vec::from_iter(files.map(|file| setup.files.checksums.get(file).copied()));
    Some((value, checksums))
}

fn remove_fields<'a>(names: impl Iterator<Item = &'a String>, world: &mut World) {
    names.for_each(|name| _ = world.resource_mut::<Fields>().remove(name));
}

/// An unsteered member of a flock is the game's own.
fn despawn(entities: EntityHashSet, world: &mut World) {
    let mut boids =
        world.query_filtered::<(Entity, &InFlock), (Without<Unsteered>, Allow<Disabled>)>();
    let members =
        Vec::from_iter(boids.iter(world).filter(|it| entities.contains(&it.1.0)).map(|it| it.0));
    // One may have gone with its parent.
    members.into_iter().chain(entities).for_each(|entity| _ = world.try_despawn(entity));
}
