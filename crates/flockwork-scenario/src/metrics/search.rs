//! Neighbor searches over a sample.

use flockwork_spatial::{Index, IndexKind, IndexSettings, Neighbors, Period, Point, Query};
use glam::Vec3;

use crate::sample::{BoidRecord, Sample};

/// Builds an index of `points`, whose ids break ties, for searches that reach about `range`.
pub(super) fn index(
    sample: &Sample,
    points: impl Iterator<Item = (Vec3, u64)>,
    range: f32,
) -> Index {
    let world = &sample.settings;
    let mut settings = IndexSettings::new(range);
    settings.kind = IndexKind::Grid;
    settings.period = Period::new(world.bounds.period(world.space));
    let points: Vec<Point> =
        points.map(|(position, id)| Point::new(sample.place(position), id)).collect();
    let (mut index, mut by_slot) = (Index::default(), Vec::new());
    index.rebuild(&points, |point| *point, &mut by_slot, &settings, &world.threads);
    index
}

/// Calls `visit` with the number of each of `points`, its neighbors, and the index, which turns the
/// neighbors' slots into numbers.
pub(super) fn for_each(
    sample: &Sample,
    points: impl Iterator<Item = (Vec3, u64)>,
    query: &Query,
    mut visit: impl FnMut(usize, Neighbors, &Index),
) {
    let index = index(sample, points, sample.range());
    index.for_each_neighborhood(query, |slot, near| visit(index.source(slot), near, &index));
}

pub(super) fn points(boids: &[BoidRecord]) -> impl Iterator<Item = (Vec3, u64)> {
    boids.iter().map(|boid| (boid.position, boid.id))
}

/// Calls `map` with each of the sample's boids, its nearest neighbor in `among` and their distance,
/// and returns the results in the sample's order. `among` must start with the sample's boids.
pub(super) fn map_nearest<T: Clone>(
    sample: &Sample,
    among: &[BoidRecord],
    map: impl Fn(&BoidRecord, &BoidRecord, f64) -> T,
) -> Vec<Option<T>> {
    let mut results = vec![None; sample.boids.len()];
    if !results.is_empty() {
        let query = Query::new(f32::INFINITY).with_nearest(1);
        for_each(sample, points(among), &query, |number, near, index| {
            if let Some((result, (slot, squared))) = results.get_mut(number).zip(near.iter().next())
            {
                let other = &among[index.source(slot)];
                *result = Some(map(&among[number], other, f64::from(squared).sqrt()));
            }
        });
    }
    results
}
