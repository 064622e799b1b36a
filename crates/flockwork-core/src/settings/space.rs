use flockwork_spatial::Period;
use glam::{BVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::{SettingError, check};

/// Where boids can move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Space {
    /// All three dimensions, with Y up.
    #[default]
    #[serde(rename = "3d")]
    Xyz,
    /// The plane of a 2D game.
    Xy,
    /// The ground of a 3D game.
    Xz,
}

impl Space {
    /// Whether there are two dimensions.
    #[inline]
    pub fn is_planar(self) -> bool {
        self != Self::Xyz
    }

    /// Which of the axes X, Y and Z lie in the space.
    #[inline]
    pub fn axes(self) -> BVec3 {
        BVec3::new(true, self != Self::Xz, self != Self::Xy)
    }

    /// `vector` without its part outside the space.
    #[inline]
    pub fn flatten(self, vector: Vec3) -> Vec3 {
        Vec3::select(self.axes(), vector, Vec3::ZERO)
    }

    /// The direction from which the space is seen from above: the normal of a plane, or +Y.
    #[inline]
    pub fn up(self) -> Vec3 {
        if self == Self::Xy { Vec3::Z } else { Vec3::Y }
    }

    /// The level unit vector to the left of `direction`, seen from [`up`](Self::up). It is the side
    /// taken whenever left and right are equally good.
    pub fn left_of(self, direction: Vec3) -> Vec3 {
        self.up().cross(direction).normalize_or(Vec3::X * direction.y.signum())
    }
}

/// The edges of the world. In a planar [`Space`], the corners' third coordinate is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Bounds {
    /// There are none.
    #[default]
    Open,
    /// A boid that leaves on one side enters on the other, and sees across the seam.
    #[non_exhaustive]
    Wrap {
        /// The lowest position.
        min: Vec3,
        /// Positions stay below this.
        max: Vec3,
    },
    /// A boid is reflected off the sides.
    #[non_exhaustive]
    Bounce {
        /// The lowest position.
        min: Vec3,
        /// The highest position.
        max: Vec3,
    },
}

impl Bounds {
    /// A [wrapped](Self::Wrap) world between two corners.
    pub const fn wrap(min: Vec3, max: Vec3) -> Self {
        Self::Wrap { min, max }
    }

    /// A world between two corners, off whose sides boids [bounce](Self::Bounce).
    pub const fn bounce(min: Vec3, max: Vec3) -> Self {
        Self::Bounce { min, max }
    }

    /// The lowest and the highest corner, unless the world is open.
    pub fn corners(&self) -> Option<(Vec3, Vec3)> {
        match *self {
            Self::Open => None,
            Self::Wrap { min, max } | Self::Bounce { min, max } => Some((min, max)),
        }
    }

    /// Checks that the corners are finite and enclose some room on each axis of `space`.
    ///
    /// # Errors
    /// Names the corner at fault.
    pub fn validate(&self, space: Space) -> Result<(), SettingError> {
        let Some((min, max)) = self.corners() else { return Ok(()) };
        check::vector("min", min)?;
        check::vector("max", max)?;
        if ((max - min).cmplt(Vec3::splat(check::SMALLEST)) & space.axes()).any() {
            return Err(SettingError::new("max", "must lie above `min` on every axis"));
        }
        Ok(())
    }

    /// The shortest offset from `from` to `to`, which in a wrapped world may cross the seam.
    #[inline]
    pub fn offset(&self, space: Space, from: Vec3, to: Vec3) -> Vec3 {
        let (from, to) = (self.wrapped(space, from), self.wrapped(space, to));
        Period::new(self.period(space)).shortest(space.flatten(to - from))
    }

    /// The image of `position` that lies inside a wrapped world. Other bounds leave it as it is.
    #[inline]
    pub fn wrapped(&self, space: Space, position: Vec3) -> Vec3 {
        let Self::Wrap { min, max } = *self else { return position };
        let outside = (position.cmplt(min) | position.cmpge(max)) & space.axes();
        if !outside.any() {
            return position;
        }
        let wrapped = min + (position - min).rem_euclid(max - min);
        // Just below `min`, the sum rounds up to `max`.
        Vec3::select(outside, Vec3::select(wrapped.cmpge(max), min, wrapped), position)
    }

    /// After what distance the world repeats on each axis, or 0 where it does not.
    #[inline]
    pub fn period(&self, space: Space) -> Vec3 {
        match *self {
            Self::Wrap { min, max } => space.flatten(max - min),
            _ => Vec3::ZERO,
        }
    }
}
