//! A mesh whose triangles each move in their own way through one tick, and a ball's move among them.

use flockwork_core::Space;
use glam::Vec3;
use parry3d::bounding_volume::{Aabb, BoundingVolume};
use parry3d::partitioning::Bvh;

use super::doubled::Triangle;
use super::hierarchy::{corners, cube, hierarchy};
use super::piece::{Gap, Piece};
use super::section::slice;
use super::slabs::distance_to_box;

/// In one moment a ball and a triangle close in by at most this share of the radius, so the center never crosses.
const CLOSING: f32 = 0.4;
/// A tick is cut into at most this many moments. A mesh that is faster still may pass a ball by.
const MOST_MOMENTS: f32 = 256.0;
/// So many rounds of pushes get a ball out of a crease.
const ROUNDS: usize = 4;

pub(super) struct Deformation {
    faces: Vec<Face>,
    /// Each box covers the whole move of its face.
    tree: Bvh,
    /// The longest move of any corner.
    pub farthest: f32,
}

#[derive(Clone, Copy)]
struct Face {
    start: Triangle,
    /// The move of each corner.
    shifts: [Vec3; 3],
}

impl Face {
    fn at(&self, share: f32) -> Triangle {
        [0, 1, 2].map(|corner| self.start[corner] + self.shifts[corner] * share)
    }

    fn bounds(&self) -> Aabb {
        let points = self.start.into_iter().chain(self.at(1.0));
        points.fold(Aabb::new_invalid(), |all, it| all.merged(&Aabb::new(it, it)))
    }

    fn farthest(&self) -> f32 {
        self.shifts.into_iter().map(Vec3::length).fold(0.0, f32::max)
    }

    /// The way out of the face from `point` at some `share` of the tick, unless it has no area or misses a planar `space`.
    fn gap(&self, point: Vec3, share: f32, space: Space) -> Option<Gap> {
        let piece = match space.is_planar() {
            true => Piece::wall(slice(self.at(share), space.up(), 0.0)?, space.up()),
            false => Piece::triangle(self.at(share)),
        };
        Some(piece?.gap(point))
    }

    /// The whole move of the `point` that lies on the face at some `share` of the tick.
    fn shift_of(&self, point: Vec3, share: f32) -> Vec3 {
        let [a, b, c] = self.at(share).map(|corner| corner - point);
        let areas = Vec3::from([b.cross(c), c.cross(a), a.cross(b)].map(Vec3::length));
        let weights = areas / areas.element_sum().max(f32::MIN_POSITIVE);
        self.shifts[0] * weights.x + self.shifts[1] * weights.y + self.shifts[2] * weights.z
    }
}

impl Deformation {
    /// That from some triangles to as many others, unless they are the same.
    pub fn between(all: impl Iterator<Item = (Triangle, Triangle)>) -> Option<Self> {
        let face = |(start, end): (Triangle, Triangle)| Face {
            start,
            shifts: [0, 1, 2].map(|it| end[it] - start[it]),
        };
        let faces = Vec::from_iter(all.map(face));
        let farthest = faces.iter().map(Face::farthest).fold(0.0, f32::max);
        (farthest > 0.0).then(|| Self {
            tree: hierarchy(faces.iter().map(Face::bounds)),
            faces,
            farthest,
        })
    }

    pub fn bounds(&self) -> Aabb {
        self.tree.root_aabb()
    }

    /// The move of the point of the surface that is nearest to `point` at the start of the tick.
    pub fn shift_at(&self, point: Vec3) -> Vec3 {
        let gap_of = |face: u32| self.faces[face as usize].gap(point, 0.0, Space::Xyz);
        let nearest = self.tree.find_best(
            f32::MAX,
            |node, _| distance_to_box(point, corners(node)),
            |face, _| Some(gap_of(face)?.distance),
        );
        let shift = nearest.and_then(|(face, _)| {
            let gap = gap_of(face)?;
            Some(self.faces[face as usize].shift_of(point - gap.normal * gap.distance, 0.0))
        });
        shift.unwrap_or_default()
    }

    /// Where a ball of this `radius` ends that takes a `step` from `start` in a tick of `dt` seconds, and what is left of
    /// its `velocity`, if the mesh touches it.
    pub fn push(
        &self,
        (start, step, mut velocity): (Vec3, Vec3, Vec3),
        radius: f32,
        (space, dt): (Space, f32),
    ) -> Option<(Vec3, Vec3)> {
        let within = |reach: f32| {
            let bounds = cube(start, radius + step.length() + reach);
            Vec::from_iter(self.tree.intersect_aabb(&bounds).map(|it| &self.faces[it as usize]))
        };
        let nearby = within(0.0).into_iter().map(Face::farthest).reduce(f32::max)?;
        let faces = Vec::from_iter(
            within(2.0 * nearby + radius).into_iter().map(|it| (it, it.bounds().loosened(radius))),
        );
        let fastest = faces.iter().map(|it| it.0.farthest()).fold(0.0, f32::max);
        let moments =
            ((step.length() + fastest) / (CLOSING * radius)).ceil().clamp(1.0, MOST_MOMENTS);

        let (mut position, mut is_touched) = (start, false);
        for share in (1..=moments as u16).map(|moment| f32::from(moment) / moments) {
            position += step / moments;
            for _ in 0..ROUNDS {
                let before = position;
                for (face, bounds) in &faces {
                    let gap = bounds
                        .contains_local_point(position)
                        .then(|| face.gap(position, share, space));
                    if let Some(Gap { distance, normal }) =
                        gap.flatten().filter(|it| it.distance < 0.999 * radius)
                    {
                        let own = face.shift_of(position - normal * distance, share) / dt;
                        position += normal * (radius - distance);
                        velocity -= normal * (velocity - own).dot(normal).min(0.0);
                    }
                }
                if position == before {
                    break;
                }
                is_touched = true;
            }
        }
        is_touched.then_some((position, velocity))
    }
}
