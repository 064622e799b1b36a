use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bevy_ecs::prelude::*;
use flockwork_core::snapshot::Snapshot;

/// Which boids have arrived, and so give way more readily in this tick, by entity index.
#[derive(Resource, Default)]
pub(crate) struct Resting(OnceLock<Vec<AtomicBool>>);

impl Resting {
    #[inline]
    pub fn add(boid: Entity, world: &World) {
        let all = world.resource::<Self>().0.get_or_init(|| {
            (0..=world.resource::<Snapshot>().outcomes.last()).map(|_| false.into()).collect()
        });
        all[boid.index_u32() as usize].store(true, Relaxed);
    }

    #[inline]
    pub fn contains(&self, boid: Entity) -> bool {
        self.0.get().is_some_and(|all| all[boid.index_u32() as usize].load(Relaxed))
    }
}

pub(crate) fn forget_resting(mut resting: ResMut<Resting>) {
    resting.0.take();
}
