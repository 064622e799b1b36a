//! The solid obstacles of a planar world, as walls to find routes around.

use flockwork_routes::{Fence, Level, Wall};
use glam::{Vec2, Vec3};

use super::geometry::Geometry;
use super::piece::Piece;
use crate::Space;
use crate::plane::{from_plane, to_plane};

impl Geometry {
    /// The `level` with the solid obstacles in it.
    pub(crate) fn added_to(&self, mut level: Level, space: Space) -> Level {
        for (piece, position) in self.solid_pieces() {
            let place = |point: Vec3| to_plane(space, point + position);
            let mut add =
                |ends: [Vec3; 2], radius| level.walls.push(Wall { ends: ends.map(place), radius });
            match *piece {
                Piece::Capsule { start, end, radius } => add([start, end], radius),
                Piece::Wall { ends, .. } => add(ends, 0.0),
                Piece::Cuboid { center, half, rotation } => {
                    let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0), (1.0, 1.0)]
                        .map(|signs| {
                            center + rotation * (half * from_plane(space, Vec2::from(signs)))
                        });
                    corners.array_windows().for_each(|&ends| add(ends, 0.0));
                }
                Piece::HalfSpace { point, normal } => {
                    level
                        .fences
                        .push(Fence { point: place(point), normal: to_plane(space, normal) });
                }
                // A plane has only the cross-sections of triangles, which are walls.
                Piece::Triangle { .. } => {}
            }
        }
        level
    }
}
