//! Between a planar space and the two axes that routes, walls and constraints work on.

use flockwork_routes::Edges;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::{Bounds, Space};

/// The plane in which constraints and routes work, which in three dimensions is that of walkers.
#[inline]
pub(crate) fn plane_of(space: Space) -> Space {
    if space.is_planar() { space } else { Space::Xz }
}

#[inline]
pub(crate) fn to_plane(space: Space, vector: Vec3) -> Vec2 {
    if space == Space::Xz { vector.xz() } else { vector.xy() }
}

#[inline]
pub(crate) fn from_plane(space: Space, Vec2 { x, y }: Vec2) -> Vec3 {
    if space == Space::Xz { Vec3::new(x, 0.0, y) } else { Vec3::new(x, y, 0.0) }
}

pub(crate) fn edges(space: Space, bounds: Bounds) -> Edges {
    match bounds {
        Bounds::Open => Edges::Open,
        Bounds::Wrap { min, max } => Edges::Wrapped(to_plane(space, min), to_plane(space, max)),
        Bounds::Bounce { min, max } => Edges::Closed(to_plane(space, min), to_plane(space, max)),
    }
}
