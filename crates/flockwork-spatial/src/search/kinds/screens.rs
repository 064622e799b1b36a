//! What hides points from each other.

use glam::Vec3;

/// What can stand between two points.
pub trait Screens {
    /// Fills in the `radii` of the bodies in `slots`.
    fn radii(&self, slots: &[u32], radii: &mut [f32]);

    /// Whether anything but bodies may lie within `range` of `position`.
    fn is_any_near(&self, position: Vec3, range: f32) -> bool;

    /// Whether any of that lies on the way from `position` along `offset`.
    fn hides(&self, position: Vec3, offset: Vec3) -> bool;
}

/// Points without bodies in an empty world.
pub(crate) struct NoScreens;

impl Screens for NoScreens {
    fn radii(&self, _: &[u32], radii: &mut [f32]) {
        radii.fill(0.0);
    }

    fn is_any_near(&self, _: Vec3, _: f32) -> bool {
        false
    }

    fn hides(&self, _: Vec3, _: Vec3) -> bool {
        false
    }
}
