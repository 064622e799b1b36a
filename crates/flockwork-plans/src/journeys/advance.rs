//! Ends the steps that are over when a tick has moved the boids.

use bevy_ecs::prelude::*;
use flockwork_core::snapshot::{Snapshot, lanes_of};
use flockwork_core::{BoidId, Clock, Heading, Position, RuleState, Velocity};
use flockwork_crowds::{Navigate, NavigateState};

use super::progress::Traveler;
use super::queuing;
use super::spots::Spots;
use super::state::{JourneyState, Phase, has_arrived};
use super::step::Action;
use crate::age::Age;
use crate::conditions::{Columns, Judge, LANES};

type Boids<'a> =
    (Entity, &'a BoidId, &'a Velocity, &'a mut JourneyState, Ref<'a, RuleState<Navigate>>);

/// The boids that need attention after this tick, each with its id.
#[derive(Default)]
struct Agenda {
    ending: Vec<(BoidId, Entity)>,
    /// Their rule has sat out a tick, and so has lost its directions.
    astray: Vec<(BoidId, Entity)>,
    watching: Vec<(BoidId, Entity)>,
    queuing: Vec<(BoidId, Entity)>,
}

impl Agenda {
    /// Also adds to how far each boid has moved.
    fn of(world: &mut World, boids: &mut QueryState<Boids<'static>>) -> Self {
        let (mut agenda, dt) = (Self::default(), world.resource::<Snapshot>().context.dt);
        // A wait ends in the tick that is nearest to its time.
        let soon = world.resource::<Clock>().time() + 0.5 * f64::from(dt);
        for (boid, &id, velocity, mut state, ways) in boids.iter_mut(world) {
            let state = state.bypass_change_detection();
            state.distance += velocity.length() * dt;
            let way = ways
                .is_changed()
                .then(|| ways.iter().next().filter(|it| it.directions().number == state.number));
            if way.is_some_and(|it| it.is_none()) {
                agenda.astray.push((id, boid));
            }
            let is_there = |it: &NavigateState| {
                if it.directions().passes { it.has_passed() } else { it.has_arrived() }
            };
            match state.phase {
                Phase::Going if way.flatten().is_some_and(is_there) => {
                    agenda.ending.push((id, boid))
                }
                Phase::Waiting | Phase::Served if state.due.is_some_and(|due| due <= soon) => {
                    agenda.ending.push((id, boid))
                }
                Phase::Watching => agenda.watching.push((id, boid)),
                Phase::Approaching | Phase::InLine | Phase::Served => {
                    agenda.queuing.push((id, boid))
                }
                Phase::Going | Phase::Waiting | Phase::Done => {}
            }
        }
        agenda
    }
}

pub(crate) fn advance(world: &mut World, boids: &mut QueryState<Boids<'static>>) {
    let Agenda { mut ending, astray, watching, mut queuing } = Agenda::of(world, boids);
    for (_, boid) in astray {
        Traveler::of(boid, world).into_iter().for_each(|it| it.store(world));
    }
    ending.extend(fulfilled(&watching, world));
    ending.sort_unstable();
    let spots = &mut Spots::default();
    for (id, boid) in ending {
        if let Some(traveler) = Traveler::of(boid, world).filter(|it| !it.is_diverted(world)) {
            traveler.end(spots, world);
        }
        if world.get::<JourneyState>(boid).is_some_and(|it| it.phase == Phase::Approaching) {
            queuing.push((id, boid));
        }
    }
    queuing.sort_unstable();
    queuing::run(queuing.into_iter().map(|it| it.1), world);
}

/// Those of the `boids` whose conditions are true.
fn fulfilled(boids: &[(BoidId, Entity)], world: &World) -> Vec<(BoidId, Entity)> {
    let step_of = |boid: Entity| {
        world.get::<JourneyState>(boid).map(|it| (it.flock.unwrap_or(boid), it.step))
    };
    let mut boids = Vec::from_iter(boids.iter().map(|&(id, boid)| (step_of(boid), id, boid)));
    boids.sort_unstable();
    let (mut judge, mut fulfilled) = (Judge::new(world, has_arrived), Vec::new());
    for batch in boids.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(LANES)) {
        let Some(first) = Traveler::of(batch[0].2, world) else { continue };
        let Some(Action::WaitUntil(condition)) = first.step(world).map(|it| &it.action) else {
            continue;
        };
        let (ids, entities): (Vec<_>, Vec<_>) = batch.iter().map(|it| (it.1, it.2)).unzip();
        let columns = Columns {
            entities: &entities,
            ids: &ids,
            positions: &column::<Position>(&entities, world),
            velocities: &column::<Velocity>(&entities, world),
            headings: &column::<Heading>(&entities, world),
            ages: &column::<Age>(&entities, world),
        };
        let rows: [u32; LANES] = std::array::from_fn(|row| row as u32);
        let lanes =
            judge.judge((condition, first.state.step.into()), &columns, &rows[..batch.len()]);
        fulfilled.extend(lanes_of(lanes).map(|lane| (ids[lane], entities[lane])));
    }
    fulfilled
}

fn column<C: Component + Copy + Default>(boids: &[Entity], world: &World) -> Vec<C> {
    boids.iter().map(|&boid| world.get(boid).copied().unwrap_or_default()).collect()
}
