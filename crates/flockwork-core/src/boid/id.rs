use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

/// A boid's lasting identity. It breaks ties and keys random numbers, so results do not depend on
/// how entities are stored.
///
/// Boids are numbered in the order they are spawned. You may give ids yourself, each to one boid
/// at most; numbering then goes on above the highest.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[component(on_insert = number, clone_behavior = Ignore)]
pub struct BoidId(pub u64);

impl BoidId {
    pub(super) const UNASSIGNED: Self = Self(u64::MAX);
}

/// The id that the next boid will get.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NextBoidId(pub u64);

impl NextBoidId {
    fn settle(&mut self, id: BoidId) -> BoidId {
        let id = if id == BoidId::UNASSIGNED { BoidId(self.0) } else { id };
        self.0 = self.0.max(id.0.saturating_add(1));
        id
    }
}

fn number(mut world: DeferredWorld, context: HookContext) {
    if let Some(&given) = world.get::<BoidId>(context.entity)
        && let Some(mut next) = world.get_resource_mut::<NextBoidId>()
        && let id = next.settle(given)
        && let Some(mut component) = world.get_mut::<BoidId>(context.entity)
    {
        *component = id;
    }
}

/// Starts the numbering, with the boids that were spawned before the plugin was added.
pub(crate) fn number_waiting_boids(world: &mut World) {
    let mut next = *world.get_resource_or_init::<NextBoidId>();
    let mut waiting: Vec<_> = world.query::<(Entity, &mut BoidId)>().iter_mut(world).collect();
    waiting.sort_by_key(|(entity, id)| (**id, entity.index()));
    for (_, mut id) in waiting {
        *id = next.settle(*id);
    }
    world.insert_resource(next);
}
