//! How a boid moves toward its desired velocity, within its limits.

use std::f32::consts::PI;

use flockwork_spatial::{Lanes, OneLane, WideBool, WideFloat, WideVec3};
use glam::{Vec3, Vec3A};

use crate::math::{TINY, Turn};
use crate::snapshot::{Kinematics, LaneSettings};
use crate::{BoidSettings, SpeedLimit};

#[derive(Clone, Copy)]
pub(super) struct Course<L: Lanes> {
    pub velocity: WideVec3<L>,
    pub heading: WideVec3<L>,
}

impl<L: Lanes> Course<L> {
    /// The motion model. The velocity approaches the `desired` one with the response time, within
    /// the limits on acceleration, turn rate and speed. A boid that is propelled has its course already.
    #[inline(always)]
    pub fn pursue(self, desired: WideVec3<L>, settings: LaneSettings, any_propelled: bool) -> Self {
        let is_propelled = match any_propelled {
            true => settings.load(|it| it.is_propelled().into()).cmpgt(0.0),
            false => WideBool::splat(false),
        };
        if !(!is_propelled).any() {
            return self;
        }
        let own = self.approach(desired, settings);
        Self {
            velocity: is_propelled.select(self.velocity, own.velocity),
            heading: is_propelled.select(self.heading, own.heading),
        }
    }

    #[inline(always)]
    fn approach(self, desired: WideVec3<L>, settings: LaneSettings) -> Self {
        let (dt, space) = (settings.of(0).dt(), settings.of(0).space());
        let (response, min_speed) =
            (settings.load(|it| it.response), settings.load(BoidSettings::min_speed));
        let desired = self.attainable(desired, min_speed, settings);
        let is_braking = desired.is_zero();
        let change = (desired - self.velocity) * response;
        let allowed =
            (settings.load(BoidSettings::max_acceleration) * dt / change.length()).min(1.0);
        let mut velocity = self.velocity + change * allowed;

        let mut speed = velocity.length();
        let mut direction = speed.cmpgt(TINY).select(velocity / speed, self.heading);
        let (mut heading, most_turn) = (direction, settings.load(BoidSettings::max_turn_rate) * dt);
        let is_hurried = settings.load(|it| it.is_hurried.into()).cmpgt(0.0);
        if is_hurried.any() {
            // A boid that gives way shuffles to all sides, so it turns only as it covers ground.
            let trailing = self.heading * settings.load(BoidSettings::radius) + velocity * dt;
            heading = is_hurried.select(trailing.normalize_or(direction), heading);
        }
        if most_turn.cmplt(PI).any() {
            // The limit is on the course, not the heading, so that a push from outside is not undone. In a
            // crowd, though, every contact changes the course. So a solid boid turns its heading and the
            // part of its velocity along that, while the rest of a push fades.
            let is_solid = settings.load(|it| it.is_solid().into()).cmpgt(0.0);
            let pushed = self.velocity - self.heading * self.velocity.dot(self.heading).max(0.0);
            let pushed = is_solid.select(pushed * (1.0 - response * allowed), WideVec3::zero());
            let (own, course) = (
                velocity - pushed,
                is_solid.select(self.heading, self.velocity.normalize_or(self.heading)),
            );
            let turn = Turn::new(course, own.normalize_or(course), space);
            let is_too_sharp = turn.angle().cmpgt(most_turn);
            let turned =
                is_too_sharp.select(turn.by(most_turn).normalize(), own.normalize_or(course));
            let is_limited = most_turn.cmplt(PI);
            // It thrusts only once it faces the right way, or it would drive the crowd around.
            let coasting = self.velocity.dot(self.heading) * (1.0 - response * allowed);
            let ahead = is_too_sharp.select(own.dot(turned).min(coasting).max(0.0), own.length());
            velocity = turned * ahead + pushed;
            speed = (is_limited & is_solid).select(velocity.length(), speed);
            direction = is_limited
                .select(is_solid.select(velocity.normalize_or(turned), turned), direction);
            heading = is_limited.select(turned, heading);
        }
        let in_band = speed.clamp(min_speed, settings.load(|it| it.speed_cap));
        let is_soft = settings.load(|it| f32::from(it.speed_limit == SpeedLimit::Soft)).cmpgt(0.0);
        let mut speed = is_soft.select(speed + (in_band - speed) * response, in_band);
        if is_soft.any() {
            speed = self.eased(in_band, speed, settings);
        }
        // Braking only ever nears zero, and a boid has to be at rest before it can sleep.
        let has_stopped =
            is_braking & speed.cmplt(1e-3 * settings.load(BoidSettings::typical_speed));
        let free = Self {
            velocity: direction * has_stopped.select(min_speed, speed),
            heading: is_braking.select(self.heading, heading),
        };
        let is_vehicle = settings.load(BoidSettings::turn_radius).cmpgt(0.0);
        if !is_vehicle.any() {
            return free;
        }
        let driven = self.drive(desired, settings);
        Self {
            velocity: is_vehicle.select(driven.velocity, free.velocity),
            heading: is_vehicle.select(driven.heading, free.heading),
        }
    }

    /// For a boid that is [`Easing`](crate::Easing), the speed that is as near to one `in_band` as it can get. For any other, the `usual` one.
    #[inline(always)]
    fn eased(
        self,
        in_band: WideFloat<L>,
        usual: WideFloat<L>,
        settings: LaneSettings,
    ) -> WideFloat<L> {
        let (before, most) = (
            self.velocity.length(),
            settings.load(BoidSettings::max_acceleration) * settings.of(0).dt(),
        );
        settings
            .load(|it| it.is_easing.into())
            .cmpgt(0.0)
            .select(in_band.clamp(before - most, before + most), usual)
    }

    /// A vehicle steers toward the `desired` velocity as it rolls. It backs up if that points behind it and is no faster
    /// than it can reverse. Of a velocity that a constraint has made safe, it takes only the part along its heading.
    #[inline(always)]
    fn drive(self, desired: WideVec3<L>, settings: LaneSettings) -> Self {
        let (dt, space) = (settings.of(0).dt(), settings.of(0).space());
        let (ahead, length) = (desired.dot(self.heading), desired.length());
        let (reverse, is_hurried) = (
            settings.load(BoidSettings::reverse_speed),
            settings.load(|it| it.is_hurried.into()).cmpgt(0.0),
        );
        // Other rules add to a driver's wish, which must not throw a vehicle out of reverse.
        let most =
            self.velocity.dot(self.heading).cmplt(0.0).select(1.5 * reverse, 1.001 * reverse);
        let backs = ahead.cmplt(0.0) & (is_hurried | length.cmple(most));
        let wanted = is_hurried.select(ahead, backs.select(-length, length));

        let (before, most) =
            (self.velocity.dot(self.heading), settings.load(BoidSettings::max_acceleration) * dt);
        let change = ((wanted - before) * settings.load(|it| it.response)).clamp(-most, most);
        let least = settings.load(BoidSettings::min_speed) - reverse;
        let speed = (before + change).clamp(least, settings.load(|it| it.speed_cap));
        let speed = speed.cmpgt(0.0).select(self.eased(speed, speed, settings), speed);
        let is_creeping = speed.abs().cmplt(1e-6 * settings.load(BoidSettings::typical_speed));
        let speed = is_creeping.select(WideFloat::zero(), speed);

        let aim = backs.select(-desired, desired).normalize_or(self.heading);
        let turn = Turn::new(self.heading, aim, space);
        let rate = (speed.abs() / settings.load(BoidSettings::turn_radius))
            .min(settings.load(BoidSettings::max_turn_rate));
        let heading = turn.angle().cmpgt(rate * dt).select(turn.by(rate * dt).normalize(), aim);
        let heading = is_creeping.select(self.heading, heading);
        Self { velocity: heading * speed, heading }
    }

    /// A boid with a minimum speed cannot reverse by braking, so it aims a right angle away at
    /// most. One that responds at once needs no such help.
    #[inline(always)]
    fn attainable(
        self,
        desired: WideVec3<L>,
        min_speed: WideFloat<L>,
        settings: LaneSettings,
    ) -> WideVec3<L> {
        let cannot_stop = min_speed.cmpgt(0.0);
        if !cannot_stop.any() {
            return desired;
        }
        let mut direction = desired.normalize_or(self.heading);
        let lags = |it: &BoidSettings| it.response != 1.0 || it.max_acceleration() != f32::INFINITY;
        let must_curve =
            settings.load(|it| lags(it).into()).cmpgt(0.0) & direction.dot(self.heading).cmplt(0.0);
        if must_curve.any() {
            let turn = Turn::new(self.heading, direction, settings.of(0).space());
            direction = must_curve.select(turn.by((PI / 2.0).into()), direction);
        }
        cannot_stop.select(direction * desired.length().max(min_speed), desired)
    }
}

impl Kinematics {
    /// Where one tick of pursuing the `desired` velocity leads, in open space.
    #[inline(always)]
    #[must_use]
    pub fn advance(self, desired: Vec3, settings: &BoidSettings) -> Self {
        let course =
            Course::<OneLane> { velocity: self.velocity().into(), heading: self.heading().into() };
        let course = course.pursue(desired.into(), LaneSettings::Same(settings), true);
        let (velocity, heading) =
            (Vec3A::from(course.velocity.lane(0)), course.heading.lane(0).into());
        Self { position: self.position + velocity * settings.dt(), velocity, heading }
    }

    /// Where one tick leads a boid that does nothing but lose speed to `drag`.
    #[cold]
    pub(super) fn slide(self, drag: f32, dt: f32) -> Self {
        let velocity = self.velocity * libm::expf(-drag.max(0.0) * dt);
        let velocity = if velocity.length() > TINY { velocity } else { Vec3A::ZERO };
        Self { position: self.position + velocity * dt, velocity, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, Motion, Perception, Space};

    fn at_once() -> Motion {
        Motion::default().with_response_time(0.0).with_max_acceleration(f32::INFINITY)
    }

    /// One tick of a tenth of a second, from (2, 0).
    fn advance(motion: Motion, desired: Vec3) -> Kinematics {
        let settings = BoidSettings::new(
            &Perception::default(),
            &motion,
            &Body::default(),
            &Default::default(),
            Space::Xy,
            0.1,
        );
        Kinematics::new(Vec3::ZERO, Vec3::X * 2.0, Vec3::X).advance(desired, &settings.unwrap())
    }

    #[track_caller]
    fn assert_velocity(state: Kinematics, x: f32, y: f32) {
        assert!(state.velocity().distance(Vec3::new(x, y, 0.0)) < 1e-5, "{state:?}");
        assert_eq!(state.position, state.velocity * 0.1);
    }

    #[test]
    fn the_velocity_closes_the_gap_with_the_response_time() {
        assert_velocity(advance(at_once(), Vec3::Y * 3.0), 0.0, 3.0);
        let left = (-1.0_f32).exp();
        assert_velocity(
            advance(at_once().with_response_time(0.1), Vec3::Y * 3.0),
            2.0 * left,
            3.0 * (1.0 - left),
        );
    }

    #[test]
    fn acceleration_and_turn_rate_are_limited() {
        assert_velocity(
            advance(at_once().with_max_acceleration(10.0), Vec3::new(5.0, 4.0, 0.0)),
            2.6,
            0.8,
        );
        let slow_turn = at_once().with_max_turn_rate(300_f32.to_radians());
        assert_velocity(advance(slow_turn, Vec3::NEG_Y * 2.0), 3_f32.sqrt(), -1.0);
    }

    #[test]
    fn a_hard_limit_clamps_and_a_soft_one_eases() {
        let capped = at_once().with_max_speed(1.0).with_response_time(0.1);
        assert_velocity(advance(capped.clone(), Vec3::X * 2.0), 1.0, 0.0);
        let soft = capped.with_speed_limit(SpeedLimit::Soft);
        assert_velocity(advance(soft, Vec3::X * 2.0), 1.0 + (-1.0_f32).exp(), 0.0);
    }

    #[test]
    fn a_stop_keeps_the_heading_and_a_minimum_speed_prevents_one() {
        let stopped = advance(at_once(), Vec3::ZERO);
        assert_eq!((stopped.velocity(), stopped.heading()), (Vec3::ZERO, Vec3::X));
        assert_velocity(advance(at_once().with_min_speed(1.0), Vec3::ZERO), 1.0, 0.0);
    }

    #[test]
    fn a_boid_with_a_minimum_speed_turns_aside_to_reverse() {
        let flier = at_once().with_min_speed(1.0);
        assert_velocity(
            advance(flier.clone().with_max_acceleration(1e3), Vec3::X * -2.0),
            0.0,
            2.0,
        );
        assert_velocity(advance(flier, Vec3::X * -2.0), -2.0, 0.0);
    }
}
