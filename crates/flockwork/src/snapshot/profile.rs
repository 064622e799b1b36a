use bevy_ecs::prelude::*;

use crate::{Body, BoidSettings, Motion, Perception, Space};

/// The checked settings that the boids of a flock share, or that one boid has to itself.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// The boids of an invalid profile are skipped for this tick, and its `settings` are a stand-in
    /// that nothing reads. An `Option` would cost a cache miss per boid to unwrap.
    pub is_valid: bool,
    /// Whether rules run for its boids.
    pub is_steered: bool,
    pub settings: BoidSettings,
    /// The flock or the boid whose `Blend` applies, unless that is the default blend.
    pub blend_holder: Option<Entity>,
    /// The number of its flock in the index, or 0 for boids without a flock.
    pub group: u32,
    pub flock: Option<Entity>,
    /// The one boid with this profile, if it has rules of its own.
    pub ruled_boid: Option<Entity>,
}

impl Profile {
    pub fn invalid() -> Self {
        let settings = BoidSettings::new(
            &Perception::DEFAULT,
            &Motion::DEFAULT,
            &Body::DEFAULT,
            Space::Xyz,
            1.0,
        );
        let settings = settings.expect("the defaults are valid");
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
