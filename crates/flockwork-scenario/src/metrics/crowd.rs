//! The measures of pedestrian research, all seen from above.

use glam::DVec2;

use crate::plane::from_above;
use crate::sample::Sample;

/// A boid shares a lane with those that are less than this many of its radii to its side.
const LANE: f64 = 1.5;
/// Streams that run within about 6 degrees of an axis count as running along it. A tilt that is only noise
/// would mix the lanes of a long corridor.
const ALONG_AXIS: f64 = 0.1;

pub(super) fn crossed(sample: &Sample, path: &str) -> Option<f64> {
    let counts = sample.crossings.get(path)?;
    let net: i64 =
        sample.flock.map_or(counts.iter().sum(), |flock| counts.get(flock).copied().unwrap_or(0));
    Some(net.abs() as f64)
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

/// The order parameter of M. Rex and H. Löwen, Physical Review E 75, 051402, 2007.
pub(super) fn lane_order(sample: &Sample) -> Option<f64> {
    let space = sample.settings.space;
    let headings = sample.boids.iter().map(|boid| from_above(space, boid.heading));
    // Opposite headings have the same doubled angle.
    let doubled: DVec2 = headings.clone().map(|heading| heading.rotate(heading)).sum();
    let axis = (doubled.normalize_or(DVec2::X) + DVec2::X).normalize_or(DVec2::Y);
    let axis = if axis.abs().min_element() < ALONG_AXIS { axis.round() } else { axis };

    let mut walkers = Vec::from_iter(sample.boids.iter().zip(headings).map(|(boid, heading)| {
        (
            axis.perp_dot(from_above(space, boid.position)),
            heading.dot(axis).signum(),
            f64::from(boid.radius),
        )
    }));
    walkers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut sums = vec![0.0];
    walkers.iter().for_each(|walker| sums.push(sums[sums.len() - 1] + walker.1));
    sample.mean_of(walkers.iter().map(|&(side, _, radius)| {
        let first = walkers.partition_point(|it| it.0 < side - LANE * radius);
        let end = walkers.partition_point(|it| it.0 <= side + LANE * radius);
        let share = (sums[end] - sums[first]) / (end - first) as f64;
        share * share
    }))
}
