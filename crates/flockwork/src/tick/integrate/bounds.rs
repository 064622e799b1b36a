use glam::{Vec3, Vec3A};

use crate::Bounds;
use crate::snapshot::{Kinematics, TickContext};

/// Brings a boid that has left the world back into it, however far it went.
#[inline(always)]
pub(super) fn confine(state: Kinematics, context: &TickContext) -> Kinematics {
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
