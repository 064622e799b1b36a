//! Builds the rays that behaviors ask for, and answers them from the obstacles.

#[cfg(feature = "obstacles")]
mod level;

use std::ops::Range;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;

#[cfg(feature = "obstacles")]
use self::level::answer_rays;
#[cfg(feature = "obstacles")]
pub(crate) use self::level::{Clearances, survey};
use super::steer::{Jobs, block_tasks};
use super::{Snapshot, Stage, TickStats};
use crate::steering::RayCast;

/// The parts of [`Stage::Sense`], which run in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SenseSystems {
    /// Fills the [`RayBuffer`], and answers its rays from the obstacle entities.
    Cast,
    /// For your systems that answer rays, such as from a physics engine.
    Answer,
}

/// This tick's rays. A system in [`SenseSystems::Answer`] may report hits of its own.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use flockwork::{RayBuffer, SenseSystems, steering::Hit, prelude::*};
/// fn sea_level(mut rays: ResMut<RayBuffer>) {
///     for cast in rays.iter_mut() {
///         let distance = cast.ray().origin().y / -cast.ray().direction().y;
///         cast.report(Hit::new(distance, glam::Vec3::Y));
///     }
/// }
///
/// let mut app = bevy_app::App::new();
/// app.add_plugins(FlockworkPlugin::default());
/// app.add_systems(bevy_app::FixedUpdate, sea_level.in_set(SenseSystems::Answer));
/// ```
#[derive(Resource, Default)]
pub struct RayBuffer {
    /// One for each task of the Steer stage, or none if no boid casts any ray.
    batches: Vec<Batch>,
    /// The number of passes that cast rays.
    passes: usize,
}

#[derive(Default)]
pub(crate) struct Batch {
    first_slot: usize,
    pub casts: Vec<RayCast>,
    /// Where the rays of each block, pass and boid start, in that order, and where the last end.
    pub starts: Vec<u32>,
}

impl RayBuffer {
    /// The rays, with those of nearby boids together.
    pub fn iter(&self) -> impl Iterator<Item = &RayCast> {
        self.batches.iter().flat_map(|batch| &batch.casts)
    }

    /// The rays, to report hits on.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut RayCast> {
        self.batches_mut().flatten()
    }

    /// The rays in batches of some hundreds, to answer on several threads.
    pub fn batches_mut(&mut self) -> impl Iterator<Item = &mut [RayCast]> {
        self.batches.iter_mut().map(|batch| &mut batch.casts[..])
    }

    /// The rays of a task, and where those of the boids in `slots` start under one pass.
    pub(crate) fn of_block(
        &self,
        task: usize,
        slots: &Range<usize>,
        pass: usize,
    ) -> (&[RayCast], &[u32]) {
        let batch = &self.batches[task];
        let first = (slots.start - batch.first_slot) * self.passes + pass * slots.len();
        (&batch.casts, &batch.starts[first..=first + slots.len()])
    }
}

/// Exclusive, since a behavior may read any part of the world.
pub(crate) fn cast_rays(world: &mut World) {
    let start = Instant::now();
    let mut jobs = std::mem::take(&mut world.resource_mut::<Jobs>().jobs);
    let mut buffer = std::mem::take(&mut *world.resource_mut::<RayBuffer>());

    let snapshot: &Snapshot = world.resource();
    let mut passes = Vec::new();
    for job in jobs.iter_mut().filter(|job| job.casts_rays()) {
        job.bind(world, snapshot, passes.len());
        let job = &**job;
        passes.extend((0..job.instances()).map(|instance| (job, instance)));
    }
    buffer.passes = passes.len();
    buffer.batches.resize_with(
        if passes.is_empty() { 0 } else { block_tasks(snapshot).len() },
        Batch::default,
    );
    let tasks = buffer.batches.iter_mut().zip(block_tasks(snapshot));
    snapshot.frame.threads.for_size(snapshot.boids.len()).for_each(tasks, |(batch, blocks)| {
        batch.first_slot = snapshot.index.block(blocks.start).start;
        batch.casts.clear();
        batch.starts.clear();
        batch.starts.push(0);
        for block in blocks {
            #[cfg(feature = "obstacles")]
            let first = batch.casts.len();
            for &(job, instance) in &passes {
                job.cast(
                    instance,
                    world,
                    snapshot,
                    &snapshot.boids[snapshot.index.block(block)],
                    batch,
                );
            }
            #[cfg(feature = "obstacles")]
            answer_rays(&mut batch.casts[first..], world.resource(), &snapshot.frame);
        }
    });

    world.resource_mut::<Jobs>().jobs = jobs;
    *world.resource_mut::<RayBuffer>() = buffer;
    world.resource_mut::<TickStats>().durations[Stage::Sense as usize] = start.elapsed();
}
