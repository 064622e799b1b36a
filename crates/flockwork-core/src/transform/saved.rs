//! What a checkpoint has to know about `Transform`s.

use bevy_ecs::change_detection::Tick;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::LastSync;
use super::parents::Parent;
use super::read::{read_leading, read_placements, sync_newcomers};
use super::write::{TickTiming, write_transforms};
use crate::pose::{Placement, pose_in_world};
use crate::{Orientation, Position, Space, Velocity, WorldSettings};

/// A `Transform` that holds something which the entity's `Position` does not: it leads, or the game has
/// written it since the last tick.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct SavedTransform {
    translation: Vec3,
    rotation: Quat,
    scale: Vec3,
    /// There is none for an entity that the plugin has yet to look at.
    last: Option<SavedSync>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SavedSync {
    translation: Vec3,
    position: Vec3,
    idle: f32,
    was_driven: bool,
    moves_by_frame: bool,
    /// Whether the game has written the `Velocity` since the last tick.
    has_own_velocity: bool,
}

impl SavedTransform {
    /// That of `entity`, which the tick moves unless it `leads`.
    #[inline]
    pub fn of(entity: EntityRef, leads: bool, world: &World) -> Option<Self> {
        let (&Transform { translation, rotation, scale }, last) =
            (entity.get()?, entity.get::<LastSync>());
        if !leads && last.is_some_and(|last| last.translation == translation) {
            return None;
        }
        let last = last.map(|last| SavedSync {
            translation: last.translation,
            position: last.position,
            idle: last.idle,
            was_driven: last.was_driven,
            moves_by_frame: last.moves_by_frame,
            has_own_velocity: entity
                .get_change_ticks::<Velocity>()
                .is_some_and(|it| last.is_news(it.changed, world.read_change_tick())),
        });
        Some(Self { translation, rotation, scale, last })
    }

    /// Call it when the `Position` and the `Velocity` are back.
    pub fn restore(&self, entity: &mut EntityWorldMut, leads: bool) {
        let is_lent = leads && !entity.contains::<Transform>();
        if is_lent && entity.insert(Transform::IDENTITY).is_despawned() {
            return;
        }
        let (Self { translation, rotation, scale, last }, now) =
            (*self, entity.world().read_change_tick());
        let Some(mut transform) = entity.get_mut::<Transform>() else {
            // The place of a boid that was just spawned or teleported must not be lost with its `Transform`.
            let space = space_of(entity);
            if let Some(mut position) = entity.get_mut::<Position>()
                && last.map_or(position.0 == Vec3::ZERO, |last| {
                    last.was_driven && last.translation != translation
                })
            {
                position.0 = Vec3::select(space.axes(), translation, position.0);
            }
            return;
        };
        transform.set_if_neq(Transform { translation, rotation, scale });
        let Some(last) = last else {
            entity.remove::<LastSync>();
            return;
        };
        entity.insert(LastSync {
            idle: last.idle,
            was_driven: last.was_driven,
            moves_by_frame: last.moves_by_frame,
            is_lent,
            read_at: (!last.has_own_velocity).then_some(now),
            ..LastSync::new(last.translation, last.position)
        });
    }
}

/// Makes the `Position` of an entity, which has just been restored, win over its `Transform`.
#[inline]
pub(crate) fn follow_position(entity: &mut EntityWorldMut, leads: bool) {
    let Some((&Position(position), mut translation)) =
        entity.get().zip(entity.get::<Transform>().map(|it| it.translation))
    else {
        return;
    };
    if leads {
        let parent =
            entity.get::<ChildOf>().and_then(|it| pose_in_world(entity.world(), it.parent()));
        let space = space_of(entity);
        translation = Parent(parent.as_ref()).place(translation, position, space);
        entity.get_mut::<Transform>().into_iter().for_each(|mut it| it.translation = translation);
    }
    let (orientation, now) = (entity.get().copied(), entity.world().read_change_tick());
    entity.insert(LastSync {
        was_driven: !leads,
        ..restored_sync(translation, position, orientation, now)
    });
}

pub(crate) type Shown<'a> = (&'a Transform, &'a mut LastSync);

/// The same for an entity that the tick moves, from a query.
#[inline]
pub(crate) fn follow_driven(
    (transform, mut last): (&Transform, Mut<LastSync>),
    position: Vec3,
    orientation: Option<Orientation>,
    now: Tick,
) {
    *last = restored_sync(transform.translation, position, orientation, now);
}

#[inline]
fn restored_sync(
    translation: Vec3,
    position: Vec3,
    orientation: Option<Orientation>,
    now: Tick,
) -> LastSync {
    let orientation = orientation.unwrap_or_default();
    LastSync {
        was_driven: true,
        orientation,
        read_at: Some(now),
        ..LastSync::new(translation, position)
    }
}

/// Makes the next move of an entity count as a jump, which gives it no speed.
pub(crate) fn expect_jump(entity: &mut EntityWorldMut) {
    entity.get_mut::<LastSync>().into_iter().for_each(|mut last| last.idle = f32::INFINITY);
}

/// Shows the restored boids where they are, and reads the `Transform`s of the placed entities that stand still.
pub(crate) fn finish_restore(world: &mut World) {
    type Standing = (With<Placement>, Without<Velocity>);
    // Each of these fails only in a world without the plugin, which has nothing to keep in step.
    if world.contains_resource::<TickTiming>() && world.component_id::<Transform>().is_some() {
        let _ = world.run_system_cached(sync_newcomers::<With<Placement>>);
        let _ = world.run_system_cached(read_leading::<Standing>);
        let _ = world.run_system_cached(read_placements);
        let _ = world.run_system_cached(write_transforms::<Without<ChildOf>>);
        let _ = world.run_system_cached(write_transforms::<With<ChildOf>>);
    }
    // What the game writes from now on is newer than what has been restored.
    world.increment_change_tick();
}

fn space_of(entity: &EntityWorldMut) -> Space {
    entity.get_resource::<WorldSettings>().map_or(Space::Xyz, |settings| settings.space)
}
