use bevy_ecs::prelude::*;
use glam::{Mat3, Quat, Vec3, Vec3A, Vec4};
use serde::{Deserialize, Serialize};

use crate::math::{at_least, at_most};
use crate::{BoidSettings, Space};

/// A boid's whole rotation, for drawing it. A boid with a `Transform` is given one. It costs
/// nothing on the others, and never affects steering.
///
/// As in Bevy, -Z is forward and +Y is up. In 3D the boid banks into turns and rights itself
/// gradually, so it never flips. In a plane, up is the plane's normal.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Orientation(
    /// A unit quaternion, or zero until it is known.
    Vec4,
);

/// Radians per second.
const FASTEST_ROLL: f32 = 3.0;

/// The time constant of righting and banking, in seconds.
const ROLL_TIME: f32 = 0.25;

impl Orientation {
    /// Starts level along `heading`, rather than waiting for the first tick.
    pub fn level(heading: Vec3, space: Space) -> Self {
        let Some(heading) = space.flatten(heading).try_normalize() else { return Self::default() };
        let right = -space.left_of(heading);
        let axes = Mat3::from_cols(right, right.cross(heading), -heading);
        Self(Quat::from_mat3(&axes).normalize().into())
    }

    /// A unit quaternion. It is the identity until the boid's first tick.
    #[inline]
    pub fn rotation(&self) -> Quat {
        self.get().unwrap_or_default()
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<Quat> {
        (self.0 != Vec4::ZERO).then(|| Quat::from_vec4(self.0))
    }

    #[inline(always)]
    pub(crate) fn follow(&mut self, heading: Vec3, speed: f32, settings: &BoidSettings) {
        let now = match self.get() {
            Some(before) if !settings.space().is_planar() => {
                banked(before, heading.into(), speed, settings)
            }
            _ => Self::level(heading, settings.space()).0,
        };
        // Of the two quaternions for a rotation, the one near the last interpolates the short way.
        self.0 = if now.dot(self.0) < 0.0 { -now } else { now };
    }
}

/// Works in the boid's own axes, where both the turn and the roll need no trigonometry.
#[inline(always)]
fn banked(before: Quat, heading: Vec3A, speed: f32, settings: &BoidSettings) -> Vec4 {
    // Lift opposes gravity and supplies the sideways pull of the turn. Gravity is scaled to the
    // boid, at half its default acceleration.
    let dt = settings.dt();
    let gravity = 3.0 * settings.typical_speed() / settings.crossing_time();
    let lean = at_most(speed * settings.banking() / (dt * gravity), 1e9);
    let lift = ((heading - before * Vec3A::NEG_Z) * lean).with_y(1.0).normalize();

    let (ahead, lift) = (before.conjugate() * heading, before.conjugate() * lift);
    // The shortest turn from -Z to the heading has no roll in it. An about-face is a level one.
    let turn = match 1.0 - ahead.z {
        near @ 1e-5.. => Quat::from_xyzw(ahead.y, -ahead.x, 0.0, near),
        _ => Quat::from_xyzw(0.0, 1.0, 0.0, 0.0),
    };
    // This fades to nothing as the boid points straight up or down, where no roll is the right one.
    let tilt = if lift.y >= 0.0 { lift.x } else { lift.truncate().length().copysign(lift.x) };
    let roll =
        at_least(at_most(-tilt * dt / (dt + ROLL_TIME), FASTEST_ROLL * dt), -FASTEST_ROLL * dt);
    Vec4::from(before * turn * Quat::from_xyzw(0.0, 0.0, roll / 2.0, 1.0)).normalize_or_zero()
}
