//! The boxes and balls that spawns fill.

use std::f32::consts::PI;

use flockwork::{Random, Space};
use glam::Vec3;

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    Box { min: Vec3, max: Vec3 },
    Ball { center: Vec3, radius: f32 },
}

impl Shape {
    pub fn extent(self) -> (Vec3, Vec3) {
        match self {
            Self::Box { min, max } => (min, max),
            Self::Ball { center, radius } => (center - radius, center + radius),
        }
    }

    pub fn volume(self, space: Space) -> f32 {
        match self {
            Self::Box { min, max } => {
                Vec3::select(space.axes(), max - min, Vec3::ONE).element_product()
            }
            Self::Ball { radius, .. } => ball_volume(radius, space),
        }
    }

    /// The same shape, smaller `by` this much on all sides.
    pub fn inset(self, by: f32) -> Self {
        match self {
            Self::Box { min, max } => {
                let middle = min.midpoint(max);
                Self::Box { min: (min + by).min(middle), max: (max - by).max(middle) }
            }
            Self::Ball { center, radius } => Self::Ball { center, radius: (radius - by).max(0.0) },
        }
    }

    pub fn draw(self, random: &mut Random, space: Space) -> Vec3 {
        match self {
            Self::Box { min, max } => {
                min + (max - min) * Vec3::new(random.unit(), random.unit(), random.unit())
            }
            Self::Ball { center, radius } => center + random.in_ball(space) * radius,
        }
    }
}

pub(super) fn ball_volume(radius: f32, space: Space) -> f32 {
    PI * radius * radius * if space.is_planar() { 1.0 } else { radius * 4.0 / 3.0 }
}

pub(super) fn ball_radius(volume: f32, space: Space) -> f32 {
    root(volume / ball_volume(1.0, space), space)
}

/// Returns the side of a cube with this `volume`, or in a plane, of a square with this area.
pub(super) fn root(volume: f32, space: Space) -> f32 {
    if space.is_planar() { volume.sqrt() } else { libm::cbrtf(volume) }
}
