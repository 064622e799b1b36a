//! Fetching the neighbors that other processes hold.

use std::borrow::Cow;
use std::collections::BTreeSet;

use flockwork_spatial::{Found, Query};
use glam::Vec3;

use super::search::{index, points};
use crate::sample::{BoidRecord, Sample, SerializedBoid};

/// Returns the sample's boids, followed by the boids of other processes that could be among the
/// `count` nearest of one of them. `reaches` gives the distance beyond which none matters to each of
/// the sample's boids, and is not called in a single process. Every process must call this.
pub(super) fn with_remote_neighbors(
    sample: &Sample,
    reaches: impl FnOnce() -> Vec<f32>,
    count: usize,
) -> Cow<'_, [BoidRecord]> {
    let (team, among) = (&sample.team, &sample.boids[..]);
    if !team.is_split() {
        return among.into();
    }
    // Another process matters to a boid only if the box around its boids is within reach.
    let reaches = reaches();
    let places = among.iter().map(|boid| sample.place(boid.position));
    let boxes = team.gather(places.clone().reduce(Vec3::min).zip(places.reduce(Vec3::max)));
    let questions = boxes.into_iter().enumerate().map(|(rank, corners)| {
        let Some((min, max)) = corners.filter(|_| rank != team.rank()) else { return Vec::new() };
        let slack = 1e-5 * min.abs().max(max.abs()).max_element();
        let asking = sample.boids.iter().zip(&reaches).filter(|(boid, reach)| {
            let gap = (sample.offset(min.midpoint(max), boid.position).abs() - (max - min) / 2.0)
                .max(Vec3::ZERO);
            gap.length() <= 1.001 * **reach + slack
        });
        asking.map(|(boid, reach)| (sample.place(boid.position), 1.001 * reach)).collect()
    });

    let (index, mut found) = (index(sample, points(among), sample.range()), Found::default());
    let answers = team.exchange(questions.collect()).into_iter().map(|places: Vec<(Vec3, f32)>| {
        let mut numbers = BTreeSet::new();
        for (place, reach) in places {
            let query = Query::new(reach).with_nearest(count);
            index.find(place, Vec3::X, &query, |_| true, &mut found);
            numbers.extend(found.iter().map(|(slot, _)| index.source(slot)));
        }
        numbers.into_iter().map(|number| SerializedBoid::from(&among[number])).collect::<Vec<_>>()
    });
    let foreign = team.exchange(answers.collect()).into_iter().flatten().map(BoidRecord::from);
    among.iter().copied().chain(foreign).collect()
}
