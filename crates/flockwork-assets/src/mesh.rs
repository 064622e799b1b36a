use bevy_mesh::Mesh;
use flockwork::{Obstacle, SettingError, Shape};

/// A solid obstacle with the triangles of `mesh`. Put it on the entity that shows the mesh, and the two share
/// their `Transform`. A closed mesh is solid inside.
///
/// ```
/// # use bevy::prelude::*;
/// let rock = flockwork_assets::obstacle_from_mesh(&Cuboid::new(2.0, 1.0, 3.0).into())?;
/// # Ok::<(), flockwork::SettingError>(())
/// ```
///
/// # Errors
/// If it is made of points or lines, has no triangle, or has left the main world for the renderer.
pub fn obstacle_from_mesh(mesh: &Mesh) -> Result<Obstacle, SettingError> {
    let triangles = mesh
        .triangles()
        .map_err(|error| SettingError::new("mesh", format!("has no triangles to read: {error}")))?;
    let vertices = Vec::from_iter(triangles.flat_map(|triangle| triangle.vertices));
    let triangles = Vec::from_iter(
        (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]),
    );
    Shape::mesh(&vertices, &triangles).map(Obstacle::new)
}
