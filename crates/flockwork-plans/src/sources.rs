//! Boids that join a flock one by one, at a rate.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork_core::checkpoint::{CheckpointPart, Restored};
use flockwork_core::snapshot::Snapshot;
use flockwork_core::{
    Boid, Distribution, FaultKind, Faults, Flock, Goal, Heading, InFlock, NextBoidId, Position,
    Random, SettingError, Vary, Velocity, check, note_positions, setters,
};
use glam::Vec3;
use serde::{Deserialize, Serialize};

const STREAM: u64 = u64::from_be_bytes(*b"a source");
/// A source tries this many places for a boid in one tick.
const TRIES: u64 = 8;
/// No more boids than this come in one tick, since each has to keep clear of all the others. The rest wait.
const MOST_PER_TICK: usize = 4096;

/// How a boid from a [`Source`] starts. A point converts into one that stands there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Newcomer {
    /// The center of its body.
    pub position: Vec3,
    /// In units per second.
    pub velocity: Vec3,
    /// Zero leaves it to the tick.
    pub heading: Vec3,
    /// Its own goal, if it has one.
    pub goal: Option<Vec3>,
}

impl Newcomer {
    setters! {
        with_velocity => velocity: Vec3,
        with_heading => heading: Vec3,
        with_goal => goal: Option<Vec3>,
    }
}

impl From<Vec3> for Newcomer {
    fn from(position: Vec3) -> Self {
        Self { position, ..Self::default() }
    }
}

type Draw = dyn Fn(&mut Random, f32) -> Newcomer + Send + Sync;

/// Adds boids to a flock at a rate. One that has no room waits until it has, so no body is put inside another.
#[derive(Clone)]
#[non_exhaustive]
pub struct Source {
    /// The boids per second.
    pub rate: f32,
    /// Whether they come at random times, and not evenly. False by default.
    pub poisson: bool,
    /// It stops after this many.
    pub count: Option<u64>,
    /// It starts so many seconds after its first tick. 0 by default.
    pub after: f64,
    /// No more are due so many seconds after its first tick.
    pub until: Option<f64>,
    /// It starts on another `count` whenever so many seconds have passed.
    pub every: Option<f64>,
    /// How many times it starts in all, if it has `every`.
    pub times: Option<u64>,
    draw: Arc<Draw>,
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Source").field("rate", &self.rate).finish_non_exhaustive()
    }
}

impl Source {
    /// A source whose `draw` gives a place for a body of some radius.
    pub fn new<N: Into<Newcomer>>(
        rate: f32,
        draw: impl Fn(&mut Random, f32) -> N + Send + Sync + 'static,
    ) -> Self {
        let draw = Arc::new(move |random: &mut Random, radius| draw(random, radius).into());
        Self {
            rate,
            poisson: false,
            count: None,
            after: 0.0,
            until: None,
            every: None,
            times: None,
            draw,
        }
    }

    setters! {
        with_poisson => poisson: bool,
        with_count => count: Some(u64),
        with_after => after: f64,
        with_until => until: Some(f64),
        with_every => every: Some(f64),
        with_times => times: Some(u64),
    }

    /// Checks the rate and the times.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<(), SettingError> {
        check::not_negative("rate", self.rate)
            .and(check::not_negative("after", self.after as f32))
            .and(check::not_negative("until", self.until.map(|it| it as f32)))
            .and(check::positive("every", self.every.map(|it| it as f32)))
    }

    /// The most boids that may have come after so many `seconds`.
    fn allowance(&self, seconds: f64) -> u64 {
        let rounds =
            self.every.map_or(0, |every| ((seconds - self.after) / every) as u64).saturating_add(1);
        self.count.map_or(u64::MAX, |count| {
            count.saturating_mul(rounds.min(self.times.unwrap_or(u64::MAX)))
        })
    }
}

/// The sources of a flock. Each is known by its place in the list. Flocks take turns by their `Name`s, so give each one of its own if
/// a run is to have the same bits however its entities are numbered.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let door = Source::new(1.5, |random, _| random.in_ball(Space::Xy) * 2.0).with_count(400);
/// world.spawn((Flock::default(), Sources(vec![door])));
/// ```
#[derive(Component, Clone, Debug, Default)]
pub struct Sources(pub Vec<Source>);

/// How far one source has got.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Flow {
    seconds: f64,
    /// The sum of its rate over time, less the gaps before the boids that have come. Its rate may thus change.
    credit: f64,
    count: u64,
}

/// The flows of each flock's sources.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Flows(BTreeMap<Entity, Vec<Flow>>);

impl Flows {
    pub fn rewind(&mut self) {
        self.0.values_mut().flatten().for_each(|flow| flow.seconds = 0.0);
    }
}

impl CheckpointPart for Flows {
    const NAME: &str = "flockwork::sources";

    fn save(world: &World, note: &mut dyn FnMut(Entity)) -> Self {
        world.resource::<Self>().0.keys().copied().for_each(note);
        world.resource::<Self>().clone()
    }

    fn restore(self, world: &mut World, restored: &Restored) {
        world.insert_resource(Self(restored.rekeyed(self.0)));
    }
}

type Flocks = QueryState<(Entity, Option<&'static Name>, &'static Sources), With<Flock>>;

/// Adds the boids that are due and have room.
pub(crate) fn pour(world: &mut World, flocks: &mut Flocks) {
    let mut flocks = Vec::from_iter(
        flocks.iter(world).map(|(flock, name, it)| (name.cloned(), flock, it.clone())),
    );
    flocks.sort_by(|a, b| (&a.0, a.1.index()).cmp(&(&b.0, b.1.index())));
    let (mut before, mut bodies) =
        (std::mem::take(&mut world.resource_mut::<Flows>().0), Vec::new());
    // Flocks of one name, or of none, still need random numbers of their own.
    let ranked = flocks.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.iter().zip(0..));
    for (&(ref name, flock, Sources(ref sources)), rank) in ranked {
        let mut flows = before.remove(&flock).unwrap_or_default();
        flows.resize(sources.len(), Flow::default());
        for ((source, flow), number) in sources.iter().zip(&mut flows).zip(0..) {
            let letters = name.iter().flat_map(|it| it.bytes()).map(u64::from);
            let seed = world.resource::<Snapshot>().context.seed;
            let stream = Random::keyed(letters.chain([seed, STREAM, number + (rank << 32)])).bits();
            match source.validate() {
                Ok(()) => Spring { source, flock, stream }.run(flow, &mut bodies, world),
                Err(error) => world
                    .resource::<Faults>()
                    .report(Some(flock), FaultKind::Ignored(error.inside("source"))),
            }
        }
        world.resource_mut::<Flows>().0.insert(flock, flows);
    }
}

/// A source in one tick.
struct Spring<'a> {
    source: &'a Source,
    flock: Entity,
    /// It keys the random numbers.
    stream: u64,
}

impl Spring<'_> {
    /// `bodies` has the center and the radius of each boid that has come in this tick.
    fn run(&self, flow: &mut Flow, bodies: &mut Vec<(Vec3, f32)>, world: &mut World) {
        let (source, before) = (self.source, flow.seconds);
        flow.seconds += f64::from(world.resource::<Snapshot>().context.dt);
        let open =
            flow.seconds.min(source.until.unwrap_or(f64::INFINITY)) - before.max(source.after);
        let allowance = source.allowance(flow.seconds);
        if flow.count < allowance {
            flow.credit += f64::from(source.rate) * open.max(0.0);
        }
        while flow.count < allowance && bodies.len() < MOST_PER_TICK {
            let gap = self.gap_before(flow.count);
            // The length of a tick is rounded, which must not let one more slip in just before `until`.
            if flow.credit <= gap + 1e-7 * flow.count as f64 {
                return;
            }
            let Some((newcomer, radius)) = self.find_room(bodies, world) else { return };
            let Newcomer { position, velocity, heading, goal } = newcomer;
            let mut boid = world.spawn((
                Boid,
                InFlock(self.flock),
                Position(position),
                Velocity(velocity),
                Heading(heading),
            ));
            if let Some(goal) = goal.filter(|_| !boid.is_despawned()) {
                boid.insert(Goal(goal));
            }
            bodies.push((position, radius));
            flow.count += 1;
            flow.credit = if flow.count < allowance { flow.credit - gap } else { 0.0 };
        }
    }

    /// The credit that the boid with this `number` takes, which is 1 on average.
    fn gap_before(&self, number: u64) -> f64 {
        match self.source.poisson {
            true => Distribution::exponential(1.0)
                .draw(&mut Random::keyed([self.stream, number]))
                .into(),
            false => f64::from(number > 0),
        }
    }

    /// The next boid and its radius, if there is room for it.
    fn find_room(&self, bodies: &[(Vec3, f32)], world: &mut World) -> Option<(Newcomer, f32)> {
        // This needs only the plugin's resources, so it cannot fail.
        let _ = world.run_system_cached(note_positions);
        let (snapshot, id) = (world.resource::<Snapshot>(), world.resource::<NextBoidId>().0);
        let profile = snapshot
            .profiles
            .get(*snapshot.groups.get(&self.flock)? as usize)
            .filter(|it| it.is_valid)?;
        let (context, vary) =
            (&snapshot.context, world.get::<Vary>(self.flock).copied().unwrap_or_default());
        let radius = vary.radius_of(profile.settings.radius(), context.seed, id);
        let is_free = |center: Vec3| {
            let mut is_free =
                bodies.iter().all(|it| context.offset(center, it.0).length() >= radius + it.1);
            let may_touch = |offset: Vec3, other: f32| offset.length() < radius + other;
            snapshot.body_tree().search(center, context, may_touch, |slot, offset| {
                let other = &snapshot.boids[slot];
                is_free &=
                    !may_touch(offset, other.radius()) || world.get_entity(other.entity()).is_err();
            });
            is_free
        };
        let mut drawn = (0..TRIES).map(|attempt| {
            (self.source.draw)(
                &mut Random::keyed([self.stream, id, context.clock.tick(), attempt]),
                radius,
            )
        });
        let found = drawn.find(|it| is_free(it.position))?;
        Some((
            Newcomer { position: context.bounds.wrapped(context.space, found.position), ..found },
            radius,
        ))
    }
}
