//! The small steps that several behaviors share.

use flockwork_core::BoidSettings;
use flockwork_core::steering::VelocityResult;
use flockwork_core::wide::WidePair;
use flockwork_spatial::{Lanes, OneLane, WideFloat, WideVec3};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The offset to where a pursuer at `speed` meets something that is now at `offset` and keeps its
/// `velocity`. What cannot be caught is led by the time it takes to reach its present place.
#[inline(always)]
pub(super) fn intercept_wide<L: Lanes>(
    offset: WideVec3<L>,
    velocity: WideVec3<L>,
    speed: WideFloat<L>,
) -> WideVec3<L> {
    let closing = -offset.dot(velocity);
    let spare = speed * speed - velocity.length_squared();
    let time = offset.length_squared()
        / (closing + (closing * closing + spare * offset.length_squared()).sqrt());
    let time = (time.cmpge(0.0) & time.is_finite()).select(time, offset.length() / speed);
    time.is_finite().select(offset + velocity * time, offset)
}

/// [`intercept_wide`] for one boid.
#[inline]
pub(super) fn intercept(offset: Vec3, velocity: Vec3, speed: f32) -> Vec3 {
    intercept_wide::<OneLane>(offset.into(), velocity.into(), speed.into()).lane(0)
}

/// A wish to run along `force`, at top speed, as strong as the force is long.
#[inline]
pub(super) fn run_along(force: Vec3, settings: &BoidSettings) -> VelocityResult {
    VelocityResult::along(force).with_speed(settings.max_speed(), force.length())
}

/// How much each neighbor counts in a mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Falloff {
    /// By its [`closeness`](WidePair::closeness).
    #[default]
    Quadratic,
    /// All the same.
    None,
}

impl Falloff {
    #[inline(always)]
    pub(super) fn weight<L: Lanes>(self, pair: &WidePair<L>) -> WideFloat<L> {
        // A floor costs less than a branch.
        pair.closeness().max(if self == Self::None { 1.0 } else { 0.0 })
    }
}

/// The `headings` made level. One that is straight up or down gets a fixed direction.
#[inline(always)]
pub(super) fn level<L: Lanes>(headings: WideVec3<L>) -> WideVec3<L> {
    WideVec3 { y: WideFloat::zero(), ..headings }.normalize_or(Vec3::X)
}

/// A `setting` in every lane, or else the `usual` value of each.
#[inline(always)]
pub(super) fn or_usual<L: Lanes>(setting: Option<f32>, usual: WideFloat<L>) -> WideFloat<L> {
    if let Some(setting) = setting { setting.into() } else { usual }
}
