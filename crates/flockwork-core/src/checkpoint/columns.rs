//! One component of many boids, whatever its type.
//!
//! A checkpoint keeps copies of the components, which is quick. They become bytes only when it is written.

use std::any::Any;
use std::fmt;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use bevy_ecs::component::{ComponentId, Mutable};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, ser};
use serde_bytes::ByteBuf;

/// The id of a boid, and 0 for the boid itself or the number of a rule that is attached to it.
pub(super) type Holder = (u64, u32);

/// The components in the order of their holders. `None` stands for one that has no form in a file.
pub(super) type Copies<C> = Vec<(Holder, Option<C>)>;

pub(super) type Visit<'a> = &'a mut dyn FnMut(&mut Entity);

/// How to copy, write and read the component `C`.
pub(super) struct Codec<C> {
    pub copy: fn(&C) -> C,
    /// Goes through the entities that it names.
    pub visit: fn(&mut C, Visit),
    pub encode: fn(&Copies<C>) -> Result<Vec<u8>, String>,
    pub decode: fn(&[u8]) -> Result<Copies<C>, String>,
}

impl<C> Clone for Codec<C> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// A [`Codec`] without its type.
pub(super) trait Kind: Any + Send + Sync {
    fn component(&self, world: &World) -> Option<ComponentId>;

    /// Copies the component from those `holders` that have it, and visits the entities that it names.
    fn save(
        &self,
        world: &World,
        holders: &[(Holder, Entity)],
        visit: Visit,
    ) -> Option<Arc<dyn SavedColumn>>;

    fn decode(&self, bytes: &[u8]) -> Result<Arc<dyn SavedColumn>, String>;

    fn remove(&self, world: &mut World, holders: &[(Holder, Entity)]);

    /// Visits the entities that the component on `holder` names, and keeps any change to them.
    fn relink(&self, world: &mut World, holder: Entity, visit: Visit);
}

pub(super) trait SavedColumn: Send + Sync {
    fn encode(&self) -> Result<Vec<u8>, String>;

    /// Gives the `holders` what they had, with the `entities` replaced, and takes it from those that had none.
    /// Returns false if one is left without a component that could not be brought back.
    fn restore(
        &self,
        world: &mut World,
        holders: &[(Holder, Entity)],
        entities: &EntityHashMap<Entity>,
    ) -> bool;
}

impl<C: Component<Mutability = Mutable>> Kind for Codec<C> {
    fn component(&self, world: &World) -> Option<ComponentId> {
        world.component_id::<C>()
    }

    fn save(
        &self,
        world: &World,
        holders: &[(Holder, Entity)],
        visit: Visit,
    ) -> Option<Arc<dyn SavedColumn>> {
        let rows = Vec::from_iter(holders.iter().filter_map(|&(holder, entity)| {
            let mut copy = (self.copy)(world.get(entity)?);
            (self.visit)(&mut copy, visit);
            Some((holder, Some(copy)))
        }));
        (!rows.is_empty()).then(|| Arc::new((self.clone(), rows)) as _)
    }

    fn decode(&self, bytes: &[u8]) -> Result<Arc<dyn SavedColumn>, String> {
        Ok(Arc::new((self.clone(), (self.decode)(bytes)?)))
    }

    fn remove(&self, world: &mut World, holders: &[(Holder, Entity)]) {
        (self.clone(), Vec::new()).restore(world, holders, &EntityHashMap::default());
    }

    fn relink(&self, world: &mut World, holder: Entity, visit: Visit) {
        world.get_mut::<C>(holder).into_iter().for_each(|mut it| (self.visit)(&mut it, visit));
    }
}

impl<C: Component<Mutability = Mutable>> SavedColumn for (Codec<C>, Copies<C>) {
    fn encode(&self) -> Result<Vec<u8>, String> {
        (self.0.encode)(&self.1)
    }

    fn restore(
        &self,
        world: &mut World,
        holders: &[(Holder, Entity)],
        entities: &EntityHashMap<Entity>,
    ) -> bool {
        let (codec, mut rows, mut is_whole) = (&self.0, self.1.iter().peekable(), true);
        let id = world.component_id::<C>();
        for &(holder, entity) in holders {
            while rows.next_if(|row| row.0 < holder).is_some() {}
            let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
            let Some((_, saved)) = rows.next_if(|row| row.0 == holder) else {
                if let Some(id) = id.filter(|&id| entity.contains_id(id)) {
                    entity.remove_by_id(id);
                }
                continue;
            };
            let linked = saved.as_ref().map(codec.copy).and_then(|mut copy| {
                let mut is_linked = true;
                (codec.visit)(&mut copy, &mut |it| match entities.get(it) {
                    Some(&new) => *it = new,
                    None => is_linked = false,
                });
                is_linked.then_some(copy)
            });
            match (linked, entity.get_mut::<C>()) {
                (Some(copy), Some(mut old)) => *old = copy,
                (Some(copy), None) => _ = entity.insert(copy),
                (None, old) => is_whole &= old.is_some(),
            }
        }
        is_whole
    }
}

/// A column as it was taken from a world, or read from a file.
#[derive(Clone)]
pub(super) enum Saved {
    /// Nothing changes the copies, so a panic cannot leave them broken.
    Copies(Arc<AssertUnwindSafe<Arc<dyn SavedColumn>>>),
    Bytes(ByteBuf),
}

impl Saved {
    pub fn new(column: Arc<dyn SavedColumn>) -> Self {
        Self::Copies(AssertUnwindSafe(column).into())
    }

    pub fn column(&self, kind: &dyn Kind) -> Result<Arc<dyn SavedColumn>, String> {
        match self {
            Self::Copies(column) => Ok(column.0.clone()),
            Self::Bytes(bytes) => kind.decode(bytes),
        }
    }
}

impl Serialize for Saved {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Copies(column) => {
                serializer.serialize_bytes(&column.encode().map_err(ser::Error::custom)?)
            }
            Self::Bytes(bytes) => bytes.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Saved {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ByteBuf::deserialize(deserializer).map(Self::Bytes)
    }
}

impl fmt::Debug for Saved {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("SavedColumn")
    }
}
