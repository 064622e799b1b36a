//! The obstacles by entity, for contacts and checkpoints.

use bevy_ecs::prelude::*;
use flockwork_core::steering::Layers;
use glam::Vec3;

use super::geometry::Geometry;
use super::hierarchy::cube;
use super::placed::PlacedObstacle;

/// The bits of the corners of an obstacle's box.
type Corners = [[u32; 3]; 2];

impl PlacedObstacle {
    fn corners(&self) -> Corners {
        [self.bounds.mins, self.bounds.maxs].map(|corner| corner.to_array().map(f32::to_bits))
    }
}

impl Geometry {
    /// The obstacles that are within `reach` of `point` when they have moved for `dt`, each with its distance.
    /// That is negative for a point inside it. One that is not solid and on no layer is switched off.
    pub(crate) fn near_after(
        &self,
        dt: f32,
        point: Vec3,
        reach: f32,
    ) -> Vec<(Entity, Corners, f32)> {
        let bounds = cube(point, reach);
        let near = self
            .near(&bounds)
            .filter(|it| it.is_solid || it.layers.intersects(Layers::ALL))
            .filter_map(|placed| {
                let (point, mut least) = (placed.before_move(point, dt), f32::INFINITY);
                placed.gaps(point, reach, |gap| least = least.min(gap.distance));
                if least > 0.0 && placed.encloses() {
                    least = placed.way_out(point).map_or(least, |gap| gap.distance);
                }
                (least <= reach).then(|| (placed.entity, placed.corners(), least))
            });
        near.collect()
    }

    /// The obstacle whose box has these `corners`.
    pub(crate) fn with_corners(&self, corners: Corners) -> Option<Entity> {
        let bounds = cube(corners[0].map(f32::from_bits).into(), 0.0);
        self.near(&bounds).find(|placed| placed.corners() == corners).map(|placed| placed.entity)
    }
}
