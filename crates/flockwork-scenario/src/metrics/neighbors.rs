//! The metrics that compare each boid with its nearest neighbor.

use super::remote::with_remote_neighbors;
use super::search::map_nearest;
use crate::sample::{BoidRecord, Sample};

/// Calls `value` with each of the sample's boids, the nearest other, and their distance. A boid
/// that is alone gets `None`.
pub(super) fn nearest(
    sample: &Sample,
    value: impl Fn(&BoidRecord, &BoidRecord, f64) -> f64,
) -> Vec<Option<f64>> {
    let reaches = || {
        let distances = map_nearest(sample, &sample.boids, |_, _, distance| distance as f32);
        distances.into_iter().map(|distance| distance.unwrap_or(f32::INFINITY)).collect()
    };
    map_nearest(sample, &with_remote_neighbors(sample, reaches, 1), value)
}
