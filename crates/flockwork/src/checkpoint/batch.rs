//! Some boids with all their state, free of entities.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use glam::Vec3;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::CheckpointError;
use super::states::{Insertion, StateCodecs};
use crate::prelude::*;
use crate::{Goal, Individual};

/// The flocks of a world, in name order.
pub(super) struct Flocks {
    by_name: BTreeMap<String, Entity>,
    numbers: EntityHashMap<u32>,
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

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Batch {
    flocks: Vec<String>,
    boids: Vec<Row>,
    /// The stunned boids, by id.
    stuns: BTreeMap<u64, Stunned>,
    #[serde(default)]
    unsteered: BTreeSet<u64>,
    #[serde(default)]
    steer_only: BTreeSet<u64>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    goals: BTreeMap<u64, Vec3>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    individuals: BTreeMap<u64, Individual>,
    /// The states of each behavior, by its name. The boids without such a state are left out.
    states: BTreeMap<String, ByteBuf>,
}

/// The id; the flock's number; the position, velocity, heading and desired velocity; the
/// orientation, if the boid has one. It is a tuple, so that no field name is stored per boid.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Row(u64, Option<u32>, [Vec3; 4], Option<Orientation>);

impl Batch {
    pub fn of(
        world: &World,
        flocks: &Flocks,
        boids: &[(BoidId, Entity)],
    ) -> Result<Self, CheckpointError> {
        let rows = boids.iter().map(|&(id, entity)| {
            let boid = world.entity(entity);
            let vectors = [
                boid.get::<Position>().map(|position| position.0),
                boid.get::<Velocity>().map(|velocity| velocity.0),
                boid.get::<Heading>().map(|heading| heading.0),
                boid.get::<DesiredVelocity>().map(|desired| desired.0),
            ];
            let flock = boid.get::<InFlock>().and_then(|flock| flocks.numbers.get(&flock.0));
            let orientation = boid.get::<Orientation>().copied();
            Row(id.0, flock.copied(), vectors.map(Option::unwrap_or_default), orientation)
        });
        Ok(Self {
            flocks: flocks.by_name.keys().cloned().collect(),
            boids: rows.collect(),
            stuns: by_id(world, boids).collect(),
            goals: by_id(world, boids).map(|(id, Goal(goal))| (id, goal)).collect(),
            individuals: by_id(world, boids).collect(),
            unsteered: ids_with::<Unsteered>(world, boids),
            steer_only: ids_with::<SteerOnly>(world, boids),
            states: StateCodecs::of(world).encode(world, boids)?,
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = BoidId> {
        self.boids.iter().map(|row| BoidId(row.0))
    }

    /// Does all the work that can fail.
    pub fn decode(&self, world: &World, flocks: &Flocks) -> Result<Decoded<'_>, CheckpointError> {
        let entities: Vec<Option<Entity>> =
            self.flocks.iter().map(|name| flocks.by_name.get(name).copied()).collect();
        for flock in self.boids.iter().filter_map(|row| Some(row.1? as usize)) {
            match entities.get(flock) {
                Some(Some(_)) => {}
                Some(None) => {
                    return Err(CheckpointError::UnknownFlock(self.flocks[flock].clone()));
                }
                None => return Err(CheckpointError::Corrupt("a boid's flock is missing".into())),
            }
        }
        let states = StateCodecs::of(world).decode(&self.states)?;
        Ok(Decoded { batch: self, flocks: entities, states })
    }
}

fn by_id<C: Component + Copy>(
    world: &World,
    boids: &[(BoidId, Entity)],
) -> impl Iterator<Item = (u64, C)> {
    boids.iter().filter_map(|&(id, boid)| Some((id.0, *world.get(boid)?)))
}

fn ids_with<C: Component>(world: &World, boids: &[(BoidId, Entity)]) -> BTreeSet<u64> {
    boids.iter().filter(|(_, boid)| world.get::<C>(*boid).is_some()).map(|(id, _)| id.0).collect()
}

/// A batch that is known to fit a world.
pub(super) struct Decoded<'a> {
    batch: &'a Batch,
    flocks: Vec<Option<Entity>>,
    states: Vec<Insertion>,
}

impl Decoded<'_> {
    /// Overwrites the boids that are among `existing`, and adds the others to `spawned`.
    pub fn apply(
        self,
        world: &mut World,
        existing: &HashMap<BoidId, Entity>,
        spawned: &mut Vec<Entity>,
    ) {
        let codecs = StateCodecs::of(world);
        let mut entities = HashMap::with_capacity(self.batch.boids.len());
        for &Row(id, flock, [position, velocity, heading, desired], orientation) in
            &self.batch.boids
        {
            let state = (
                Position(position),
                Velocity(velocity),
                Heading(heading),
                DesiredVelocity(desired),
            );
            let flock = flock.and_then(|flock| self.flocks[flock as usize]).map(InFlock);
            let old = existing.get(&BoidId(id)).filter(|&&old| world.get_entity(old).is_ok());
            let mut boid = match (old, flock) {
                (Some(&old), _) => {
                    let mut boid = world.entity_mut(old);
                    codecs
                        .forget(boid.remove::<(Stunned, Unsteered, SteerOnly, Goal, Individual)>());
                    match flock {
                        Some(flock) => boid.insert((state, flock)),
                        None => boid.remove::<InFlock>().insert(state),
                    };
                    boid
                }
                // The boid is spawned in one piece, so that an observer of `Boid` sees the flock.
                (None, Some(flock)) => world.spawn((Boid, BoidId(id), state, flock)),
                (None, None) => world.spawn((Boid, BoidId(id), state)),
            };
            if boid.is_despawned() {
                continue;
            } else if orientation.is_some() || boid.contains::<Orientation>() {
                boid.insert(orientation.unwrap_or_default());
            }
            if let Some(&stunned) = self.batch.stuns.get(&id) {
                boid.insert(stunned);
            }
            if let Some(&goal) = self.batch.goals.get(&id) {
                boid.insert(Goal(goal));
            }
            if let Some(&individual) = self.batch.individuals.get(&id) {
                boid.insert(individual);
            }
            if self.batch.unsteered.contains(&id) {
                boid.insert(Unsteered);
            }
            if self.batch.steer_only.contains(&id) {
                boid.insert(SteerOnly);
            }
            spawned.extend(old.is_none().then(|| boid.id()));
            entities.insert(id, boid.id());
        }
        self.states.into_iter().for_each(|insert| insert(world, &entities));
    }
}
