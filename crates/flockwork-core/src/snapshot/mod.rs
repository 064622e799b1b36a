//! The packed data of one tick, which the stages hand to each other.

mod bodies;
mod by_entity;
mod components;
mod context;
mod kinematics;
mod lanes;
mod profile;
mod roster;
mod row;
mod storeys;
mod whole_world;

use std::ops::Range;
use std::sync::OnceLock;

use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
pub use flockwork_spatial::LaneVectors;
use flockwork_spatial::{Groups, Index, Members, split_lengths};
use glam::Vec3;

use self::bodies::{Bodies, BodyTree};
pub use self::by_entity::{BoidVectors, ByEntity};
pub(crate) use self::components::{StateColumns, WideComponents, flatten, load_column};
pub use self::context::TickContext;
pub use self::kinematics::Kinematics;
pub(crate) use self::lanes::PacketLanes;
pub use self::lanes::{LaneSettings, lanes_of};
pub(crate) use self::profile::Origin;
pub use self::profile::{Essentials, Profile};
pub(crate) use self::roster::Spared;
pub use self::roster::{Duty, Roster};
pub use self::row::BoidState;
pub(crate) use self::storeys::PacketStoreys;
pub use self::storeys::Storey;
pub use self::whole_world::WholeWorld;
use crate::tasks::block_tasks;
use crate::{BoidId, BoidSettings};

/// The boids and their settings as this tick found them, in spatial order.
#[derive(Resource, Default)]
pub struct Snapshot {
    /// The world's settings.
    pub context: TickContext,
    /// There is one profile for the boids without a flock and one per flock. If any boid is
    /// unsteered, a copy of each of those without rules follows. Then comes one per boid with
    /// settings or rules of its own, and last one per variant that the boids of varied flocks have drawn.
    pub profiles: Vec<Profile>,
    /// The number of profiles before those of single boids.
    pub(crate) shared_profiles: usize,
    /// The few numbers of each profile that are read out of order.
    pub essentials: Vec<Essentials>,
    /// Where each profile after the shared ones has come from.
    pub(crate) origins: Vec<Origin>,
    /// When any of those last came, went or changed.
    pub(crate) origins_changed: Tick,
    /// Whether any profile may be solid.
    pub any_solid: bool,
    /// Whether any profile has a blend other than the default.
    pub(crate) any_own_blend: bool,
    /// The place of each flock among the profiles, which is also its group in the index.
    pub groups: EntityHashMap<u32>,
    /// The index over the boids.
    pub index: Index,
    /// The boids by slot. Between the stages Gather and Index, they are only grouped by region.
    pub boids: Vec<BoidState>,
    /// The storey of each slot, or none at all unless some boid is over or under another floor.
    pub storeys: Vec<Storey>,
    /// The desired velocities. They are all that passes from the blend to the motion, and constraints
    /// change them on the way.
    pub outcomes: BoidVectors,
    /// What the blend gave those boids whose outcomes were [revised](Self::revise).
    pub(crate) wishes: BoidVectors,
    /// The settings of each profile as they are for the boids that have to give way, if any boid has a constraint.
    pub(crate) hurried: Vec<BoidSettings>,
    /// Who is steered.
    pub roster: Roster,
    pub(crate) bodies: Bodies,
    /// The boid with the lowest id in each group. They are found when first asked for.
    pub(crate) first_boids: OnceLock<Vec<Option<(BoidId, Entity)>>>,
}

impl Snapshot {
    /// The blocks of each task.
    pub fn block_tasks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        block_tasks(&self.index)
    }

    /// Cuts a list that goes by slot into the parts of the [`block_tasks`](Self::block_tasks).
    pub fn split_by_task<'a, T>(&self, by_slot: &'a mut [T]) -> impl Iterator<Item = &'a mut [T]> {
        let length = |blocks: Range<usize>| {
            self.index.block(blocks.end - 1).end - self.index.block(blocks.start).start
        };
        split_lengths(by_slot, self.block_tasks().map(length))
    }

    /// What the members of `block` do in this tick. That is known from the stage Steer on.
    #[inline(always)]
    pub fn duty(&self, block: usize) -> Duty {
        let all = || Members::all(self.index.block(block).len());
        self.roster.duties.get(block).copied().unwrap_or_else(|| Duty {
            steered: all(),
            moving: all(),
            asleep: Members::NONE,
        })
    }

    /// The velocity that `boid` desires so far. One that is not steered in this tick counts as content with its own.
    #[inline(always)]
    pub fn desire_of(&self, boid: &BoidState) -> Vec3 {
        self.outcomes.get(boid.entity()).map_or(boid.velocity(), |it| it.0)
    }

    /// The boids that questions between ticks are about.
    pub(crate) fn findable(&self) -> &[BoidState] {
        self.bodies.restored.as_deref().unwrap_or(&self.boids)
    }

    /// The tree over the bodies where the last tick left them.
    pub fn body_tree(&self) -> &BodyTree {
        self.bodies
            .tree
            .get_or_init(|| BodyTree::new(self.findable(), &self.bodies.ends, &self.context))
    }

    /// The shared profile that `profile` is, or else that of its flock. Most rules are the same for all of one kin.
    #[inline(always)]
    pub(crate) fn kin_of(&self, profile: u32) -> usize {
        let is_shared = (profile as usize) < self.shared_profiles;
        (if is_shared { profile } else { self.essentials[profile as usize].group }) as usize
    }

    /// The groups of those `flocks` that exist.
    pub fn groups_of(&self, flocks: &[Entity]) -> Groups {
        flocks.iter().filter_map(|flock| self.groups.get(flock).copied()).collect()
    }

    pub(crate) fn first_boid_of(&self, flock: Entity) -> Option<Entity> {
        let group = *self.groups.get(&flock)? as usize;
        let firsts = self.first_boids.get_or_init(|| {
            let mut firsts = vec![None; self.groups.len() + 1];
            for boid in &self.boids {
                let first = &mut firsts[self.essentials[boid.profile as usize].group as usize];
                *first =
                    Some(first.map_or((boid.id(), boid.entity()), |first: (BoidId, Entity)| {
                        first.min((boid.id(), boid.entity()))
                    }));
            }
            firsts
        });
        firsts[group].map(|(_, entity)| entity)
    }

    /// The desired velocity of `entity`, and its settings, if it took part in this tick. If it was not steered, the velocity is zero.
    #[inline(always)]
    pub fn steered(&self, entity: Entity) -> Option<(Vec3, &BoidSettings)> {
        let spared = || self.roster.spared(entity).map(|(_, profile)| (Vec3::ZERO, profile));
        self.outcomes
            .get(entity)
            .or_else(spared)
            .map(|(desired, profile)| (desired, self.settings(profile)))
    }

    /// The velocity that a boid pursues in this tick, and its settings, unless it sits the tick out or sleeps. One that
    /// is far from all who watch goes by its `last` desired velocity, or keeps the `velocity` that it has.
    #[inline(always)]
    pub fn desire(
        &self,
        entity: Entity,
        last: Vec3,
        velocity: Vec3,
    ) -> Option<(Vec3, &BoidSettings)> {
        let spared = || match self.roster.spared(entity)? {
            (Spared::Coasts, profile) => Some((last, profile)),
            (Spared::Drifts, profile) => Some((velocity, profile)),
            (Spared::Sleeps(_), _) => None,
        };
        self.outcomes.get(entity).or_else(spared).map(|(it, number)| (it, self.settings(number)))
    }

    /// Starts to fetch what [`revise`](Self::revise) needs.
    #[inline(always)]
    pub fn prepare_to_revise(&self, entity: Entity) {
        self.wishes.prefetch(entity);
    }

    /// Replaces the outcome of `entity`, which has to give way. Its [`wish`](Self::wish) stays as it was.
    #[inline(always)]
    pub fn revise(&self, entity: Entity, desired: Vec3, settings: u32) {
        if self.wish(entity).is_none()
            && let Some((wish, _)) = self.outcomes.get(entity)
            && self.wishes.has_room_for(entity)
        {
            self.wishes.set(entity, wish, 0);
        }
        self.outcomes.set(entity, desired, settings);
    }

    /// The velocity that the blend desired for `entity` in the last tick, if it has then had to give way. Otherwise that is
    /// its [`DesiredVelocity`](crate::DesiredVelocity). It is kept for solid bodies and boids with a constraint.
    #[inline(always)]
    pub fn wish(&self, entity: Entity) -> Option<Vec3> {
        self.wishes.get(entity).map(|it| it.0)
    }

    /// The settings with this number, which is that of a profile or a [`hurried`](Self::hurried) one.
    #[inline(always)]
    pub fn settings(&self, profile: usize) -> &BoidSettings {
        match self.profiles.get(profile) {
            Some(profile) => &profile.settings,
            None => &self.hurried[profile - self.profiles.len()],
        }
    }

    /// The number that stands in an outcome for the settings of `profile` when a boid has to give way.
    #[inline(always)]
    pub fn hurried(&self, profile: u32) -> u32 {
        self.profiles.len() as u32 + profile
    }
}
