use std::f32::consts::FRAC_PI_4;

use bevy_ecs::prelude::*;
use flockwork_core::checkpoint::Form;
use flockwork_core::{
    BoidSettings, Defaults, Mover, MoverSettings, MovesBy, SettingError, check, degrees, setters,
};
use glam::Vec3A;
use serde::{Deserialize, Serialize};

/// Makes a boid in 3D walk on the solid obstacles, with its center one radius above the surface. Put it
/// on a flock, or on a boid to replace the flock's.
///
/// A walker is steered as if it lived in the plane `xz`, so its [`Heading`](flockwork_core::Heading) is level.
/// Its [`Velocity`](flockwork_core::Velocity) runs along the slope, and is relative to what it stands on.
///
/// Walkers do not see or push those on another floor. The border between two floors lies halfway between their surfaces.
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
#[require(MovesBy)]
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
    /// Adds rays that look for the ground to the [`RayBuffer`](flockwork_core::RayBuffer), so that it also walks on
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
    fn legs(&self, radius: f32, defaults: &Defaults) -> Result<Legs, SettingError> {
        check::angle("max_slope", self.max_slope, 85.0001_f32.to_radians())?;
        check::not_negative("step_height", self.step_height)?;
        check::positive("gravity", self.gravity)?;
        // A ramp that is built at exactly the limit has to count, however its normal is rounded.
        let least_up = libm::cosf(self.max_slope) - 1e-6;
        Ok(Legs {
            least_up,
            climb: (1.0 - least_up * least_up).sqrt() / least_up,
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

impl MoverSettings for Walk {
    type Mover = Legs;

    fn resolve(&self, boid: &BoidSettings, defaults: &Defaults) -> Result<Legs, SettingError> {
        if boid.space().is_planar() {
            return Err(SettingError::new(
                "walk",
                "needs ground with a height, so the space must be `3d`",
            ));
        }
        self.legs(boid.radius(), defaults).map_err(|error| error.inside("walk"))
    }
}

/// How a [`Walk`] stands in a checkpoint, which unlike a scenario keeps its `ground_rays`.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredWalk(Walk, bool);

impl Form<Walk> for StoredWalk {
    fn of(walk: &Walk) -> Option<Self> {
        Some(Self(*walk, walk.ground_rays))
    }

    fn restored(self) -> Walk {
        self.0.with_ground_rays(self.1)
    }
}

/// A [`Walk`] that is checked, with every default filled in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Legs {
    /// The Y coordinate of the normal of the steepest ground that it stands on.
    pub least_up: f32,
    /// How much that ground rises over a level unit of length.
    pub climb: f32,
    /// The highest step that it takes, in world units.
    pub step_height: f32,
    /// The acceleration of a fall.
    pub gravity: f32,
    /// Whether it walks over ledges.
    pub falls: bool,
    /// Whether it leans with the ground.
    pub tilts: bool,
    /// Whether it asks the game for the ground.
    pub has_ground_rays: bool,
}

impl Legs {
    /// The legs of a boid with these `settings`, if it walks.
    #[inline]
    pub fn of(settings: &BoidSettings) -> Option<&Self> {
        settings.mover_as()
    }
}

impl Mover for Legs {
    fn is_grounded(&self) -> bool {
        true
    }

    /// A walker pursues its desired velocity as a boid in a plane would.
    fn course(&self, velocity: Vec3A, heading: Vec3A) -> (Vec3A, Vec3A) {
        (unrolled(velocity, self), level_heading(heading))
    }

    fn lets_sleep(&self) -> bool {
        !self.has_ground_rays
    }

    fn least_up(&self) -> Option<f32> {
        Some(self.least_up)
    }
}

/// The level velocity that is as fast as one along a slope. Of one that is steeper than any ground that
/// the walker stands on, such as that of a fall, only the level part counts.
#[inline(always)]
fn unrolled(velocity: Vec3A, legs: &Legs) -> Vec3A {
    let level = velocity * Vec3A::new(1.0, 0.0, 1.0) + 0.0;
    let (along, whole, least) =
        (level.length_squared(), velocity.length_squared(), 0.99 * legs.least_up);
    level * if along > least * least * whole { (whole / along).sqrt() } else { 1.0 }
}

/// The level unit vector that a walker with this `heading` faces along.
#[inline(always)]
fn level_heading(heading: Vec3A) -> Vec3A {
    if heading.y == 0.0 { heading } else { heading.with_y(0.0).normalize_or(Vec3A::X) }
}
