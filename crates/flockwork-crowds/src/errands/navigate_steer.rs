//! Steering one boid that navigates: it looks for its way when that is due, and follows it on foot or through the air.

use std::ops::Range;

use flockwork_core::maneuvers::{idle, standing};
use flockwork_core::plane::from_plane;
use flockwork_core::snapshot::Snapshot;
use flockwork_core::steering::{BoidView, SimpleBehavior, VelocityResult, priority};
use flockwork_core::{Place, Rule, Sighting, Target};
use flockwork_level::{Errand, FlightPlan, Goalpost, Links, Plan, Ways};
use glam::{Vec2, Vec3};

use super::arrival::{stop_radius, takes_room};
use super::directions::Aim;
use super::look::is_led;
use super::navigate::Navigate;
use super::navigate_state::NavigateState;
use super::progress::Progress;
use super::state::{Approach, ArriveState};
use super::tactics::looks;

/// A boid does not coast within this many radii of an area or a place to pass, which it could reach before its next look.
const WATCHFUL: f32 = 16.0;

impl SimpleBehavior for Navigate {
    #[inline]
    fn steer(&self, boid: &BoidView, state: &mut NavigateState) -> VelocityResult {
        let own;
        let (rule, numbers) = match state.directions.aim.clone() {
            _ if !self.is_directed => (self, 0..u32::MAX),
            Aim::Targets(numbers) => (self, numbers),
            Aim::Point(point) => {
                own = Self { target: point.into(), areas: self.areas.none(), ..*self };
                (&own, 0..1)
            }
            Aim::Nowhere => return standing(),
        };
        match boid.space().is_planar() {
            true => rule.walk(boid, state, &numbers),
            false => rule.fly(boid, state, &numbers),
        }
    }
}

impl Navigate {
    /// The targets that have these `numbers`, each with its number.
    fn chosen(&self, numbers: &Range<u32>) -> impl Iterator<Item = (u32, &Target)> {
        (0..).zip(self.target.iter()).skip(numbers.start as usize).take(numbers.len())
    }

    /// The target with this `number` as `boid` sees it.
    #[inline(always)]
    fn sight(&self, boid: &BoidView, number: u32) -> Option<Sighting> {
        self.target.get(number as usize)?.sighted_by(boid, f32::INFINITY)
    }

    fn nearest(&self, boid: &BoidView, numbers: &Range<u32>) -> Option<Sighting> {
        let all = self.chosen(numbers).filter_map(|(_, it)| it.sighted_by(boid, f32::INFINITY));
        all.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    /// Follows the way through the air to the nearest of the targets with these `numbers`.
    #[inline(never)]
    fn fly(
        &self,
        boid: &BoidView,
        state: &mut NavigateState,
        numbers: &Range<u32>,
    ) -> VelocityResult {
        let ticks = state.arrival.catch_up(boid.tick());
        let errand = self.errand(boid, numbers, false, false);
        state.flight =
            errand.plan_flight(boid, state.flight.take().map(|it| *it), ticks).map(Box::new);
        let sight = |plan: &FlightPlan| self.sight(boid, plan.target);
        let Some((plan, target)) = state.flight.as_deref().and_then(|it| Some((it, sight(it)?)))
        else {
            return self.wait(boid, state, numbers);
        };
        state.target = Some(plan.target);
        if plan.reaches == state.cut_off_in_tick.is_some() {
            (state.cut_off_in_tick, state.arrival) =
                ((!plan.reaches).then(|| boid.tick()), ArriveState::default());
        }
        let (offset, detour) = (plan.offset_to_end(boid, target.offset), plan.detour(boid));
        let is_for_area = plan.reaches && self.areas.includes(plan.target);
        let is_inside = is_for_area.then(|| self.areas.hold(boid, numbers));
        let most = detour.map_or(f32::INFINITY, |it| it.length() / boid.dt());
        let mut end = Approach {
            offset,
            velocity: if plan.reaches { target.velocity } else { Vec3::ZERO },
            stop_radius: stop_radius(self.stop_radius, boid),
            top_speed: if boid.settings().stands {
                0.0
            } else {
                boid.settings().typical_speed().min(most)
            },
            detour,
            remaining: if detour.is_some() { plan.length(boid) } else { offset.length() },
            ahead: &|_| None,
            is_inside,
            since: (ticks, boid.velocity()),
            is_led: false,
        };
        state.progress = Progress::new(boid.position(), detour.unwrap_or(offset), end.remaining);
        if plan.reaches {
            state.has_passed |= state.directions.pass(boid, &mut end);
        }
        let (wish, is_urgent) = Ways::keep_clear(boid, state.arrival.pursue(boid, &end));
        let result = VelocityResult::velocity(wish, target.strength);
        if is_urgent { result.with_priority(priority::OBSTACLES) } else { result }
    }

    /// The wish of a boid that has no way to the targets with these `numbers`, for now or for good.
    fn wait(
        &self,
        boid: &BoidView,
        state: &mut NavigateState,
        numbers: &Range<u32>,
    ) -> VelocityResult {
        state.forget_way();
        match self.nearest(boid, numbers) {
            None if self.is_directed => standing(),
            Some(target) => VelocityResult::velocity(Vec3::ZERO, target.strength),
            None => idle(boid, &self.target),
        }
    }

    /// Follows the way to the quickest of the targets with these `numbers`.
    #[inline(always)]
    fn walk(
        &self,
        boid: &BoidView,
        state: &mut NavigateState,
        numbers: &Range<u32>,
    ) -> VelocityResult {
        let (space, speed) = (boid.space(), boid.settings().typical_speed());
        let offset_to = |point: Vec2| boid.offset_to(from_plane(space, point));
        let sight = |plan: &Plan| self.sight(boid, plan.destination.target);
        let ticks = state.arrival.catch_up(boid.tick());
        let mean_velocity = if ticks > 1 {
            boid.offset_between(state.progress.from, boid.position()) / (ticks as f32 * boid.dt())
        } else {
            boid.velocity()
        };
        state.coasts_until = 0;
        // The plan of a boid that is taken across a link is of no use on the other side.
        if state.turn.is_some()
            && boid.world().resource::<Links>().crossing_of(boid.entity()).is_some()
        {
            state.plan = None;
            return VelocityResult::velocity(Vec3::ZERO, 1.0);
        }
        let is_inside = self.areas.hold(boid, numbers);
        let is_current = |plan: &&Plan| plan.is_current(boid) && plan.is_inside == is_inside;
        let mut target = state.plan.as_ref().filter(is_current).and_then(sight);
        // One that has swung wide into slow ground may do better to step out than to keep its course.
        let area_speed = self.areas.speed_of(boid);
        let is_slowed = area_speed < std::mem::replace(&mut state.area_speed, area_speed);
        if is_slowed {
            state.plan.iter_mut().for_each(Plan::forget_route);
        }
        let rhythm = Plan::rhythm(boid);
        let is_due = is_slowed || rhythm.was_due_within(ticks);
        if target.is_none() || is_due {
            let is_passing = !is_due
                && state
                    .plan
                    .as_ref()
                    .is_some_and(|it| it.is_inside == is_inside && sight(it).is_some());
            let is_own = matches!(state.directions.aim, Aim::Point(_));
            state.plan =
                self.errand(boid, numbers, is_own, is_passing).plan(boid, state.plan.take());
            target = state.plan.as_ref().and_then(sight);
        }
        let (Some(plan), Some(target)) = (&state.plan, target) else {
            return self.wait(boid, state, numbers);
        };

        state.target = Some(plan.destination.target);
        let (place, reaches) = (plan.destination.place.truncate(), plan.destination.reaches);
        if reaches == state.cut_off_in_tick.is_some() {
            (state.cut_off_in_tick, state.arrival) =
                ((!reaches).then(|| boid.tick()), ArriveState::default());
        }
        // The destination lies a little off a target that touches a wall.
        let shortfall =
            boid.offset_between(from_plane(space, plan.target_was), from_plane(space, place));
        let is_for_area = reaches && self.areas.includes(plan.destination.target);
        let mut end = Approach {
            offset: if reaches { target.offset + shortfall } else { offset_to(place) },
            velocity: if reaches { target.velocity } else { Vec3::ZERO },
            stop_radius: stop_radius(self.stop_radius, boid),
            top_speed: if boid.settings().stands { 0.0 } else { speed },
            detour: plan.detour(boid),
            remaining: 0.0,
            ahead: &|distance| Ways::of(boid.world()).ahead(boid, plan, distance),
            is_inside: is_for_area.then_some(is_inside),
            since: (ticks, mean_velocity),
            is_led: false,
        };
        // Only at a target that stands in sight does such a boid need to know of the others, so as to arrive among them.
        end.is_led = (end.detour.is_some() || end.velocity != Vec3::ZERO)
            && !state.arrival.has_arrived()
            && is_led(boid);
        // A long step must not carry the boid past what it heads for.
        let step = boid.dt() * area_speed;
        let most = end
            .detour
            .map_or(end.offset.length() / step + end.velocity.length(), |it| it.length() / step);
        end.top_speed = end.top_speed.min(most);
        end.remaining = match end.detour {
            _ if is_inside => 0.0,
            Some(detour) => detour.length() + plan.length_beyond_detour(),
            None => end.offset.length(),
        };
        state.progress =
            Progress::new(boid.position(), end.detour.unwrap_or(end.offset), end.remaining);
        // Bodies come into an area at many places, and rest against each other only if they are bound for the same.
        if end.is_inside == Some(false) && takes_room(boid) && end.offset.length() > boid.radius() {
            (end.detour, end.offset) = (end.detour.or(Some(end.offset)), target.offset);
        }
        if reaches {
            state.has_passed |= state.directions.pass(boid, &mut end);
        }
        plan.follow(boid, &mut state.turn);
        if state.turn.is_some() {
            boid.world().resource::<Snapshot>().roster.keep_awake(boid.entity());
        }
        let wish = state.arrival.pursue(boid, &end);
        let is_watchful = match state.directions.passes_within(boid) {
            _ if matches!(state.directions.aim, Aim::Point(_)) => true,
            None if !is_for_area => false,
            within => end.remaining < within.unwrap_or(0.0) + WATCHFUL * boid.radius(),
        };
        if reaches
            && !is_watchful
            && state.turn.is_none()
            && plan.is_plain_for(boid)
            && state.arrival.steady_turn().is_some()
        {
            let look = (takes_room(boid) && !end.is_led).then(|| looks(boid).ticks_to_next());
            state.coasts_until =
                boid.tick() + u64::from(rhythm.ticks_to_next().min(look.unwrap_or(u32::MAX)));
        }
        VelocityResult::velocity(wish, target.strength)
    }

    /// The errand to the targets with these `numbers`.
    #[inline(never)]
    fn errand(
        &self,
        boid: &BoidView,
        numbers: &Range<u32>,
        is_own: bool,
        is_passing: bool,
    ) -> Errand {
        let targets = self.chosen(numbers).filter_map(|(number, target)| {
            let entity = target.located().and_then(|it| it.entity);
            Some(Goalpost { number, position: target.position_for(boid)?, entity })
        });
        let is_own = is_own
            || self.chosen(numbers).any(|(_, target)| match target.place {
                Place::Goal => true,
                _ => boid.get::<Rule<Self>>().is_some(),
            });
        Errand {
            targets: targets.collect(),
            is_own,
            is_passing,
            crowding: self.crowding,
            cell: self.cell,
        }
    }
}
