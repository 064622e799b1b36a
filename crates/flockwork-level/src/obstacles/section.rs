//! The cross-sections of shapes, for planar worlds.
//!
//! The section of a tilted capsule is a polygon.

use flockwork_core::Space;
use flockwork_core::rotation::normalized;
use glam::{Quat, Vec3};

use super::piece::Piece;
use super::shape::{Form, Shape};
use super::terrain::Terrain;

/// The shape's pieces, relative to `position` within the space. In a plane they are upright
/// through it, so every normal lies in the plane. Those that together enclose a solid come first.
pub(super) fn pieces_in(
    shape: &Shape,
    rotation: Quat,
    position: Vec3,
    space: Space,
) -> [Vec<Piece>; 2] {
    let (rotation, level) = (normalized(rotation), -position.dot(space.up()));
    if !space.is_planar() {
        return shape.pieces(rotation, space);
    }
    let pieces = match &shape.form {
        Form::Terrain { grid, min, scale } => {
            let plane =
                [Vec3::MIN, Vec3::MAX].map(|far| (space.flatten(far) + space.up() * level).into());
            let mut near = Vec::new();
            if let Some(terrain) = Terrain::new(grid, *min, *scale, rotation) {
                terrain.pieces_in(plane.into(), &mut |&piece| {
                    near.extend(cut(piece, space, level));
                    true
                });
            }
            return [Vec::new(), near];
        }
        _ => shape.pieces(rotation, space),
    };
    let [enclosing, others]: [Vec<Piece>; 2] = pieces
        .map(|pieces| pieces.into_iter().flat_map(|piece| cut(piece, space, level)).collect());
    // A solid that has no exact section has become an outline.
    if shape.is_convex() && others.len() > 1 { [others, enclosing] } else { [enclosing, others] }
}

/// The part of `piece` at `level` along the plane's normal.
fn cut(piece: Piece, space: Space, level: f32) -> Vec<Piece> {
    let up = space.up();
    let height = |point: Vec3| point.dot(up) - level;
    let stadium = |start: Vec3, end: Vec3, radius: f32, height: f32| {
        let radius = (radius * radius - height * height).sqrt();
        (radius > 0.0).then(|| Piece::Capsule {
            start: space.flatten(start),
            end: space.flatten(end),
            radius,
        })
    };
    let exact = match piece {
        Piece::Wall { .. } => Some(piece),
        Piece::Capsule { start, end, radius } if height(start) == height(end) => {
            stadium(start, end, radius, height(start))
        }
        Piece::Capsule { start, end, radius } if space.flatten(start) == space.flatten(end) => {
            let (low, high) = (height(start).min(height(end)), height(start).max(height(end)));
            stadium(start, end, radius, 0_f32.clamp(low, high))
        }
        Piece::Cuboid { center, half, rotation } if (rotation * up).dot(up).abs() > 1.0 - 1e-6 => {
            // Taller than it is wide, so that the way out is never up.
            let tall = space.flatten(half) + up * (2.0 * half.max_element() + 1.0);
            (height(center).abs() <= half.dot(up)).then_some(Piece::Cuboid {
                center: space.flatten(center),
                half: tall,
                rotation,
            })
        }
        // A floor parallel to the plane has no edge in it.
        Piece::HalfSpace { point, normal } => space.flatten(normal).try_normalize().map(|flat| {
            let shift = height(point) * normal.dot(up) / space.flatten(normal).length();
            Piece::HalfSpace { point: space.flatten(point) + flat * shift, normal: flat }
        }),
        _ => {
            let lines =
                piece.triangles(0.0).into_iter().filter_map(|triangle| slice(triangle, up, level));
            return lines.filter_map(|ends| Piece::wall(ends, up)).collect();
        }
    };
    exact.into_iter().collect()
}

/// Where a triangle crosses `level`, running so that a wall along it faces as the triangle does. A
/// corner exactly at the level counts as below, so a house that stands on the plane has walls.
pub(super) fn slice([a, b, c]: [Vec3; 3], up: Vec3, level: f32) -> Option<[Vec3; 2]> {
    let height = |point: Vec3| point.dot(up) - level;
    // From below to above for both triangles that share the edge, so that they agree to the bit.
    let crossing = |below: Vec3, above: Vec3| {
        (height(below) <= 0.0 && height(above) > 0.0)
            .then(|| below.lerp(above, height(below) / (height(below) - height(above))))
    };
    let edges = [[a, b], [b, c], [c, a]];
    Some([
        edges.iter().find_map(|&[from, to]| crossing(to, from))?,
        edges.iter().find_map(|&[from, to]| crossing(from, to))?,
    ])
}
