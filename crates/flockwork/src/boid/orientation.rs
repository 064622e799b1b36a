use bevy_ecs::prelude::*;
use glam::{Mat3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::math::Turn;
use crate::{BoidSettings, Space};

/// A boid's whole rotation, for drawing it. Add it to the boids that need one: it costs nothing on
/// the others and never affects steering.
///
/// As in Bevy, -Z is forward and +Y is up. In 3D the boid banks into turns and rights itself
/// gradually, so it never flips. In a plane, up is the plane's normal.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Orientation(Option<Quat>);

/// Radians per second.
const FASTEST_ROLL: f32 = 3.0;

impl Orientation {
    /// A unit quaternion. It is the identity until the boid's first tick.
    pub fn rotation(&self) -> Quat {
        self.0.unwrap_or_default()
    }

    /// Starts level along `heading`, rather than waiting for the first tick.
    pub fn level(heading: Vec3, space: Space) -> Self {
        let heading = space.flatten(heading).try_normalize();
        Self(heading.map(|heading| facing(heading, heading.cross(space.left_of(heading)), space)))
    }

    pub(crate) fn follow(
        &mut self,
        heading: Vec3,
        speed: f32,
        settings: &BoidSettings,
        space: Space,
    ) {
        let up = match self.0 {
            Some(before) if !space.is_planar() => banked_up(before, heading, speed, settings),
            _ => heading.cross(space.left_of(heading)),
        };
        let now = facing(heading, up, space);
        // Of the two quaternions for a rotation, the one near the last interpolates the short way.
        self.0 = Some(if now.dot(self.rotation()) < 0.0 { -now } else { now });
    }
}

fn facing(heading: Vec3, up: Vec3, space: Space) -> Quat {
    let right = heading.cross(up).normalize_or(-space.left_of(heading));
    Quat::from_mat3(&Mat3::from_cols(right, right.cross(heading), -heading)).normalize()
}

fn banked_up(before: Quat, heading: Vec3, speed: f32, settings: &BoidSettings) -> Vec3 {
    let (faced, was_up) = (before * Vec3::NEG_Z, before * Vec3::Y);
    // The old up, carried along the turn without any roll.
    let halfway = (faced + heading).normalize_or_zero();
    let carried = was_up - halfway * (2.0 * halfway.dot(was_up));
    let up = carried.reject_from_normalized(heading).normalize_or(was_up);

    // Lift opposes gravity and supplies the sideways pull of the turn. Gravity is scaled to the
    // boid, at half its default acceleration.
    let dt = settings.dt();
    let pull = ((heading - faced) * (speed / dt)).with_y(0.0);
    let gravity = 3.0 * settings.typical_speed() / settings.crossing_time();
    let lift = (Vec3::Y + pull * (settings.banking() / gravity)).normalize_or(Vec3::Y);
    // This fades to nothing as the boid points straight up or down, where no roll is the right one.
    let wanted = lift.reject_from_normalized(heading);
    let side = heading.cross(up);
    let turn = Turn::new(Vec3::X, Vec3::new(wanted.dot(up), wanted.dot(side), 0.0), Space::Xy);
    let eased = turn.angle() * wanted.length() * (1.0 - libm::expf(-dt / 0.25));
    let rolled = turn.by(eased.min(FASTEST_ROLL * dt));
    up * rolled.x + side * rolled.y
}
