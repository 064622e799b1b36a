//! Neighbor searches over a sample.

use flockwork::Bounds;
use flockwork_spatial::{
    BlockSearch, Index, IndexKind, IndexSettings, Members, Neighbors, Period, Point, Query, Request,
};
use glam::Vec3;

use crate::Sample;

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

pub(super) fn mean_nearest_distance(sample: &Sample) -> Option<f64> {
    let positions: Vec<Vec3> = sample.boids.iter().map(|boid| boid.position).collect();
    let mut distances = vec![0.0; positions.len()];
    for_each(sample, &positions, &Query::new(f32::INFINITY).with_nearest(1), |boid, nearest, _| {
        distances[boid] = nearest.iter().map(|(_, squared)| f64::from(squared).sqrt()).sum();
    });
    (distances.len() > 1).then(|| distances.iter().sum::<f64>() / distances.len() as f64)
}
