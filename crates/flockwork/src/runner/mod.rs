//! The registered behaviors, with their types erased.

use std::any::{TypeId, type_name};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use bevy_platform::hash::NoOpHash;
use flockwork_spatial::Request;

use super::block::{Block, Cohorts, Output};
use super::job::BehaviorJob;
use super::kinds::Kind;
use crate::checkpoint::StateCodecs;
use crate::steering::{Behavior, BoidState};
use crate::tick::Snapshot;
use crate::tick::sense::Batch;

/// One behavior's part in the tick. Calls are per block, with a monomorphized loop inside.
pub(crate) trait Job: Send + Sync {
    fn name(&self) -> &'static str;

    /// Such a job is bound in the Sense stage, and any other in the Steer stage.
    fn casts_rays(&self) -> bool;

    /// Reads the rules. `first_ray_pass` is the number of passes that cast rays before this job's.
    fn bind(&mut self, world: &World, snapshot: &Snapshot, first_ray_pass: usize);

    /// The most instances of the behavior that any boid has.
    fn instances(&self) -> usize;

    /// Adds the rays of each of `boids` to `batch`.
    fn cast(
        &self,
        instance: usize,
        world: &World,
        snapshot: &Snapshot,
        boids: &[BoidState],
        batch: &mut Batch,
    );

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
    pub jobs: Vec<Box<dyn Job>>,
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
    world.get_resource_or_init::<StateCodecs>().register::<K::Behavior>();
}
