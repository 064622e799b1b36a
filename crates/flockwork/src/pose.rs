//! Where an entity's `Transform` puts it in the world.
//!
//! A pose is worked out from the `Transform`s of the entity and its ancestors. A `GlobalTransform`
//! is a frame late, and is not yet set on an entity that has just been spawned.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Affine3A, Quat, Vec3};

use crate::rotation::compose;

/// A `Transform`, and the parent that it is relative to.
pub(crate) type Relative<'a> = (&'a Transform, Option<&'a ChildOf>);

/// No more ancestors than this are followed, in case the hierarchy loops.
const DEEPEST: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Pose {
    pub to_world: Affine3A,
    pub to_local: Affine3A,
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Pose {
    pub const IDENTITY: Self = Self {
        to_world: Affine3A::IDENTITY,
        to_local: Affine3A::IDENTITY,
        rotation: Quat::IDENTITY,
        scale: Vec3::ONE,
    };

    pub fn of<'a>(entity: Entity, get: impl Fn(Entity) -> Option<Relative<'a>>) -> Self {
        let chain = std::iter::successors(get(entity), |(_, parent)| get((*parent)?.parent()));
        let mut pose = Self::IDENTITY;
        for (transform, _) in chain.take(DEEPEST) {
            pose.to_world = transform.compute_affine() * pose.to_world;
            (pose.rotation, pose.scale) =
                (compose(transform.rotation, pose.rotation), transform.scale * pose.scale);
        }
        Self { to_local: pose.to_world.inverse(), ..pose }
    }
}

/// The pose of `entity`, if it has a `Transform`.
pub(crate) fn pose_in_world(world: &World, entity: Entity) -> Option<Pose> {
    let get = |entity| Some((world.get::<Transform>(entity)?, world.get::<ChildOf>(entity)));
    get(entity).map(|_| Pose::of(entity, get))
}

/// The rotation and the scale that an obstacle has from its `Transform`.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub rotation: Quat,
    pub scale: Vec3,
}

impl Default for Placement {
    fn default() -> Self {
        Self { rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}
