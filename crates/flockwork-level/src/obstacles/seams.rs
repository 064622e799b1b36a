//! Rays in a wrapped world.

use flockwork_core::Bounds;
use flockwork_core::snapshot::TickContext;
use flockwork_core::steering::{Hit, Ray};

use super::Geometry;

impl Geometry {
    /// The nearest hit of `ray`, which goes on from the other side where it crosses a seam.
    pub(crate) fn cast_wrapped(&self, mut ray: Ray, context: &TickContext) -> Option<Hit> {
        const MOST_SEAMS: usize = 8;
        if !matches!(context.bounds, Bounds::Wrap { .. }) {
            return self.cast(&ray);
        }
        let whole = ray.length();
        ray = ray.with_span(context.wrap(ray.origin().into()).into(), whole);
        for _ in 0..=MOST_SEAMS {
            let (left, exit) =
                (ray.length(), context.exit(ray.origin(), ray.direction() * ray.length()));
            ray = ray.with_span(ray.origin(), left * exit.map_or(1.0, |(share, _)| share));
            if let Some(hit) = self.cast(&ray) {
                return Some(hit.with_distance(hit.distance() + (whole - left)));
            }
            let (_, axis) = exit?;
            let origin = context.across_seam(
                ray.origin() + ray.direction() * ray.length(),
                axis,
                ray.direction()[axis] > 0.0,
            );
            ray = ray.with_span(origin, left - ray.length());
        }
        None
    }
}
