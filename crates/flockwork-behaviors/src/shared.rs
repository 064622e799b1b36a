//! The small steps that several behaviors share.

use flockwork_core::wide::{WidePair, WideView};
use flockwork_core::{BoidSettings, WideSighting};
use flockwork_spatial::{Lanes, WideFloat, WideVec3};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// The offset to where a pursuer at `speed` meets something that is now at `offset` and keeps its
/// `velocity`. What cannot be caught is led by the time it takes to reach its present place.
#[inline(always)]
pub(super) fn intercept<L: Lanes>(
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

/// The offset to a `target`, or if the boids `predict`, to where they will meet it.
#[inline(always)]
pub(super) fn aim_at<L: Lanes>(
    target: &WideSighting<L>,
    predict: bool,
    boids: &WideView<L>,
) -> WideVec3<L> {
    if !predict {
        return target.offset;
    }
    intercept(target.offset, target.velocity, boids.setting(BoidSettings::typical_speed))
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
        let range = pair.boids().range();
        let fading = if self == Self::None { WideFloat::zero() } else { (range * range).recip() };
        pair.if_seen(1.0 - pair.distance_squared() * fading)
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
