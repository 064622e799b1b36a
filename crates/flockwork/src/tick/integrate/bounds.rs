use glam::Vec3;

use super::Kinematics;
use crate::Bounds;
use crate::tick::Frame;

/// Brings a boid that has left the world back into it, however far it went.
#[inline]
pub(super) fn confine(mut state: Kinematics, frame: &Frame) -> Kinematics {
    match frame.bounds {
        Bounds::Open => {}
        Bounds::Wrap { .. } => state.position = frame.bounds.wrap(frame.space, state.position),
        Bounds::Bounce { min, max } => {
            let outside =
                (state.position.cmplt(min) | state.position.cmpgt(max)) & frame.space.axes();
            if outside.any() {
                // Reflections repeat every two widths, and the second width is the mirror image.
                let size = max - min;
                let along = (state.position - min).rem_euclid(2.0 * size);
                let mirrored = along.cmpgt(size) & outside;
                let folded = min + Vec3::select(mirrored, 2.0 * size - along, along);
                state.position = Vec3::select(outside, folded.max(min).min(max), state.position);
                state.velocity = Vec3::select(mirrored, -state.velocity, state.velocity);
                state.heading = Vec3::select(mirrored, -state.heading, state.heading);
            }
        }
    }
    state
}
