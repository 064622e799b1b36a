//! Neighbor searches over a sample.

use std::borrow::Cow;
use std::collections::BTreeSet;

use flockwork_spatial::{
    BlockSearch, Found, Index, IndexKind, IndexSettings, Members, Neighbors, Period, Point, Query,
    Request,
};
use glam::Vec3;

use crate::sample::Wire;
use crate::{BoidRecord, Sample};

/// An index of `points`, whose ids break ties, and the points by slot.
fn index(sample: &Sample, points: impl Iterator<Item = (Vec3, u64)>) -> (Index, Vec<Point>) {
    let world = &sample.settings;
    let mut settings = IndexSettings::new(sample.range());
    settings.kind = IndexKind::Grid;
    settings.period = Period::new(world.bounds.period(world.space));
    let points: Vec<Point> =
        points.map(|(position, id)| Point::new(sample.place(position), id)).collect();
    let (mut index, mut by_slot) = (Index::default(), Vec::new());
    index.rebuild(&points, |point| *point, &mut by_slot, &settings, &world.threads);
    (index, by_slot)
}

/// Calls `visit` with each of `points` by number, and its neighbors. The index turns the neighbors'
/// slots into numbers.
pub(super) fn for_each(
    sample: &Sample,
    points: impl Iterator<Item = (Vec3, u64)>,
    query: &Query,
    mut visit: impl FnMut(usize, Neighbors, &Index),
) {
    let ((index, by_slot), mut search) = (index(sample, points), BlockSearch::default());
    for block in 0..index.block_count() {
        let everyone = Members::all(index.block(block).len());
        search.run(&index, block, &[everyone], &[Request::for_all(query)], &by_slot, |_| Vec3::X);
        for (member, slot) in index.block(block).enumerate() {
            visit(index.source(slot), search.answers(0).of(member), &index);
        }
    }
}

fn points(boids: &[BoidRecord]) -> impl Iterator<Item = (Vec3, u64)> {
    boids.iter().map(|boid| (boid.position, boid.id))
}

/// A boid's neighbors, with their distances.
type Near<'a, 'b> = &'b mut dyn Iterator<Item = (&'a BoidRecord, f64)>;

/// For each of the sample's boids, which are all `among` the others, the result of `judge`.
fn judge_each<'a, T>(
    sample: &Sample,
    among: &'a [BoidRecord],
    query: &Query,
    judge: impl Fn(&BoidRecord, Near<'a, '_>) -> Option<T>,
) -> Vec<Option<T>> {
    let mut results: Vec<Option<T>> = sample.boids.iter().map(|_| None).collect();
    if !results.is_empty() {
        for_each(sample, points(among), query, |number, near, index| {
            let boid = &among[number];
            let place = match among.len() == results.len() {
                true => Ok(number),
                false => sample.boids.binary_search_by_key(&boid.id, |own| own.id),
            };
            let mut near = near
                .iter()
                .map(|(slot, squared)| (&among[index.source(slot)], f64::from(squared).sqrt()));
            place.into_iter().for_each(|place| results[place] = judge(boid, &mut near));
        });
    }
    results
}

/// `among`, and those of other processes that could be among the `count` nearest within `range` of
/// one of the sample's boids. Collective.
fn with_foreign<'a>(
    sample: &Sample,
    among: &'a [BoidRecord],
    range: f32,
    count: usize,
) -> Cow<'a, [BoidRecord]> {
    let team = &sample.team;
    if !team.is_split() {
        return among.into();
    }
    // Another process matters only if its boids begin nearer than the last neighbor found here.
    let query = Query::new(range).with_nearest(count);
    let reaches = judge_each(sample, among, &query, |_, near| {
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
        numbers.into_iter().map(|number| Wire::from(&among[number])).collect::<Vec<_>>()
    });
    let foreign = team.exchange(answers.collect()).into_iter().flatten().map(BoidRecord::from);
    among.iter().copied().chain(foreign).collect()
}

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
