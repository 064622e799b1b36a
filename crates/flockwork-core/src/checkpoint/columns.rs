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
        let (codec, rows) = self;
        let put = |number: usize, entity: &mut EntityWorldMut| {
            let linked = rows[number].1.as_ref().map(codec.copy).and_then(|mut copy| {
                relink(&mut |visit| (codec.visit)(&mut copy, visit), entities).then_some(copy)
            });
            let Some(copy) = linked else { return false };
            match entity.get_mut::<C>() {
                Some(mut old) => *old = copy,
                None => _ = entity.insert(copy),
            }
            true
        };
        let component = world.component_id::<C>();
        restore_each(world, component, holders, &mut rows.iter().map(|row| row.0), &put)
    }
}

/// Takes the `component` from the `holders`.
pub(super) fn remove(
    world: &mut World,
    component: Option<ComponentId>,
    holders: &[(Holder, Entity)],
) {
    restore_each(world, component, holders, &mut std::iter::empty(), &|_, _| true);
}

/// Replaces the entities that `visit_all` goes through. Returns whether each is among the `entities`.
#[inline(never)]
fn relink(visit_all: &mut dyn FnMut(Visit), entities: &EntityHashMap<Entity>) -> bool {
    let mut is_linked = true;
    visit_all(&mut |it| match entities.get(it) {
        Some(&new) => *it = new,
        None => is_linked = false,
    });
    is_linked
}

/// Lets `put` give each of the `holders` its row among the `saved`, and takes the `component` from those that have
/// none. Returns false if one is left without a component that `put` could not give.
#[inline(never)]
fn restore_each(
    world: &mut World,
    component: Option<ComponentId>,
    holders: &[(Holder, Entity)],
    saved: &mut dyn Iterator<Item = Holder>,
    put: &dyn Fn(usize, &mut EntityWorldMut) -> bool,
) -> bool {
    let (mut rows, mut is_whole) = (saved.enumerate().peekable(), true);
    for &(holder, entity) in holders {
        while rows.next_if(|row| row.1 < holder).is_some() {}
        let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
        let present = component.filter(|&id| entity.contains_id(id));
        match (rows.next_if(|row| row.1 == holder), present) {
            (Some((number, _)), _) => is_whole &= put(number, &mut entity) || present.is_some(),
            (None, Some(id)) => _ = entity.remove_by_id(id),
            (None, None) => {}
        }
    }
    is_whole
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
