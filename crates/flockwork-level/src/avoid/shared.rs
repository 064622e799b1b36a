//! The small steps that the behaviors with rays share.

use flockwork_core::maneuvers::turning_room;
use flockwork_core::steering::{BoidView, Hit, Ray};
use glam::Vec3;

/// The default length of a ray ahead.
#[inline]
pub(super) fn ray_length(boid: &BoidView) -> f32 {
    boid.radius() + (2.0 * turning_room(boid)).max(boid.range())
}

/// From 0 for a hit at the end of its ray, to 1 for one at the boid's body.
#[inline]
pub(super) fn urgency(boid: &BoidView, ray: &Ray, hit: &Hit) -> f32 {
    ((ray.length() - hit.distance()) / (ray.length() - boid.radius()).max(f32::MIN_POSITIVE))
        .min(1.0)
}

/// The unit vector along a surface that is nearest to the heading. Square on, it is to the left.
#[inline]
pub(super) fn along_surface(boid: &BoidView, normal: Vec3) -> Vec3 {
    let along = boid.heading().reject_from_normalized(normal);
    if along.length_squared() > 1e-6 { along.normalize() } else { boid.space().left_of(-normal) }
}
