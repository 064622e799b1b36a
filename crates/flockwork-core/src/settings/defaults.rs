//! What a boid's rules say about the settings that are left open.

use super::{Body, Perception};

/// The defaults that a behavior brings to the boids that have it. A value that the user has set wins over them.
///
/// ```
/// # use flockwork::steering::Defaults;
/// let cyclist = Defaults::NONE.with_cruise_speed(4.5).with_radius(0.4);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Defaults {
    /// Whether the behavior is a whole model, whose wish is the boid's next velocity. The boid then has no response
    /// time and no limit on acceleration or speed. It counts while the rule is enabled, with a weight of at least 1.
    pub direct: bool,
    /// The perception range, in world units. A behavior whose query follows that range need not give it.
    pub range: Option<f32>,
    /// The body's radius, in world units.
    pub radius: Option<f32>,
    /// In units per second.
    pub cruise_speed: Option<f32>,
    /// The step that a grounded boid takes even if its radius is less, in world units.
    pub step_height: Option<f32>,
    /// A grounded boid's gravity, in units per second squared.
    pub gravity: Option<f32>,
}

/// Unless a range is given, a body is this many times smaller than it.
pub(super) const RADII_PER_RANGE: f32 = 20.0;

/// A default range is at least this many radii, so that large bodies see each other before they touch.
const FEWEST_RADII_PER_RANGE: f32 = 5.0;

impl Defaults {
    /// Leaves all defaults as they are.
    pub const NONE: Self = Self {
        direct: false,
        range: None,
        radius: None,
        cruise_speed: None,
        step_height: None,
        gravity: None,
    };

    setters! {
        with_direct => direct: bool,
        with_range => range: Some(f32),
        with_radius => radius: Some(f32),
        with_cruise_speed => cruise_speed: Some(f32),
        with_step_height => step_height: Some(f32),
        with_gravity => gravity: Some(f32),
    }

    /// These, with those of `other` where these leave a setting open.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self {
            direct: self.direct || other.direct,
            range: self.range.or(other.range),
            radius: self.radius.or(other.radius),
            cruise_speed: self.cruise_speed.or(other.cruise_speed),
            step_height: self.step_height.or(other.step_height),
            gravity: self.gravity.or(other.gravity),
        }
    }

    /// The perception range of a boid with this `body` that has not been given one. Speeds and times follow from
    /// it, so it shrinks with a small body, unless a rule looks that far.
    #[inline]
    pub fn range_for(&self, body: &Body) -> f32 {
        let usual = Perception::DEFAULT.range;
        let Some(radius) = body.radius.or(self.radius).filter(|&radius| radius > 0.0) else {
            return self.range.unwrap_or(usual);
        };
        let range = self.range.unwrap_or(usual.min(RADII_PER_RANGE * radius));
        range
            .max(FEWEST_RADII_PER_RANGE * radius)
            .clamp(super::check::SMALLEST, super::check::LARGEST)
    }
}
