use std::f32::consts::{PI, TAU};

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{BoidView, Layers, Ray, Rays};
use crate::settings::degrees;
use crate::{SettingError, check};

/// The common ways to spread rays around a boid's heading. Angles are from the heading, in radians.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RayPattern {
    /// One ray ahead.
    #[default]
    Forward,
    /// One ray down.
    Down,
    /// One ray ahead, and shorter ones to the left and right, of two fifths of its length.
    #[non_exhaustive]
    Whiskers {
        /// The number of whiskers on each side. In a scenario file, 1 by default.
        #[serde(default = "one")]
        count: u8,
        /// The angle of the outermost ray. In a scenario file, 35 degrees by default.
        #[serde(with = "degrees", default = "RayPattern::default_angle")]
        #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
        angle: f32,
    },
    /// Level rays, evenly from left to right.
    #[non_exhaustive]
    Fan {
        /// The number of rays. In a scenario file, 5 by default.
        #[serde(default = "five")]
        count: u8,
        /// The angle of the outermost ray. In a scenario file, 35 degrees by default.
        #[serde(with = "degrees", default = "RayPattern::default_angle")]
        #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
        angle: f32,
    },
    /// One ray ahead, and a ring around it. In a plane, it is a fan.
    #[non_exhaustive]
    Cone {
        /// The number of rays. In a scenario file, 5 by default.
        #[serde(default = "five")]
        count: u8,
        /// The angle of the ring. In a scenario file, 35 degrees by default.
        #[serde(with = "degrees", default = "RayPattern::default_angle")]
        #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
        angle: f32,
    },
}

fn one() -> u8 {
    1
}

fn five() -> u8 {
    5
}

impl RayPattern {
    /// [Whiskers](Self::Whiskers), `count` on each side, out to `angle`.
    pub const fn whiskers(count: u8, angle: f32) -> Self {
        Self::Whiskers { count, angle }
    }

    /// A [fan](Self::Fan) of `count` rays, out to `angle` on each side.
    pub const fn fan(count: u8, angle: f32) -> Self {
        Self::Fan { count, angle }
    }

    /// A [cone](Self::Cone) of `count` rays, with the ring at `angle`.
    pub const fn cone(count: u8, angle: f32) -> Self {
        Self::Cone { count, angle }
    }

    /// The default angle of the patterns that have one, in radians.
    pub fn default_angle() -> f32 {
        35_f32.to_radians()
    }

    /// The number of rays.
    pub fn ray_count(&self) -> usize {
        match *self {
            Self::Forward | Self::Down => 1,
            Self::Whiskers { count, .. } => 1 + 2 * usize::from(count),
            Self::Fan { count, .. } | Self::Cone { count, .. } => count.into(),
        }
    }

    /// Checks the count and the angle.
    ///
    /// # Errors
    /// Names the one that is out of range.
    pub fn validate(&self) -> Result<(), SettingError> {
        match *self {
            Self::Forward | Self::Down => Ok(()),
            Self::Fan { count: 0, .. } | Self::Cone { count: 0, .. } => {
                Err(SettingError::new("count", "must be at least 1"))
            }
            Self::Whiskers { angle, .. } | Self::Fan { angle, .. } | Self::Cone { angle, .. } => {
                check::angle("angle", angle, PI)
            }
        }
    }

    /// Casts the pattern from the center of `boid`.
    #[inline(always)]
    pub fn cast(&self, boid: &BoidView, length: f32, layers: Layers, rays: &mut Rays) {
        let ahead = boid.heading();
        let along = |direction, length| Ray::along_unit(boid.position(), direction, length, layers);
        let toward = |side: Vec3, angle: f32| {
            let (sin, cos) = libm::sincosf(angle);
            ahead * cos + side * sin
        };
        match *self {
            Self::Forward => rays.cast(along(ahead, length)),
            Self::Down => rays.cast(along(Vec3::NEG_Y, length)),
            Self::Whiskers { count, angle } => {
                rays.cast(along(ahead, length));
                let left = boid.space().left_of(ahead);
                for step in 1..=count {
                    [left, -left].into_iter().for_each(|side| {
                        rays.cast(along(
                            toward(side, angle * f32::from(step) / f32::from(count)),
                            0.4 * length,
                        ))
                    });
                }
            }
            Self::Cone { count, angle } if !boid.space().is_planar() => {
                rays.cast(along(ahead, length));
                let left = boid.space().left_of(ahead);
                for step in 1..count {
                    let (sin, cos) =
                        libm::sincosf(TAU * f32::from(step - 1) / f32::from(count - 1));
                    rays.cast(along(toward(left * cos + ahead.cross(left) * sin, angle), length));
                }
            }
            Self::Fan { count, angle } | Self::Cone { count, angle } => {
                let (left, middle) = (boid.space().left_of(ahead), (f32::from(count) - 1.0) / 2.0);
                (0..count).for_each(|step| {
                    rays.cast(along(
                        toward(left, angle * (middle - f32::from(step)) / middle.max(0.5)),
                        length,
                    ))
                });
            }
        }
    }
}
