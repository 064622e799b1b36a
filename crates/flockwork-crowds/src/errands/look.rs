//! What a boid that is held up makes of those in its lane.

use std::cell::{Cell, OnceCell};

use bevy_ecs::prelude::*;
use flockwork_core::plane::to_plane;
use flockwork_core::snapshot::Snapshot;
use flockwork_core::steering::BoidView;
use flockwork_core::{DesiredVelocity, Rule};
use glam::Vec3;

use super::coasts::Coasts;
use super::state::{Approach, ArriveState};
use crate::constraints::Orca;
use crate::hold::{Halted, is_immobile};
use crate::nearby::{RING, girth, others_near, walls_near};
use crate::traffic::{AHEAD, BESIDE, Lane, Precedence, Standing};

/// Boids come to rest against each other with a gap of up to this many margins of a lane. They stay at rest up to the
/// second, or a crowd would keep closing up.
const AT_REST: [f32; 2] = [3.0, 6.0];
/// A boid may count a waypoint as passed this many widths farther out than the one before it has.
const BEHIND: f32 = 2.0;

/// The functions that read a boid's state under each behavior that comes to rest.
#[derive(Resource)]
pub(crate) struct Arrivals(pub [fn(&World, Entity) -> Option<&ArriveState>; 2]);

/// The function that tells whether another rule steers a boid through the crowd, and means it to be held up. There is none
/// while no boid has such a rule.
#[derive(Resource, Default)]
pub(crate) struct Leader(pub Option<fn(&World, Entity) -> bool>);

impl Leader {
    pub fn leads(&self, boid: &BoidView) -> bool {
        self.0.is_some_and(|leads| leads(boid.world(), boid.entity()))
    }
}

pub(super) fn is_led(boid: &BoidView) -> bool {
    boid.world().resource::<Leader>().leads(boid)
}

/// Tells how the last tick has left any boid.
pub(crate) struct Roll<'a> {
    arrivals: &'a Arrivals,
    coasts: &'a Coasts,
    halted: &'a Halted,
    snapshot: &'a Snapshot,
    /// The last flock that was asked about, and the right of way that it gives.
    last_flock: Cell<(Option<Entity>, Option<f32>)>,
}

impl<'a> Roll<'a> {
    pub fn of(world: &'a World) -> Self {
        Self {
            arrivals: world.resource(),
            coasts: world.resource(),
            halted: world.resource(),
            snapshot: world.resource(),
            last_flock: Cell::default(),
        }
    }

    /// The state with which `boid` goes somewhere or has arrived.
    fn state<'b>(&self, boid: &BoidView<'b>) -> Option<&'b ArriveState> {
        let mut states =
            self.arrivals.0.iter().filter_map(|read| read(boid.world(), boid.entity()));
        // The state of a rule that is switched off is blank.
        states.find(|it| it.has_arrived() || it.remaining > 0.0)
    }

    /// The precedence of `boid`, and its state unless it simply navigates and has arrived nowhere.
    pub fn call<'b>(&self, boid: &BoidView<'b>) -> (Precedence, Option<&'b ArriveState>) {
        let on_its_way = self.coasts.on_its_way(boid.entity());
        let state = if on_its_way.is_some() { None } else { self.state(boid) };
        let way = on_its_way.or(state.map(|it| (it.remaining, it.delay.defers())));
        let (profile, settings) = (&self.snapshot.profiles[boid.profile as usize], boid.settings());
        // One that has a constraint and no speed of its own could not come back.
        let keeps_place = settings.is_constrained
            && settings.cruise_speed() == 0.0
            && (way.is_none() || state.is_some_and(ArriveState::has_arrived));
        let is_fixed = keeps_place
            || !profile.is_steered
            || is_immobile(settings)
            || self.halted.contains(boid.entity());
        let standing = match (way, state) {
            _ if is_fixed => Standing::Fixed,
            (None, _) => Standing::Idle,
            (_, Some(state)) if state.has_arrived() => Standing::Resting,
            (_, Some(state)) if state.home().is_some() => Standing::Returning,
            (Some((_, true)), _) => Standing::Deferring,
            (Some(_), _) => Standing::OnItsWay,
        };
        let of_rule = || {
            let of = |holder: Option<Entity>| {
                Some(boid.world().get::<Rule<Orca>>(holder?)?.behavior.right_of_way)
            };
            if self.last_flock.get().0 != profile.flock {
                self.last_flock.set((profile.flock, of(profile.flock)));
            }
            of(profile.ruled_boid).or(self.last_flock.get().1)
        };
        let right_of_way =
            settings.right_of_way.or_else(|| settings.is_constrained.then(of_rule)?).unwrap_or(1.0);
        (Precedence::new(standing, right_of_way, way.map_or(0.0, |it| it.0), boid.id()), state)
    }
}

/// Which kinds of boid are in a boid's lane.
#[derive(Default)]
pub(super) struct Ahead {
    /// Right before it, one that has arrived where it is bound, or that stands fast on that very place.
    pub companion: bool,
    /// Any that has been where it is bound, and is still bound there.
    pub mate: bool,
    /// One that has arrived there from about as far, and has been sent on.
    pub passer: bool,
    /// One that rests at another place, or is `fixed`.
    pub resting: bool,
    pub fixed: bool,
    /// One that goes back to its place.
    pub returning: bool,
    pub opposed: bool,
    /// One that goes before it, and one other than a mate that goes after it.
    pub earlier: bool,
    pub later: bool,
}

impl Ahead {
    /// Looks along the `way` of a boid with this `state`.
    pub fn of(boid: &BoidView, state: &ArriveState, end: &Approach, way: Vec3) -> Self {
        let (mut ahead, roll, lane) =
            (Self::default(), Roll::of(boid.world()), Lane::of(boid, way));
        let (reach, distance) = (2.0 * lane.length * girth(boid), end.offset.length());
        // Three bodies may close around a target so that none of them is on it.
        let is_innermost = end.detour.is_none() && distance < reach + end.stop_radius;
        let (own, walls) = (OnceCell::new(), OnceCell::new());
        for other in others_near(boid, reach, RING).iter().filter(|it| lane.depth(it) > 0.0) {
            let cosine = other.offset.normalize_or_zero().dot(way);
            let Some((theirs, their_state)) = (cosine > BESIDE).then(|| roll.call(&other.boid))
            else {
                continue;
            };
            let their_state =
                their_state.or_else(|| is_innermost.then(|| roll.state(&other.boid))?);
            let arrival = their_state.and_then(|it| it.last_arrival);
            let walls = || walls.get_or_init(|| walls_near(boid, 2.0 * reach)).iter();
            if arrival.is_some()
                && state.settled_at.is_none()
                && walls().any(|it| it.hides(to_plane(boid.space(), other.offset)))
            {
                continue;
            }
            let same = other.width + end.stop_radius + 2.0 * end.velocity.length() * boid.dt();
            let is_here = |place: Vec3| boid.offset_between(state.place, place).length() < same;
            let fellow = their_state.filter(|it| is_here(it.place));
            let (is_mate, is_fixed) =
                (fellow.is_some_and(|it| it.home().is_some()), theirs.standing == Standing::Fixed);
            let is_later = *own.get_or_init(|| roll.call(boid).0) < theirs;
            ahead.later |= is_later && !is_mate;
            ahead.passer |= end.detour.is_none()
                && fellow.is_none()
                && arrival.is_some_and(|it| {
                    is_here(it.place) && distance < it.distance + BEHIND * other.width
                });
            if cosine > AHEAD {
                let stands_fast =
                    || is_immobile(other.boid.settings()) || roll.halted.holds(other.boid.entity());
                let is_on_place = is_fixed
                    && boid.settings().is_hard()
                    && is_here(other.boid.position())
                    && stands_fast();
                ahead.companion |= other.offset.length()
                    < (1.0 + AT_REST[usize::from(state.settled_at.is_some())] * lane.margin)
                        * other.width
                    && (is_on_place || fellow.is_some_and(|it| is_innermost || it.has_arrived()));
                ahead.mate |= is_mate;
                ahead.returning |= theirs.standing == Standing::Returning;
                ahead.fixed |= is_fixed && is_still(&other.boid, theirs);
                ahead.resting |= !is_mate && is_still(&other.boid, theirs);
                ahead.earlier |= !is_later && !is_fixed;
                let wish = other.boid.get::<DesiredVelocity>().map_or(Vec3::ZERO, |it| it.0);
                ahead.opposed |= wish.dot(way) < -0.5 * wish.length();
            }
        }
        ahead
    }
}

/// Whether a boid with this `precedence` can be expected to stay where it is.
pub(super) fn is_still(boid: &BoidView, precedence: Precedence) -> bool {
    matches!(precedence.standing, Standing::Fixed | Standing::Resting)
        && boid.speed() < 0.5 * boid.settings().typical_speed()
}
