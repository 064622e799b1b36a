use std::ops::Range;

use bevy_ecs::prelude::*;

use crate::ground::GroundRays;
use crate::steering::RayCast;

/// This tick's rays. A system in [`SenseSystems::Answer`](crate::SenseSystems::Answer)
/// may report hits of its own. Those of walkers with [`ground_rays`](crate::Walk::ground_rays) are among them.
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
    pub(crate) ground: GroundRays,
}

#[derive(Default)]
pub(crate) struct RayBatch {
    pub first_slot: usize,
    pub casts: Vec<RayCast>,
    /// Where the rays of each block, pass and boid start, in that order, and where the last end.
    pub starts: Vec<u32>,
}

impl RayBuffer {
    /// The rays, with those of nearby boids together.
    pub fn iter(&self) -> impl Iterator<Item = &RayCast> {
        self.batches.iter().flat_map(|batch| &batch.casts).chain(&self.ground.casts)
    }

    /// The rays, to report hits on.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut RayCast> {
        self.batches_mut().flatten()
    }

    /// The rays in batches of some hundreds, to answer on several threads.
    pub fn batches_mut(&mut self) -> impl Iterator<Item = &mut [RayCast]> {
        self.batches
            .iter_mut()
            .map(|batch| &mut batch.casts[..])
            .chain(self.ground.casts.chunks_mut(512))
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
