use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork_spatial::split_lengths;

use crate::steering::RayCast;

/// This tick's rays. A system in [`SenseSystems::Answer`](crate::SenseSystems::Answer)
/// may report hits of its own. Those that features have added are among them.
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
    /// There is one batch for each task of the Steer stage, or none if no boid casts any ray.
    pub(crate) batches: Vec<RayBatch>,
    /// The number of passes that cast rays.
    pub(crate) passes: usize,
    /// The rays that no behavior has cast. A feature adds them in [`Hook::BeforeRays`](crate::Hook::BeforeRays).
    pub others: Vec<RayCast>,
}

/// The rays that behaviors have cast for some consecutive blocks of boids.
#[derive(Default)]
pub struct RayBatch {
    pub(crate) first_slot: usize,
    pub(crate) casts: Vec<RayCast>,
    /// The slots of each block, and how many rays it has.
    pub(crate) blocks: Vec<(Range<usize>, usize)>,
    /// Where the rays of each block, pass and boid start, in that order, and where the last end.
    pub(crate) starts: Vec<u32>,
}

impl RayBatch {
    /// The slots and the rays of each block.
    #[inline]
    pub fn blocks_mut(&mut self) -> impl Iterator<Item = (Range<usize>, &mut [RayCast])> {
        let rays = split_lengths(&mut self.casts, self.blocks.iter().map(|block| block.1));
        self.blocks.iter().map(|block| block.0.clone()).zip(rays)
    }
}

impl RayBuffer {
    /// The rays, with those of nearby boids together.
    pub fn iter(&self) -> impl Iterator<Item = &RayCast> {
        self.batches.iter().flat_map(|batch| &batch.casts).chain(&self.others)
    }

    /// The rays, to report hits on.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut RayCast> {
        self.batches_mut().flatten()
    }

    /// The rays in batches of some hundreds, to answer on several threads.
    pub fn batches_mut(&mut self) -> impl Iterator<Item = &mut [RayCast]> {
        self.batches.iter_mut().map(|batch| &mut batch.casts[..]).chain(self.others.chunks_mut(512))
    }

    /// The rays of behaviors, in a batch for each task.
    pub fn of_behaviors_mut(&mut self) -> &mut [RayBatch] {
        &mut self.batches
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
