use bevy_ecs::prelude::*;
use flockwork_spatial::Subset;

use crate::snapshot::Snapshot;
use crate::steering::NeighborData;
use crate::tasks::CHUNK;

/// The component that a behavior reads from its neighbors, copied into slot order.
pub(super) struct Others<O: NeighborData> {
    /// The list is empty if the behavior reads no component.
    by_slot: Vec<Option<O::Value>>,
    /// The boids that have the component, unless all do.
    pub present: Option<Subset>,
}

impl<O: NeighborData> Default for Others<O> {
    fn default() -> Self {
        Self { by_slot: Vec::new(), present: None }
    }
}

impl<O: NeighborData> Others<O> {
    pub fn read(&mut self, world: &World, snapshot: &Snapshot) {
        if O::NOTHING.is_some() {
            return;
        }
        self.by_slot.resize(snapshot.boids.len(), None);
        let tasks = snapshot.boids.chunks(CHUNK).zip(self.by_slot.chunks_mut(CHUNK));
        snapshot.context.threads.for_each(tasks, |(boids, others)| {
            for (boid, other) in boids.iter().zip(others) {
                *other = O::read(world, boid.entity()).cloned();
            }
        });
        if self.by_slot.iter().all(Option::is_some) {
            self.present = None;
        } else {
            let present = self.present.get_or_insert_default();
            present.rebuild(&snapshot.index, |slot| self.by_slot[slot].is_some());
        }
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Option<&O::Value> {
        O::NOTHING.or_else(|| self.by_slot[slot].as_ref())
    }
}
