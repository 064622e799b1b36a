//! How a boid moves toward its desired velocity, within its limits.

use std::f32::consts::PI;

use glam::{Vec3, Vec3A};

use crate::math::{TINY, Turn, at_least, at_most};
use crate::snapshot::Kinematics;
use crate::{BoidSettings, SpeedLimit};

impl Kinematics {
    /// The motion model: where one tick of pursuing the `desired` velocity leads, in open space.
    ///
    /// The velocity approaches the desired one with the response time, within the limits on
    /// acceleration, turn rate and speed. Then the position moves by the new velocity.
    #[inline(always)]
    #[must_use]
    pub fn advance(self, desired: Vec3, settings: &BoidSettings) -> Self {
        let dt = settings.dt();
        let desired = self.attainable(desired.into(), settings);
        let is_braking = desired == Vec3A::ZERO;
        let change = (desired - self.velocity) * settings.response;
        let allowed = at_most(settings.max_acceleration() * dt / change.length(), 1.0);
        let velocity = self.velocity + change * allowed;

        let mut speed = velocity.length();
        let mut direction = if speed > TINY { velocity / speed } else { self.heading };
        let most_turn = settings.max_turn_rate() * dt;
        if most_turn < PI {
            direction = self.turned_toward(direction, most_turn, settings);
        }
        let in_band = at_most(at_least(speed, settings.min_speed()), settings.max_speed());
        speed = match settings.speed_limit {
            SpeedLimit::Hard => in_band,
            SpeedLimit::Soft => speed + (in_band - speed) * settings.response,
        };
        // Braking only ever nears zero, through numbers so small that processors slow down on them.
        if is_braking && speed < 1e-6 * settings.typical_speed() {
            speed = settings.min_speed();
        }
        let velocity = direction * speed;
        let heading = if is_braking { self.heading } else { direction };
        Self { position: self.position + velocity * dt, velocity, heading }
    }

    /// Where one tick leads a boid that does nothing but lose speed to `drag`.
    #[cold]
    pub(super) fn slide(self, drag: f32, dt: f32) -> Self {
        let velocity = self.velocity * libm::expf(-drag.max(0.0) * dt);
        let velocity = if velocity.length() > TINY { velocity } else { Vec3A::ZERO };
        Self { position: self.position + velocity * dt, velocity, ..self }
    }

    /// A boid with a minimum speed cannot reverse by braking, so it aims a right angle away at
    /// most. One that responds at once needs no such help.
    #[inline(always)]
    fn attainable(&self, desired: Vec3A, settings: &BoidSettings) -> Vec3A {
        if settings.min_speed() == 0.0 {
            return desired;
        }
        let speed = at_least(desired.length(), settings.min_speed());
        let direction = desired.normalize_or(self.heading);
        let at_once = settings.response == 1.0 && settings.max_acceleration() == f32::INFINITY;
        if at_once || direction.dot(self.heading) >= 0.0 {
            return direction * speed;
        }
        Vec3A::from(Turn::new(self.heading(), direction.into(), settings.space()).by(PI / 2.0))
            * speed
    }

    /// The limit is on the course, not the heading, so that a push from outside is not undone.
    fn turned_toward(self, direction: Vec3A, most: f32, settings: &BoidSettings) -> Vec3A {
        let turn = Turn::new(
            self.velocity.normalize_or(self.heading).into(),
            direction.into(),
            settings.space(),
        );
        if turn.angle() > most { turn.by(most).normalize().into() } else { direction }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::at_once;
    use crate::{Body, Motion, Perception, Space};

    /// One tick of a tenth of a second, from (2, 0).
    fn advance(motion: Motion, desired: Vec3) -> Kinematics {
        let settings =
            BoidSettings::new(&Perception::default(), &motion, &Body::default(), Space::Xy, 0.1);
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
