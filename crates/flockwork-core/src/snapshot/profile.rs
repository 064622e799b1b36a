use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;

use crate::{Body, BoidSettings, Motion, Perception};

/// The checked settings that the boids of a flock share, or that one boid has to itself.
#[derive(Clone, Debug)]
pub struct Profile {
    /// The boids of an invalid profile are skipped for this tick, and its `settings` are a stand-in
    /// that nothing reads. An `Option` would cost a cache miss per boid to unwrap.
    pub is_valid: bool,
    /// Whether rules run for its boids.
    pub is_steered: bool,
    /// The settings, with all defaults filled in.
    pub settings: BoidSettings,
    /// The flock or the boid whose `Blend` applies, unless that is the default blend.
    pub blend_holder: Option<Entity>,
    /// The number of its flock in the index, or 0 for boids without a flock.
    pub group: u32,
    /// The flock, if the boids have one.
    pub flock: Option<Entity>,
    /// The one boid with this profile, if it has rules of its own.
    pub ruled_boid: Option<Entity>,
}

/// What the stages that go by slot need from a profile. Boids with profiles of their own lie
/// scattered among the slots, so these are kept apart, four to a cache line.
#[derive(Clone, Copy, Debug, Default)]
pub struct Essentials {
    /// The number of its flock in the index.
    pub group: u32,
    /// The perception range, or 0 if the profile is invalid.
    pub range: f32,
    /// The radius of the body.
    pub radius: f32,
    /// The cruise speed.
    pub cruise_speed: f32,
}

/// What a profile of a single boid or of a variant was resolved from. It stands for as long as that is unchanged.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    /// The boid, or the flock of the variant.
    pub holder: Entity,
    /// The number of the boid's table, which tells what components it has, or that of the variant.
    pub form: u32,
    /// A copy of [`Profile::ruled_boid`], so that the check for changed rules need not fetch each profile.
    pub ruled_boid: Option<Entity>,
    /// When it was resolved.
    pub resolved: Tick,
}

impl Origin {
    pub const NONE: Self =
        Self { holder: Entity::PLACEHOLDER, form: 0, ruled_boid: None, resolved: Tick::new(0) };
}

impl Profile {
    #[inline]
    pub(crate) fn essentials(&self) -> Essentials {
        Essentials {
            group: self.group,
            range: if self.is_valid { self.settings.perception().range } else { 0.0 },
            radius: self.settings.radius(),
            cruise_speed: self.settings.cruise_speed(),
        }
    }

    pub(crate) fn invalid() -> Self {
        let settings = BoidSettings::plain(&Perception::DEFAULT, &Motion::DEFAULT, &Body::DEFAULT);
        Self {
            is_valid: false,
            is_steered: false,
            settings,
            blend_holder: None,
            group: 0,
            flock: None,
            ruled_boid: None,
        }
    }
}
