//! The poses of the parents that `Transform`s are relative to.

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_transform::components::Transform;
use glam::Vec3;

use crate::pose::{Pose, Relative};
use crate::{Position, Space};

/// A parent's pose, or none for an entity at the root, which most are.
#[derive(Clone, Copy)]
pub(super) struct Parent<'a>(pub Option<&'a Pose>);

impl Parent<'_> {
    pub fn pose(&self) -> &Pose {
        self.0.unwrap_or(&Pose::IDENTITY)
    }

    #[inline(always)]
    pub fn world_point(self, local: Vec3) -> Vec3 {
        self.0.map_or(local, |pose| pose.to_world.transform_point3(local))
    }

    /// Whether two translations differ within `space`.
    #[inline(always)]
    pub fn differ(self, from: Vec3, to: Vec3, space: Space) -> bool {
        let change = to - from;
        from != to
            && space.flatten(self.0.map_or(change, |pose| pose.to_world.transform_vector3(change)))
                != Vec3::ZERO
    }

    /// The translation that puts a child at `position` within `space`, and moves it no other way.
    #[inline(always)]
    pub fn place(self, translation: Vec3, position: Vec3, space: Space) -> Vec3 {
        let placed = match self.0 {
            None => Vec3::select(space.axes(), position, translation),
            Some(pose) if !space.is_planar() => {
                pose.to_local.transform_point3a(position.into()).into()
            }
            Some(pose) => {
                translation
                    + pose
                        .to_local
                        .transform_vector3(space.flatten(position - self.world_point(translation)))
            }
        };
        // A parent that is scaled to nothing has no inverse.
        if placed.is_finite() { placed } else { translation }
    }
}

/// What [`Parents::find`] reads.
type Hierarchy<F> = (
    Query<'static, 'static, &'static ChildOf, (With<Position>, With<Transform>, F)>,
    Query<'static, 'static, Relative<'static>>,
);

/// For a `ParamSet`: the hierarchy above some entities, then their data.
pub(super) type WithParents<D, F> = (Hierarchy<F>, Query<'static, 'static, D, F>);

#[derive(Default, PartialEq)]
pub(crate) struct Parents(EntityHashMap<Pose>);

impl Parents {
    pub(super) fn find<F: QueryFilter>(
        &mut self,
        (children, all): (Query<&ChildOf, F>, Query<Relative<'static>>),
    ) {
        self.0.clear();
        let mut last = None;
        for parent in
            children.iter().map(ChildOf::parent).filter(|&next| last.replace(next) != Some(next))
        {
            self.0.entry(parent).or_insert_with(|| Pose::of(parent, |entity| all.get(entity).ok()));
        }
    }

    #[inline(always)]
    pub(super) fn of(&self, child: Option<&ChildOf>) -> Parent<'_> {
        Parent(child.and_then(|child| self.0.get(&child.parent())))
    }
}
