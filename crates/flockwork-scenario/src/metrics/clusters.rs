//! Counting connected groups.
//!
//! Linking every pair in range would be quadratic in a dense clump. So boids are first grouped by
//! cells much smaller than the range, and then the groups are linked.

use flockwork_spatial::Query;
use glam::Vec3;

use super::search;
use crate::sample::Sample;

const CELLS_PER_RANGE: f64 = 8.0;

pub(super) fn count(sample: &Sample) -> usize {
    let range = sample.range();
    let cell = |position: Vec3| {
        (position.as_dvec3() * CELLS_PER_RANGE / f64::from(range))
            .floor()
            .to_array()
            .map(f64::to_bits)
    };
    let mut positions: Vec<Vec3> =
        sample.boids.iter().map(|boid| sample.settings.space.flatten(boid.position)).collect();
    positions.sort_by_cached_key(|&position| cell(position));
    let groups: Vec<&[Vec3]> = positions.chunk_by(|&a, &b| cell(a) == cell(b)).collect();
    let firsts: Vec<Vec3> = groups.iter().map(|group| group[0]).collect();

    // Every boid lies within one cell diagonal of the first boid in its cell.
    let diagonal = range * 1.75 / CELLS_PER_RANGE as f32;
    let within =
        |a: Vec3, b: Vec3, reach: f32| sample.offset(a, b).length_squared() <= reach * reach;
    let touch = |one: &[Vec3], other: &[Vec3]| {
        let mut near = one.iter().filter(|&&a| within(a, other[0], range + diagonal));
        near.any(|&a| other.iter().any(|&b| within(a, b, range)))
    };
    let mut parents: Vec<usize> = (0..groups.len()).collect();
    let mut count = groups.len();
    search::for_each(
        sample,
        firsts.into_iter().zip(0..),
        &Query::new(range + 2.0 * diagonal),
        |one, near, index| {
            for other in
                near.iter().map(|(slot, _)| index.source(slot)).filter(|&other| other < one)
            {
                let roots = [one, other].map(|group| root(&mut parents, group));
                if roots[0] != roots[1] && touch(groups[one], groups[other]) {
                    parents[roots[0].max(roots[1])] = roots[0].min(roots[1]);
                    count -= 1;
                }
            }
        },
    );
    count
}

fn root(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}
