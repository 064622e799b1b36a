//! A boid's position as the tick sees it.

use bevy_ecs::world::World;
use flockwork::{Bounds, Position, WorldSettings};
use glam::{Vec3, Vec3A};

/// Returns a function that gives a boid's position as the tick sees it: flattened into the space,
/// and wrapped into the bounds.
pub(crate) fn wrapped_position(world: &World) -> impl Fn(&Position) -> Vec3A + use<> {
    let WorldSettings { space, bounds, .. } = *world.resource();
    let in_space = Vec3A::from(space.flatten(Vec3::ONE));
    let wraps = matches!(bounds, Bounds::Wrap { .. });
    let (min, max) =
        bounds.corners().filter(|_| wraps).unwrap_or((Vec3::NEG_INFINITY, Vec3::INFINITY));
    let (min, max) =
        (Vec3A::from(space.flatten(min)), Vec3A::from(Vec3::select(space.axes(), max, Vec3::ONE)));
    move |position| match Vec3A::from(position.0) * in_space {
        place if (place.cmpge(min) & place.cmplt(max)).all() => place,
        place => bounds.wrapped(space, place.into()).into(),
    }
}
