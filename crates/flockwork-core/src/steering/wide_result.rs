use flockwork_spatial::{Lanes, Select, WideBool, WideFloat, WideVec3};

use super::{VelocityResult, priority};
use crate::math::TINY;

/// A [`VelocityResult`] in each lane, with the same meaning and the same limits.
#[derive(Clone, Copy, Debug)]
pub struct WideResult<L: Lanes> {
    pub(crate) direction: WideVec3<L>,
    pub(crate) direction_desire: WideFloat<L>,
    pub(crate) speed: WideFloat<L>,
    pub(crate) speed_desire: WideFloat<L>,
    pub(crate) priority: WideFloat<L>,
}

impl<L: Lanes> WideResult<L> {
    /// `result` in every lane.
    #[inline(always)]
    pub fn splat(result: VelocityResult) -> Self {
        Self {
            direction: result.direction.into(),
            direction_desire: result.direction_desire.into(),
            speed: result.speed.into(),
            speed_desire: result.speed_desire.into(),
            priority: f32::from(result.priority).into(),
        }
    }

    /// No opinion.
    #[inline(always)]
    pub fn none() -> Self {
        Self::splat(VelocityResult::NONE)
    }

    /// A wish to move along `direction`, which may have any length. Zero is no opinion.
    #[inline(always)]
    pub fn toward(direction: WideVec3<L>, desire: impl Into<WideFloat<L>>) -> Self {
        let length = direction.length();
        let is_direction = length.cmpgt(TINY) & length.cmplt(f32::INFINITY);
        Self {
            direction: is_direction.select(direction * length.recip(), WideVec3::zero()),
            direction_desire: is_direction.select(clamp(desire.into()), WideFloat::zero()),
            speed: WideFloat::zero(),
            speed_desire: WideFloat::zero(),
            priority: f32::from(priority::GOALS).into(),
        }
    }

    /// A wish to move along `force`, as strong as it is long.
    #[inline(always)]
    pub fn along(force: WideVec3<L>) -> Self {
        Self::toward(force, force.length())
    }

    /// A wish for both the direction and the speed of `velocity`. Zero is a wish to stop.
    #[inline(always)]
    pub fn velocity(velocity: WideVec3<L>, desire: impl Into<WideFloat<L>>) -> Self {
        let desire = desire.into();
        Self::toward(velocity, desire).with_speed(velocity.length(), desire)
    }

    /// Adds a wish for a speed, in units per second.
    #[inline(always)]
    #[must_use]
    pub fn with_speed(
        self,
        speed: impl Into<WideFloat<L>>,
        desire: impl Into<WideFloat<L>>,
    ) -> Self {
        let speed = speed.into();
        let is_speed = speed.abs().cmple(1e18);
        Self {
            speed: is_speed.select(speed.max(0.0), self.speed),
            speed_desire: is_speed.select(clamp(desire.into()), self.speed_desire),
            ..self
        }
    }

    /// Sets the priority, which is [`priority::GOALS`] by default. A rule's own takes precedence.
    #[inline(always)]
    #[must_use]
    pub fn with_priority(self, priority: u8) -> Self {
        Self { priority: f32::from(priority).into(), ..self }
    }

    /// Multiplies both desires by the `weight` of a valid rule.
    #[inline(always)]
    pub(crate) fn weighted(self, weight: WideFloat<L>) -> Self {
        Self {
            direction_desire: self.direction_desire * weight,
            speed_desire: self.speed_desire * weight,
            ..self
        }
    }

    /// A unit vector, or zero if none was given.
    #[inline(always)]
    pub fn direction(&self) -> WideVec3<L> {
        self.direction
    }

    /// How much the direction is wanted.
    #[inline(always)]
    pub fn direction_desire(&self) -> WideFloat<L> {
        self.direction_desire
    }

    /// The speed that is wanted, in units per second.
    #[inline(always)]
    pub fn speed(&self) -> WideFloat<L> {
        self.speed
    }

    /// How much the speed is wanted.
    #[inline(always)]
    pub fn speed_desire(&self) -> WideFloat<L> {
        self.speed_desire
    }
}

impl<L: Lanes> Select<L> for WideResult<L> {
    #[inline(always)]
    fn select(mask: WideBool<L>, a: Self, b: Self) -> Self {
        Self {
            direction: mask.select(a.direction, b.direction),
            direction_desire: mask.select(a.direction_desire, b.direction_desire),
            speed: mask.select(a.speed, b.speed),
            speed_desire: mask.select(a.speed_desire, b.speed_desire),
            priority: mask.select(a.priority, b.priority),
        }
    }
}

#[inline(always)]
fn clamp<L: Lanes>(desire: WideFloat<L>) -> WideFloat<L> {
    desire.cmplt(f32::INFINITY).select(desire.clamp(0.0, 1.0), WideFloat::zero())
}
