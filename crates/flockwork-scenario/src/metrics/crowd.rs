//! The measures of pedestrian research, all seen from above.

use flockwork::Space;
use glam::DVec2;

use crate::crossings::Passages;
use crate::plane::from_above;
use crate::sample::{BoidRecord, Sample};

/// A boid shares a lane with those that are less than this many of its radii to its side.
const LANE: f64 = 1.5;
/// Streams that run within about 6 degrees of an axis count as running along it. A tilt that is only noise
/// would mix the lanes of a long corridor.
const ALONG_AXIS: f64 = 0.1;

pub(super) fn crossings(sample: &Sample, path: &str, count: fn(&Passages) -> u64) -> Option<f64> {
    let flocks = sample.crossings.get(path)?.iter().enumerate();
    let own = flocks.filter(|(number, _)| sample.flock.is_none_or(|flock| flock == *number));
    Some(own.map(|(_, passages)| count(passages) as f64).sum())
}

pub(super) fn density(sample: &Sample, path: &str) -> Option<f64> {
    let (path, space) = (sample.scenery.path(path)?, sample.settings.space);
    let (min, max) =
        path.points().map(|it| (it, it)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
    let middle = min.midpoint(max);
    let mut corners = Vec::from_iter(path.points().map(|it| from_above(space, it - middle)));
    corners.push(corners[0]);
    let area = corners.array_windows().map(|[a, b]| a.perp_dot(*b)).sum::<f64>().abs() / 2.0;

    // The places are sorted, so that each edge looks only at those that are level with it.
    let mut places = Vec::from_iter(
        sample.boids.iter().map(|it| from_above(space, sample.offset(middle, it.position))),
    );
    places.sort_by(|a, b| a.y.total_cmp(&b.y));
    let mut is_inside = vec![false; places.len()];
    for &[a, b] in corners.array_windows() {
        let [first, end] =
            [a.y.min(b.y), a.y.max(b.y)].map(|y| places.partition_point(|it| it.y < y));
        for (place, is_inside) in places[first..end].iter().zip(&mut is_inside[first..end]) {
            *is_inside ^= place.x < a.x + (b.x - a.x) * (place.y - a.y) / (b.y - a.y);
        }
    }
    Some(sample.team.sum(is_inside.into_iter().filter(|&it| it).count()) as f64 / area)
}

/// Whether two sides of a polygon cross. Its `corners` have two numbers or three, as in a scenario.
pub(super) fn crosses_itself(corners: &[Vec<f32>], space: Space) -> bool {
    let corners = corners.iter().filter_map(|numbers| match numbers[..] {
        [x, y] => Some(DVec2::new(x.into(), y.into())),
        [x, y, z] => Some(from_above(space, [x, y, z].into())),
        _ => None,
    });
    let sides = corners.clone().zip(corners.cycle().skip(1));
    let mut sides = Vec::from_iter(sides.map(|(a, b)| if a.x < b.x { [a, b] } else { [b, a] }));
    sides.sort_by(|a, b| a[0].x.total_cmp(&b[0].x));
    let parts = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
        (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
    };
    sides.iter().enumerate().any(|(number, &side)| {
        let mut level = sides[number + 1..].iter().take_while(|other| other[0].x <= side[1].x);
        level.any(|&other| parts(side, other) && parts(other, side))
    })
}

/// The order parameter of M. Rex and H. Löwen, Physical Review E 75, 051402, 2007, for each boid.
pub(super) fn lane_order(sample: &Sample) -> Vec<Option<f64>> {
    let space = sample.settings.space;
    let headings = sample.boids.iter().map(|boid| from_above(space, boid.heading));
    // Opposite headings have the same doubled angle.
    let doubled: DVec2 = headings.clone().map(|heading| heading.rotate(heading)).sum();
    let axis = (doubled.normalize_or(DVec2::X) + DVec2::X).normalize_or(DVec2::Y);
    let axis = if axis.abs().min_element() < ALONG_AXIS { axis.round() } else { axis };

    let side = |boid: &BoidRecord| axis.perp_dot(from_above(space, boid.position));
    let ways = headings.map(|heading| heading.dot(axis).signum());
    let mut walkers = Vec::from_iter(sample.boids.iter().map(side).zip(ways));
    walkers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut sums = vec![0.0];
    walkers.iter().for_each(|walker| sums.push(sums[sums.len() - 1] + walker.1));
    Vec::from_iter(sample.boids.iter().map(|boid| {
        let (side, width) = (side(boid), LANE * f64::from(boid.radius));
        let first = walkers.partition_point(|it| it.0 < side - width);
        let end = walkers.partition_point(|it| it.0 <= side + width);
        let share = (sums[end] - sums[first]) / (end as f64 - first as f64);
        Some(share * share)
    }))
}
