//! What a move may run into, apart from other boids.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::bounds::confine;
use super::walkers::Walker;
use crate::ground::{GroundRays, Land};
#[cfg(feature = "obstacles")]
use crate::obstacles::{Clearances, Geometry, Sweeper};
use crate::snapshot::{Kinematics, TickContext};
use crate::{BoidSettings, RayBuffer};

#[derive(SystemParam)]
pub(crate) struct Walls<'w> {
    #[cfg(feature = "obstacles")]
    level: (Res<'w, Geometry>, Res<'w, Clearances>),
    rays: Res<'w, RayBuffer>,
}

/// Checks moves against the walls, one after another.
pub(super) struct WallCollider<'a> {
    #[cfg(feature = "obstacles")]
    level: Option<(Sweeper<'a>, &'a Clearances)>,
    pub context: &'a TickContext,
    pub land: Land<'a>,
    rays: &'a GroundRays,
}

impl Walls<'_> {
    pub(super) fn collider<'a>(&'a self, context: &'a TickContext) -> WallCollider<'a> {
        WallCollider {
            #[cfg(feature = "obstacles")]
            level: (!self.level.0.is_empty())
                .then(|| (Sweeper::new(&self.level.0, context), &*self.level.1)),
            context,
            land: Land {
                #[cfg(feature = "obstacles")]
                geometry: &self.level.0,
                context,
            },
            rays: &self.rays.ground,
        }
    }
}

/// A boid at the start of its move.
#[derive(Clone, Copy)]
pub(super) struct MoveStart {
    pub entity: Entity,
    pub start: glam::Vec3,
    pub radius: f32,
    /// Whether it is a walker that its own move leaves in the air.
    pub falls: bool,
}

impl<'a> WallCollider<'a> {
    /// The boid with these `settings`, if it walks.
    #[inline(always)]
    pub fn walker(
        &self,
        entity: Entity,
        settings: &'a BoidSettings,
        is_stunned: bool,
    ) -> Option<Walker<'a>> {
        let (gait, land, rays) = (settings.gait.as_ref()?, self.land, self.rays);
        Some(Walker { entity, settings, gait, is_stunned, land, rays })
    }

    pub fn has_obstacles(&self) -> bool {
        #[cfg(feature = "obstacles")]
        return self.level.is_some();
        #[cfg(not(feature = "obstacles"))]
        false
    }

    /// If the move starts inside a solid, this moves its start out, and shifts `wanted` as much.
    #[cfg_attr(
        not(feature = "obstacles"),
        expect(unused_variables, reason = "there are no solids")
    )]
    fn eject(&self, from: &mut MoveStart, wanted: &mut Kinematics) {
        #[cfg(feature = "obstacles")]
        if let Some((sweeper, _)) = &self.level {
            let inside =
                confine(Kinematics { position: from.start.into(), ..*wanted }, self.context);
            let start = sweeper.eject(inside.position(), from.radius);
            wanted.position += glam::Vec3A::from(start - from.start);
            from.start = start;
        }
    }

    /// Where a solid boid ends if it tries for `wanted`, and the offset by which obstacles hold it back.
    #[inline(always)]
    pub fn limit_solid(
        &mut self,
        from: &mut MoveStart,
        mut wanted: Kinematics,
    ) -> (Kinematics, glam::Vec3) {
        if self.has_obstacles() {
            self.eject(from, &mut wanted);
        }
        let moved = self.limit_move(*from, wanted);
        let is_held = moved.position != wanted.position && self.has_obstacles();
        (
            moved,
            if is_held {
                self.context.offset(wanted.position(), moved.position())
            } else {
                glam::Vec3::ZERO
            },
        )
    }

    /// Where a boid ends if it tries for `wanted`: within the bounds, and through no obstacle.
    #[inline(always)]
    #[cfg_attr(
        not(feature = "obstacles"),
        expect(unused_variables, reason = "there are no obstacles")
    )]
    pub fn limit_move(&mut self, from: MoveStart, wanted: Kinematics) -> Kinematics {
        #[cfg(feature = "obstacles")]
        if let Some((sweeper, clearances)) = &self.level {
            let (start, end) = (from.start, wanted.position());
            let is_clear = self.context.surely_contains(wanted.position)
                && (sweeper.is_far(start, end, from.radius)
                    || clearances.covers(from.entity, start, end));
            if !is_clear {
                return self.sweep(from, wanted);
            }
        }
        confine(wanted, self.context)
    }

    #[cfg(feature = "obstacles")]
    fn sweep(&mut self, mut from: MoveStart, mut wanted: Kinematics) -> Kinematics {
        self.eject(&mut from, &mut wanted);
        self.level
            .as_mut()
            .map_or(wanted, |(sweeper, _)| sweeper.sweep(from.start, wanted, from.radius))
    }
}
