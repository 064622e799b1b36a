//! Numbers that describe a flock. Each is computed only when asked for, in double precision, and is
//! right across the seam of a wrapped world. Each process sums its own boids in id order, so in
//! a team each is collective.

mod clusters;
mod name;
mod neighbors;
mod scenery;
mod table;

use std::f64::consts::TAU;
use std::ops::{Add, Div};

use flockwork::Bounds;
use glam::{DVec3, Vec3};
use serde::Serialize;
use serde::de::DeserializeOwned;

use self::neighbors::nearest;
pub use self::table::MetricsWriter;
use crate::{BoidRecord, Sample};

/// Something to measure in a [`Sample`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Metric {
    /// The number of boids.
    Count,
    /// In units per second.
    MeanSpeed,
    /// The length of the mean heading: 1 if all fly one way, near 0 in disorder.
    Polarization,
    /// The length of the mean of the unit offset from the centroid, crossed with the heading: 1 for
    /// a mill.
    AngularMomentum,
    /// The mean distance from a boid to the nearest other.
    NearestNeighborDistance,
    /// The number of groups, where boids within the perception range of each other are in one. Of
    /// several flocks' ranges, the largest counts.
    Clusters,
    /// The mean over boids of the longest neighbor list that each was given in the last tick. It is
    /// known for all flocks together only.
    MeanNeighbors,
    /// The root mean square distance from the centroid.
    Spread,
    /// The mean cosine of the angle between a boid's heading and that of the nearest other: near 1
    /// if boids fly in flocks, even if those fly different ways.
    NeighborAlignment,
    /// The share of boids whose nearest other, of any flock, is of their own.
    Segregation,
    /// The mean of each boid's deepest overlap with a body of any flock, as a share of the two
    /// radii together.
    Overlap,
    /// The share of boids whose bodies touch an obstacle.
    Touching,
    /// The mean distance to the target of this name.
    TargetDistance(String),
    /// The least distance to the target of this name.
    NearestToTarget(String),
    /// 1 less the widest gap, as a share of a full turn seen from above, between the boids that
    /// have the target of this name within their perception range.
    Enclosure(String),
    /// The mean distance to the path of this name.
    PathDistance(String),
}

impl Metric {
    /// The metrics that a run reports by default.
    pub const STANDARD: &[Self] = &[
        Self::Count,
        Self::MeanSpeed,
        Self::Polarization,
        Self::AngularMomentum,
        Self::NearestNeighborDistance,
        Self::Clusters,
    ];
}

impl Sample {
    /// The value of `metric`. It is `None` if there are too few boids for it to have one, if it is
    /// not known for a single flock, or if boids lie so far apart that it overflows.
    pub fn measure(&self, metric: &Metric) -> Option<f64> {
        self.compute(metric).filter(|value| value.is_finite())
    }

    fn compute(&self, metric: &Metric) -> Option<f64> {
        let (boids, space) = (self.boids.iter(), self.settings.space);
        let outward = |from: Vec3, boid: &BoidRecord| self.offset(from, boid.position).as_dvec3();
        match metric {
            Metric::Count => Some(self.team.sum(self.boids.len()) as f64),
            Metric::MeanSpeed => {
                self.mean_of(boids.map(|boid| space.flatten(boid.velocity).as_dvec3().length()))
            }
            Metric::Polarization => self.mean(|boid| boid.heading.as_dvec3()).map(unit_length),
            Metric::AngularMomentum => {
                let centroid = self.centroid()?;
                self.mean(|boid| {
                    outward(centroid, boid).normalize_or_zero().cross(boid.heading.as_dvec3())
                })
                .map(unit_length)
            }
            Metric::NearestNeighborDistance => {
                self.mean_of(nearest(self, &self.boids, |_, _, distance| distance))
            }
            Metric::Clusters => (!self.team.is_split()).then(|| clusters::count(self) as f64),
            Metric::MeanNeighbors => self.mean_neighbors,
            Metric::Spread => {
                let centroid = self.centroid()?;
                self.mean_of(boids.map(|boid| outward(centroid, boid).length_squared()))
                    .map(f64::sqrt)
            }
            Metric::NeighborAlignment => {
                self.mean_of(nearest(self, &self.boids, |boid, other, _| {
                    boid.heading.dot(other.heading).into()
                }))
            }
            Metric::Segregation => self.mean_of(nearest(self, &self.everyone, |boid, other, _| {
                (boid.flock == other.flock).into()
            })),
            Metric::Overlap => self.mean_of(neighbors::deepest_overlaps(self)),
            Metric::Touching => scenery::touching(self),
            Metric::TargetDistance(target) => self.mean_of(scenery::target_distances(self, target)),
            Metric::NearestToTarget(target) => {
                let nearest = scenery::target_distances(self, target).reduce(f64::min);
                self.team.gather(nearest).into_iter().flatten().reduce(f64::min)
            }
            Metric::Enclosure(target) => scenery::enclosure(self, target),
            Metric::PathDistance(path) => scenery::path_distance(self, path),
        }
    }

    fn mean(&self, value: impl Fn(&BoidRecord) -> DVec3) -> Option<DVec3> {
        self.mean_of(self.boids.iter().map(value))
    }

    /// Over the values of all processes.
    fn mean_of<T>(&self, values: impl Iterator<Item = T>) -> Option<T>
    where
        T: Default + Add<Output = T> + Div<f64, Output = T> + Serialize + DeserializeOwned,
    {
        let add = |(sum, count): (T, u64), (more, number): (T, u64)| (sum + more, count + number);
        let own = values.map(|value| (value, 1)).fold(Default::default(), add);
        let (sum, count) = self.team.gather(own).into_iter().fold(Default::default(), add);
        (count > 0).then(|| sum / count as f64)
    }

    /// In a wrapped world, the circular mean finds the flock, and offsets from there its centroid.
    pub(crate) fn centroid(&self) -> Option<Vec3> {
        let space = self.settings.space;
        let Bounds::Wrap { min, max, .. } = self.settings.bounds else {
            return self.mean(|boid| boid.position.as_dvec3()).map(|mean| mean.as_vec3());
        };
        let size = Vec3::select(space.axes(), max - min, Vec3::ONE).as_dvec3();
        let angle = |boid: &BoidRecord| (boid.position - min).as_dvec3() / size * TAU;
        let (sin, cos) = (
            self.mean(|boid| angle(boid).map(libm::sin))?,
            self.mean(|boid| angle(boid).map(libm::cos))?,
        );
        let turns =
            DVec3::from_array([0, 1, 2].map(|axis| libm::atan2(sin[axis], cos[axis]) / TAU));
        let near = min + (turns * size).as_vec3();
        Some(near + self.mean(|boid| self.offset(near, boid.position).as_dvec3())?.as_vec3())
    }

    /// The largest perception range among the flocks that have boids here.
    pub(crate) fn range(&self) -> f32 {
        self.boids
            .iter()
            .map(|boid| self.flocks[boid.flock].settings.perception().range)
            .fold(0.0, f32::max)
    }
}

/// Headings are unit vectors only to within rounding.
fn unit_length(mean: DVec3) -> f64 {
    mean.length().min(1.0)
}
