//! The metrics that compare each boid with its neighbors.

use flockwork_spatial::Query;

use super::remote::with_remote_neighbors;
use super::search::map_neighborhoods;
use crate::sample::{BoidRecord, Sample};

/// Calls `value` with each of the sample's boids, its nearest neighbor in `among`, and their
/// distance. A boid with no neighbor is skipped.
pub(super) fn nearest(
    sample: &Sample,
    among: &[BoidRecord],
    value: impl Fn(&BoidRecord, &BoidRecord, f64) -> f64,
) -> impl Iterator<Item = f64> {
    let (among, query) = (
        with_remote_neighbors(sample, among, f32::INFINITY, 1),
        Query::new(f32::INFINITY).with_nearest(1),
    );
    let values = map_neighborhoods(sample, &among, &query, |boid, near| {
        near.next().map(|(other, distance)| value(boid, other, distance))
    });
    values.into_iter().flatten()
}

/// Returns the deepest overlap of each boid's body with another, as a share of their two radii
/// together.
pub(super) fn deepest_overlaps(sample: &Sample) -> impl Iterator<Item = f64> {
    let radii = sample.flocks.iter().map(|flock| flock.settings.radius());
    let widest = radii.clone().fold(0.0, f32::max);
    // If all bodies are equal, the nearest overlaps the deepest. Looking at that one alone keeps a
    // pile of boids from costing quadratic time.
    let count = if radii.into_iter().all(|radius| radius == widest) { 1 } else { usize::MAX };
    let among = with_remote_neighbors(sample, &sample.everyone, 2.0 * widest, count);
    let overlaps = map_neighborhoods(
        sample,
        &among,
        &Query::new(2.0 * widest).with_nearest(count),
        |boid, near| {
            let radii = |other| f64::from(sample.radius(boid) + sample.radius(other));
            Some(near.map(|(other, distance)| 1.0 - distance / radii(other)).fold(0.0, f64::max))
        },
    );
    overlaps.into_iter().flatten()
}
