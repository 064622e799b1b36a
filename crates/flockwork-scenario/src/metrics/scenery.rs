//! How boids stand to targets, paths and obstacles.

use std::f64::consts::TAU;

use glam::Vec3;

use crate::sample::{BoidRecord, Sample};

/// A body counts as touching when its gap is below this share of its radius.
const CONTACT: f32 = 0.01;

/// Returns each boid with its offset from the target, except a boid that is the target itself.
fn around<'a>(sample: &'a Sample, target: &str) -> impl Iterator<Item = (&'a BoidRecord, Vec3)> {
    let (position, itself) = (sample.target(target), sample.first_of(target).map(|boid| boid.id));
    let others = sample.boids.iter().filter(move |boid| Some(boid.id) != itself);
    others.filter_map(move |boid| Some((boid, sample.offset(position?, boid.position))))
}

pub(super) fn target_distances(sample: &Sample, target: &str) -> impl Iterator<Item = f64> {
    around(sample, target).map(|(_, offset)| offset.as_dvec3().length())
}

pub(super) fn enclosure(sample: &Sample, target: &str) -> Option<f64> {
    sample.target(target)?;
    let side = sample.settings.space.up().cross(Vec3::X);
    let near = around(sample, target).filter(|(boid, offset)| {
        offset.length() <= sample.flocks[boid.flock].settings.perception().range
    });
    let bearings: Vec<f64> =
        near.map(|(_, offset)| libm::atan2(offset.dot(side).into(), offset.x.into())).collect();
    let mut bearings = sample.all_of(bearings);
    bearings.sort_by(f64::total_cmp);
    bearings.extend(bearings.first().map(|first| first + TAU));
    let widest = bearings.array_windows().map(|[a, b]| b - a).reduce(f64::max);
    Some(widest.map_or(0.0, |widest| (1.0 - widest / TAU).max(0.0)))
}

pub(super) fn path_distance(sample: &Sample, path: &str) -> Option<f64> {
    let path = sample.scenery.path_index(path, sample.settings.space)?;
    sample.mean_of(sample.boids.iter().map(|boid| path.distance(boid.position, &sample.settings)))
}

pub(super) fn touching(sample: &Sample) -> Option<f64> {
    let space = sample.settings.space;
    let geometry = sample.scenery.geometry(space);
    sample.mean_of(sample.boids.iter().map(|boid| {
        let reach = boid.radius * (1.0 + CONTACT);
        f64::from(geometry.distance(space.flatten(boid.position), reach).is_some())
    }))
}
