use std::f32::consts::FRAC_PI_4;

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Defaults, SettingError, check, degrees};

/// Makes a boid in 3D walk on the solid obstacles, with its center one radius above the surface. Put it
/// on a flock, or on a boid to replace the flock's.
///
/// A walker is steered as if it lived in the plane `xz`, so its [`Heading`](crate::Heading) is level.
/// Its [`Velocity`](crate::Velocity) runs along the slope, and is relative to what it stands on.
///
/// ```
/// # use flockwork::prelude::*;
/// # use glam::Vec3;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Walk::default().with_step_height(0.3), classic_rules()));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Walk {
    /// The steepest ground that it stands on, in radians. 45 degrees by default, and at most 85.
    #[serde(with = "degrees")]
    #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
    pub max_slope: f32,
    /// The highest step that it takes up or down, in world units. By default the body's radius, and
    /// for a pedestrian at least 0.25.
    pub step_height: Option<f32>,
    /// How fast a fall speeds up, in units per second squared. By default 40 body radii, and 9.81
    /// for a pedestrian.
    pub gravity: Option<f32>,
    /// What it does where the ground drops by more than a step. It stops by default.
    pub ledges: Ledges,
    /// Lets its orientation lean with the ground. False by default, which keeps it upright.
    pub tilt: bool,
    /// Adds rays that look for the ground to the [`RayBuffer`](crate::RayBuffer), so that it also walks on
    /// what your own system reports there. False by default.
    #[serde(skip)]
    pub ground_rays: bool,
}

/// What a walker does at a ledge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Ledges {
    /// It stops, unless it is stunned or a moving obstacle pushes it off.
    #[default]
    Stop,
    /// It walks off, falls and lands.
    Fall,
}

impl Default for Walk {
    fn default() -> Self {
        Self {
            max_slope: FRAC_PI_4,
            step_height: None,
            gravity: None,
            ledges: Ledges::Stop,
            tilt: false,
            ground_rays: false,
        }
    }
}

impl Walk {
    setters! {
        with_max_slope => max_slope: f32,
        with_step_height => step_height: Some(f32),
        with_gravity => gravity: Some(f32),
        with_ledges => ledges: Ledges,
        with_tilt => tilt: bool,
        with_ground_rays => ground_rays: bool,
    }

    /// Checks the settings and fills in the defaults, for a body of this `radius`.
    pub(super) fn resolve(&self, radius: f32, defaults: &Defaults) -> Result<Gait, SettingError> {
        check::angle("max_slope", self.max_slope, 85.0001_f32.to_radians())?;
        check::not_negative("step_height", self.step_height)?;
        check::positive("gravity", self.gravity)?;
        Ok(Gait {
            // A ramp that is built at exactly the limit has to count, however its normal is rounded.
            least_up: libm::cosf(self.max_slope) - 1e-6,
            step_height: self
                .step_height
                .unwrap_or(radius.max(defaults.step_height.unwrap_or(0.0))),
            gravity: self.gravity.or(defaults.gravity).unwrap_or(40.0 * radius),
            falls: self.ledges == Ledges::Fall,
            tilts: self.tilt,
            has_ground_rays: self.ground_rays,
        })
    }
}

/// A [`Walk`] that is checked, with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Gait {
    /// The Y coordinate of the normal of the steepest ground that it stands on.
    pub least_up: f32,
    pub step_height: f32,
    pub gravity: f32,
    pub falls: bool,
    pub tilts: bool,
    pub has_ground_rays: bool,
}
