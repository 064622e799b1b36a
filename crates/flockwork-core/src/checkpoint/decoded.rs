//! Putting a batch of boids into a world.

use bevy_ecs::component::Mutable;
use bevy_ecs::prelude::*;

use super::batch::{Batch, Row};
use super::belongings;
use super::belongings::{Holders, SavedColumns};
use super::error::CheckpointError;
use super::flocks::Flocks;
use super::links::BoidsById;
use super::registry::{BUILT_IN, Registry};
use crate::transform::{Shown, follow_driven, follow_position};
use crate::{
    Boid, BoidId, DesiredVelocity, Goal, Heading, InFlock, Individual, Orientation, Position,
    SteerOnly, Stunned, Unsteered, Velocity,
};

/// A batch that is known to fit a world.
pub(super) struct Decoded<'a> {
    batch: &'a Batch,
    flocks: Vec<Option<Entity>>,
    states: SavedColumns,
    own: SavedColumns,
    /// For each row, whether its boid has been overwritten already.
    are_done: Vec<bool>,
}

impl<'a> Decoded<'a> {
    /// Does all the work that can fail.
    pub fn new(
        batch: &'a Batch,
        world: &World,
        flocks: &Flocks,
        is_home: bool,
    ) -> Result<Self, CheckpointError> {
        let entities: Vec<Option<Entity>> =
            batch.flocks.iter().map(|name| flocks.by_name.get(name).copied()).collect();
        for flock in batch.boids.iter().filter_map(|row| Some(row.1? as usize)) {
            match entities.get(flock) {
                Some(Some(_)) => {}
                Some(None) => {
                    return Err(CheckpointError::UnknownFlock(batch.flocks[flock].clone()));
                }
                None => return Err(CheckpointError::Corrupt("a boid's flock is missing".into())),
            }
        }
        let kinds = Registry::of(world);
        let states = belongings::decode(&batch.states, &kinds.states, true)?;
        let mut own = belongings::decode(&batch.own, &kinds.own, false)?;
        if !is_home {
            // A user's rule may name entities of its own world without telling, so it is lost as in a file.
            for (name, column) in own.iter_mut().filter(|(name, _)| !name.starts_with(BUILT_IN)) {
                *column = column
                    .encode()
                    .and_then(|bytes| kinds.own[name].decode(&bytes))
                    .map_err(CheckpointError::Corrupt)?;
            }
        }
        Ok(Self { batch, flocks: entities, states, own, are_done: vec![false; batch.boids.len()] })
    }

    /// The id and the name of each unsteered boid.
    pub fn unsteered(&self) -> impl Iterator<Item = (BoidId, Option<&str>)> {
        self.batch
            .unsteered
            .iter()
            .map(|id| (BoidId(*id), self.batch.names.get(id).map(String::as_str)))
    }

    /// The flock of the boid with this `id`, if the batch has that boid.
    pub fn flock_of(&self, id: BoidId) -> Option<Option<Entity>> {
        Some(self.flock(&self.batch.boids[self.row_of(id.0)?]))
    }

    fn row_of(&self, id: u64) -> Option<usize> {
        let rows = &self.batch.boids;
        (rows.first()?.0..=rows.last()?.0)
            .contains(&id)
            .then(|| rows.binary_search_by_key(&id, |row| row.0).ok())?
    }

    fn flock(&self, row: &Row) -> Option<Entity> {
        row.1.and_then(|flock| self.flocks[flock as usize])
    }

    /// Overwrites the steered boids that need no component added or removed, which is quick.
    pub fn overwrite(all: &mut [Self], world: &mut World) {
        type Data<'a> = (
            (
                &'a BoidId,
                &'a mut Position,
                &'a mut Velocity,
                &'a mut Heading,
                &'a mut DesiredVelocity,
            ),
            (
                Option<&'a InFlock>,
                Option<&'a mut Orientation>,
                Option<&'a mut Goal>,
                Option<&'a mut Individual>,
            ),
            Option<Shown<'a>>,
        );
        type Plain = (With<Boid>, Without<Unsteered>, Without<SteerOnly>, Without<Stunned>);
        let (now, mut next) = (world.change_tick(), (0, 0));
        for (state, (flock, orientation, goal, individual), shown) in
            world.query_filtered::<Data<'static>, Plain>().iter_mut(world)
        {
            let (&BoidId(id), mut position, mut velocity, mut heading, mut desired) = state;
            // A table is mostly in id order.
            let is_next = all
                .get(next.0)
                .and_then(|it| it.batch.boids.get(next.1))
                .is_some_and(|row| row.0 == id);
            let search = || all.iter().zip(0..).find_map(|(it, part)| Some((part, it.row_of(id)?)));
            let Some((part, number)) = is_next.then_some(next).or_else(search) else { continue };
            let (decoded, batch) = (&all[part], all[part].batch);
            let row @ &Row(_, _, vectors, turned) = &batch.boids[number];
            [position.0, velocity.0, heading.0, desired.0] = vectors;
            shown.into_iter().for_each(|shown| follow_driven(shown, position.0, turned, now));
            next = (part, number + 1);
            all[part].are_done[number] = flock.map(|it| it.0) == decoded.flock(row)
                && set(orientation, turned)
                && set(goal, batch.goals.get(&id).copied().map(Goal))
                && set(individual, batch.individuals.get(&id).copied())
                && !(batch.stuns.contains_key(&id) || batch.transforms.contains_key(&id))
                && !(batch.unsteered.contains(&id) || batch.steer_only.contains(&id));
        }
    }

    /// Overwrites the boids that are among `boids`. The others are spawned, and added to both lists.
    pub fn place(&self, world: &mut World, boids: &mut BoidsById, spawned: &mut Vec<Entity>) {
        let batch = self.batch;
        let rows = self.are_done.iter().zip(&batch.boids).filter(|it| !it.0);
        for (_, row @ &Row(id, _, [position, velocity, heading, desired], orientation)) in rows {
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
                    match flock {
                        _ if boid.is_despawned() || boid.get() == flock.as_ref() => {}
                        Some(flock) => _ = boid.insert(flock),
                        None => _ = boid.remove::<InFlock>(),
                    }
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
            if boid.is_despawned() {
                continue;
            } else if orientation.is_some() || boid.contains::<Orientation>() {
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
                Some(transform) => transform.restore(&mut boid, is_unsteered || is_steer_only),
                None => follow_position(&mut boid, is_unsteered || is_steer_only),
            }
        }
    }

    /// Gives the placed `boids` their states and, if the checkpoint `has_own`, their settings and rules.
    pub fn furnish(&self, world: &mut World, boids: &BoidsById, is_home: bool, has_own: bool) {
        let (batch, kinds) = (self.batch, Registry::of(world));
        let placed = || batch.ids().filter_map(|BoidId(id)| Some((id, *boids.get(&id)?)));
        let mut holders = Holders::of(placed(), world);
        if has_own && !holders.all.iter().map(|it| &it.0).filter(|it| it.1 > 0).eq(&batch.attached)
        {
            for (id, boid) in placed() {
                let numbers = batch.attached.range((id, 1)..=(id, u32::MAX)).map(|it| it.1);
                belongings::attach(boid, &Vec::from_iter(numbers), world);
            }
            holders = Holders::of(placed(), world);
        }
        let entities = batch.links.resolve(world, is_home, boids);
        holders.restore(&kinds.states, &self.states, &entities, world);
        if has_own {
            holders.restore(&kinds.own, &self.own, &entities, world);
            holders.drop_empty_rules(world);
        }
    }
}

/// Overwrites a component. Returns false if it would have to be added or removed instead.
#[inline]
fn set<C>(old: Option<Mut<C>>, new: Option<C>) -> bool {
    let fits = old.is_some() == new.is_some();
    old.zip(new).into_iter().for_each(|(mut old, new)| *old = new);
    fits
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
