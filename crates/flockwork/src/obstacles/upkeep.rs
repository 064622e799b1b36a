//! Keeping the [`Geometry`] in step with the entities that are obstacles.

use std::sync::Arc;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use glam::Vec3;

use super::Obstacle;
use super::geometry::{Geometry, Pieces, PlacedObstacle, is_finite};
use crate::fault::Faults;
use crate::pose::Placement;
use crate::rotation::{compose, normalized};
use crate::snapshot::{Snapshot, TickContext};
use crate::{FaultKind, Position, Velocity};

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

type Sources<'w, 's> = (Query<'w, 's, Parts<'static>>, Res<'w, Snapshot>, Res<'w, Faults>);

pub(crate) fn update_geometry(sources: Sources, geometry: ResMut<Geometry>) {
    rewind_geometry(In(EntityHashMap::default()), sources, geometry);
}

/// The obstacles that have been `seen` with another position and velocity count with those.
pub(crate) fn rewind_geometry(
    In(seen): In<EntityHashMap<[Vec3; 2]>>,
    (mut obstacles, snapshot, faults): Sources,
    mut geometry: ResMut<Geometry>,
) {
    let TickContext { space, dt, .. } = snapshot.context;
    let mut placed = Vec::new();
    for (entity, (obstacle, placement), position, velocity, mut cached) in &mut obstacles {
        let now = [position.0, velocity.map_or(Vec3::ZERO, |velocity| velocity.0)];
        let [place, velocity] = seen.get(&entity).copied().unwrap_or(now);
        let (position, velocity) =
            (Position(Vec3::select(space.axes(), place, position.0)), space.flatten(velocity));
        let is_placed = normalized(placement.rotation).is_finite()
            && crate::check::vector("", placement.scale).is_ok();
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
