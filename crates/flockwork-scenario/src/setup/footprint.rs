//! The memory that boids take, worked out before they take it.

use std::ops::Add;

use bevy_ecs::prelude::*;
use flockwork::InFlock;
use flockwork::steering::{Behavior, RayBehavior, RayCast};

use super::FlockInfo;
use super::flock::FlockNumbers;
use crate::{Error, limits};

/// A generous figure for one boid, in the ECS and the tick together.
const BYTES_PER_BOID: u64 = 500;

/// A state is a component, whose arrival copies the boid to a new table and leaves the old one.
const BYTES_PER_STATE: usize = 800;

/// A solid body has a place in a second index, and a list of contacts.
pub(super) const BYTES_PER_SOLID: u64 = 900;

/// What one rule keeps for each boid: this tick's state and the next, in lists that grow by doubling.
pub(super) fn of_state<B: Behavior>(behavior: &B) -> usize {
    if behavior.keeps_state() { BYTES_PER_STATE + 4 * size_of::<(u32, B::State)>() } else { 0 }
}

/// The same with its rays, whose list grows by doubling too.
pub(super) fn of_state_and_rays<B: RayBehavior>(behavior: &B) -> usize {
    of_state(behavior) + 2 * size_of::<RayCast>() * behavior.ray_count()
}

/// Some boids, and what their rules and bodies add to them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprint {
    pub boids: u64,
    extra_bytes: u64,
}

impl Footprint {
    pub fn of(boids: u64, flock: &FlockInfo) -> Self {
        Self { boids, extra_bytes: boids.saturating_mul(flock.extra_bytes) }
    }

    /// Of the present members of `flocks`.
    pub fn of_members(world: &mut World, flocks: &[FlockInfo]) -> Self {
        let (mut members, mut numbers) = (world.query::<&InFlock>(), FlockNumbers::new(flocks));
        let each = members.iter(world).filter_map(|member| numbers.of(member));
        each.fold(Self::default(), |sum, flock| sum + Self::of(1, &flocks[flock]))
    }

    /// About one of so many equal parts.
    pub fn share(self, parts: usize) -> Self {
        Self { boids: self.boids / parts as u64, extra_bytes: self.extra_bytes / parts as u64 }
    }

    pub fn bytes(self) -> u64 {
        self.boids.saturating_mul(BYTES_PER_BOID).saturating_add(self.extra_bytes)
    }

    pub fn check(self) -> Result<(), Error> {
        let (boids, limit) = (self.boids, limits::BOIDS);
        if boids > limit {
            return Err(Error::input(format_args!(
                "{boids} boids in all are above the limit of {limit}"
            )));
        }
        let with = if self.extra_bytes > 0 { " with their rays, states and contacts" } else { "" };
        limits::check_memory(format_args!("{boids} boids{with}"), self.bytes())
    }

    /// For boids that are there already.
    pub fn check_extras(self) -> Result<(), Error> {
        let what = format_args!("the rays, states and contacts of {} boids", self.boids);
        limits::check_memory(what, self.extra_bytes)
    }
}

impl Add for Footprint {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            boids: self.boids.saturating_add(other.boids),
            extra_bytes: self.extra_bytes.saturating_add(other.extra_bytes),
        }
    }
}
