//! The packed data of one tick, which the stages hand to each other.

mod context;
mod kinematics;
mod outcomes;
mod profile;
mod row;
mod whole_world;

use std::ops::Range;
use std::sync::OnceLock;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use flockwork_spatial::Index;
use glam::Vec3;

pub(crate) use self::context::TickContext;
pub use self::kinematics::Kinematics;
pub(crate) use self::outcomes::Outcomes;
pub(crate) use self::profile::Profile;
pub use self::row::BoidState;
pub use self::whole_world::WholeWorld;
use crate::{BoidId, BoidSettings};

/// The number of blocks that a thread takes at a time.
pub(crate) const BLOCKS_PER_TASK: usize = 16;

#[derive(Resource, Default)]
pub(crate) struct Snapshot {
    pub context: TickContext,
    /// The boids in the order of the ECS tables, with gaps for those that are skipped.
    pub rows: Vec<BoidState>,
    /// There is one profile for the boids without a flock and one per flock. If any boid is
    /// unsteered, a copy of each of those without rules follows. Last comes one per boid with
    /// settings or rules of its own.
    pub profiles: Vec<Profile>,
    /// The place of each flock among the profiles, which is also its group in the index.
    pub groups: EntityHashMap<u32>,
    /// The totals over these boids that size the cells of the index.
    pub totals: WholeWorld,
    pub index: Index,
    /// The boids by slot: in the order of the index.
    pub boids: Vec<BoidState>,
    /// The desired velocities. They are all that passes from the blend to the motion, so a
    /// constraint on velocities goes between the two by changing what is stored here.
    pub outcomes: Outcomes,
    /// The boid with the lowest id in each group. They are found when first asked for.
    pub first_boids: OnceLock<Vec<Option<(BoidId, Entity)>>>,
}

impl Snapshot {
    /// The blocks of each task.
    pub fn block_tasks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let count = self.index.block_count();
        (0..count)
            .step_by(BLOCKS_PER_TASK)
            .map(move |first| first..count.min(first + BLOCKS_PER_TASK))
    }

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
