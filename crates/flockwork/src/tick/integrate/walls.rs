//! What a move may run into, apart from other boids. Without the `obstacles` feature that is nothing.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::Kinematics;
use super::bounds::confine;
use crate::tick::Frame;
#[cfg(feature = "obstacles")]
use crate::{obstacles::Geometry, obstacles::Sweeper, tick::sense::Clearances};

#[derive(SystemParam)]
pub(crate) struct Walls<'w> {
    #[cfg(feature = "obstacles")]
    level: (Res<'w, Geometry>, Res<'w, Clearances>),
    #[cfg(not(feature = "obstacles"))]
    level: std::marker::PhantomData<&'w ()>,
}

/// Checks moves against the walls, one after another.
pub(super) struct Guard<'a> {
    #[cfg(feature = "obstacles")]
    level: Option<(Sweeper<'a>, &'a Clearances)>,
    frame: &'a Frame,
}

impl Walls<'_> {
    pub(super) fn guard<'a>(&'a self, frame: &'a Frame) -> Guard<'a> {
        #[cfg(not(feature = "obstacles"))]
        let std::marker::PhantomData = self.level;
        Guard {
            #[cfg(feature = "obstacles")]
            level: (!self.level.0.is_empty())
                .then(|| (Sweeper::new(&self.level.0, frame), &*self.level.1)),
            frame,
        }
    }
}

/// A boid at the start of its move.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "obstacles"), expect(dead_code, reason = "only obstacles read it"))]
pub(super) struct Mover {
    pub entity: Entity,
    pub start: glam::Vec3,
    pub radius: f32,
}

impl Guard<'_> {
    /// If `mover` starts inside a solid, puts it out, and shifts its `wanted` position as much.
    #[cfg_attr(
        not(feature = "obstacles"),
        expect(unused_variables, reason = "there are no solids")
    )]
    pub fn free(&self, mover: &mut Mover, wanted: &mut Kinematics) {
        #[cfg(feature = "obstacles")]
        if let Some((sweeper, _)) = &self.level {
            let inside =
                confine(Kinematics { position: mover.start.into(), ..*wanted }, self.frame);
            let start = sweeper.eject(inside.position(), mover.radius);
            wanted.position += glam::Vec3A::from(start - mover.start);
            mover.start = start;
        }
    }

    /// Where `mover` ends if it tries for `wanted`: within the bounds, and through no obstacle.
    #[inline(always)]
    #[cfg_attr(
        not(feature = "obstacles"),
        expect(unused_variables, reason = "there are no obstacles")
    )]
    pub fn allow(&mut self, mover: Mover, wanted: Kinematics) -> Kinematics {
        #[cfg(feature = "obstacles")]
        if let Some((sweeper, clearances)) = &self.level {
            let (start, end) = (mover.start, wanted.position());
            let is_clear = self.frame.surely_contains(wanted.position)
                && (sweeper.is_far(start, end, mover.radius)
                    || clearances.allow(mover.entity, start, end));
            if !is_clear {
                return self.sweep(mover, wanted);
            }
        }
        confine(wanted, self.frame)
    }

    #[cfg(feature = "obstacles")]
    fn sweep(&mut self, mut mover: Mover, mut wanted: Kinematics) -> Kinematics {
        self.free(&mut mover, &mut wanted);
        self.level
            .as_mut()
            .map_or(wanted, |(sweeper, _)| sweeper.sweep(mover.start, wanted, mover.radius))
    }
}
