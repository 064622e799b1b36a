//! Finding the distance to a path without looking at all its segments.
//!
//! The segments are halved in space again and again. Each part is bounded by a box, which also
//! holds across the seam of a wrapped world, and by a capsule. The capsule hugs a smooth curve much
//! more tightly, so that a point far from a finely drawn path still rules out nearly all of it.

use flockwork::WorldSettings;
use glam::{DVec3, Vec3};

/// A part with no more segments than this is not halved.
const LEAF_SEGMENTS: usize = 16;

type Segment = [Vec3; 2];

/// Some of a path's segments, with their bounds.
#[derive(Debug)]
pub(crate) struct PathIndex {
    /// The middle of the box.
    center: Vec3,
    half_size: DVec3,
    /// The axis of the capsule, from the middle of the box.
    axis: [DVec3; 2],
    radius: f64,
    content: Content,
}

#[derive(Debug)]
enum Content {
    Segments(Vec<Segment>),
    Halves(Box<[PathIndex; 2]>),
}

impl PathIndex {
    pub fn new(points: &[Vec3]) -> Self {
        Self::of(&mut Vec::from_iter(points.array_windows().copied()))
    }

    fn of(segments: &mut [Segment]) -> Self {
        let ends = segments.as_flattened().iter().copied();
        let min = ends.clone().reduce(Vec3::min).unwrap_or_default();
        let max = ends.clone().reduce(Vec3::max).unwrap_or_default();
        let (center, widest) = (min.midpoint(max), (max - min).max_position());
        let local = |point: Vec3| point.as_dvec3() - center.as_dvec3();
        let axis = [min, max].map(|corner| {
            local(ends.clone().find(|end| end[widest] == corner[widest]).unwrap_or(corner))
        });
        let radius = ends.map(|end| distance_to(axis, local(end))).fold(0.0, f64::max);

        let content = if segments.len() <= LEAF_SEGMENTS {
            Content::Segments(segments.to_vec())
        } else {
            let (half, place) = (segments.len() / 2, |[a, b]: &Segment| a[widest] + b[widest]);
            segments.select_nth_unstable_by(half, |a, b| place(a).total_cmp(&place(b)));
            let (low, high) = segments.split_at_mut(half);
            Content::Halves(Box::new([Self::of(low), Self::of(high)]))
        };
        Self { center, half_size: local(max).max(-local(min)), axis, radius, content }
    }

    /// Returns the distance from `position` to the path. In a wrapped world, each segment is
    /// measured from the image of `position` that is nearest to its middle.
    pub fn distance(&self, position: Vec3, world: &WorldSettings) -> f64 {
        self.distance_below(f64::INFINITY, position, world)
    }

    /// Returns the distance to the nearest of these segments, or `least` if that is less.
    fn distance_below(&self, least: f64, position: Vec3, world: &WorldSettings) -> f64 {
        match &self.content {
            Content::Segments(segments) => segments.iter().fold(least, |least, &[start, end]| {
                let offset = world.bounds.offset(world.space, start.midpoint(end), position);
                let half = (end - start).as_dvec3() / 2.0;
                least.min(distance_to([-half, half], offset.as_dvec3()))
            }),
            Content::Halves(halves) => {
                let mut halves =
                    halves.each_ref().map(|half| (half.lower_bound(position, world), half));
                if halves[1].0 < halves[0].0 {
                    halves.reverse();
                }
                halves.into_iter().fold(least, |least, (bound, half)| match bound < least {
                    true => half.distance_below(least, position, world),
                    false => least,
                })
            }
        }
    }

    /// Returns a distance from `position` within which none of these segments lies.
    fn lower_bound(&self, position: Vec3, world: &WorldSettings) -> f64 {
        let offset = world.bounds.offset(world.space, self.center, position).as_dvec3();
        let to_box = (offset.abs() - self.half_size).max(DVec3::ZERO).length();
        // Another image of the position may be nearer to a part that reaches halfway round the world.
        let period = world.bounds.period(world.space).as_dvec3();
        let reaches_round =
            period.cmpgt(DVec3::ZERO) & (offset.abs() + self.half_size).cmpge(period / 2.0);
        if reaches_round.any() {
            to_box
        } else {
            to_box.max(distance_to(self.axis, offset) - self.radius)
        }
    }
}

fn distance_to([start, end]: [DVec3; 2], point: DVec3) -> f64 {
    let (along, offset) = (end - start, point - start);
    let share = offset.dot(along) / along.length_squared().max(f64::MIN_POSITIVE);
    offset.distance(along * share.clamp(0.0, 1.0))
}
