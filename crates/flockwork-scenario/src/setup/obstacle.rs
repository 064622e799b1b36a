//! An `[obstacles.NAME]` table.

use std::path::{Path, PathBuf};

use bevy_ecs::prelude::*;
use flockwork::{Obstacle, SettingError, Shape, check};
use glam::{Quat, Vec3};
use serde::Deserialize;

use super::scenery::apply_travel;
use crate::document::Cursor;
use crate::{Error, obj};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum ShapeKeys {
    Sphere {
        #[serde(default)]
        center: Vec3,
        radius: f32,
    },
    Box {
        min: Vec3,
        max: Vec3,
    },
    Capsule {
        start: Vec3,
        end: Vec3,
        radius: f32,
    },
    Plane {
        #[serde(default)]
        point: Vec3,
        normal: Vec3,
    },
    Polyline {
        points: Vec<Vec3>,
        #[serde(default)]
        closed: bool,
        height: Option<f32>,
    },
    Mesh {
        file: PathBuf,
        scale: Option<f32>,
        #[serde(default)]
        hollow: bool,
    },
    Terrain {
        min: Vec3,
        max: Vec3,
        heights: Vec<Vec<f32>>,
    },
}

pub(crate) fn apply(
    mut table: Cursor,
    mut entity: EntityWorldMut,
    directory: &Path,
) -> Result<(), Error> {
    apply_travel(&mut table, &mut entity)?;
    let (layers, solid) = (table.take_value("layers")?, table.take_value("solid")?);
    let degrees: [f32; 3] = table.take_value("rotation")?.unwrap_or_default();
    table.check(check::vector("rotation", degrees.into()))?;
    // `libm`, unlike the platform's own trigonometry, gives the same bits everywhere.
    let about = |axis: usize| {
        let (sin, cos) = libm::sincosf(degrees[axis].to_radians() / 2.0);
        Quat::from_vec4((Vec3::AXES[axis] * sin).extend(cos))
    };

    table.entries()?;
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
            let path = directory.join(file);
            let mut mesh = obj::read(&path)
                .map_err(|error| table.get("file").unwrap_or(table.clone()).place(error))?;
            mesh.vertices.iter_mut().for_each(|vertex| *vertex *= scale.unwrap_or(1.0));
            let shape = Shape::mesh(&mesh.vertices, &mesh.triangles);
            let shape = shape.map_err(|error| {
                Error::input(format_args!("its {} {}", error.key(), error.problem())).in_file(&path)
            })?;
            Ok(if hollow { shape.hollow() } else { shape })
        }
    };
    let mut obstacle =
        Obstacle::new(table.check(shape)?).with_rotation(about(2) * about(1) * about(0));
    (obstacle.layers, obstacle.solid) = (layers.unwrap_or(obstacle.layers), solid.unwrap_or(true));
    entity.insert(obstacle);
    Ok(())
}

/// Rows run along Z and their numbers along X. A height of 0 lies at `min`, and one of 1 at `max`.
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
