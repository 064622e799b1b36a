//! Rays in a wrapped world.

use super::Geometry;
use crate::Bounds;
use crate::snapshot::TickContext;
use crate::steering::{Hit, Ray};

impl Geometry {
    /// The nearest hit of `ray`, which goes on from the other side where it crosses a seam.
    pub(crate) fn cast_wrapped(&self, mut ray: Ray, context: &TickContext) -> Option<Hit> {
        const MOST_SEAMS: usize = 8;
        if !matches!(context.bounds, Bounds::Wrap { .. }) {
            return self.cast(&ray);
        }
        let whole = ray.length;
        ray.origin = context.wrap(ray.origin.into()).into();
        for _ in 0..=MOST_SEAMS {
            let (left, exit) = (ray.length, context.exit(ray.origin, ray.direction() * ray.length));
            ray.length *= exit.map_or(1.0, |(share, _)| share);
            if let Some(mut hit) = self.cast(&ray) {
                hit.distance += whole - left;
                return Some(hit);
            }
            let (_, axis) = exit?;
            ray.origin = context.across_seam(
                ray.origin + ray.direction() * ray.length,
                axis,
                ray.direction()[axis] > 0.0,
            );
            ray.length = left - ray.length;
        }
        None
    }
}
