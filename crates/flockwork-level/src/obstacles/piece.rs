//! The convex pieces that every shape is made of.

use flockwork_core::check::LARGEST;
use flockwork_core::math::TINY;
use flockwork_core::rotation::compose;
use glam::{Quat, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::query::{Ray, RayCast};
use parry3d::shape::{Cuboid, HalfSpace};

use super::capsule;

#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    /// A capsule whose ends are equal is a ball.
    Capsule {
        start: Vec3,
        end: Vec3,
        radius: f32,
    },
    Cuboid {
        center: Vec3,
        half: Vec3,
        rotation: Quat,
    },
    HalfSpace {
        point: Vec3,
        normal: Vec3,
    },
    Triangle {
        corners: [Vec3; 3],
        normal: Vec3,
    },
    /// A rectangle, with the two sides that start at its corner.
    Panel {
        corner: Vec3,
        sides: [Vec3; 2],
        normal: Vec3,
    },
    /// A line across `up`, drawn out endlessly along it.
    Wall {
        ends: [Vec3; 2],
        up: Vec3,
        normal: Vec3,
    },
}

/// The way out of a piece, from some point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap {
    /// The distance to the surface. It is negative inside.
    pub distance: f32,
    /// The unit vector along which the distance grows.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct PieceHit {
    pub distance: f32,
    /// The normal faces the ray.
    pub normal: Vec3,
    /// Whether a triangle or a wall was hit from behind.
    pub is_behind: bool,
}

impl Piece {
    pub fn triangle(corners: [Vec3; 3]) -> Option<Self> {
        let [a, b, c] = corners.map(Vec3::as_dvec3);
        Some(Self::Triangle { corners, normal: (b - a).cross(c - a).try_normalize()?.as_vec3() })
    }

    pub fn wall(ends: [Vec3; 2], up: Vec3) -> Option<Self> {
        let ends = ends.map(|end| end.reject_from_normalized(up));
        Some(Self::Wall { ends, up, normal: (ends[1] - ends[0]).cross(up).try_normalize()? })
    }

    /// This serves the pieces that are a shape by themselves.
    pub fn rotated(self, by: Quat) -> Self {
        match self {
            Self::Capsule { start, end, radius } => {
                Self::Capsule { start: by * start, end: by * end, radius }
            }
            Self::Cuboid { center, half, rotation } => {
                Self::Cuboid { center: by * center, half, rotation: compose(by, rotation) }
            }
            Self::HalfSpace { point, normal } => {
                Self::HalfSpace { point: by * point, normal: by * normal }
            }
            Self::Triangle { .. } | Self::Panel { .. } | Self::Wall { .. } => self,
        }
    }

    /// All the numbers that define it.
    pub fn numbers(&self) -> [f32; 12] {
        let parts = match *self {
            Self::Capsule { start, end, radius } => [start, end, Vec3::splat(radius), Vec3::X],
            Self::Cuboid { center, half, rotation } => {
                [center, half, rotation.xyz(), Vec3::splat(rotation.w)]
            }
            Self::HalfSpace { point, normal } => [point, normal, Vec3::ZERO, Vec3::Y],
            Self::Triangle { corners: [a, b, c], normal } => [a, b, c, normal],
            Self::Panel { corner, sides: [u, v], normal } => [corner, u, v, normal],
            Self::Wall { ends: [a, b], up, normal } => [a, b, up, normal],
        };
        std::array::from_fn(|number| parts[number / 3][number % 3])
    }

    #[inline]
    pub fn bounds(&self) -> Aabb {
        let around =
            |a: Vec3, b: Vec3, margin: Vec3| Aabb::new(a.min(b) - margin, a.max(b) + margin);
        match *self {
            Self::Capsule { start, end, radius } => around(start, end, Vec3::splat(radius)),
            Self::Cuboid { center, half, rotation } => {
                around(center, center, glam::Mat3::from_quat(rotation).abs() * half)
            }
            Self::Triangle { corners: [a, b, c], .. } => {
                Aabb::new(a.min(b).min(c), a.max(b).max(c))
            }
            Self::Panel { corner, sides: [u, v], .. } => Aabb::new(
                corner + u.min(Vec3::ZERO) + v.min(Vec3::ZERO),
                corner + u.max(Vec3::ZERO) + v.max(Vec3::ZERO),
            ),
            Self::Wall { ends: [a, b], up, .. } => around(a, b, up * LARGEST),
            // A floor or a side wall is bounded on its open side.
            Self::HalfSpace { point, normal } => {
                let is_only_axis = normal.abs().cmpeq(Vec3::splat(normal.abs().element_sum()));
                let side = |sign: f32| {
                    let is_open = normal.cmpeq(Vec3::splat(sign)) & is_only_axis;
                    Vec3::select(is_open, point, Vec3::splat(sign * LARGEST))
                };
                Aabb::new(side(-1.0), side(1.0))
            }
        }
    }

    /// Over a face, this gives the face's own normal. One taken from the nearest point would be
    /// noisy beside a large face, and could let a long step through.
    pub fn gap(&self, point: Vec3) -> Gap {
        match *self {
            Self::Capsule { start, end, radius } => {
                let aside = (end - start)
                    .try_normalize()
                    .map_or(Vec3::X, |axis| axis.any_orthonormal_vector());
                let gap = Gap::along(from_line(point, [start, end]), aside);
                Gap { distance: gap.distance - radius, ..gap }
            }
            Self::Cuboid { center, half, rotation } => {
                let local = rotation.inverse() * (point - center);
                let beyond = local.abs() - half;
                let face = Vec3::AXES[beyond.max_position()].copysign(local);
                let gap = Gap::along(beyond.max(Vec3::ZERO).copysign(local), face);
                Gap {
                    distance: gap.distance + beyond.max_element().min(0.0),
                    normal: rotation * gap.normal,
                }
            }
            Self::HalfSpace { point: origin, normal } => {
                Gap { distance: height(point, origin, normal), normal }
            }
            Self::Triangle { corners: [a, b, c], normal } => {
                let edges = [[a, b], [b, c], [c, a]];
                if edges
                    .iter()
                    .all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0)
                {
                    return Gap::over_face(height(point, a, normal), normal);
                }
                let offsets = edges.map(|edge| from_line(point, edge)).into_iter();
                Gap::along(
                    offsets
                        .reduce(|a, b| if b.length_squared() < a.length_squared() { b } else { a })
                        .unwrap_or(normal),
                    normal,
                )
            }
            Self::Panel { corner, sides, normal } => {
                let height = height(point, corner, normal);
                let [u, v] = sides.map(|side| {
                    let share = (point - corner).dot(side) / side.length_squared();
                    side * (share - share.clamp(0.0, 1.0))
                });
                if u + v == Vec3::ZERO {
                    return Gap::over_face(height, normal);
                }
                Gap::along(u + v + normal * height, normal)
            }
            Self::Wall { ends: [a, b], up, normal } => {
                let point = point.reject_from_normalized(up);
                if (point - a).dot(b - a) >= 0.0 && (point - b).dot(a - b) >= 0.0 {
                    return Gap::over_face(height(point, a, normal), normal);
                }
                Gap::along(from_line(point, [a, b]), normal)
            }
        }
    }

    /// A ray that starts inside a solid hits at once, with the way out for its normal.
    pub fn cast(&self, origin: Vec3, direction: Vec3, length: f32) -> Option<PieceHit> {
        let facing = |distance: f32, normal: Vec3| {
            let is_behind = normal.dot(direction) > 0.0;
            PieceHit { distance, normal: if is_behind { -normal } else { normal }, is_behind }
        };
        let from = |center: Vec3| Ray::new(origin - center, direction);
        let distance = match *self {
            Self::Triangle { corners, normal } => {
                // Two triangles compute the side of their shared edge alike, so no ray slips between.
                let [a, b, c] = corners.map(|corner| corner - origin);
                let sides = Vec3::new(
                    a.cross(b).dot(direction),
                    b.cross(c).dot(direction),
                    c.cross(a).dot(direction),
                );
                let distance = a.dot(normal) / direction.dot(normal);
                let is_inside = sides.cmpge(Vec3::ZERO).all() || sides.cmple(Vec3::ZERO).all();
                return (is_inside && (0.0..=length).contains(&distance))
                    .then(|| facing(distance, normal));
            }
            Self::Panel { corner, sides, normal } => {
                let distance = (corner - origin).dot(normal) / direction.dot(normal);
                let offset = origin - corner + direction * distance;
                return ((0.0..=length).contains(&distance) && is_on_panel(offset, sides))
                    .then(|| facing(distance, normal));
            }
            Self::Wall { ends: [a, b], normal, .. } => {
                let distance = (a - origin).dot(normal) / direction.dot(normal);
                let along =
                    (origin + direction * distance - a).dot(b - a) / (b - a).length_squared();
                // The margin closes the crack where two walls meet.
                return ((0.0..=length).contains(&distance)
                    && (-1e-5..=1.0 + 1e-5).contains(&along))
                .then(|| facing(distance, normal));
            }
            Self::Capsule { start, end, radius } => {
                capsule::entry([start, end], radius, origin, direction).filter(|&at| at <= length)
            }
            Self::HalfSpace { point, normal } => {
                HalfSpace::new(normal).cast_local_ray(&from(point), length, true)
            }
            Self::Cuboid { center, half, rotation } => {
                let ray = Ray::new(
                    rotation.inverse() * (origin - center),
                    rotation.inverse() * direction,
                );
                Cuboid::new(half).cast_local_ray(&ray, length, true)
            }
        }?;
        // The point lies just short of the surface, so that a flat box shows the side that was hit.
        Some(PieceHit {
            distance,
            normal: self.gap(origin + direction * (distance * (1.0 - 1e-5))).normal,
            is_behind: false,
        })
    }

    /// Its surface, facing outward. What is endless is cut off at `reach`.
    pub fn triangles(&self, reach: f32) -> Vec<[Vec3; 3]> {
        let quad = |[a, b, c, d]: [Vec3; 4]| vec![[a, b, c], [a, c, d]];
        match *self {
            Self::Triangle { corners, .. } => vec![corners],
            Self::Panel { corner, sides: [u, v], normal } => {
                let [u, v] = if u.cross(v).dot(normal) < 0.0 { [v, u] } else { [u, v] };
                quad([Vec3::ZERO, u, u + v, v].map(|offset| corner + offset))
            }
            Self::Wall { ends: [a, b], up, .. } => {
                quad([a - up * reach, b - up * reach, b + up * reach, a + up * reach])
            }
            Self::HalfSpace { point, normal } => {
                let (u, v) = normal.any_orthonormal_pair();
                quad([u + v, v - u, -u - v, u - v].map(|corner| point + corner * reach))
            }
            Self::Capsule { start, end, radius } => capsule::triangles([start, end], radius),
            Self::Cuboid { center, half, rotation } => {
                let (vertices, indices) = Cuboid::new(half).to_trimesh();
                let corner = |index: u32| center + rotation * vertices[index as usize];
                indices.into_iter().map(|triangle| triangle.map(corner)).collect()
            }
        }
    }
}

/// Whether an `offset` from a panel's corner lies over it. The margin closes the crack where two meet.
#[inline]
pub(super) fn is_on_panel(offset: Vec3, sides: [Vec3; 2]) -> bool {
    sides
        .iter()
        .all(|&side| (-1e-5..=1.0 + 1e-5).contains(&(offset.dot(side) / side.length_squared())))
}

impl Gap {
    fn along(offset: Vec3, otherwise: Vec3) -> Self {
        let distance = offset.length();
        Self { distance, normal: if distance > TINY { offset / distance } else { otherwise } }
    }

    fn over_face(height: f32, normal: Vec3) -> Self {
        Self { distance: height.abs(), normal: if height < 0.0 { -normal } else { normal } }
    }
}

/// This works in double precision, since a corner of a vast face may lie so far off that a body is
/// lost in the rounding.
fn height(point: Vec3, corner: Vec3, normal: Vec3) -> f32 {
    (point.as_dvec3() - corner.as_dvec3()).dot(normal.as_dvec3()) as f32
}

/// The offset to `point` from the nearest point of a line.
fn from_line(point: Vec3, [start, end]: [Vec3; 2]) -> Vec3 {
    let (offset, way) = (point - start, end - start);
    let along = offset.dot(way) / way.length_squared();
    if along >= 1.0 {
        point - end
    } else if along > 0.0 {
        // It is done twice, since on a long line the first leaves an error that tilts the normal.
        (offset - way * along).reject_from(way)
    } else {
        offset
    }
}
