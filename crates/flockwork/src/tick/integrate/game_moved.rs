//! The boids that the game moves.

use bevy_ecs::prelude::*;
use glam::Vec3;

use super::contacts::Ball;
use crate::ground::level_heading;
use crate::prelude::*;
use crate::snapshot::{Kinematics, Snapshot};

type GameMovedData<'a> = (
    (Entity, &'a BoidId, &'a Position, &'a Velocity),
    (&'a mut Heading, &'a mut DesiredVelocity),
    (Has<Unsteered>, Has<Stunned>),
);
pub(super) type GameMoved<'w, 's> =
    Query<'w, 's, GameMovedData<'static>, (With<Boid>, Or<(With<Unsteered>, With<SteerOnly>)>)>;

/// Writes the desired velocity and the heading of each boid, and adds the solid ones to `bodies`.
pub(super) fn write_desires(boids: &mut GameMoved, snapshot: &Snapshot, bodies: &mut Vec<Ball>) {
    for (
        (entity, id, position, velocity),
        (mut heading, mut desired),
        (is_unsteered, is_stunned),
    ) in boids
    {
        if let Some((wish, settings)) = snapshot.steered(entity)
            && let Some(state) =
                Kinematics::read(*position, *velocity, *heading, id, &snapshot.context)
        {
            // A body that a physics engine holds at rest still trembles.
            let velocity = settings.space().flatten(state.velocity());
            let is_moving = velocity.length() > 1e-2 * settings.typical_speed();
            heading.0 = if is_moving { velocity.normalize() } else { state.heading() };
            if settings.walks() {
                heading.0 = level_heading(heading.0);
            }
            desired.0 = if is_unsteered || is_stunned { Vec3::ZERO } else { wish };
            let (position, radius) = (state.position(), settings.radius());
            bodies.extend(settings.is_solid().then_some(Ball {
                id: *id,
                position,
                radius,
                wish: Vec3::ZERO,
                wall: Vec3::ZERO,
                owner: None,
            }));
        }
    }
}
