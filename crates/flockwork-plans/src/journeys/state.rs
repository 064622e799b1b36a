use bevy_ecs::prelude::*;
use flockwork_core::{BoidId, RuleState, hash_of_boid};
use flockwork_crowds::{Arrive, ArriveState, Navigate, NavigateState};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// What a boid on a journey is waiting for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) enum Phase {
    /// To get to a place.
    Going,
    /// For the time that is due.
    Waiting,
    /// For a condition.
    Watching,
    /// To get to the end of a line.
    Approaching,
    InLine,
    /// For its service to end, at the time that is due.
    Served,
    #[default]
    Done,
}

/// How far a boid has got on its [`Journey`](super::Journey). The tick adds it and removes it.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[component(clone_behavior = Ignore)]
#[serde(default)]
#[repr(C)]
pub struct JourneyState {
    // Each tick reads the first four fields, which `repr(C)` keeps side by side.
    /// How far it has moved in this step.
    pub(super) distance: f32,
    pub(super) phase: Phase,
    /// The number of the `Directions` that it was last given. It rises whenever the boid sets out anew, so an arrival
    /// under earlier directions does not count.
    pub(super) number: u32,
    pub(super) due: Option<f64>,
    /// The flock whose journey it is, unless it is the boid's own.
    pub(super) flock: Option<Entity>,
    pub(super) step: u32,
    /// A hash of the kinds of the steps that it has begun in this round.
    pub(super) course: u64,
    /// How many steps it has begun, which keys its random numbers.
    pub(super) steps_begun: u32,
    /// The number of its place in the step, if it has chosen one.
    pub(super) choice: Option<u32>,
    /// A bit for each of the first 32 queues of the step, if it has found no way there.
    pub(super) shunned: u32,
    /// Where it waits, or stands in line.
    pub(super) spot: Option<Vec3>,
    /// The area that the last step has led to, or in which it waits.
    pub(super) area: Option<Entity>,
    /// When the step began, and the journey or its present round.
    pub(super) began: f64,
    pub(super) set_out: f64,
}

impl JourneyState {
    /// The number of the step that the boid is at, from 0, unless it has taken them all.
    pub fn step(&self) -> Option<usize> {
        (self.phase != Phase::Done).then_some(self.step as usize)
    }

    /// Whether the boid follows its flock's journey, and not one of its own.
    pub(crate) fn is_of_flock(&self) -> bool {
        self.flock.is_some()
    }

    pub(crate) fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.flock.iter_mut().chain(&mut self.area).for_each(visit);
    }

    pub(crate) fn rewind(&mut self, seconds: f64) {
        [&mut self.began, &mut self.set_out]
            .into_iter()
            .chain(&mut self.due)
            .for_each(|time| *time -= seconds);
    }
}

/// Whether a `boid` has come to the end of its journey, or without one, to its target by `arrive` or `navigate`.
pub fn has_arrived(world: &World, boid: Entity) -> bool {
    let Ok(boid) = world.get_entity(boid) else { return false };
    if let Some(state) = boid.get::<JourneyState>() {
        return state.phase == Phase::Done;
    }
    boid.get::<RuleState<Arrive>>().is_some_and(|it| it.iter().any(ArriveState::has_arrived))
        || boid
            .get::<RuleState<Navigate>>()
            .is_some_and(|it| it.iter().any(NavigateState::has_arrived))
}

pub(crate) fn hash_steps(world: &World) -> u64 {
    let mut boids = world.try_query::<(&BoidId, &JourneyState)>();
    let all = boids.iter_mut().flat_map(|boids| boids.iter(world));
    let hashes = all.map(|(&id, it)| {
        hash_of_boid(id, [it.step as f32, it.began as f32, it.distance].into_iter(), Some(2))
    });
    hashes.fold(0, u64::wrapping_add)
}
