//! The flocks that a checkpoint names.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use super::error::CheckpointError;
use crate::Flock;

/// The flocks of a world, in name order.
pub(super) struct Flocks {
    pub by_name: BTreeMap<String, Entity>,
    pub numbers: EntityHashMap<u32>,
}

impl Flocks {
    pub fn of(world: &World) -> Result<Self, CheckpointError> {
        let mut by_name = BTreeMap::new();
        if let Some(mut flocks) = world.try_query_filtered::<EntityRef, With<Flock>>() {
            for flock in flocks.iter(world) {
                let name = flock.get::<Name>().map_or("", Name::as_str);
                if by_name.insert(name.to_owned(), flock.id()).is_some() {
                    return Err(CheckpointError::SharedName(name.to_owned()));
                }
            }
        }
        Ok(Self { numbers: by_name.values().copied().zip(0..).collect(), by_name })
    }
}
