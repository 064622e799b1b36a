//! Beginning and ending the steps of one boid.

use bevy_ecs::prelude::*;
use flockwork_core::snapshot::Snapshot;
use flockwork_core::{
    Asleep, BoidId, BoidSettings, Clock, InFlock, Place, Position, Random, Rule, RuleState,
    WorldSettings,
};
use flockwork_crowds::{Aim, Directions, Navigate, NavigateState};
use flockwork_level::Areas;

use super::journey::Journey;
use super::spots::Spots;
use super::state::{JourneyState, Phase};
use super::step::{Action, Step};
use super::tallies::Tallies;

const STREAM: u64 = u64::from_be_bytes(*b"journeys");

/// Sent when a boid ends a step of its [`Journey`].
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct StepEnded {
    /// The boid, which is gone if the step was an exit.
    pub boid: Entity,
    /// Its id.
    pub id: BoidId,
    /// Its flock.
    pub flock: Option<Entity>,
    /// The number of the step, from 0.
    pub step: usize,
    /// The place that it took, or the area that it waited in.
    pub place: Option<Place>,
    /// When the step began, as a time of the [`Clock`].
    pub began: f64,
    /// When it ended.
    pub ended: f64,
    /// How far the boid has moved in between.
    pub distance: f32,
    /// Whether it was the last of the journey, or of this round.
    pub is_last: bool,
}

/// A boid on a journey, with a copy of its state that [`store`](Self::store) writes back.
pub(super) struct Traveler {
    pub boid: Entity,
    pub id: BoidId,
    pub state: JourneyState,
}

impl Traveler {
    pub fn of(boid: Entity, world: &World) -> Option<Self> {
        Some(Self { boid, id: *world.get(boid)?, state: world.get::<JourneyState>(boid)?.clone() })
    }

    pub fn journey<'w>(&self, world: &'w World) -> Option<&'w Journey> {
        world.get(self.state.flock.unwrap_or(self.boid))
    }

    pub fn step<'w>(&self, world: &'w World) -> Option<&'w Step> {
        self.journey(world)?.steps.get(self.state.step as usize)
    }

    /// Its settings in the last tick. A new boid has none yet.
    pub fn settings<'w>(&self, world: &'w World) -> Option<&'w BoidSettings> {
        Some(world.resource::<Snapshot>().steered(self.boid)?.1)
    }

    /// How its navigating stands, unless that is still under earlier directions.
    pub fn way<'w>(&self, world: &'w World) -> Option<&'w NavigateState> {
        let way = world.get::<RuleState<Navigate>>(self.boid)?.iter().next();
        way.filter(|it| it.directions().number == self.state.number)
    }

    /// The random numbers of the present step, for one `purpose`.
    pub fn random(&self, purpose: u64, world: &World) -> Random {
        let seed = world.resource::<WorldSettings>().seed;
        Random::keyed([
            seed,
            STREAM,
            self.id.0,
            self.state.steps_begun.into(),
            self.state.set_out.to_bits(),
            purpose,
        ])
    }

    /// Begins the step that the state names, if there is one.
    pub fn begin(&mut self, spots: &mut Spots, world: &World) {
        let now = world.resource::<Clock>().time();
        let Some(step) = self.step(world).filter(|it| it.validate(None).is_ok()) else {
            (self.state.phase, self.state.due) = (Phase::Done, None);
            return;
        };
        let JourneyState { flock, step: number, set_out, area, spot, .. } = self.state;
        self.state = JourneyState {
            number: self.state.number.wrapping_add(1),
            steps_begun: self.state.steps_begun.wrapping_add(1),
            course: self
                .journey(world)
                .and_then(|it| it.course(number as usize + 1))
                .unwrap_or_default(),
            began: now,
            flock,
            step: number,
            set_out,
            ..JourneyState::default()
        };
        let random = &mut self.random(0, world);
        self.state.choice = draw_by(&step.shares, random);
        self.state.phase = match &step.action {
            Action::Go | Action::Via | Action::Exit => Phase::Going,
            Action::Queue(_) => Phase::Approaching,
            Action::WaitUntil(_) => Phase::Watching,
            Action::Wait(seconds) => {
                self.state.due = Some(now + f64::from(seconds.not_negative().draw(random)));
                Phase::Waiting
            }
        };
        if matches!(self.state.phase, Phase::Waiting | Phase::Watching) {
            let mut in_area =
                || spots.take(area?, (self.id.0, self.settings(world)?.radius()), random, world);
            let here = || Some(world.get::<Position>(self.boid)?.0);
            (self.state.spot, self.state.area) = (spot.or_else(&mut in_area).or_else(here), area);
        }
    }

    /// Ends the present step, and begins the next or removes the boid.
    pub fn end(mut self, spots: &mut Spots, world: &mut World) {
        let Some((journey, step)) = self.journey(world).zip(self.step(world)) else { return };
        let (now, number) = (world.resource::<Clock>().time(), self.state.step as usize);
        let (exits, repeats) = (step.action == Action::Exit, journey.repeat);
        let message = StepEnded {
            boid: self.boid,
            id: self.id,
            flock: world.get::<InFlock>(self.boid).map(|it| it.0),
            step: number,
            place: self.place(journey, step, world),
            began: self.state.began,
            ended: now,
            distance: self.state.distance,
            is_last: exits || number + 1 == journey.steps.len(),
        };
        if !matches!(self.state.phase, Phase::Waiting | Phase::Watching) {
            let is_area = |it: &Entity| {
                step.action == Action::Go && world.resource::<Areas>().footing(*it).is_some()
            };
            let entity = if let Some(Place::Entity(it)) = message.place { Some(it) } else { None };
            (self.state.area, self.state.spot) = (entity.filter(is_area), None);
        }
        world.write_message(message);
        if let Some(flock) = message.flock.filter(|_| message.is_last) {
            let tally = world.resource_mut::<Tallies>().into_inner().0.entry(flock).or_default();
            (tally.exited, tally.finished) = (tally.exited + u64::from(exits), tally.finished + 1);
            tally.seconds += now - self.state.set_out;
        }
        if exits {
            world.despawn(self.boid);
            return;
        }
        self.state.step += 1;
        if message.is_last && repeats {
            (self.state.step, self.state.set_out) = (0, now);
        }
        self.begin(spots, world);
        self.store(world);
    }

    fn place(&self, journey: &Journey, step: &Step, world: &World) -> Option<Place> {
        if step.places.is_empty() {
            return self.state.area.map(Place::Entity);
        }
        let first = journey.numbers_of(self.state.step as usize).start;
        let taken = || self.way(world)?.target()?.checked_sub(first);
        Some(step.places.get(self.state.choice.or_else(taken).unwrap_or(0) as usize)?.place)
    }

    fn directions(&self, world: &World) -> Directions {
        let JourneyState { number, phase, step, choice, spot, .. } = self.state;
        let mut directions = Directions {
            number,
            aim: spot.map_or(Aim::Nowhere, Aim::Point),
            ..Directions::default()
        };
        // A boid that is done stays where its last step has taken it.
        let last = if phase == Phase::Done { step.checked_sub(1) } else { Some(step) };
        let Some((journey, last)) = self.journey(world).zip(last) else { return directions };
        if let Some(step) = journey.steps.get(last as usize)
            && (phase == Phase::Going || phase == Phase::Done && step.action == Action::Go)
        {
            let all = journey.numbers_of(last as usize);
            directions.aim = Aim::Targets(
                choice.map_or(all.clone(), |it| all.start + it..all.end.min(all.start + it + 1)),
            );
            directions.passes = step.passes();
            directions.within = step.within;
        }
        directions
    }

    /// Writes the state back, and directs the boid as that says.
    pub fn store(self, world: &mut World) {
        let directions = self.directions(world);
        let Ok(mut boid) = world.get_entity_mut(self.boid) else { return };
        match boid.get_mut::<JourneyState>() {
            Some(mut state) => *state = self.state,
            None => _ = boid.insert(self.state),
        }
        let known = boid.get::<RuleState<Navigate>>().and_then(|it| it.iter().next());
        if known.is_none_or(|it| *it.directions() != directions) {
            let mut states = boid.entry::<RuleState<Navigate>>().or_default().into_mut();
            states.find_or_add(|_| true, NavigateState::default).direct(directions);
            boid.remove::<Asleep>();
        }
    }

    /// Whether a rule of the boid's own has taken the place of its flock's, so that the journey has to wait.
    pub fn is_diverted(&self, world: &World) -> bool {
        world.get::<Rule<Navigate>>(self.boid).is_some_and(|it| !it.behavior.is_directed())
    }
}

/// The number of one of the `shares`, if there are any.
fn draw_by(shares: &[f32], random: &mut Random) -> Option<u32> {
    let mut rest = random.unit() * shares.iter().sum::<f32>();
    let drawn = shares.iter().position(|share| {
        rest -= share;
        rest < 0.0
    });
    drawn.or(shares.iter().rposition(|&it| it > 0.0)).map(|it| it as u32)
}
