use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::{DVec3, Vec3};

use crate::{SettingError, Space, check};

/// A line of straight segments, for rules to follow and
/// [`Patrol`](super::Patrol). Put it on an entity of its own. Clones share the points.
///
/// ```
/// # use flockwork::Path;
/// # use glam::Vec3;
/// let square = Path::closed([Vec3::ZERO, Vec3::X, Vec3::ONE.with_z(0.0), Vec3::Y])?;
/// assert_eq!(square.point_at(4.5), Vec3::X * 0.5);
/// # Ok::<(), flockwork::SettingError>(())
/// ```
#[derive(Component, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct Path {
    /// Each point, and how far along it lies. A closed path ends with its first point again.
    points: Arc<[(Vec3, f32)]>,
    is_closed: bool,
}

impl Path {
    /// A path that ends at the last of `points`.
    ///
    /// # Errors
    /// If a point is not finite, or there are not two that differ.
    pub fn open(points: impl IntoIterator<Item = Vec3>) -> Result<Self, SettingError> {
        Self::new(points.into_iter().collect(), false)
    }

    /// A path that leads from the last of `points` back to the first.
    ///
    /// # Errors
    /// If a point is not finite, or there are not two that differ.
    pub fn closed(points: impl IntoIterator<Item = Vec3>) -> Result<Self, SettingError> {
        Self::new(points.into_iter().collect(), true)
    }

    fn new(mut points: Vec<Vec3>, is_closed: bool) -> Result<Self, SettingError> {
        check::vectors("points", &points)?;
        points.extend(points.first().copied().filter(|_| is_closed));
        let path = Self::through(points, is_closed);
        if path.points.len() < 2 {
            return Err(SettingError::new("points", "must hold at least two that differ"));
        }
        Ok(path)
    }

    /// Leaves out segments too short to count, so that every one has a length.
    fn through(points: impl IntoIterator<Item = Vec3>, is_closed: bool) -> Self {
        let mut kept: Vec<(Vec3, f32)> = Vec::new();
        for point in points {
            let along = kept.last().map_or(0.0, |&(last, along)| along + last.distance(point));
            if kept.last().is_none_or(|last| along > last.1 + check::SMALLEST) {
                kept.push((point, along));
            }
        }
        Self { points: kept.into(), is_closed }
    }

    /// The centripetal Catmull-Rom spline through the points, which has no loops or cusps, as twelve
    /// segments for each of this path's.
    #[must_use]
    pub fn smoothed(&self) -> Self {
        const STEPS: usize = 12;
        let last = self.points.len() - 1;
        let at = |index: usize| self.points[index].0;
        let (before, after) = if self.is_closed {
            (at(last - 1), at(1))
        } else {
            (2.0 * at(0) - at(1), 2.0 * at(last) - at(last - 1))
        };
        let guides: Vec<Vec3> = [before].into_iter().chain(self.points()).chain([after]).collect();
        let curves = guides.array_windows().flat_map(|&guides| {
            (0..STEPS).map(move |step| spline(guides, step as f32 / STEPS as f32))
        });
        Self::through(curves.chain([at(last)]), self.is_closed)
    }

    /// The corners. A closed path ends with its first again.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.points.iter().map(|&(point, _)| point)
    }

    /// The corners that lie less than `along` units from the start.
    pub fn points_before(&self, along: f32) -> impl Iterator<Item = Vec3> {
        self.points.iter().take_while(move |point| point.1 < along).map(|point| point.0)
    }

    /// Whether it loops.
    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    /// The length of the path, in world units.
    pub fn length(&self) -> f32 {
        self.points[self.points.len() - 1].1
    }

    /// The point `along` units from the start. A closed path repeats, and an open one stops.
    pub fn point_at(&self, along: f32) -> Vec3 {
        let along = self.confine(along);
        let [(from, start), (to, end)] = self.segment(self.segment_at(along));
        from.lerp(to, (along - start) / (end - start))
    }

    /// The same in double precision, for a velocity that is taken from two points close together.
    pub(crate) fn exact_point_at(&self, along: f64) -> DVec3 {
        let length = f64::from(self.length());
        let along =
            if self.is_closed { along.rem_euclid(length) } else { along.clamp(0.0, length) };
        let [(from, start), (to, end)] = self
            .segment(self.segment_at(along as f32))
            .map(|(point, along)| (point.as_dvec3(), f64::from(along)));
        from + (to - from) * ((along - start) / (end - start))
    }

    pub(crate) fn confine(&self, along: f32) -> f32 {
        if self.is_closed {
            along.rem_euclid(self.length())
        } else {
            along.clamp(0.0, self.length())
        }
    }

    fn segment_at(&self, along: f32) -> usize {
        self.points[1..self.points.len() - 1].partition_point(|&(_, start)| start <= along)
    }

    fn segment(&self, number: usize) -> [(Vec3, f32); 2] {
        [self.points[number], self.points[number + 1]]
    }

    /// How far along lies the point nearest to a boid, among the `span` units after `from`. Of points
    /// that are equally near, it is the first. `images` gives the boid's places, as seen from the ends
    /// of a segment.
    pub fn nearest<const N: usize>(
        &self,
        images: impl Fn([Vec3; 2]) -> [Vec3; N],
        space: Space,
        from: f32,
        span: f32,
    ) -> f32 {
        let segments = self.points.len() - 1;
        let first = self.segment_at(from);
        let mut best = (f32::INFINITY, from);
        for step in first..if self.is_closed { first + segments + 1 } else { segments } {
            let [(a, start), (b, end)] = self.segment(step % segments);
            let lap = (step / segments) as f32 * self.length();
            let (low, high) = (start.max(from - lap), end.min(from + span - lap));
            if low > high {
                break;
            }
            let way = space.flatten(b - a) / (end - start);
            for position in images([a, b]) {
                let offset = space.flatten(position - a);
                let along = (start + offset.dot(way) / way.length_squared()).max(low).min(high);
                let distance = offset.distance(way * (along - start));
                // Where a path runs back along itself, rounding must not pick the later leg. A point
                // just beyond the best one is on the same leg, and wins if it is any nearer.
                let rounding = 2e-6 * (end + a.abs().max_element() + offset.abs().max_element());
                let is_same_leg = start + lap == best.1;
                if distance < best.0 - if is_same_leg { 0.0 } else { rounding } {
                    best = (distance, along + lap);
                }
            }
        }
        if best.1 > self.length() { best.1 - self.length() } else { best.1 }
    }
}

/// The curve between the middle two of `guides`, as a cubic Hermite segment.
fn spline([a, b, c, d]: [Vec3; 4], t: f32) -> Vec3 {
    let [before, span, after] = [a.distance(b), b.distance(c), c.distance(d)]
        .map(|length| length.max(check::SMALLEST).sqrt());
    let leaving = (c - b) + span * ((b - a) / before - (c - a) / (before + span));
    let arriving = (c - b) + span * ((d - c) / after - (d - b) / (span + after));
    let rest = 1.0 - t;
    b.lerp(c, t * t * (3.0 - 2.0 * t)) + (leaving * rest - arriving * t) * (t * rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_smoothed_polygon_passes_through_its_corners_and_nears_the_circle() {
        let corners: Vec<Vec3> = (0..8)
            .map(|n| glam::Vec2::from_angle(n as f32 * std::f32::consts::FRAC_PI_4).extend(0.0))
            .collect();
        let path = Path::closed(corners.clone()).unwrap().smoothed();
        assert!(
            corners.iter().all(|corner| path.points().any(|point| point.distance(*corner) < 1e-6))
        );
        assert!(
            path.points().all(|point| (point.length() - 1.0).abs() < 0.01),
            "the polygon strays by 0.076"
        );
    }

    #[test]
    fn repeated_points_are_dropped_and_a_single_one_is_refused() {
        let path = Path::open([Vec3::ZERO, Vec3::ZERO, Vec3::X * 2.0]).unwrap();
        assert_eq!([-1.0, 0.5, 9.0].map(|along| path.point_at(along).x), [0.0, 0.5, 2.0]);
        assert!(Path::closed([Vec3::ONE; 3]).is_err() && Path::open([]).is_err());
        assert!(Path::open([Vec3::ZERO, Vec3::NAN]).is_err());
    }
}
