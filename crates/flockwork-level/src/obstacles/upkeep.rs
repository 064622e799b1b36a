//! Keeping the [`Geometry`] in step with the entities that are obstacles.

use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use flockwork_core::rotation::{compose, normalized};
use flockwork_core::snapshot::{Snapshot, TickContext};
use flockwork_core::{FaultKind, Faults, Placement, Position, SeenMotions, Velocity};
use glam::Vec3;

use super::Obstacle;
use super::geometry::{Geometry, Pieces, PlacedObstacle, is_finite};

/// An obstacle's pieces, with the last change of the obstacle and the placement that they were made for.
#[derive(Component, Clone, Default)]
pub(crate) struct CachedPieces(pub(super) Option<Arc<Pieces>>, Option<(Tick, Placement)>);

type Parts<'a> = (
    Entity,
    (Ref<'a, Obstacle>, &'a Placement),
    &'a Position,
    Option<&'a Velocity>,
    &'a mut CachedPieces,
);

/// Makes the geometry that of the obstacles, with those that move where the last tick saw them.
pub(crate) fn update_geometry(
    mut obstacles: Query<Parts<'static>>,
    (snapshot, seen, faults): (Res<Snapshot>, Res<SeenMotions>, Res<Faults>),
    mut geometry: ResMut<Geometry>,
) {
    let TickContext { space, dt, .. } = snapshot.context;
    let mut placed = Vec::new();
    for (entity, (obstacle, placement), position, velocity, mut cached) in &mut obstacles {
        let now = [position.0, velocity.map_or(Vec3::ZERO, |velocity| velocity.0)];
        let [place, velocity] = seen.get(entity).unwrap_or(now);
        let (position, velocity) =
            (Position(Vec3::select(space.axes(), place, position.0)), space.flatten(velocity));
        let is_placed = normalized(placement.rotation).is_finite()
            && flockwork_core::check::vector("", placement.scale).is_ok();
        if !(is_placed && is_finite(&obstacle, position.0, velocity)) {
            faults.report(Some(entity), FaultKind::NotFinite);
            cached.0 = None;
            continue;
        }
        let outside = position.0 - space.flatten(position.0);
        let version = (obstacle.last_changed(), *placement);
        let has_changed = cached.1.replace(version) != Some(version);
        cached
            .0
            .take_if(|pieces| has_changed || pieces.space != space || pieces.outside != outside);
        let pieces = cached.0.get_or_insert_with(|| {
            let (shape, rotation) = (
                obstacle.shape.scaled(placement.scale),
                compose(placement.rotation, obstacle.rotation),
            );
            Pieces::new(&Obstacle { shape, rotation, ..*obstacle }, outside, space)
        });
        placed.extend(PlacedObstacle::new(entity, &obstacle, pieces, position.0, velocity, dt));
    }
    geometry.update(placed);
}
