//! Neighbor searches over a sample.

use flockwork::Bounds;
use flockwork_spatial::{
    BlockSearch, Index, IndexKind, IndexSettings, Members, Neighbors, Period, Point, Query, Request,
};
use glam::Vec3;

use crate::{BoidRecord, Sample};

/// Calls `visit` with each of `positions` by number, and its neighbors. The index turns the
/// neighbors' slots into numbers.
pub(super) fn for_each(
    sample: &Sample,
    positions: &[Vec3],
    query: &Query,
    mut visit: impl FnMut(usize, Neighbors, &Index),
) {
    let world = &sample.settings;
    let mut settings = IndexSettings::new(sample.range());
    settings.kind = IndexKind::Grid;
    if let Bounds::Wrap { min, max } = world.bounds {
        settings.period = Period::new(world.space.flatten(max - min));
    }
    let points: Vec<Point> = positions
        .iter()
        .zip(0..)
        .map(|(&position, id)| Point::new(world.space.flatten(position), id))
        .collect();
    let (mut index, mut by_slot) = (Index::default(), Vec::new());
    index.rebuild(&points, |point| *point, &mut by_slot, &settings, &world.threads);

    let mut search = BlockSearch::default();
    for block in 0..index.block_count() {
        let everyone = Members::all(index.block(block).len());
        search.run(&index, block, &[everyone], &[Request::for_all(query)], &by_slot, |_| Vec3::X);
        for (member, slot) in index.block(block).enumerate() {
            visit(index.source(slot), search.answers(0).of(member), &index);
        }
    }
}

/// For each of the sample's boids, which are all `among` the others, the result of `judge`. It is
/// given the boid, and its neighbors with their distances.
fn judge_each<'a, T>(
    sample: &'a Sample,
    among: &'a [BoidRecord],
    query: &Query,
    judge: impl Fn(&'a BoidRecord, &mut dyn Iterator<Item = (&'a BoidRecord, f64)>) -> Option<T>,
) -> Vec<T> {
    let mut results: Vec<Option<T>> = sample.boids.iter().map(|_| None).collect();
    let positions: Vec<Vec3> = among.iter().map(|boid| boid.position).collect();
    if !results.is_empty() {
        for_each(sample, &positions, query, |number, near, index| {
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
    results.into_iter().flatten().collect()
}

/// Each of the sample's boids that is not alone, the nearest other `among` some, and the distance.
pub(super) fn nearest<'a>(
    sample: &'a Sample,
    among: &'a [BoidRecord],
) -> impl Iterator<Item = (&'a BoidRecord, &'a BoidRecord, f64)> {
    let query = Query::new(f32::INFINITY).with_nearest(1);
    judge_each(sample, among, &query, |boid, near| {
        near.next().map(|(other, distance)| (boid, other, distance))
    })
    .into_iter()
}

pub(super) fn deepest_overlaps(sample: &Sample) -> impl Iterator<Item = f64> {
    let widest = sample.everyone.iter().map(|boid| sample.radius(boid)).fold(0.0, f32::max);
    // Among equal bodies the nearest is the deepest, which spares a pile its quadratic cost.
    let are_equal = sample.everyone.iter().all(|boid| sample.radius(boid) == widest);
    let query = Query::new(2.0 * widest).with_nearest(if are_equal { 1 } else { usize::MAX });
    let overlaps = judge_each(sample, &sample.everyone, &query, |boid, near| {
        let radii = |other| f64::from(sample.radius(boid) + sample.radius(other));
        Some(near.map(|(other, distance)| 1.0 - distance / radii(other)).fold(0.0, f64::max))
    });
    overlaps.into_iter()
}
