//! Numbers that describe a flock. Each is computed only when asked for, in id order and in double
//! precision, and is right across the seam of a wrapped world.

mod clusters;
mod neighbors;

use std::f64::consts::TAU;

use flockwork::Bounds;
use glam::{DVec3, Vec3};
use serde::Deserialize;

use crate::{BoidRecord, Sample};

/// Something to measure in a [`Sample`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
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
}

impl Metric {
    /// The metrics that every run reports.
    pub const STANDARD: &[Self] = &[
        Self::Count,
        Self::MeanSpeed,
        Self::Polarization,
        Self::AngularMomentum,
        Self::NearestNeighborDistance,
        Self::Clusters,
    ];

    /// Its name in files and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Count => "count",
            Self::MeanSpeed => "mean_speed",
            Self::Polarization => "polarization",
            Self::AngularMomentum => "angular_momentum",
            Self::NearestNeighborDistance => "nearest_neighbor_distance",
            Self::Clusters => "clusters",
        }
    }
}

impl Sample {
    /// The value of `metric`, or `None` if there are too few boids for it to have one.
    pub fn measure(&self, metric: Metric) -> Option<f64> {
        match metric {
            Metric::Count => Some(self.boids.len() as f64),
            Metric::MeanSpeed => {
                self.mean(|boid| self.settings.space.flatten(boid.velocity).as_dvec3().length())
            }
            Metric::Polarization => self.mean(|boid| boid.heading.as_dvec3()).map(unit_length),
            Metric::AngularMomentum => {
                let centroid = self.centroid()?;
                let outward = |boid: &BoidRecord| {
                    self.offset(centroid, boid.position).as_dvec3().normalize_or_zero()
                };
                self.mean(|boid| outward(boid).cross(boid.heading.as_dvec3())).map(unit_length)
            }
            Metric::NearestNeighborDistance => neighbors::mean_nearest_distance(self),
            Metric::Clusters => Some(clusters::count(self) as f64),
        }
    }

    fn mean<T: std::iter::Sum + std::ops::Div<f64, Output = T>>(
        &self,
        value: impl Fn(&BoidRecord) -> T,
    ) -> Option<T> {
        (!self.boids.is_empty())
            .then(|| self.boids.iter().map(value).sum::<T>() / self.boids.len() as f64)
    }

    /// In a wrapped world, the circular mean finds the flock, and offsets from there its centroid.
    pub(crate) fn centroid(&self) -> Option<Vec3> {
        let space = self.settings.space;
        let Bounds::Wrap { min, max } = self.settings.bounds else {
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
