//! How the boids of one flock differ in size and speed.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{SettingError, check};

/// Gives each boid of a flock a speed and a size of its own, drawn from the world's seed and its id.
///
/// Each is uniform within a share of the flock's, in 2,048 steps. A boid's own
/// [`Motion`](crate::Motion), [`Body`](crate::Body) or [`Individual`] is taken as it is.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Vary::default().with_cruise_speed(0.2).with_radius(0.1)));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Vary {
    /// The share by which a boid's cruise speed may lie above or below the flock's, from 0 to 1. Its
    /// speed limits scale with it. 0 by default.
    pub cruise_speed: f32,
    /// The same for the radius of its body. 0 by default.
    pub radius: f32,
}

impl Vary {
    /// Boids that draw the same variant share a profile, so a tick resolves no more than this many.
    pub(crate) const VARIANTS: usize = 2048;

    setters! {
        with_cruise_speed => cruise_speed: f32,
        with_radius => radius: f32,
    }

    /// Checks the shares.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<(), SettingError> {
        check::fraction("cruise_speed", self.cruise_speed)
            .and(check::fraction("radius", self.radius))
    }

    /// The variant that the boid with this `id` draws.
    #[inline(always)]
    pub(crate) fn variant(seed: u64, id: u64) -> usize {
        let mix = |bits: u64| (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mix(mix(id ^ mix(!seed)).wrapping_add(seed)) >> (64 - Self::VARIANTS.ilog2())) as usize
    }

    /// What a `variant` multiplies the speeds by, and the radius. Stepping by the golden ratio spreads
    /// the pairs evenly over the square.
    #[inline]
    pub(crate) fn factors(&self, variant: usize) -> (f32, f32) {
        let signed =
            |step: usize| (2 * (step % Self::VARIANTS) + 1) as f32 / Self::VARIANTS as f32 - 1.0;
        (1.0 + self.cruise_speed * signed(variant), 1.0 + self.radius * signed(variant * 1265))
    }

    /// What the radius of the boid with this `id` is multiplied by.
    pub fn radius_factor(&self, seed: u64, id: u64) -> f32 {
        self.factors(Self::variant(seed, id)).1
    }
}

/// A boid's own size, speed and right of way. All its other settings remain its flock's, and checkpoints keep it.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// # let people = world.spawn(Flock::default()).id();
/// world.spawn((Boid, InFlock(people), Individual::default().with_cruise_speed(0.8)));
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(default)]
#[non_exhaustive]
pub struct Individual {
    /// In units per second. The boid's speed limits scale with it. By default the flock's.
    pub cruise_speed: Option<f32>,
    /// Of the boid's body, in world units. By default the flock's.
    pub radius: Option<f32>,
    /// Replaces the right of way of its constraints.
    pub right_of_way: Option<f32>,
}

impl Individual {
    setters! {
        with_cruise_speed => cruise_speed: Some(f32),
        with_radius => radius: Some(f32),
        with_right_of_way => right_of_way: Some(f32),
    }

    /// Checks the values.
    ///
    /// # Errors
    /// Names the first that is out of range.
    pub fn validate(&self) -> Result<(), SettingError> {
        check::not_negative("cruise_speed", self.cruise_speed)
            .and(check::positive("radius", self.radius))
            .and(check::not_negative("right_of_way", self.right_of_way))
    }
}
