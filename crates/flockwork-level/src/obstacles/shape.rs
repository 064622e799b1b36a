use std::sync::Arc;

use flockwork_core::{SettingError, Space, check};
use glam::{Quat, Vec3};

use super::piece::Piece;
use super::{shells, terrain};

/// The form of an [`Obstacle`](super::Obstacle). Clones share their data.
///
/// Each constructor refuses coordinates that are not finite, naming the argument.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct Shape {
    form: Form,
    /// Whether all that lies under it counts as ground, for walkers.
    pub(super) is_terrain: bool,
}

#[derive(Clone, Debug)]
enum Form {
    Convex(Piece),
    Polyline {
        points: Arc<[Vec3]>,
        height: Option<f32>,
    },
    /// The triangles with a solid inside, and the others.
    Mesh([Arc<[[Vec3; 3]]>; 2]),
}

impl Shape {
    fn of(form: Form) -> Self {
        Self { form, is_terrain: false }
    }

    fn convex(piece: Piece) -> Result<Self, SettingError> {
        Ok(Self::of(Form::Convex(piece)))
    }

    /// A solid ball.
    ///
    /// # Errors
    /// If the radius is not positive.
    pub fn sphere(center: Vec3, radius: f32) -> Result<Self, SettingError> {
        check::vector("center", center).and(check::positive("radius", radius))?;
        Self::convex(Piece::Capsule { start: center, end: center, radius })
    }

    /// All that lies within `radius` of the line from `start` to `end`.
    ///
    /// # Errors
    /// If the radius is not positive.
    pub fn capsule(start: Vec3, end: Vec3, radius: f32) -> Result<Self, SettingError> {
        check::vector("start", start)
            .and(check::vector("end", end))
            .and(check::positive("radius", radius))?;
        Self::convex(Piece::Capsule { start, end, radius })
    }

    /// A solid box between two corners. It may be flat.
    ///
    /// # Errors
    /// If `max` lies below `min` on any axis.
    pub fn cuboid(min: Vec3, max: Vec3) -> Result<Self, SettingError> {
        check::vector("min", min).and(check::vector("max", max))?;
        if max.cmplt(min).any() {
            return Err(SettingError::new("max", "must not lie below `min` on any axis"));
        }
        Self::convex(Piece::Cuboid {
            center: min.midpoint(max),
            half: (max - min) / 2.0,
            rotation: Quat::IDENTITY,
        })
    }

    /// An endless plane through `point`, solid on the side away from `normal`.
    ///
    /// # Errors
    /// If the normal is zero.
    pub fn plane(point: Vec3, normal: Vec3) -> Result<Self, SettingError> {
        check::vector("point", point).and(check::vector("normal", normal))?;
        let normal = normal
            .try_normalize()
            .ok_or_else(|| SettingError::new("normal", "must not be zero"))?;
        Self::convex(Piece::HalfSpace { point, normal })
    }

    /// A wall of no thickness along `points`. In 3D it rises `height` above them, or else has no top
    /// or bottom. In a plane, `height` plays no part.
    ///
    /// # Errors
    /// If there are not two points that differ, or the height is not positive.
    pub fn polyline(
        points: impl IntoIterator<Item = Vec3>,
        height: Option<f32>,
    ) -> Result<Self, SettingError> {
        let points: Arc<[Vec3]> = points.into_iter().collect();
        points
            .iter()
            .try_for_each(|&point| check::vector("points", point))
            .and(check::positive("height", height))?;
        if points.array_windows().all(|[a, b]| a == b) {
            return Err(SettingError::new("points", "must hold at least two that differ"));
        }
        Ok(Self::of(Form::Polyline { points, height }))
    }

    /// Triangles, of which those without area are dropped. Both sides of each are hard. Each closed part
    /// that faces outward is also solid inside, even where parts overlap, unless the mesh is made
    /// [`hollow`](Self::hollow).
    ///
    /// # Errors
    /// If an index is out of range, or no triangle has any area.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, SettingError> {
        let corners = check::triangles(vertices, triangles)?;
        let mut parts = shells::closed_and_open(&corners);
        parts
            .iter_mut()
            .for_each(|part| part.retain(|&corners| Piece::triangle(corners).is_some()));
        if parts.iter().all(Vec::is_empty) {
            return Err(SettingError::new("triangles", "must include one with some area"));
        }
        Ok(Self::of(Form::Mesh(parts.map(Into::into))))
    }

    /// A grid of triangles between two corners. The rows of `heights` follow each other along Z, and their
    /// numbers along X. A height of 0 lies at `min`, and one of 1 at `max`. To a walker, all that lies under
    /// it is ground.
    ///
    /// # Errors
    /// If there are not two rows of one length, which is two or more, or a height is not from 0 to 1.
    pub fn terrain(
        min: Vec3,
        max: Vec3,
        heights: &[impl AsRef<[f32]>],
    ) -> Result<Self, SettingError> {
        let (vertices, triangles) = terrain::mesh(min, max, heights)?;
        Ok(Self { is_terrain: true, ..Self::mesh(&vertices, &triangles)? })
    }

    /// Lets boids live inside a closed mesh, such as a room or a cave.
    #[must_use]
    pub fn hollow(self) -> Self {
        let Form::Mesh(parts) = &self.form else { return self };
        Self::of(Form::Mesh([Arc::default(), parts.concat().into()]))
    }

    /// How many triangles of a mesh have a solid inside, and how many do not.
    pub fn triangle_counts(&self) -> Option<[usize; 2]> {
        let Form::Mesh(parts) = &self.form else { return None };
        Some(parts.each_ref().map(|part| part.len()))
    }

    /// The shape, stretched along its own axes. What is round stays round, at the largest factor.
    pub(super) fn scaled(&self, scale: Vec3) -> Self {
        let form = match &self.form {
            _ if scale == Vec3::ONE => self.form.clone(),
            &Form::Convex(Piece::Capsule { start, end, radius }) => {
                let radius = (radius * scale.abs().max_element()).max(check::SMALLEST);
                Form::Convex(Piece::Capsule { start: start * scale, end: end * scale, radius })
            }
            &Form::Convex(Piece::Cuboid { center, half, rotation }) => {
                Form::Convex(Piece::Cuboid {
                    center: center * scale,
                    half: half * scale.abs(),
                    rotation,
                })
            }
            &Form::Convex(Piece::HalfSpace { point, normal }) => {
                let normal = (normal / scale).normalize_or(normal);
                Form::Convex(Piece::HalfSpace { point: point * scale, normal })
            }
            Form::Convex(_) => self.form.clone(),
            Form::Polyline { points, height } => Form::Polyline {
                points: points.iter().map(|&point| point * scale).collect(),
                height: height.map(|height| height * scale.y),
            },
            Form::Mesh(parts) => {
                // A mirror would turn the faces inward.
                let order = if scale.element_product() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
                Form::Mesh(parts.each_ref().map(|triangles| {
                    triangles.iter().map(|corners| order.map(|at| corners[at] * scale)).collect()
                }))
            }
        };
        Self { form, is_terrain: self.is_terrain }
    }

    pub(super) fn is_convex(&self) -> bool {
        matches!(self.form, Form::Convex(_))
    }

    /// The convex pieces, turned: those that together enclose a solid, and the others. Walls are
    /// upright in `space`.
    pub(super) fn pieces(&self, rotation: Quat, space: Space) -> [Vec<Piece>; 2] {
        match &self.form {
            Form::Convex(piece) => [Vec::new(), vec![piece.rotated(rotation)]],
            Form::Mesh(parts) => parts.each_ref().map(|triangles| {
                triangles
                    .iter()
                    .filter_map(|corners| Piece::triangle(corners.map(|corner| rotation * corner)))
                    .collect()
            }),
            Form::Polyline { points, height } => {
                let lines =
                    points.array_windows().map(|ends: &[Vec3; 2]| ends.map(|end| rotation * end));
                let walls = match height
                    .filter(|_| !space.is_planar())
                    .map(|height| rotation * Vec3::Y * height)
                {
                    Some(up) => lines
                        .flat_map(|[a, b]| [[a, b, b + up], [a, b + up, a + up]])
                        .filter_map(Piece::triangle)
                        .collect(),
                    None => lines.filter_map(|ends| Piece::wall(ends, space.up())).collect(),
                };
                [Vec::new(), walls]
            }
        }
    }
}
