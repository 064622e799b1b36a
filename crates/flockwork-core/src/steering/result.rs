use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::math::{TINY, at_least, at_most};

/// The default priorities. The priority [`Blend`](crate::Blend) serves higher ones first.
pub mod priority {
    /// Not hitting the level.
    pub const OBSTACLES: u8 = 200;
    /// Staying at the right height.
    pub const HEIGHT: u8 = 160;
    /// Separation and fleeing.
    pub const AVOIDANCE: u8 = 120;
    /// Goals and flocking.
    pub const GOALS: u8 = 80;
    /// Wandering and turbulence.
    pub const NOISE: u8 = 40;
}

/// One behavior's wish for one boid: a direction and a speed, and how much it wants each.
///
/// A desire is clamped to between 0 and 1, and later multiplied by the rule's weight. A desire of
/// 0 is no opinion, and so is any part that is not finite.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct VelocityResult {
    pub(crate) direction: Vec3,
    pub(crate) direction_desire: f32,
    pub(crate) speed: f32,
    pub(crate) speed_desire: f32,
    pub(crate) priority: u8,
}

impl VelocityResult {
    /// No opinion.
    pub const NONE: Self = Self {
        direction: Vec3::ZERO,
        direction_desire: 0.0,
        speed: 0.0,
        speed_desire: 0.0,
        priority: priority::GOALS,
    };

    /// A wish to move along `direction`, which may have any length. Zero is no opinion.
    #[inline]
    pub fn toward(direction: Vec3, desire: f32) -> Self {
        let length = direction.length();
        if length > TINY && length < f32::INFINITY {
            Self {
                direction: direction * length.recip(),
                direction_desire: clamp(desire),
                ..Self::NONE
            }
        } else {
            Self::NONE
        }
    }

    /// A wish to move along `force`, as strong as it is long.
    #[inline]
    pub fn along(force: Vec3) -> Self {
        Self::toward(force, force.length())
    }

    /// A wish for both the direction and the speed of `velocity`. Zero is a wish to stop.
    #[inline]
    pub fn velocity(velocity: Vec3, desire: f32) -> Self {
        Self::toward(velocity, desire).with_speed(velocity.length(), desire)
    }

    /// Adds a wish for a speed, in units per second.
    #[inline]
    #[must_use]
    pub fn with_speed(self, speed: f32, desire: f32) -> Self {
        if speed.abs() <= 1e18 {
            Self { speed: at_least(speed, 0.0), speed_desire: clamp(desire), ..self }
        } else {
            self
        }
    }

    /// Sets the priority, which is [`priority::GOALS`] by default. A rule's own takes precedence.
    #[inline]
    #[must_use]
    pub fn with_priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    /// Multiplies both desires by `weight`, as a rule does, which can take them above 1.
    #[inline]
    #[must_use]
    pub fn weighted(self, weight: f32) -> Self {
        let weight = at_most(at_least(weight, 0.0), crate::check::LARGEST);
        Self {
            direction_desire: self.direction_desire * weight,
            speed_desire: self.speed_desire * weight,
            ..self
        }
    }

    /// A unit vector, or zero if none was given.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// How much the direction is wanted.
    #[inline]
    pub fn direction_desire(&self) -> f32 {
        self.direction_desire
    }

    /// The speed that is wanted, in units per second.
    #[inline]
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// How much the speed is wanted.
    #[inline]
    pub fn speed_desire(&self) -> f32 {
        self.speed_desire
    }

    /// The priority, from 0 to 255.
    #[inline]
    pub fn priority(&self) -> u8 {
        self.priority
    }
}

impl Default for VelocityResult {
    fn default() -> Self {
        Self::NONE
    }
}

#[inline]
fn clamp(desire: f32) -> f32 {
    if desire < f32::INFINITY { at_most(at_least(desire, 0.0), 1.0) } else { 0.0 }
}

/// How a [`VelocityResult`] stands in a file: the direction, the three numbers and the priority.
#[derive(Serialize, Deserialize)]
struct Stored(Vec3, [f32; 3], u8);

impl From<VelocityResult> for Stored {
    fn from(it: VelocityResult) -> Self {
        Self(it.direction, [it.direction_desire, it.speed, it.speed_desire], it.priority)
    }
}

impl From<Stored> for VelocityResult {
    fn from(Stored(direction, [direction_desire, speed, speed_desire], priority): Stored) -> Self {
        Self { direction, direction_desire, speed, speed_desire, priority }
    }
}
