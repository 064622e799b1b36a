//! One obstacle at its place in the world.

use std::sync::Arc;

use bevy_ecs::entity::Entity;
use flockwork_core::Random;
use flockwork_core::steering::{Hit, Layers};
use glam::{Vec3, Vec3A};
use parry3d::bounding_volume::{Aabb, BoundingVolume};

use super::Obstacle;
use super::piece::{Gap, Piece, PieceHit};
use super::pieces::Pieces;
use super::slabs::{Corners, Slabs, overlap};
use super::stir::Stir;

#[derive(Clone)]
pub(super) struct PlacedObstacle {
    pub entity: Entity,
    pub pieces: Arc<Pieces>,
    pub position: Vec3,
    pub velocity: Vec3,
    pub stir: Option<Arc<Stir>>,
    /// The box covers the whole of this tick's move.
    pub bounds: Aabb,
    pub layers: Layers,
    pub is_solid: bool,
    /// A number for its shape and its position.
    pub fingerprint: u64,
}

impl PlacedObstacle {
    #[inline(always)]
    pub fn meets(&self, bounds: &Aabb) -> bool {
        overlap(
            (self.bounds.mins.into(), self.bounds.maxs.into()),
            (bounds.mins.into(), bounds.maxs.into()),
        )
    }

    #[inline]
    pub fn hit(&self, distance: f32, normal: Vec3) -> Hit {
        let hit = Hit::new(distance, normal).with_entity(self.entity);
        hit.with_passable(!self.is_solid)
    }

    pub fn new(
        entity: Entity,
        obstacle: &Obstacle,
        pieces: &Arc<Pieces>,
        position: Vec3,
        (velocity, stir): (Vec3, Option<Stir>),
        dt: f32,
    ) -> Self {
        let position = pieces.space.flatten(position);
        let start = stir.as_ref().map_or(pieces.bounds, |it| it.bounds).translated(position);
        // Adding zero turns a negative zero into a positive one.
        let place = position.to_array().map(|it| (it + 0.0).to_bits().into());
        Self {
            fingerprint: Random::keyed(place.into_iter().chain([pieces.fingerprint])).bits(),
            entity,
            pieces: pieces.clone(),
            position,
            velocity,
            stir: stir.map(Arc::new),
            bounds: start.merged(&start.translated(velocity * dt)),
            layers: obstacle.layers,
            is_solid: obstacle.solid,
        }
    }

    /// Whether a point can be inside it without being near any piece.
    pub fn encloses(&self) -> bool {
        self.pieces.encloses()
    }

    /// Calls `visit` with each piece whose box reaches into `bounds`, and that box in the world,
    /// until it returns false. Returns whether it never did.
    #[inline]
    pub fn pieces_in(&self, bounds: &Aabb, mut visit: impl FnMut(&Piece, Corners) -> bool) -> bool {
        let position = Vec3A::from(self.position);
        self.pieces.each_in(self.local(bounds), |piece, (low, high)| {
            visit(piece, (low + position, high + position))
        })
    }

    /// A box of the world, relative to its position.
    #[inline(always)]
    pub fn local(&self, bounds: &Aabb) -> Corners {
        ((bounds.mins - self.position).into(), (bounds.maxs - self.position).into())
    }

    /// Calls `visit` for each piece within `reach` of `point`.
    pub fn gaps(&self, point: Vec3, reach: f32, visit: impl FnMut(Gap)) {
        self.pieces.gaps(point - self.position, reach, visit);
    }

    pub fn cast(&self, origin: Vec3, slabs: &Slabs, length: f32) -> Option<PieceHit> {
        self.pieces.cast(origin - self.position, slabs, length)
    }

    /// Whether the straight line between two points meets the surface.
    pub fn lies_between(&self, from: Vec3, to: Vec3) -> bool {
        let (direction, length) = (to - from).normalize_and_length();
        self.cast(from, &Slabs::new(direction), length).is_some()
    }

    /// The way out of the obstacle, if `point` is inside it.
    pub fn way_out(&self, point: Vec3) -> Option<Gap> {
        self.pieces.way_out(point - self.position)
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.pieces.contains(point - self.position)
    }
}
