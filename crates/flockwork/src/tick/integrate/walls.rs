//! What a move may run into, apart from other boids. Without the `obstacles` feature that is nothing.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::Kinematics;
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
    /// Where `mover` ends if it tries for `wanted`: within the bounds, and through no obstacle.
    #[inline(always)]
    pub fn allow(&mut self, mover: Mover, mut wanted: Kinematics) -> Kinematics {
        #[cfg(feature = "obstacles")]
        if let Some((sweeper, clearances)) = &mut self.level
            && !(self.frame.surely_contains(wanted.position)
                && (sweeper.is_far(mover.start, wanted.position(), mover.radius)
                    || clearances.allow(mover.entity, mover.start, wanted.position())))
        {
            let inside = super::bounds::confine(
                Kinematics { position: mover.start.into(), ..wanted },
                self.frame,
            );
            let start = sweeper.eject(inside.position(), mover.radius);
            wanted.position += glam::Vec3A::from(start - mover.start);
            return sweeper.sweep(start, wanted, mover.radius);
        }
        let _ = mover;
        wanted = super::bounds::confine(wanted, self.frame);
        wanted
    }
}
