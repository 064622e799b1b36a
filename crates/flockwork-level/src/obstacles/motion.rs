//! How each point of an obstacle moves in one tick.

use glam::{Quat, Vec3};

use super::deformation::Deformation;
use super::placed::PlacedObstacle;
use super::stir::{Stir, StirKind};

impl PlacedObstacle {
    #[inline(always)]
    pub fn is_moving(&self) -> bool {
        self.velocity != Vec3::ZERO || self.stir.is_some()
    }

    /// The speed of its fastest point.
    pub fn speed(&self) -> f32 {
        self.velocity.length() + self.stir.as_ref().map_or(0.0, |it| it.fastest)
    }

    /// Its mean velocity in this tick at a `point` of the world.
    #[inline]
    pub fn velocity_at(&self, point: Vec3) -> Vec3 {
        let stirred = |it: &Stir| self.velocity + it.shift_at(point - self.position) / it.dt;
        self.stir.as_deref().map_or(self.velocity, stirred)
    }

    /// The point that this tick of `dt` seconds takes to `end`. For a mesh that deforms, that holds only near its surface.
    pub fn before_move(&self, end: Vec3, dt: f32) -> Vec3 {
        let unmoved = end - self.velocity * dt;
        match self.stir.as_deref() {
            None => unmoved,
            Some(Stir { kind: StirKind::Turn(turn), .. }) => {
                self.position + turn.conjugate() * (unmoved - self.position)
            }
            Some(stir) => unmoved - stir.shift_at(unmoved - self.position),
        }
    }

    /// Its turn in this tick, if it makes one and does not deform.
    pub fn turn(&self) -> Option<Quat> {
        let StirKind::Turn(turn) = self.stir.as_ref()?.kind else { return None };
        Some(turn)
    }

    pub fn deformation(&self) -> Option<&Deformation> {
        let StirKind::Deformation(deformation) = &self.stir.as_ref()?.kind else { return None };
        Some(deformation)
    }
}
