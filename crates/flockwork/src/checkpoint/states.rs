//! The states of behaviors as bytes, whatever their types.

use std::any::TypeId;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use bevy_ecs::prelude::*;
use serde_bytes::ByteBuf;

use super::CheckpointError;
use crate::steering::Behavior;
use crate::{BoidId, RuleState};

/// Gives decoded states to their boids, which it finds by id.
pub(super) type Insertion = Box<dyn FnOnce(&mut World, &HashMap<u64, Entity>)>;

type Boids = [(BoidId, Entity)];

#[derive(Clone, Copy)]
struct Codec {
    encode: fn(&World, &Boids) -> Result<Option<ByteBuf>, String>,
    decode: fn(&[u8]) -> Result<Insertion, String>,
    forget: fn(&mut EntityWorldMut),
}

/// The codec of each behavior that has a state, by its name.
#[derive(Resource, Clone, Default)]
pub(crate) struct StateCodecs(Arc<BTreeMap<String, Codec>>);

impl StateCodecs {
    /// Makes checkpoints hold the state of `B`.
    pub fn register<B: Behavior>(&mut self) {
        if size_of::<B::State>() == 0 {
            return;
        }
        let forget = |boid: &mut EntityWorldMut| {
            boid.remove::<RuleState<B>>();
        };
        // The prefix keeps a user's saves apart from a later built-in behavior of the same name.
        let mut name = B::NAME.to_owned();
        macro_rules! prefix {
            ($kind:ident $behavior:ident) => {
                if TypeId::of::<B>() == TypeId::of::<crate::behaviors::$behavior>() {
                    name.insert_str(0, "flockwork::");
                }
            };
        }
        crate::__built_in_behaviors!(prefix);
        // Two of the user's own with one name have been warned about.
        while self.0.contains_key(&name) {
            name.push('+');
        }
        let codec = Codec { encode: encode::<B>, decode: decode::<B>, forget };
        Arc::make_mut(&mut self.0).insert(name, codec);
    }

    pub(super) fn of(world: &World) -> Self {
        world.get_resource::<Self>().cloned().unwrap_or_default()
    }

    pub(super) fn encode(
        &self,
        world: &World,
        boids: &Boids,
    ) -> Result<BTreeMap<String, ByteBuf>, CheckpointError> {
        let mut encoded = BTreeMap::new();
        for (name, codec) in self.0.iter() {
            let bytes = (codec.encode)(world, boids)
                .map_err(|problem| CheckpointError::State { behavior: name.clone(), problem })?;
            encoded.extend(bytes.map(|bytes| (name.clone(), bytes)));
        }
        Ok(encoded)
    }

    pub(super) fn decode(
        &self,
        encoded: &BTreeMap<String, ByteBuf>,
    ) -> Result<Vec<Insertion>, CheckpointError> {
        let decoded = encoded.iter().map(|(name, bytes)| {
            let codec = self.0.get(name).ok_or("the behavior is not registered".to_owned());
            (codec.and_then(|codec| (codec.decode)(bytes)))
                .map_err(|problem| CheckpointError::State { behavior: name.clone(), problem })
        });
        decoded.collect()
    }

    pub(super) fn forget(&self, boid: &mut EntityWorldMut) {
        self.0.values().for_each(|codec| (codec.forget)(boid));
    }
}

fn encode<B: Behavior>(world: &World, boids: &Boids) -> Result<Option<ByteBuf>, String> {
    let states =
        boids.iter().filter_map(|&(id, boid)| Some((id.0, world.get::<RuleState<B>>(boid)?)));
    let states: Vec<_> = states.filter(|(_, state)| state.iter().next().is_some()).collect();
    let mut bytes = Vec::new();
    ciborium::into_writer(&states, &mut bytes).map_err(|error| error.to_string())?;
    Ok((!states.is_empty()).then(|| bytes.into()))
}

fn decode<B: Behavior>(bytes: &[u8]) -> Result<Insertion, String> {
    let states: Vec<(u64, RuleState<B>)> =
        ciborium::from_reader(bytes).map_err(|error| error.to_string())?;
    Ok(Box::new(|world, entities| {
        for (id, state) in states {
            if let Some(mut boid) = entities.get(&id).and_then(|&e| world.get_entity_mut(e).ok()) {
                boid.insert(state);
            }
        }
    }))
}
