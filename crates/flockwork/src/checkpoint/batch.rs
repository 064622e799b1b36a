//! Some boids with all their state.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::belongings::{self, Columns, Holders, SavedByName};
use super::columns::Holder;
use super::error::CheckpointError;
use super::flocks::Flocks;
use super::kinds::Kinds;
use super::last_tick::Seen;
use super::links::{BoidsById, Links};
use crate::prelude::*;
use crate::transform::{SavedTransform, follow_position};
use crate::{Goal, Individual};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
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
    states: SavedByName,
    /// The names of the unsteered boids.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    names: BTreeMap<u64, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    transforms: BTreeMap<u64, SavedTransform>,
    /// The rules that are attached to boids.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    attached: BTreeSet<Holder>,
    /// The settings and rules that boids have of their own, and the entities that those name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    own: SavedByName,
    #[serde(default, skip_serializing_if = "Links::is_empty")]
    links: Links,
    /// A share of what the last tick saw. It need not be of the boids above.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub seen: Vec<Seen>,
}

/// The id; the flock's number; the position, velocity, heading and desired velocity; the
/// orientation, if the boid has one. It is a tuple, so that no field name is stored per boid.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Row(u64, Option<u32>, [Vec3; 4], Option<Orientation>);

impl Batch {
    /// The `boids` have to be in id order.
    pub fn of(world: &World, flocks: &Flocks, boids: &[(BoidId, Entity)]) -> Self {
        let mut batch =
            Self { flocks: flocks.by_name.keys().cloned().collect(), ..Self::default() };
        let mut holders = Holders::default();
        batch.boids.reserve_exact(boids.len());
        for &(BoidId(id), entity) in boids {
            batch.push(id, world.entity(entity), flocks, world);
            holders.push(id, world.entity(entity), world);
        }
        let kinds = Kinds::of(world);
        batch.attached =
            holders.all.iter().map(|it| it.0).filter(|&(_, number)| number > 0).collect();
        batch.states = holders.save(&kinds.states, world, &mut |_| {});
        batch.own = holders.save(&kinds.own, world, &mut |entity| batch.links.note(world, *entity));
        batch
    }

    fn push(&mut self, id: u64, boid: EntityRef, flocks: &Flocks, world: &World) {
        let vectors = [
            boid.get::<Position>().map(|position| position.0),
            boid.get::<Velocity>().map(|velocity| velocity.0),
            boid.get::<Heading>().map(|heading| heading.0),
            boid.get::<DesiredVelocity>().map(|desired| desired.0),
        ];
        let flock = boid.get::<InFlock>().and_then(|flock| flocks.numbers.get(&flock.0));
        self.boids.push(Row(
            id,
            flock.copied(),
            vectors.map(Option::unwrap_or_default),
            boid.get().copied(),
        ));
        self.stuns.extend(boid.get::<Stunned>().map(|&it| (id, it)));
        self.goals.extend(boid.get::<Goal>().map(|it| (id, it.0)));
        self.individuals.extend(boid.get::<Individual>().map(|&it| (id, it)));
        let (is_unsteered, is_steer_only) =
            (boid.contains::<Unsteered>(), boid.contains::<SteerOnly>());
        self.steer_only.extend(is_steer_only.then_some(id));
        if is_unsteered {
            self.unsteered.insert(id);
            self.names.extend(boid.get::<Name>().map(|name| (id, name.to_string())));
        }
        self.transforms.extend(
            SavedTransform::of(boid, is_unsteered || is_steer_only, world).map(|it| (id, it)),
        );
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
        let kinds = Kinds::of(world);
        let states = belongings::decode(&self.states, &kinds.states, true)?;
        let own = belongings::decode(&self.own, &kinds.own, false)?;
        Ok(Decoded { batch: self, flocks: entities, states, own })
    }
}

/// A batch that is known to fit a world.
pub(super) struct Decoded<'a> {
    batch: &'a Batch,
    flocks: Vec<Option<Entity>>,
    states: Columns,
    own: Columns,
}

impl Decoded<'_> {
    /// The id and the name of each unsteered boid.
    pub fn unsteered(&self) -> impl Iterator<Item = (BoidId, Option<&str>)> {
        self.batch
            .unsteered
            .iter()
            .map(|id| (BoidId(*id), self.batch.names.get(id).map(String::as_str)))
    }

    /// The flock of the boid with this `id`, if the batch has that boid.
    pub fn flock_of(&self, id: BoidId) -> Option<Option<Entity>> {
        let row = self.batch.boids.binary_search_by_key(&id.0, |row| row.0).ok()?;
        Some(self.flock(&self.batch.boids[row]))
    }

    fn flock(&self, row: &Row) -> Option<Entity> {
        row.1.and_then(|flock| self.flocks[flock as usize])
    }

    /// Overwrites the boids that are among `boids`. The others are spawned, and added to both lists.
    pub fn place(&self, world: &mut World, boids: &mut BoidsById, spawned: &mut Vec<Entity>) {
        let batch = self.batch;
        for row @ &Row(id, _, [position, velocity, heading, desired], orientation) in &batch.boids {
            let state = (
                Position(position),
                Velocity(velocity),
                Heading(heading),
                DesiredVelocity(desired),
            );
            let flock = self.flock(row).map(InFlock);
            let mut boid = match boids.get(&id).filter(|&&old| world.get_entity(old).is_ok()) {
                Some(&old) => {
                    let mut boid = world.entity_mut(old);
                    put(&mut boid, Some(state.0));
                    put(&mut boid, Some(state.1));
                    put(&mut boid, Some(state.2));
                    put(&mut boid, Some(state.3));
                    put(&mut boid, flock);
                    boid
                }
                None => {
                    // The boid is spawned in one piece, so that an observer of `Boid` sees the flock.
                    let mut boid = match flock {
                        Some(flock) => world.spawn((Boid, BoidId(id), state, flock)),
                        None => world.spawn((Boid, BoidId(id), state)),
                    };
                    if boid.is_despawned() {
                        continue;
                    } else if let Some(name) = batch.names.get(&id) {
                        boid.insert_if_new(Name::new(name.clone()));
                    }
                    spawned.push(boid.id());
                    boids.insert(id, boid.id());
                    boid
                }
            };
            if orientation.is_some() || boid.contains::<Orientation>() {
                put(&mut boid, Some(orientation.unwrap_or_default()));
            }
            let (is_unsteered, is_steer_only) =
                (batch.unsteered.contains(&id), batch.steer_only.contains(&id));
            put(&mut boid, batch.stuns.get(&id).copied());
            put(&mut boid, batch.goals.get(&id).copied().map(Goal));
            put(&mut boid, batch.individuals.get(&id).copied());
            put(&mut boid, is_unsteered.then_some(Unsteered));
            put(&mut boid, is_steer_only.then_some(SteerOnly));
            match batch.transforms.get(&id) {
                _ if boid.is_despawned() => {}
                Some(transform) => transform.restore(&mut boid),
                None => follow_position(&mut boid, is_unsteered || is_steer_only),
            }
        }
    }

    /// Gives the placed `boids` their states and, if the checkpoint `has_own`, their settings and rules.
    pub fn furnish(&self, world: &mut World, boids: &BoidsById, is_home: bool, has_own: bool) {
        let (batch, kinds, mut holders) = (self.batch, Kinds::of(world), Holders::default());
        for (id, &boid) in batch.ids().filter_map(|BoidId(id)| Some((id, boids.get(&id)?))) {
            if has_own {
                let numbers = batch.attached.range((id, 1)..=(id, u32::MAX)).map(|it| it.1);
                belongings::attach(boid, &Vec::from_iter(numbers), world);
            }
            world.get_entity(boid).into_iter().for_each(|boid| holders.push(id, boid, world));
        }
        let entities = batch.links.resolve(world, is_home, boids);
        holders.restore(&kinds.states, &self.states, &entities, world);
        if has_own {
            holders.restore(&kinds.own, &self.own, &entities, world);
        }
    }
}

/// Sets or removes a component, without moving the entity to another table unless it has to.
#[inline]
pub(super) fn put<C: Component<Mutability = Mutable>>(
    entity: &mut EntityWorldMut,
    value: Option<C>,
) {
    // An observer of the last change may have despawned it.
    if entity.is_despawned() {
        return;
    }
    match (entity.get_mut::<C>(), value) {
        (Some(mut old), Some(value)) => *old = value,
        (None, Some(value)) => _ = entity.insert(value),
        (Some(_), None) => _ = entity.remove::<C>(),
        (None, None) => {}
    }
}
