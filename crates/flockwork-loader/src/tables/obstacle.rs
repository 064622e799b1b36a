//! An `[obstacles.NAME]` table.

use bevy_ecs::prelude::*;
use flockwork::internal::compose;
use flockwork::steering::Layers;
use flockwork::{Obstacle, Position, SettingError, Shape, check};
use glam::{Quat, Vec3};
use schemars::JsonSchema;
use serde::Deserialize;

use super::scenery::apply_placement;
use crate::document::Cursor;
use crate::error::Error;
use crate::files::{Files, extension};
use crate::schema_builder::Vector;
use crate::{limits, obj};

/// A generous estimate of the bytes that one triangle of a mesh takes, with its part of the
/// bounding volume hierarchy.
const BYTES_PER_TRIANGLE: u64 = 600;

/// The keys that can change without a change of shape.
pub(crate) const POSE_KEYS: [&str; 8] =
    ["position", "keyframes", "loop", "path", "speed", "rotation", "layers", "solid"];

#[derive(Deserialize, JsonSchema)]
pub(crate) struct PoseKeys {
    /// About X, then Y, then Z, in degrees.
    #[serde(default)]
    rotation: [f32; 3],
    /// Which rays see it. Layer 0 by default.
    layers: Option<Layers>,
    /// Whether boids are stopped by it, and not just steered.
    #[schemars(extend("default" = true))]
    solid: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename = "flockwork::Shape", rename_all = "kebab-case")]
pub(crate) enum ShapeKeys {
    /// A ball.
    Sphere {
        #[serde(default)]
        #[schemars(with = "Vector")]
        center: Vec3,
        radius: f32,
    },
    /// A box between two corners.
    Box {
        #[schemars(with = "Vector")]
        min: Vec3,
        #[schemars(with = "Vector")]
        max: Vec3,
    },
    /// All that lies within a radius of a line.
    Capsule {
        #[schemars(with = "Vector")]
        start: Vec3,
        #[schemars(with = "Vector")]
        end: Vec3,
        radius: f32,
    },
    /// All that lies behind a plane.
    Plane {
        #[serde(default)]
        #[schemars(with = "Vector")]
        point: Vec3,
        #[schemars(with = "Vector")]
        normal: Vec3,
    },
    /// A wall of no thickness.
    Polyline {
        #[schemars(with = "Vec<Vector>")]
        points: Vec<Vec3>,
        #[serde(default)]
        closed: bool,
        height: Option<f32>,
    },
    /// The faces of an OBJ file.
    Mesh {
        file: String,
        #[schemars(extend("default" = 1))]
        scale: Option<f32>,
        #[serde(default)]
        hollow: bool,
    },
    /// A grid of heights from 0, at `min`, to 1, at `max`.
    Terrain {
        #[schemars(with = "Vector")]
        min: Vec3,
        #[schemars(with = "Vector")]
        max: Vec3,
        heights: Vec<Vec<f32>>,
    },
}

/// Makes `entity` the obstacle that `table` describes. `keeps_shape` promises that only the
/// [`POSE_KEYS`] have changed, so that an existing shape need not be read again.
pub(crate) fn apply(
    mut table: Cursor,
    mut entity: EntityWorldMut,
    files: &mut Files,
    keeps_shape: bool,
) -> Result<(), Error> {
    apply_placement(&mut table, &mut entity)?;
    let pose: PoseKeys = table.take_fields()?;
    table.check(check::vector("rotation", pose.rotation.into()))?;
    // `libm`, unlike the platform's own trigonometry, gives the same bits everywhere.
    let about = |axis: usize| {
        let (sin, cos) = libm::sincosf(pose.rotation[axis].to_radians() / 2.0);
        Quat::from_vec4((Vec3::AXES[axis] * sin).extend(cos))
    };
    let (rotation, layers) =
        (compose(compose(about(2), about(1)), about(0)), pose.layers.unwrap_or(Layers::only([0])));
    let solid = pose.solid.unwrap_or(true);

    let shape = match entity.get::<Obstacle>().filter(|_| keeps_shape) {
        // Writing the component would rebuild its bounding volume hierarchy.
        Some(old) if (old.rotation, old.layers, old.solid) == (rotation, layers, solid) => {
            return Ok(());
        }
        Some(old) => old.shape.clone(),
        None => read_shape(&table, files)?,
    };
    entity
        .insert(Obstacle::new(shape).with_rotation(rotation).with_layers(layers).with_solid(solid));
    Ok(())
}

fn read_shape(table: &Cursor, files: &mut Files) -> Result<Shape, Error> {
    let shape = match table.read()? {
        ShapeKeys::Sphere { center, radius } => Shape::sphere(center, radius),
        ShapeKeys::Box { min, max } => Shape::cuboid(min, max),
        ShapeKeys::Capsule { start, end, radius } => Shape::capsule(start, end, radius),
        ShapeKeys::Plane { point, normal } => Shape::plane(point, normal),
        ShapeKeys::Polyline { points, closed, height } => {
            Shape::polyline(points.iter().chain(points.first().filter(|_| closed)).copied(), height)
        }
        ShapeKeys::Terrain { min, max, heights } => terrain(min, max, &heights),
        ShapeKeys::Mesh { file, scale, hollow } => {
            table.check(check::positive("scale", scale))?;
            let path = files.path(&file);
            let advise = |error: Error| match &extension(&path)[..] {
                "fbx" | "glb" | "gltf" | "blend" | "stl" | "ply" | "usd" | "usdc" | "mtl" => {
                    error.with_help("export the model as OBJ")
                }
                _ => error,
            };
            let text = files
                .read_and_keep(&file)
                .map_err(|error| table.nearest(&["file"]).place(advise(error)))?;
            let mut mesh = obj::read(&path, &text).map_err(advise)?;
            let count = mesh.triangles.len() as u64;
            limits::check_memory(format_args!("{count} triangles"), count * BYTES_PER_TRIANGLE)
                .map_err(|error| error.in_file(&path))?;
            mesh.vertices.iter_mut().for_each(|vertex| *vertex *= scale.unwrap_or(1.0));
            let shape = Shape::mesh(&mesh.vertices, &mesh.triangles);
            let shape = shape.map_err(|error| {
                Error::input(format_args!("its {} {}", error.key(), error.problem())).in_file(&path)
            })?;
            Ok(if hollow { shape.hollow() } else { shape })
        }
    };
    table.check(shape)
}

/// Describes a mesh's size and whether it is solid, since a wrong scale or a hole is hard to see
/// otherwise.
pub(crate) fn describe_mesh(name: &str, entity: EntityRef) -> Option<String> {
    let obstacle: &Obstacle = entity.get()?;
    let corners = obstacle.triangles(entity.get::<Position>()?.0, 0.0).into_flattened();
    let [min, max] = [Vec3::min, Vec3::max].map(|pick| corners.iter().copied().reduce(pick));
    let inside = match obstacle.shape.triangle_counts()? {
        [all, 0] => format!("its {all} triangles are solid inside"),
        [solid, open] => format!(
            "{open} of its {} triangles are not solid inside: their parts have holes, face inward or are `hollow`",
            solid + open
        ),
    };
    Some(format!("the mesh `{name}` spans {} to {}, and {inside}", min?, max?))
}

/// Makes a mesh from a grid of heights. The rows follow each other along Z, and the numbers of a
/// row along X. A height of 0 lies at `min`, and a height of 1 at `max`.
fn terrain(min: Vec3, max: Vec3, heights: &[Vec<f32>]) -> Result<Shape, SettingError> {
    check::vector("min", min).and(check::vector("max", max))?;
    if max.x <= min.x || max.z <= min.z {
        return Err(SettingError::new("max", "must lie above `min` on X and Z"));
    }
    let (rows, columns) = (heights.len(), heights.first().map_or(0, Vec::len));
    if rows < 2 || columns < 2 || heights.iter().any(|row| row.len() != columns) {
        return Err(SettingError::new(
            "heights",
            "must be two or more rows of one length, which is two or more",
        ));
    }
    heights.iter().flatten().try_for_each(|&height| check::fraction("heights", height))?;
    let places = heights.iter().flatten().enumerate().map(|(number, &height)| {
        let across = Vec3::new(
            (number % columns) as f32 / (columns - 1) as f32,
            height,
            (number / columns) as f32 / (rows - 1) as f32,
        );
        min + (max - min) * across
    });
    let cells = (0..(rows - 1) * columns).filter(|cell| cell % columns < columns - 1);
    let triangles = cells.flat_map(|cell| {
        [[0, columns, 1], [1, columns, columns + 1]]
            .map(|triangle| triangle.map(|corner| (cell + corner) as u32))
    });
    Shape::mesh(&places.collect::<Vec<_>>(), &triangles.collect::<Vec<_>>())
}
