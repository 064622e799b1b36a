//! A feature's data that belongs to no single boid.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use ciborium::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::CheckpointError;

/// Data that checkpoints keep for a feature. A checkpoint that lacks it restores the default.
pub trait CheckpointPart: Default + Serialize + DeserializeOwned + 'static {
    /// What it is stored under. Start it with a namespace, such as `"my_crate::"`.
    const NAME: &'static str;

    /// Takes it from the `world`, and shows `note` each entity that it names.
    fn save(world: &World, note: &mut dyn FnMut(Entity)) -> Self;

    /// Puts it back, after the boids and all else that moves.
    fn restore(self, world: &mut World, restored: &Restored);
}

/// What a [`CheckpointPart`] is told of the checkpoint that is being restored.
#[derive(Debug)]
#[non_exhaustive]
pub struct Restored {
    /// The entity that stands for each of those that were noted, as far as they can be told.
    pub entities: EntityHashMap<Entity>,
    /// Whether the checkpoint is of a whole world, and not of only some boids.
    pub is_whole: bool,
    /// Whether a tick had run in that world.
    pub has_ticked: bool,
}

impl Restored {
    /// A `saved` map with the entities that stand for its keys. Entries for which there is none are left out.
    pub fn rekeyed<T>(&self, saved: BTreeMap<Entity, T>) -> BTreeMap<Entity, T> {
        saved.into_iter().filter_map(|(old, it)| Some((*self.entities.get(&old)?, it))).collect()
    }
}

type Note<'a> = &'a mut dyn FnMut(Entity);

/// A part that has been decoded.
pub(super) type Restore = Box<dyn FnOnce(&mut World, &Restored)>;

#[derive(Clone, Copy)]
pub(super) struct AnyPart {
    pub name: &'static str,
    pub save: fn(&World, Note) -> Result<Value, CheckpointError>,
    pub decode: fn(Option<&Value>) -> Result<Restore, CheckpointError>,
}

impl AnyPart {
    pub fn of<P: CheckpointPart>() -> Self {
        fn failed<P: CheckpointPart>(error: ciborium::value::Error) -> CheckpointError {
            CheckpointError::State { behavior: P::NAME.into(), problem: error.to_string() }
        }
        Self {
            name: P::NAME,
            save: |world, note| Value::serialized(&P::save(world, note)).map_err(failed::<P>),
            decode: |saved| {
                let part =
                    saved.map_or(Ok(P::default()), Value::deserialized).map_err(failed::<P>)?;
                Ok(Box::new(|world, restored| part.restore(world, restored)))
            },
        }
    }
}
