//! How near bodies come, and how deeply they overlap.
//!
//! Looking at every body that a boid touches would take quadratic time in a pile. Among equal
//! bodies the nearest overlaps the deepest, and among bodies of about one size the deepest is not
//! much farther away than the nearest. So the bodies are searched in classes by their size.

use std::collections::BTreeMap;

use flockwork_spatial::{Found, Index, Query};
use glam::Vec3;

use super::neighbors::nearest;
use super::remote::with_remote_neighbors;
use super::search::{index, map_nearest};
use crate::sample::{BoidRecord, Sample};

/// A search reaches this many times as far as it has to, so that rounding hides no body.
const MARGIN: f64 = 1.001;

/// An index is built for this many times the usual distance between neighbors. The perception range
/// would put a whole pile into a few cells, in which single searches are slow.
const RANGE_PER_DISTANCE: f32 = 16.0;

/// Returns the deepest overlap of each boid's body with another, as a share of their two radii
/// together.
pub(super) fn deepest(sample: &Sample) -> Vec<Option<f64>> {
    let overlaps = spacings(sample, 1.0).into_iter().map(|spacing| (1.0 - spacing).max(0.0));
    overlaps.map(Some).collect()
}

/// Returns each boid's least spacing, unless it is alone.
pub(super) fn closest(sample: &Sample) -> Vec<Option<f64>> {
    spacings(sample, f64::INFINITY).into_iter().map(|it| it.is_finite().then_some(it)).collect()
}

/// The *spacing* of two bodies is their distance as a share of their two radii together. This returns each
/// boid's least, or `most` if that is less.
fn spacings(sample: &Sample, most: f64) -> Vec<f64> {
    let radii = sample.boids.iter().map(|boid| (boid.radius, boid.radius));
    let span = |a: (f32, f32), b: (f32, f32)| (a.0.min(b.0), a.1.max(b.1));
    let spans = sample.team.gather(radii.reduce(span)).into_iter().flatten();
    let (narrowest, widest) = spans.reduce(span).unwrap_or((1.0, 1.0));
    if narrowest == widest {
        let spacings = nearest(sample, |_, _, distance| distance / f64::from(2.0 * widest));
        return spacings.into_iter().map(|spacing| spacing.unwrap_or(most).min(most)).collect();
    }
    let reaches = || {
        let spacings = sample.boids.iter().zip(least_spacings(sample, &sample.boids, most));
        spacings.map(|(boid, spacing)| reach(spacing, boid.radius + widest)).collect()
    };
    let among = with_remote_neighbors(sample, reaches, usize::MAX);
    least_spacings(sample, &among, most)
}

/// Returns the distance at which two bodies whose radii add up to `radii` have this `spacing`.
fn reach(spacing: f64, radii: f32) -> f32 {
    (MARGIN * spacing * f64::from(radii)) as f32
}

/// Bodies whose radii differ by less than a factor of two.
struct SizeClass {
    index: Index,
    /// For each slot of the index, the number of its boid and that boid's radius.
    bodies: Vec<(usize, f32)>,
    widest: f32,
    is_uniform: bool,
}

impl SizeClass {
    fn all_of(sample: &Sample, boids: &[BoidRecord], range: f32) -> Vec<Self> {
        let mut by_exponent = BTreeMap::<i32, Vec<_>>::new();
        for (number, radius) in boids.iter().map(|boid| boid.radius).enumerate() {
            by_exponent.entry(libm::ilogbf(radius)).or_default().push((number, radius));
        }
        let classes = by_exponent.into_values().map(|bodies| {
            let points =
                bodies.iter().map(|&(number, _)| (boids[number].position, boids[number].id));
            let index = index(sample, points, range);
            let widest = bodies.iter().map(|body| body.1).fold(0.0, f32::max);
            Self {
                is_uniform: bodies.iter().all(|body| body.1 == widest),
                bodies: (0..index.len()).map(|slot| bodies[index.source(slot)]).collect(),
                index,
                widest,
            }
        });
        classes.collect()
    }
}

/// Returns the least spacing of each of the sample's boids from another in `among`, or `most` if
/// that is less. `among` must start with the sample's boids.
fn least_spacings(sample: &Sample, among: &[BoidRecord], most: f64) -> Vec<f64> {
    // The nearest body of any size is quick to find, and limits the reach of all other searches.
    let nearest = map_nearest(sample, among, |boid, other, distance| {
        ((distance / f64::from(boid.radius + other.radius)).min(most), distance as f32)
    });
    let (mut spacings, mut distances): (Vec<f64>, Vec<f32>) =
        nearest.into_iter().map(|nearest| nearest.unwrap_or((most, f32::INFINITY))).unzip();
    distances.retain(|distance| distance.is_normal());
    distances.sort_unstable_by(f32::total_cmp);
    let range = distances
        .get(distances.len() / 2)
        .map_or(sample.range(), |median| RANGE_PER_DISTANCE * median);

    let (classes, mut found) = (SizeClass::all_of(sample, among, range), Found::default());
    // The nearest body of each class comes first, which leaves little room for the full searches.
    let mixed = classes.iter().filter(|class| !class.is_uniform).map(|class| (class, usize::MAX));
    let searches = classes.iter().rev().map(|class| (class, 1)).chain(mixed);
    for (SizeClass { index, bodies, widest, .. }, count) in searches {
        // The boids are taken in the order of their slots, so that each search finds the last one's
        // part of the index in the cache.
        for own in &classes {
            for (own_slot, &(number, radius)) in own.bodies.iter().enumerate() {
                let Some(least) = spacings.get_mut(number).filter(|least| **least > 0.0) else {
                    continue;
                };
                let query = Query::new(reach(*least, radius + widest)).with_nearest(count);
                let is_other = |slot: usize| bodies[slot].0 != number;
                index.find(own.index.position(own_slot), Vec3::X, &query, is_other, &mut found);
                for (slot, squared) in found.iter() {
                    *least = f64::min(
                        *least,
                        f64::from(squared).sqrt() / f64::from(radius + bodies[slot].1),
                    );
                }
            }
        }
    }
    spacings
}
