//! Reading and writing the components of boids, in id order.

use std::collections::HashSet;

use bevy_ecs::prelude::*;
use bevy_ecs::query::ReadOnlyQueryData;
use flockwork::behaviors::Manual;
use flockwork::steering::VelocityResult;
use flockwork::{BoidId, Goal, Heading, Position, Rule, Velocity, WorldSettings, check};
use flockwork_loader::Error;
use glam::Vec3;

/// A `value` of each boid.
pub fn column<D: ReadOnlyQueryData, T>(
    world: &mut World,
    value: impl Fn(D::Item<'_, '_>) -> T,
) -> Vec<T> {
    let mut boids = world.query::<(&BoidId, D)>();
    // Boids are stored in the order of their ids, until one dies or gets another component.
    let (mut values, mut last, mut is_sorted) =
        (Vec::with_capacity(boids.iter(world).size_hint().0), 0, true);
    boids.iter(world).for_each(|(id, data)| {
        (is_sorted, last) = (is_sorted & (last <= id.0), id.0);
        values.push(value(data));
    });
    if is_sorted {
        return values;
    }
    let mut all = Vec::from_iter(boids.iter(world).map(|(id, _)| id.0).zip(values));
    all.sort_by_key(|(id, _)| *id);
    all.into_iter().map(|(_, value)| value).collect()
}

/// The entities of the boids with these `ids`.
pub fn find(world: &mut World, ids: &[u64]) -> Result<Vec<Entity>, Error> {
    let (all, mut seen) =
        (column::<(&BoidId, Entity), _>(world, |(id, boid)| (id.0, boid)), HashSet::new());
    let found = ids.iter().map(|&id| match all.binary_search_by_key(&id, |it| it.0) {
        Ok(_) if !seen.insert(id) => Err(Error::input(format_args!("the id {id} is given twice"))),
        Ok(row) => Ok(all[row].1),
        Err(_) => Err(Error::input(format_args!("no boid has the id {id}"))),
    });
    found.collect()
}

/// Checks that `numbers` hold a vector for each of the `boids`. If there `may_be_none`, a row of NaN stands for none.
fn pair_up(
    name: &str,
    boids: Vec<Entity>,
    numbers: &[f32],
    may_be_none: bool,
) -> Result<Vec<(Entity, Option<Vec3>)>, Error> {
    if numbers.len() != 3 * boids.len() {
        return Err(Error::input(format_args!(
            "`{name}` has {} rows for {} boids",
            numbers.len() / 3,
            boids.len()
        )));
    }
    let rows = numbers.chunks_exact(3).map(Vec3::from_slice).enumerate().map(|(row, vector)| {
        if may_be_none && vector.is_nan_mask().all() {
            return Ok((boids[row], None));
        }
        check::vector(name, vector)
            .map_err(|error| Error::input(error).at(format_args!("row {row}")))?;
        Ok((boids[row], Some(vector)))
    });
    rows.collect()
}

fn everyone(world: &mut World) -> Vec<Entity> {
    column::<Entity, _>(world, |boid| boid)
}

pub fn set_positions(world: &mut World, numbers: &[f32]) -> Result<(), Error> {
    let WorldSettings { space, bounds, .. } = *world.resource();
    let rows = pair_up("positions", everyone(world), numbers, false)?.into_iter();
    world.insert_batch(
        rows.filter_map(|(boid, it)| Some((boid, Position(bounds.wrapped(space, it?))))),
    );
    Ok(())
}

/// A boid whose velocity changes faces the new way, as one that is spawned with it would.
pub fn set_velocities(world: &mut World, numbers: &[f32]) -> Result<(), Error> {
    let space = world.resource::<WorldSettings>().space;
    let mut boids = world.query::<(&mut Velocity, &mut Heading)>();
    for (boid, new) in pair_up("velocities", everyone(world), numbers, false)? {
        if let (Ok((mut velocity, mut heading)), Some(new)) = (boids.get_mut(world, boid), new)
            && velocity.0 != new
        {
            velocity.0 = new;
            heading.0 = space.flatten(new).try_normalize().unwrap_or(heading.0);
        }
    }
    Ok(())
}

pub fn set_goals(world: &mut World, numbers: &[f32]) -> Result<(), Error> {
    let rows = pair_up("goals", everyone(world), numbers, true)?;
    replace(world, rows, Goal);
    Ok(())
}

pub fn steer(
    world: &mut World,
    ids: &[u64],
    numbers: &[f32],
    (weight, priority): (f32, u8),
) -> Result<(), Error> {
    check::not_negative("weight", weight).map_err(Error::input)?;
    let (rows, space) = (
        pair_up("velocities", find(world, ids)?, numbers, true)?,
        world.resource::<WorldSettings>().space,
    );
    replace(world, rows, |velocity| {
        let wish = VelocityResult::velocity(space.flatten(velocity), 1.0).with_priority(priority);
        Rule::new(Manual::new(wish)).with_weight(weight)
    });
    Ok(())
}

/// Gives each boid the `component` of its vector, or takes it away if there is none.
fn replace<C: Component>(
    world: &mut World,
    rows: Vec<(Entity, Option<Vec3>)>,
    component: impl Fn(Vec3) -> C,
) {
    for (boid, vector) in rows {
        match vector {
            Some(vector) => world.entity_mut(boid).insert(component(vector)),
            None => world.entity_mut(boid).remove::<C>(),
        };
    }
}
