//! The packed data that the stages hand to each other.

use std::sync::atomic::{AtomicU32, Ordering};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use flockwork_spatial::{Index, Period};
use glam::Vec3;

use crate::behavior::BoidState;
use crate::{Blend, BoidSettings, Bounds, Clock, Space, Threads};

#[derive(Resource, Default)]
pub(crate) struct Snapshot {
    pub frame: Frame,
    /// The boids in the order of the ECS tables, with gaps for those set aside.
    pub rows: Vec<BoidState>,
    /// One for boids without a flock, one per flock, then one per boid with settings or rules of
    /// its own. A flock's place is also its group in the index.
    pub profiles: Vec<Profile>,
    pub groups: EntityHashMap<u32>,
    /// The geometric mean of the boids' perception ranges, roughly.
    pub typical_range: f32,
    pub index: Index,
    /// The boids by slot: in the order of the index.
    pub boids: Vec<BoidState>,
    /// By entity index. An entry may be stale; `steered` tells whose the slot is.
    pub slots: Vec<AtomicU32>,
    /// By slot.
    pub steered: Vec<Steered>,
}

impl Snapshot {
    /// The outcome of steering for `entity`, and its settings, if it took part in this tick.
    /// Entities may come and go between stages, so nothing relies on their table rows.
    #[inline]
    pub fn steered(&self, entity: Entity) -> Option<(&Steered, &BoidSettings)> {
        let slot = self.slots.get(entity.index_u32() as usize)?.load(Ordering::Relaxed);
        let steered = self.steered.get(slot as usize).filter(|steered| steered.entity == entity)?;
        Some((steered, self.profiles[steered.profile as usize].settings.as_ref()?))
    }

    /// The profile of a boid in the index.
    #[inline]
    pub fn profile(&self, boid: &BoidState) -> (&Profile, &BoidSettings) {
        let profile = &self.profiles[boid.profile as usize];
        (profile, profile.settings.as_ref().expect("boids with bad settings are set aside"))
    }
}

/// The world's settings, fixed for the length of one tick.
#[derive(Clone, Debug, Default)]
pub(crate) struct Frame {
    pub space: Space,
    pub bounds: Bounds,
    pub period: Period,
    pub seed: u64,
    pub clock: Clock,
    pub dt: f32,
    pub threads: Threads,
}

/// What some boids have in common, or what one boid has to itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Profile {
    /// `None` if they are not valid.
    pub settings: Option<BoidSettings>,
    pub blend: Blend,
    pub group: u32,
    pub flock: Option<Entity>,
    /// The one boid with this profile, if it has rules of its own.
    pub ruled_boid: Option<Entity>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Steered {
    pub desired: Vec3,
    pub profile: u32,
    pub entity: Entity,
}

impl Steered {
    pub const NOBODY: Self = Self { desired: Vec3::ZERO, profile: 0, entity: Entity::PLACEHOLDER };
}
