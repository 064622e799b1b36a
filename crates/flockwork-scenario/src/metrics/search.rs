//! Neighbor searches over a sample.

use flockwork_spatial::{Index, IndexKind, IndexSettings, Neighbors, Period, Point, Query};
use glam::Vec3;

use crate::sample::{BoidRecord, Sample};

/// Builds an index of `points`, whose ids break ties. Also returns the points in the order of their
/// slots in the index.
pub(super) fn index(
    sample: &Sample,
    points: impl Iterator<Item = (Vec3, u64)>,
) -> (Index, Vec<Point>) {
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

/// Calls `visit` with the number of each of `points`, its neighbors, and the index, which turns the
/// neighbors' slots into numbers.
pub(super) fn for_each(
    sample: &Sample,
    points: impl Iterator<Item = (Vec3, u64)>,
    query: &Query,
    mut visit: impl FnMut(usize, Neighbors, &Index),
) {
    let (index, _) = index(sample, points);
    index.for_each_neighborhood(query, |slot, near| visit(index.source(slot), near, &index));
}

pub(super) fn points(boids: &[BoidRecord]) -> impl Iterator<Item = (Vec3, u64)> {
    boids.iter().map(|boid| (boid.position, boid.id))
}

/// A boid's neighbors, with their distances.
type Near<'a, 'b> = &'b mut dyn Iterator<Item = (&'a BoidRecord, f64)>;

/// Calls `map` with each of the sample's boids and its neighbors in `among`, and returns the
/// results in the sample's order. `among` must include all the sample's boids.
pub(super) fn map_neighborhoods<'a, T>(
    sample: &Sample,
    among: &'a [BoidRecord],
    query: &Query,
    map: impl Fn(&BoidRecord, Near<'a, '_>) -> Option<T>,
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
            place.into_iter().for_each(|place| results[place] = map(boid, &mut near));
        });
    }
    results
}
