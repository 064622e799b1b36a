//! The arrays of boids and triangles that stand in for a scenario's files.

use std::collections::HashMap;

use flockwork_loader::front_end::{Arrays, BoidArrays, Mesh};
use glam::Vec3;
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

/// The name of a file, its flat arrays of numbers by key, and for a mesh the indices of its triangles.
#[derive(FromPyObject)]
pub struct Given<'py>(
    String,
    HashMap<String, PyReadonlyArray1<'py, f32>>,
    Option<PyReadonlyArray1<'py, u32>>,
);

impl Given<'_> {
    fn copy(self) -> (String, Arrays) {
        let Self(name, arrays, indices) = self;
        let numbers = |key: &str| arrays.get(key).map_or(Vec::new(), |it| it.as_array().to_vec());
        let vectors =
            |key: &str| Vec::from_iter(numbers(key).chunks_exact(3).map(Vec3::from_slice));
        let copy = match indices {
            Some(indices) => Arrays::Mesh(Mesh {
                vertices: vectors("vertices"),
                triangles: indices.as_array().to_vec().as_chunks().0.to_vec(),
            }),
            None => Arrays::Boids(BoidArrays {
                positions: vectors("positions"),
                velocities: vectors("velocities"),
                goals: vectors("goals"),
                radii: numbers("radii"),
                cruise_speeds: numbers("cruise_speeds"),
            }),
        };
        (name, copy)
    }
}

/// Copies the arrays out of Python's hands.
pub fn copy(files: Vec<Given>) -> Vec<(String, Arrays)> {
    files.into_iter().map(Given::copy).collect()
}
