//! What a tick keeps only if some boid has a constraint.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::entity::Entity;

use super::profile::Profile;
use crate::BoidSettings;

#[derive(Default)]
pub(crate) struct Constrained {
    /// The settings of each profile as they are for the boids that have to give way.
    pub(super) hurried: Vec<BoidSettings>,
    /// Whether each boid has arrived at its target, by entity index.
    arrived: Vec<AtomicBool>,
}

impl Constrained {
    /// Makes room for these `profiles`, and for entities up to the index `last`.
    pub fn begin(&mut self, profiles: &[Profile], last: u32) {
        self.hurried.clear();
        self.hurried.extend(profiles.iter().map(|profile| profile.settings.hurried()));
        self.arrived.clear();
        self.arrived.resize_with(last as usize + 1, AtomicBool::default);
    }

    #[inline]
    pub fn note_arrived(&self, boid: Entity) {
        self.arrived[boid.index_u32() as usize].store(true, Relaxed);
    }

    #[inline]
    pub fn has_arrived(&self, boid: Entity) -> bool {
        self.arrived[boid.index_u32() as usize].load(Relaxed)
    }
}
