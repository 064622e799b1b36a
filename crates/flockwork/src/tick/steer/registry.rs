//! The registered behaviors, with their types erased.

use std::any::{TypeId, type_name};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use bevy_platform::hash::NoOpHash;
use flockwork_spatial::Request;

use super::block::{Block, Cohorts, Output};
use super::job::BehaviorJob;
use super::kinds::Kind;
use crate::behavior::{Behavior, BoidState};
use crate::tick::Snapshot;

/// One behavior's part in the tick. Calls are per block, with a monomorphized loop inside.
pub(super) trait Job: Send + Sync {
    fn name(&self) -> &'static str;

    /// Reads the rules, and returns how many instances of the behavior any boid has.
    fn bind(&mut self, world: &World, snapshot: &Snapshot) -> usize;

    /// Starts to fetch the rules of `boids` into the cache.
    fn warm(&self, instance: usize, boids: &[BoidState]);

    /// Says which neighbors each cohort needs.
    fn ask<'a>(&'a self, instance: usize, cohorts: &Cohorts, request: &mut Request<'a>);

    /// Adds a result for each boid that has this instance. `request` is the number of its request.
    fn steer(&self, instance: usize, block: &Block, request: usize, output: &mut Output);

    /// Makes this tick's states the current ones.
    fn finish(&mut self, world: &mut World);
}

#[derive(Resource, Default)]
pub(crate) struct Jobs {
    /// In the order of their names, so that the order of registration cannot show in a sum.
    pub(super) jobs: Vec<Box<dyn Job>>,
    registered: HashSet<TypeId, NoOpHash>,
    warned: HashSet<TypeId, NoOpHash>,
}

impl Jobs {
    /// Warns, once, if `B` is not registered.
    pub fn expect<B: Behavior>(&mut self) {
        if !self.registered.contains(&TypeId::of::<B>()) && self.warned.insert(TypeId::of::<B>()) {
            log::warn!(
                "`Rule<{}>` does nothing until it is registered: see `AddBehavior`",
                type_name::<B>()
            );
        }
    }
}

pub(crate) fn register<K: Kind>(world: &mut World) {
    let job = BehaviorJob::<K>::new(world);
    let mut jobs = world.get_resource_or_init::<Jobs>();
    if !jobs.registered.insert(TypeId::of::<K::Behavior>()) {
        return;
    }
    let place = jobs.jobs.partition_point(|other| other.name() <= job.name());
    if jobs.jobs[..place].last().is_some_and(|other| other.name() == job.name()) {
        log::warn!(
            "two behaviors are named `{}`, so they draw the same random numbers",
            job.name()
        );
    }
    jobs.jobs.insert(place, Box::new(job));
}
