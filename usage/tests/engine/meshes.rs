//! Meshes as modelling tools export them.

use flockwork::steering::Ray;
use flockwork::{Geometry, Random};
use glam::Quat;

use crate::support::*;

/// The faces of a cube from -1 to 1, seen from outside.
const FACES: [[u32; 4]; 6] =
    [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];

/// Whether a boid that starts within a cube of these `faces`, turned and scaled, is put out of it.
fn is_solid(faces: &[[u32; 4]], seed: u64) -> bool {
    let mut random = Random::keyed([seed]);
    let turn = Quat::from_scaled_axis(random.in_ball(Space::Xyz) * 3.0 * seed.min(1) as f32);
    let size = [3.0, 0.02, 500.0][seed as usize % 3];
    let corners: Vec<Vec3> = (0..8)
        .map(|n| {
            turn * (Vec3::from_array([1, 2, 4].map(|bit| (n & bit).min(1) as f32)) * 2.0 - 1.0)
                * size
        })
        .collect();
    let triangles: Vec<[u32; 3]> =
        faces.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let mut sky = Sky::new();
    sky.spawn(Obstacle::new(Shape::mesh(&corners, &triangles).unwrap()));
    let settings = (Body::new(size / 20.0), Motion::default().with_cruise_speed(0.0));
    let boid = sky.spawn((Boid, settings, Position(random.in_ball(Space::Xyz) * size / 2.0))).id();
    sky.run(2);
    (turn.inverse() * sky.position(boid)).abs().max_element() > size
}

#[test]
fn a_closed_mesh_is_solid_with_faces_doubled_or_given_from_both_sides() {
    // Each of these starts from another corner, and so is cut along the other diagonal.
    let shifted = FACES.map(|[a, b, c, d]| [b, c, d, a]);
    let reversed = FACES.map(|[a, b, c, d]| [d, c, b, a]);
    let mirrored = FACES.map(|[a, b, c, d]| [a, d, c, b]);
    let mixed: Vec<_> = (0..6)
        .flat_map(|n| if n % 2 == 0 { [FACES[n], reversed[n]] } else { [reversed[n], FACES[n]] })
        .collect();
    for seed in 0..6 {
        for extra in [
            &[][..],
            &FACES[3..4],
            &shifted[3..4],
            &reversed[1..2],
            &FACES,
            &shifted,
            &reversed,
            &mirrored,
        ] {
            assert!(is_solid(&[&FACES, extra].concat(), seed), "{extra:?}");
        }
        assert!(is_solid(&[reversed, FACES].concat(), seed) && is_solid(&mixed, seed));
        assert!(!is_solid(&[&reversed, &reversed[2..3]].concat(), seed), "a room stays one");
        assert!(!is_solid(&[&FACES[1..], &reversed[1..]].concat(), seed), "an open box stays open");
    }
}

#[test]
fn triangles_that_are_tiny_or_all_but_coincide_are_still_hit() {
    for (size, gap) in [(1.0, 1e-40), (1.0, 3e-39), (1e-20, 1e-39), (1e-38, 1e-38), (1e-44, 1e-44)]
    {
        let corners =
            |n: u32| [Vec3::ZERO, Vec3::X, Vec3::Z].map(|it| it * size + Vec3::Y * gap * n as f32);
        let vertices: Vec<Vec3> = (0..9).flat_map(corners).collect();
        let triangles: Vec<[u32; 3]> = (0..9).map(|n| [3 * n, 3 * n + 1, 3 * n + 2]).collect();
        let mut sky = Sky::new();
        for n in 0..4 {
            let mesh = Obstacle::new(Shape::mesh(&vertices, &triangles).unwrap());
            sky.spawn((mesh, Position(Vec3::Y * gap * n as f32)));
        }
        sky.run(1);
        let geometry = sky.resource::<Geometry>();
        assert_eq!(geometry.distance(Vec3::Y * 2.0, 3.0), Some(2.0), "{size} {gap}");
        let hit = geometry.cast(&Ray::new(Vec3::new(0.2, 2.0, 0.2), Vec3::NEG_Y, 5.0));
        assert_eq!(hit.map(|hit| hit.distance()), (size == 1.0).then_some(2.0));
    }
}
