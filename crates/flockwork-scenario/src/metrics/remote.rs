//! Fetching the neighbors that other processes hold.

use std::borrow::Cow;
use std::collections::BTreeSet;

use flockwork_spatial::{Found, Query};
use glam::Vec3;

use super::search::{index, map_neighborhoods, points};
use crate::sample::{BoidRecord, Sample, SerializedBoid};

/// Returns `among`, together with the boids of other processes that could be among the `count`
/// nearest within `range` of one of the sample's boids. Every process must call it.
pub(super) fn with_remote_neighbors<'a>(
    sample: &Sample,
    among: &'a [BoidRecord],
    range: f32,
    count: usize,
) -> Cow<'a, [BoidRecord]> {
    let team = &sample.team;
    if !team.is_split() {
        return among.into();
    }
    // Another process matters to a boid only if the box around its boids is nearer than the
    // farthest neighbor found here.
    let query = Query::new(range).with_nearest(count);
    let reaches = map_neighborhoods(sample, among, &query, |_, near| {
        let (found, farthest) =
            near.fold((0, 0.0), |(found, most), (_, far)| (found + 1, far.max(most)));
        (found == count).then_some(farthest as f32)
    });
    let places = among.iter().map(|boid| sample.place(boid.position));
    let boxes = team.gather(places.clone().reduce(Vec3::min).zip(places.reduce(Vec3::max)));
    let questions = boxes.into_iter().enumerate().map(|(rank, corners)| {
        let Some((min, max)) = corners.filter(|_| rank != team.rank()) else { return Vec::new() };
        let slack = 1e-5 * min.abs().max(max.abs()).max_element();
        let asking = sample.boids.iter().zip(&reaches).filter(|(boid, reach)| {
            let gap = (sample.offset(min.midpoint(max), boid.position).abs() - (max - min) / 2.0)
                .max(Vec3::ZERO);
            gap.length() <= 1.001 * reach.unwrap_or(range) + slack
        });
        asking.map(|(boid, _)| sample.place(boid.position)).collect()
    });

    let ((index, _), mut found) = (index(sample, points(among)), Found::default());
    let answers = team.exchange(questions.collect()).into_iter().map(|places: Vec<Vec3>| {
        let mut numbers = BTreeSet::new();
        for place in places {
            index.find(place, Vec3::X, &query, |_| true, &mut found);
            numbers.extend(found.iter().map(|(slot, _)| index.source(slot)));
        }
        numbers.into_iter().map(|number| SerializedBoid::from(&among[number])).collect::<Vec<_>>()
    });
    let foreign = team.exchange(answers.collect()).into_iter().flatten().map(BoidRecord::from);
    among.iter().copied().chain(foreign).collect()
}
