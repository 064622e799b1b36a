use std::collections::HashMap;

use bevy_mesh::{Indices, Mesh, MeshAccessError};
use flockwork::{Obstacle, SettingError, Shape};
use glam::{IVec3, Vec3};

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
    // A flat-shaded mesh lists its vertices in the order of its triangles.
    let mesh = match mesh.try_indices() {
        Err(MeshAccessError::NotFound) => {
            let in_order = Indices::U32((0..mesh.count_vertices() as u32).collect());
            &mesh.clone().with_inserted_indices(in_order)
        }
        _ => mesh,
    };
    let triangles = mesh
        .triangles()
        .map_err(|error| SettingError::new("mesh", format!("has no triangles to read: {error}")))?;
    let mut vertices = Vec::from_iter(triangles.flat_map(|triangle| triangle.vertices));
    weld(&mut vertices);
    let triangles = Vec::from_iter(
        (0..vertices.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]),
    );
    Shape::mesh(&vertices, &triangles).map(Obstacle::new)
}

/// Makes vertices equal that differ only by rounding. Bevy's round shapes have such a seam, which would
/// leave them open.
fn weld(vertices: &mut [Vec3]) {
    let reach = 1e-6 * vertices.iter().map(|vertex| vertex.abs().max_element()).fold(0.0, f32::max);
    let cell = |point: Vec3| (point / (2.0 * reach)).floor().as_ivec3();
    let mut firsts = HashMap::<IVec3, Vec3>::new();
    for vertex in vertices {
        let corners = (0..8).map(|it| IVec3::new(it & 1, it >> 1 & 1, it >> 2));
        let mut near =
            corners.filter_map(|it| firsts.get(&cell(*vertex - reach).saturating_add(it)));
        match near.find(|first| first.abs_diff_eq(*vertex, reach)) {
            Some(&first) => *vertex = first,
            None => _ = firsts.entry(cell(*vertex)).or_insert(*vertex),
        }
    }
}
