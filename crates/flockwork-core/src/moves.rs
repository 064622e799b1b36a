//! The moves of a tick that are not final yet.
//!
//! The core moves a boid through open space by itself. It lists the moves of the others for the systems in
//! [`Hook::Carry`](crate::Hook::Carry) and [`Hook::Correct`](crate::Hook::Correct), and writes the components
//! after those.

use bevy_ecs::prelude::*;
use glam::{Vec3, Vec3A};

use crate::snapshot::{ByEntity, Kinematics, TickContext};
use crate::{BoidId, Bounds};

/// The moves of the boids that have a [`Mover`](crate::Mover) or a solid body.
#[derive(Resource, Default)]
pub struct Moves {
    /// The moves, in a list for each task. Their order depends on how the entities are stored.
    pub tasks: Vec<Vec<Move>>,

    /// A feature sets this before the stage Integrate to have the moves of all boids listed in that tick.
    pub lists_all: bool,
    pub(crate) places: ByEntity<2>,
}

impl Moves {
    /// Which of the `tasks` has the move of a solid `boid`, and where.
    #[inline(always)]
    pub fn place_of(&self, boid: Entity) -> Option<[u32; 2]> {
        self.places.words(boid)
    }

    /// Starts to fetch what [`place_of`](Self::place_of) reads.
    #[inline(always)]
    pub fn prefetch_place(&self, boid: Entity) {
        self.places.prefetch(boid);
    }
}

/// One boid's way through one tick.
#[derive(Clone, Debug)]
pub struct Move {
    /// The boid.
    pub entity: Entity,

    /// Its number for [`Snapshot::settings`](crate::snapshot::Snapshot::settings).
    pub settings: u32,

    /// Where it ends. For a boid with a mover, and for any while all are listed, that is at first where it wants to
    /// go. The system that carries it has to [`confine`] it.
    pub end: Kinematics,
    /// The velocity that it desires, unless it is stunned.
    pub desired: Option<Vec3>,
    /// The offset by which something has held it back.
    pub held_back: Vec3,
    /// Where it starts.
    pub start: Kinematics,
    /// Its id.
    pub id: BoidId,
    /// Whether it ends where it cannot brake.
    pub is_adrift: bool,
    /// Its place in its task's part of a table.
    pub(crate) row: u16,
}

impl Move {
    #[inline(always)]
    pub(crate) fn new(entity: Entity, id: BoidId, settings: usize, start: Kinematics) -> Self {
        Self {
            entity,
            id,
            settings: settings as u32,
            start,
            end: start,
            desired: None,
            held_back: Vec3::ZERO,
            is_adrift: false,
            row: 0,
        }
    }
}

/// Brings a boid that has left the world back into it, however far it went.
#[inline(always)]
pub fn confine(state: Kinematics, context: &TickContext) -> Kinematics {
    match context.bounds {
        _ if context.surely_contains(state.position) => state,
        Bounds::Bounce { min, max } => bounce(state, min.into(), max.into(), context),
        _ => Kinematics { position: context.wrap(state.position), ..state },
    }
}

#[cold]
fn bounce(state: Kinematics, min: Vec3A, max: Vec3A, context: &TickContext) -> Kinematics {
    let outside = (state.position.cmplt(min) | state.position.cmpgt(max)) & context.axes;
    // Reflections repeat every two widths, and the second width is the mirror image.
    let size = max - min;
    let along = (state.position - min).rem_euclid(2.0 * size);
    let mirrored = along.cmpgt(size) & outside;
    let folded = min + Vec3A::select(mirrored, 2.0 * size - along, along);
    // The `min` and `max` of `Vec3A` give zeros of different signs on different processors.
    let folded = Vec3::from(folded).max(min.into()).min(max.into());
    Kinematics {
        position: Vec3A::select(outside, folded.into(), state.position),
        velocity: Vec3A::select(mirrored, -state.velocity, state.velocity),
        heading: Vec3A::select(mirrored, -state.heading, state.heading),
    }
}
