use std::sync::Arc;

use flockwork_core::plane::{from_plane, plane_of};
use flockwork_core::{SettingError, Space, check};
use glam::{Quat, UVec2, Vec2, Vec3};

use super::grid::Grid;
use super::height_grid::{HeightGrid, uneven_rows};
use super::piece::Piece;
use super::sequence::Sequence;
use super::terrain::Terrain;
use super::tile_grid::{LONGEST_SIDE, TileGrid};
use super::tiles::{Layout, Tiles};
use super::{floor_plan, shells};

/// The form of an [`Obstacle`](super::Obstacle). Clones share their data.
///
/// Each constructor refuses coordinates that are not finite, naming the argument.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct Shape {
    pub(super) form: Form,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Convex(Piece),
    Polyline {
        points: Arc<[Vec3]>,
        height: Option<f32>,
    },
    /// The triangles with a solid inside, and the others.
    Mesh([Arc<[[Vec3; 3]]>; 2]),
    /// A mesh that deforms. Where the time is not known, it counts as its first frame.
    Sequence {
        sequence: Arc<Sequence>,
        scale: Vec3,
        is_looped: bool,
        is_hollow: bool,
    },
    Terrain {
        grid: Arc<HeightGrid>,
        min: Vec3,
        scale: Vec3,
    },
    Tiles {
        grid: TileGrid,
        layout: Layout,
    },
    /// Each wall has the floor on its left.
    Floor {
        walls: Arc<[[Vec2; 2]]>,
        scale: Vec3,
    },
}

impl Shape {
    /// The most [`tiles`](Self::tiles) along a side.
    pub const MOST_TILES: usize = LONGEST_SIDE;

    fn of(form: Form) -> Self {
        Self { form }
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
        check::corners(min, max)?;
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
        check::vectors("points", points.iter()).and(check::positive("height", height))?;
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

    /// A [`mesh`](Self::mesh) that deforms, and that nothing passes through. Its vertices move in straight lines through
    /// those of the `frames`, at `fps` frames in a simulated second from time 0. It keeps the last, unless it is [`looped`](Self::looped).
    ///
    /// # Errors
    /// As for `mesh`, and if the frames differ in length or `fps` is not positive.
    pub fn sequence(
        frames: Vec<Vec<Vec3>>,
        triangles: &[[u32; 3]],
        fps: f32,
    ) -> Result<Self, SettingError> {
        let sequence = Sequence::new(frames, triangles, fps)?.into();
        let shape = Self::of(Form::Sequence {
            sequence,
            scale: Vec3::ONE,
            is_looped: false,
            is_hollow: false,
        });
        if shape.pieces(Quat::IDENTITY, Space::Xyz).iter().all(Vec::is_empty) {
            return Err(SettingError::new("triangles", "must include one with some area"));
        }
        Ok(shape)
    }

    /// Chooses whether a [`sequence`](Self::sequence) leads from its last frame back to its first, and starts over.
    #[must_use]
    pub fn looped(mut self, loops: bool) -> Self {
        if let Form::Sequence { is_looped, .. } = &mut self.form {
            *is_looped = loops;
        }
        self
    }

    /// For a [`sequence`](Self::sequence), how many of its frames lie before this simulated `time`.
    pub fn frame_at(&self, time: f64) -> Option<f64> {
        let Form::Sequence { sequence, is_looped, .. } = &self.form else { return None };
        Some(sequence.frame_at(time, *is_looped))
    }

    /// The shape as it is at this simulated `time`, which for a [`sequence`](Self::sequence) is a plain mesh.
    #[must_use]
    pub fn at(&self, time: f64) -> Self {
        let Form::Sequence { sequence, scale, is_looped, is_hollow } = &self.form else {
            return self.clone();
        };
        let parts = sequence.triangles_at(sequence.frame_at(time, *is_looped));
        let mesh = Self::of(Form::Mesh(parts.map(Into::into))).scaled(*scale);
        if *is_hollow { mesh.hollow() } else { mesh }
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
        let rows = heights.iter().map(AsRef::as_ref);
        let columns = rows.clone().next().map_or(0, <[f32]>::len);
        if rows.clone().any(|row| row.len() != columns) {
            return Err(uneven_rows());
        }
        Self::terrain_from_vec(min, max, columns, Vec::from_iter(rows).concat())
    }

    /// A [`terrain`](Self::terrain) whose rows, of `columns` numbers each, follow each other in one list. It
    /// keeps the list, and adds a byte for each height.
    ///
    /// # Errors
    /// As for `terrain`.
    pub fn terrain_from_vec(
        min: Vec3,
        max: Vec3,
        columns: usize,
        heights: Vec<f32>,
    ) -> Result<Self, SettingError> {
        let grid = HeightGrid::new(min, max, columns, heights)?.into();
        Ok(Self::of(Form::Terrain { grid, min, scale: Vec3::ONE }))
    }

    /// Square tiles that are `tile` wide, of which each `#` is a solid wall. The first row starts at `min` and
    /// runs along X. The others follow along Z, or along Y in the plane `xy`. In 3D the walls rise `height`
    /// above `min`, or else have no top or bottom.
    ///
    /// ```
    /// # use flockwork::prelude::*;
    /// # use glam::Vec3;
    /// let mut room = Shape::tiles(Vec3::ZERO, 2.0, None, &["####", "#..#", "####"])?;
    /// room.set_tile(3, 1, false)?;
    /// assert_eq!(room.is_wall(3, 1), Some(false));
    /// # Ok::<(), flockwork::SettingError>(())
    /// ```
    ///
    /// # Errors
    /// If the rows differ in length, if there are no tiles or more than [`MOST_TILES`](Self::MOST_TILES) along a
    /// side, or if `tile` or `height` is not positive.
    pub fn tiles(
        min: Vec3,
        tile: f32,
        height: Option<f32>,
        rows: &[impl AsRef<str>],
    ) -> Result<Self, SettingError> {
        let mut lengths = rows.iter().map(|row| row.as_ref().chars().count());
        let columns = lengths.next().unwrap_or(0);
        if let Some((length, number)) = lengths.zip(2..).find(|&(length, _)| length != columns) {
            let problem = format!(
                "must be of one length, but the first has {columns} tiles and number {number} has {length}"
            );
            return Err(SettingError::new("rows", problem));
        }
        let mut letters = rows.iter().flat_map(|row| row.as_ref().chars());
        Self::tiles_from_fn(min, tile, height, [columns, rows.len()], |_, _| {
            letters.next() == Some('#')
        })
    }

    /// [`tiles`](Self::tiles) in so many columns and rows. `is_wall` gets each column and row, row by row.
    ///
    /// # Errors
    /// As for `tiles`.
    pub fn tiles_from_fn(
        min: Vec3,
        tile: f32,
        height: Option<f32>,
        counts: [usize; 2],
        is_wall: impl FnMut(usize, usize) -> bool,
    ) -> Result<Self, SettingError> {
        check::vector("min", min)
            .and(check::positive("tile", tile))
            .and(check::positive("height", height))?;
        let layout = Layout { min, tile: Vec3::splat(tile), height };
        Ok(Self::of(Form::Tiles { grid: TileGrid::new(counts, is_wall)?, layout }))
    }

    /// Whether a tile is a wall, if there is one in this column and row. Both count from 0.
    pub fn is_wall(&self, column: usize, row: usize) -> Option<bool> {
        let Form::Tiles { grid, .. } = &self.form else { return None };
        let tile = UVec2::new(column.try_into().ok()?, row.try_into().ok()?);
        tile.cmplt(grid.counts).all().then(|| grid.is_wall(tile))
    }

    /// Makes one tile a wall, or opens it. This is cheap, and clones of the shape stay as they were.
    ///
    /// # Errors
    /// If the shape has no tile in this column and row.
    pub fn set_tile(
        &mut self,
        column: usize,
        row: usize,
        is_wall: bool,
    ) -> Result<(), SettingError> {
        match (self.is_wall(column, row), &mut self.form) {
            (Some(was_wall), Form::Tiles { grid, .. }) => {
                if was_wall != is_wall {
                    grid.flip(UVec2::new(column as u32, row as u32));
                }
                Ok(())
            }
            _ => Err(SettingError::new(
                "shape",
                format!("has no tile in column {column} of row {row}"),
            )),
        }
    }

    /// The plan of a floor, outside which all is solid. Each polygon is its outer ring and then its holes,
    /// which may run either way round. Polygons that touch or overlap join. A corner's second coordinate is
    /// Z, or Y in the plane `xy`. In 3D it has a ground at height 0, and walls without a top.
    ///
    /// # Errors
    /// If the polygons enclose no area, or have more than 100,000 corners.
    pub fn floor(polygons: &[Vec<Vec<Vec2>>]) -> Result<Self, SettingError> {
        Ok(Self::of(Form::Floor { walls: floor_plan::walls(polygons)?.into(), scale: Vec3::ONE }))
    }

    /// Lets boids live inside a closed mesh, such as a room or a cave.
    #[must_use]
    pub fn hollow(mut self) -> Self {
        if let Form::Sequence { is_hollow, .. } = &mut self.form {
            *is_hollow = true;
        }
        let Form::Mesh(parts) = &self.form else { return self };
        Self::of(Form::Mesh([Arc::default(), parts.concat().into()]))
    }

    /// How many triangles of a mesh have a solid inside, and how many do not.
    pub fn triangle_counts(&self) -> Option<[usize; 2]> {
        let Form::Mesh(parts) = self.at(0.0).form else { return None };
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
            &Form::Sequence { ref sequence, scale: own, is_looped, is_hollow } => Form::Sequence {
                sequence: sequence.clone(),
                scale: own * scale,
                is_looped,
                is_hollow,
            },
            Form::Terrain { grid, min, scale: own } => {
                Form::Terrain { grid: grid.clone(), min: *min, scale: own * scale }
            }
            Form::Tiles { grid, layout: Layout { min, tile, height } } => Form::Tiles {
                grid: grid.clone(),
                layout: Layout {
                    min: min * scale,
                    tile: tile * scale,
                    height: height.map(|it| it * scale.y),
                },
            },
            Form::Floor { walls, scale: own } => {
                Form::Floor { walls: walls.clone(), scale: own * scale }
            }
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
        Self { form }
    }

    pub(super) fn is_convex(&self) -> bool {
        matches!(self.form, Form::Convex(_))
    }

    /// The convex pieces, turned: those that together enclose a solid, and the others. Walls are
    /// upright in `space`. Those of a grid are only fit for drawing.
    pub(super) fn pieces(&self, rotation: Quat, space: Space) -> [Vec<Piece>; 2] {
        match &self.form {
            Form::Convex(piece) => [Vec::new(), vec![piece.rotated(rotation)]],
            Form::Sequence { .. } => self.at(0.0).pieces(rotation, space),
            Form::Mesh(parts) => parts.each_ref().map(|triangles| {
                triangles
                    .iter()
                    .filter_map(|corners| Piece::triangle(corners.map(|corner| rotation * corner)))
                    .collect()
            }),
            Form::Terrain { grid, min, scale } => {
                let terrain = Terrain::new(grid, *min, *scale, rotation);
                [Vec::new(), terrain.map(|it| it.drawn()).unwrap_or_default()]
            }
            Form::Tiles { grid, layout } => {
                let mut faces = Vec::new();
                if let Some(tiles) = Tiles::new(grid, layout.drawn(), rotation, space)
                    && let Some(all) = tiles.span(tiles.bounds())
                {
                    tiles.faces(all, &mut |face| {
                        faces.push(*face);
                        true
                    });
                }
                [faces, Vec::new()]
            }
            Form::Floor { walls, scale } => {
                let place = |corner: Vec2| rotation * (from_plane(plane_of(space), corner) * scale);
                // A wall has its front on its left in some planes and mirrors, and on its right in others.
                let is_left = place(Vec2::X).cross(space.up()).dot(place(Vec2::Y)) > 0.0;
                let walls = walls.iter().map(|&[a, b]| if is_left { [a, b] } else { [b, a] });
                let ground = Piece::HalfSpace { point: Vec3::ZERO, normal: Vec3::Y };
                [
                    walls.filter_map(|ends| Piece::wall(ends.map(place), space.up())).collect(),
                    Vec::from_iter((!space.is_planar()).then_some(ground)),
                ]
            }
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
