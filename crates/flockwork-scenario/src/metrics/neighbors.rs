//! The metrics that compare each boid with its neighbors.

use flockwork_spatial::Query;

use super::remote::with_foreign;
use super::search::judge_each;
use crate::sample::{BoidRecord, Sample};

/// `value` for each of the sample's boids that is not alone, given the nearest other `among` some,
/// and the distance. Collective.
pub(super) fn nearest(
    sample: &Sample,
    among: &[BoidRecord],
    value: impl Fn(&BoidRecord, &BoidRecord, f64) -> f64,
) -> impl Iterator<Item = f64> {
    let (among, query) =
        (with_foreign(sample, among, f32::INFINITY, 1), Query::new(f32::INFINITY).with_nearest(1));
    let values = judge_each(sample, &among, &query, |boid, near| {
        near.next().map(|(other, distance)| value(boid, other, distance))
    });
    values.into_iter().flatten()
}

/// Collective.
pub(super) fn deepest_overlaps(sample: &Sample) -> impl Iterator<Item = f64> {
    let radii = sample.flocks.iter().map(|flock| flock.settings.radius());
    let widest = radii.clone().fold(0.0, f32::max);
    // Among equal bodies the nearest is the deepest, which spares a pile its quadratic cost.
    let count = if radii.into_iter().all(|radius| radius == widest) { 1 } else { usize::MAX };
    let among = with_foreign(sample, &sample.everyone, 2.0 * widest, count);
    let overlaps =
        judge_each(sample, &among, &Query::new(2.0 * widest).with_nearest(count), |boid, near| {
            let radii = |other| f64::from(sample.radius(boid) + sample.radius(other));
            Some(near.map(|(other, distance)| 1.0 - distance / radii(other)).fold(0.0, f64::max))
        });
    overlaps.into_iter().flatten()
}
