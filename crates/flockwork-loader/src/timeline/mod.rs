//! The `[[events]]` of a scenario.
//!
//! Events change the document, and the parts of the world that it describes are then set up anew.
//! So any key that a file can give, an event can change, under the same checks. What the document
//! says at a tick follows from the file alone, which is how a checkpoint restores its settings.

mod despawn;
mod event;
mod ramp;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use bevy_ecs::prelude::*;
use flockwork::{Velocity, WorldSettings};

use self::despawn::Despawn;
pub(crate) use self::despawn::NoPeers;
pub use self::despawn::Peers;
use self::event::Event;
use self::ramp::ActiveRamp;
use crate::document::{Assignment, Cursor, Key};
use crate::error::Error;
use crate::setup::{Part, Population, Scope, Setup};

/// How often a dry run repeats an event. Later repeats would only set the same values again.
const DRY_RUN_REPEATS: u64 = 3;

/// The events of a scenario, and how far they have been played.
#[derive(Clone)]
pub struct Timeline {
    events: Vec<Event>,
    /// One entry for each event that will fire again: its next tick, its index, and how often it
    /// has fired.
    upcoming: BinaryHeap<Reverse<(u64, usize, u64)>>,
    ramps: Vec<ActiveRamp>,
    /// The last tick at which an event fired or a ramp went on.
    pub(crate) last_change: u64,
}

impl Timeline {
    pub(crate) fn read(setup: &Setup) -> Result<Self, Error> {
        let tables = setup.root().items_under("events");
        let events = tables.into_iter().map(|table| Event::read(table, setup.timing));
        let events: Vec<Event> = events.collect::<Result<_, _>>()?;
        let firsts = events.iter().zip(0..).map(|(event, n)| Reverse((event.tick(0), n, 0)));
        Ok(Self { upcoming: firsts.collect(), events, ramps: Vec::new(), last_change: 0 })
    }

    /// How many events first happen after `tick`.
    pub fn later_than(&self, tick: u64) -> usize {
        self.events.iter().filter(|event| event.tick(0) > tick).count()
    }

    /// The number of events.
    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    /// Plays the events in a `world` without boids, to find their mistakes before the first tick. A
    /// ramp is checked only at its ends, since a setting that is valid at both is valid between
    /// them.
    pub(crate) fn dry_run(mut self, setup: &mut Setup, world: &mut World) -> Result<(), Error> {
        self.events.iter_mut().for_each(|event| event.times = event.times.min(DRY_RUN_REPEATS));
        while let Some(tick) = self.next_change() {
            let (parts, fired) = self.update_document(tick, setup)?;
            let bounds = world.resource::<WorldSettings>().bounds;
            let time = tick as f64 * setup.timing.dt.as_secs_f64();
            (parts.iter().try_for_each(|part| setup.apply(part, world))).map_err(|error| {
                error.about(format_args!("after the events up to {} s", time as f32))
            })?;
            for &number in &fired {
                self.events[number].read_despawns_and_spawns(setup, world)?;
            }
            // New bounds may leave any place outside.
            let has_new_bounds = world.resource::<WorldSettings>().bounds != bounds;
            let parts = if has_new_bounds { setup.parts() } else { Vec::from_iter(parts) };
            let events = Vec::from_iter(fired.iter().map(|&number| &self.events[number].key));
            let notes = setup.notes_on_places(&parts, &events, world);
            setup.notes.extend(notes);
        }
        Ok(())
    }

    /// Plays all that is due at `tick`. It must be called once for each tick, in order.
    pub fn play(
        &mut self,
        tick: u64,
        setup: &mut Setup,
        world: &mut World,
        peers: &dyn Peers,
    ) -> Result<(), Error> {
        let (parts, fired) = self.update_document(tick, setup)?;
        parts.iter().try_for_each(|part| setup.apply(part, world))?;
        self.set_velocities(tick, setup, world)?;
        let spawns = setup.hosting.scope == Scope::All;
        for number in fired.into_iter().filter(|_| spawns) {
            let (despawns, population) =
                self.events[number].read_despawns_and_spawns(setup, world)?;
            despawns.iter().for_each(|despawn| despawn.perform(world, tick, setup, peers));
            population.join(world, &setup.flocks)?;
        }
        Ok(())
    }

    /// Brings the document, and nothing else, forward to `tick`.
    pub(crate) fn skip_to(&mut self, tick: u64, setup: &mut Setup) -> Result<(), Error> {
        while let Some(turn) = self.next_change().filter(|&turn| turn < tick) {
            self.update_document(turn, setup)?;
        }
        self.update_document(tick, setup).map(drop)
    }

    /// The parts that a ramp is changing.
    pub(crate) fn ramped_parts(&self) -> impl Iterator<Item = &Part> {
        self.ramps.iter().map(|ramp| &ramp.part)
    }

    /// Ends the ramps that would undo a change to `key`.
    pub fn cancel_ramps(&mut self, key: &Key) {
        cancel_ramps(&mut self.ramps, key);
    }

    /// The next tick at which an event fires or a ramp ends.
    fn next_change(&self) -> Option<u64> {
        let next_event = self.upcoming.peek().map(|Reverse((tick, ..))| *tick);
        self.ramps.iter().map(|ramp| ramp.end).chain(next_event).min()
    }

    /// Updates the document to `tick`. Returns the parts that have changed, and the indices of the
    /// events that fired.
    fn update_document(
        &mut self,
        tick: u64,
        setup: &mut Setup,
    ) -> Result<(BTreeSet<Part>, Vec<usize>), Error> {
        let (mut parts, mut fired) = (BTreeSet::new(), Vec::new());
        for ramp in &self.ramps {
            setup.document.root.set(&ramp.key.0, ramp.value_at(tick))?;
            parts.insert(ramp.part.clone());
        }
        self.ramps.retain(|ramp| ramp.end > tick);

        while let Some(&Reverse((due, number, count))) = self.upcoming.peek()
            && due <= tick
        {
            self.upcoming.pop();
            let event = &self.events[number];
            if count + 1 < event.times {
                self.upcoming.push(Reverse((event.tick(count + 1), number, count + 1)));
            }
            for (Assignment { key, node }, part) in &event.sets {
                let key = setup.document.canonical_key(key);
                let outcome = setup.document.root.set(&key.0, node.clone());
                outcome.map_err(|error| setup.root().detached(node, &key).place(error))?;
                cancel_ramps(&mut self.ramps, &key);
                parts.insert(part.clone());
            }
            for ramp in &event.ramps {
                let ramp = ramp.start(tick, setup)?;
                cancel_ramps(&mut self.ramps, &ramp.key);
                parts.insert(ramp.part.clone());
                self.ramps.push(ramp);
            }
            fired.push(number);
        }
        if !(parts.is_empty() && fired.is_empty()) {
            self.last_change = tick;
        }
        Ok((parts, fired))
    }

    /// Gives a velocity to each target or obstacle whose position is on a ramp, so that boids see
    /// it as moving.
    pub(crate) fn set_velocities(
        &self,
        tick: u64,
        setup: &Setup,
        world: &mut World,
    ) -> Result<(), Error> {
        for ramp in self.ramps.iter().filter(|ramp| !setup.hosting.keeps(&ramp.part)) {
            let entity = match (&ramp.part, &ramp.key.parts()[..]) {
                (Part::Target(name), [_, _, "position", ..]) => setup.names.targets[name],
                (Part::Pose(name), [_, _, "position", ..]) => setup.names.obstacles[name],
                _ => continue,
            };
            let (place, now) = (&ramp.key.0[..3], setup.root().nearest(&ramp.key.0[..3]));
            let mut next = now.node.clone();
            for other in self.ramps.iter().filter(|other| other.key.0.starts_with(place)) {
                next.set(&other.key.0[3..], other.value_at(tick + 1))?;
            }
            let step =
                now.detached(&next, &ramp.key).read::<glam::Vec3>()? - now.read::<glam::Vec3>()?;
            world.entity_mut(entity).insert(Velocity(step / setup.timing.dt.as_secs_f32()));
        }
        Ok(())
    }
}

fn cancel_ramps(ramps: &mut Vec<ActiveRamp>, key: &Key) {
    ramps.retain(|ramp| !ramp.key.overlaps(key));
}

impl Event {
    /// The tables that the event has under `key`.
    fn tables<'a>(&self, setup: &'a Setup, key: &str) -> Vec<Cursor<'a>> {
        setup.root().nearest(&self.key.0).items_under(key)
    }

    /// Reads the event's despawns and spawns. They are read each time that the event fires, since a
    /// spawn's defaults follow its flock's settings.
    fn read_despawns_and_spawns(
        &self,
        setup: &mut Setup,
        world: &World,
    ) -> Result<(Vec<Despawn>, Population), Error> {
        let Setup { names, flocks, share, .. } = &*setup;
        let mut population = Population::new(*share);
        for mut spawn in self.tables(setup, "spawn") {
            let Some(name) = spawn.take("flock") else {
                return Err(spawn
                    .error("the key `flock` is missing")
                    .with_choices("", names.flocks.keys()));
            };
            let entity = name.entity(&names.flocks, "flock")?;
            let flock = flocks.iter().take_while(|flock| flock.entity != entity).count();
            population.add(
                spawn,
                flock,
                flocks,
                world.resource::<WorldSettings>().bounds.corners(),
                world,
            )?;
        }
        setup.load(&mut population, true)?;
        let despawns: Result<_, _> =
            self.tables(setup, "despawn").iter().map(Despawn::read).collect();
        Ok((despawns?, population))
    }
}
