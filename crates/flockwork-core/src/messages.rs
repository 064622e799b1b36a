//! The messages that features send in a tick.

use bevy_ecs::prelude::*;

#[derive(Resource, Default)]
pub(crate) struct TickMessages(Vec<Upkeep>);

#[derive(Clone, Copy)]
struct Upkeep {
    update: fn(&mut World),
    clear: fn(&mut World),
}

impl TickMessages {
    pub fn add<M: Message>(&mut self) {
        self.0.push(Upkeep {
            update: |world| world.resource_mut::<Messages<M>>().update(),
            clear: |world| world.resource_mut::<Messages<M>>().clear(),
        });
    }

    /// Drops the messages that are two ticks old.
    pub fn update(world: &mut World) {
        Self::for_each(world, |upkeep| upkeep.update);
    }

    /// Drops them all.
    pub fn clear(world: &mut World) {
        Self::for_each(world, |upkeep| upkeep.clear);
    }

    fn for_each(world: &mut World, job: fn(Upkeep) -> fn(&mut World)) {
        for number in 0..world.get_resource::<Self>().map_or(0, |all| all.0.len()) {
            job(world.resource::<Self>().0[number])(world);
        }
    }
}
