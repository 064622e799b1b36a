//! The triangles of a grid of heights.

use flockwork_core::{SettingError, check};
use glam::Vec3;

/// The vertices and the triangles of [`Shape::terrain`](super::Shape::terrain).
pub(super) fn mesh(
    min: Vec3,
    max: Vec3,
    heights: &[impl AsRef<[f32]>],
) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), SettingError> {
    check::vector("min", min).and(check::vector("max", max))?;
    if max.x <= min.x || max.z <= min.z {
        return Err(SettingError::new("max", "must lie above `min` on X and Z"));
    }
    let (rows, columns) = (heights.len(), heights.first().map_or(0, |row| row.as_ref().len()));
    if rows < 2 || columns < 2 || heights.iter().any(|row| row.as_ref().len() != columns) {
        let problem = "must be two or more rows of one length, which is two or more";
        return Err(SettingError::new("heights", problem));
    }
    let heights = || heights.iter().flat_map(AsRef::as_ref);
    heights().try_for_each(|&height| check::fraction("heights", height))?;
    let places = heights().enumerate().map(|(number, &height)| {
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
    Ok((places.collect(), triangles.collect()))
}
