//! Between a planar space and the two axes that planar features work on.

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::Space;

/// The plane that planar features work in: the space itself, or in three dimensions that of grounded boids.
#[inline]
pub fn plane_of(space: Space) -> Space {
    if space.is_planar() { space } else { Space::Xz }
}

/// The two coordinates of `vector` in the plane of `space`.
#[inline]
pub fn to_plane(space: Space, vector: Vec3) -> Vec2 {
    if space == Space::Xz { vector.xz() } else { vector.xy() }
}

/// The vector with these coordinates in the plane of `space`.
#[inline]
pub fn from_plane(space: Space, Vec2 { x, y }: Vec2) -> Vec3 {
    if space == Space::Xz { Vec3::new(x, 0.0, y) } else { Vec3::new(x, y, 0.0) }
}
