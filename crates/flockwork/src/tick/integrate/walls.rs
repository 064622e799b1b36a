//! What a move may run into, apart from other boids. Without the `obstacles` feature that is nothing.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::bounds::confine;
#[cfg(feature = "obstacles")]
use crate::obstacles::{Clearances, Geometry, Sweeper};
use crate::snapshot::{Kinematics, TickContext};

#[derive(SystemParam)]
pub(crate) struct Walls<'w> {
    #[cfg(feature = "obstacles")]
    level: (Res<'w, Geometry>, Res<'w, Clearances>),
    #[cfg(not(feature = "obstacles"))]
    level: std::marker::PhantomData<&'w ()>,
}

/// Checks moves against the walls, one after another.
pub(super) struct WallCollider<'a> {
    #[cfg(feature = "obstacles")]
    level: Option<(Sweeper<'a>, &'a Clearances)>,
    pub context: &'a TickContext,
}

impl Walls<'_> {
    pub(super) fn collider<'a>(&'a self, context: &'a TickContext) -> WallCollider<'a> {
        #[cfg(not(feature = "obstacles"))]
        let std::marker::PhantomData = self.level;
        WallCollider {
            #[cfg(feature = "obstacles")]
            level: (!self.level.0.is_empty())
                .then(|| (Sweeper::new(&self.level.0, context), &*self.level.1)),
            context,
        }
    }
}

/// A boid at the start of its move.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "obstacles"), expect(dead_code, reason = "only obstacles read it"))]
pub(super) struct MoveStart {
    pub entity: Entity,
    pub start: glam::Vec3,
    pub radius: f32,
}

impl WallCollider<'_> {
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
    pub fn eject(&self, from: &mut MoveStart, wanted: &mut Kinematics) {
        #[cfg(feature = "obstacles")]
        if let Some((sweeper, _)) = &self.level {
            let inside =
                confine(Kinematics { position: from.start.into(), ..*wanted }, self.context);
            let start = sweeper.eject(inside.position(), from.radius);
            wanted.position += glam::Vec3A::from(start - from.start);
            from.start = start;
        }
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
