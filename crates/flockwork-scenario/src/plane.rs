//! The world as seen from above.

use flockwork::Space;
use glam::{DVec2, Vec3};

/// The two level coordinates of `vector`.
#[inline]
pub(crate) fn from_above(space: Space, vector: Vec3) -> DVec2 {
    DVec2::new(vector.x.into(), if space == Space::Xy { vector.y } else { vector.z }.into())
}
