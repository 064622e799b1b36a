//! The packed data that the stages hand to each other.

use std::sync::OnceLock;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use flockwork_spatial::Index;
use glam::Vec3;

use super::Frame;
use crate::steering::BoidState;
use crate::tick::index::WholeWorld;
use crate::tick::integrate::Outcomes;
use crate::{Blend, Body, BoidId, BoidSettings, Motion, Perception, Space};

#[derive(Resource, Default)]
pub(crate) struct Snapshot {
    pub frame: Frame,
    /// The boids in the order of the ECS tables, with gaps for those set aside.
    pub rows: Vec<BoidState>,
    /// One for boids without a flock, one per flock, a twin of each of those if any boid is
    /// unsteered, then one per boid with settings or rules of its own. A flock's place is also its
    /// group in the index.
    pub profiles: Vec<Profile>,
    pub groups: EntityHashMap<u32>,
    /// What the boids here add up to.
    pub totals: WholeWorld,
    pub index: Index,
    /// The boids by slot: in the order of the index.
    pub boids: Vec<BoidState>,
    pub outcomes: Outcomes,
    /// By group, the boid with the lowest id. Found when first asked for.
    pub first_boids: OnceLock<Vec<Option<(BoidId, Entity)>>>,
}

impl Snapshot {
    pub fn first_boid_of(&self, flock: Entity) -> Option<Entity> {
        let group = *self.groups.get(&flock)? as usize;
        let firsts = self.first_boids.get_or_init(|| {
            let mut firsts = vec![None; self.groups.len() + 1];
            for boid in self.rows.iter().filter(|boid| boid.position().is_finite()) {
                let first = &mut firsts[self.profiles[boid.profile as usize].group as usize];
                *first =
                    Some(first.map_or((boid.id(), boid.entity()), |first: (BoidId, Entity)| {
                        first.min((boid.id(), boid.entity()))
                    }));
            }
            firsts
        });
        firsts[group].map(|(_, entity)| entity)
    }

    /// The desired velocity of `entity`, and its settings, if it took part in this tick.
    #[inline(always)]
    pub fn steered(&self, entity: Entity) -> Option<(Vec3, &BoidSettings)> {
        self.outcomes.get(entity).map(|(desired, profile)| (desired, self.settings(profile)))
    }

    #[inline(always)]
    pub fn settings(&self, profile: usize) -> &BoidSettings {
        &self.profiles[profile].settings
    }
}

/// What some boids have in common, or what one boid has to itself.
#[derive(Clone, Debug)]
pub(crate) struct Profile {
    /// If not, its boids are set aside, and `settings` are a stand-in that nothing reads. An `Option`
    /// would cost a cache miss per boid to unwrap.
    pub is_valid: bool,
    /// Whether its rules run.
    pub is_steered: bool,
    pub settings: BoidSettings,
    pub blend: Blend,
    pub group: u32,
    pub flock: Option<Entity>,
    /// The one boid with this profile, if it has rules of its own.
    pub ruled_boid: Option<Entity>,
}

impl Profile {
    pub fn invalid() -> Self {
        let settings = BoidSettings::new(
            &Perception::DEFAULT,
            &Motion::DEFAULT,
            &Body::DEFAULT,
            Space::Xyz,
            1.0,
        );
        let settings = settings.expect("the defaults are valid");
        Self {
            is_valid: false,
            is_steered: false,
            settings,
            blend: Blend::Priority,
            group: 0,
            flock: None,
            ruled_boid: None,
        }
    }
}
