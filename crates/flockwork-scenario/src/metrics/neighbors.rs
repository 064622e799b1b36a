//! Each boid's neighbors, and the metrics that compare it with the nearest.

use flockwork::check;
use flockwork_loader::Error;
use flockwork_loader::front_end::check_memory;
use flockwork_spatial::Query;
use glam::Vec3;

use super::remote::with_remote_neighbors;
use super::search::{self, map_nearest};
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

impl Sample {
    /// The place of each boid and of each other that lies within `range` of it, or of the `nearest` such, with the
    /// offset to that. They are sorted by those places. The default range has no limit with `nearest`, and is
    /// otherwise the flocks' largest.
    pub fn pairs(
        &self,
        range: Option<f32>,
        nearest: Option<usize>,
    ) -> Result<Vec<([usize; 2], Vec3)>, Error> {
        /// With the copies that a caller makes.
        const BYTES_PER_PAIR: u64 = 240;
        check::limit("range", range).map_err(Error::input)?;
        let query = Query::new(range.unwrap_or(if nearest.is_some() {
            f32::INFINITY
        } else {
            self.range()
        }));
        let query = nearest.into_iter().fold(query, Query::with_nearest);
        let (mut pairs, mut room) = (Vec::new(), Ok(()));
        if !self.boids.is_empty() {
            search::for_each(self, search::points(&self.boids), &query, |one, near, index| {
                for other in near.iter().map(|(slot, _)| index.source(slot)) {
                    if room.is_ok() && pairs.len().is_power_of_two() {
                        room = check_memory("the pairs", pairs.len() as u64 * BYTES_PER_PAIR);
                    }
                    if room.is_err() {
                        return;
                    }
                    pairs.push((
                        [one, other],
                        self.offset(self.boids[one].position, self.boids[other].position),
                    ));
                }
            });
        }
        pairs.sort_unstable_by_key(|pair| pair.0);
        room.map(|()| pairs)
    }
}
