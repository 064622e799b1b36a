//! Reading and writing the components of boids, in id order.

use bevy_ecs::prelude::*;
use flockwork::behaviors::Manual;
use flockwork::steering::VelocityResult;
use flockwork::{BoidId, Goal, Heading, InFlock, Position, Rule, Velocity, WorldSettings, check};
use flockwork_loader::Error;
use glam::Vec3;

/// One boid, as it was when the roll was called.
pub struct Boid {
    pub id: u64,
    pub entity: Entity,
    pub flock: Entity,
    pub position: Vec3,
    pub velocity: Vec3,
    pub heading: Vec3,
}

type Motion = (&'static Position, &'static Velocity, &'static Heading);

/// The boids of one world, and the queries that reach them.
pub struct Roll {
    pub boids: Vec<Boid>,
    all: QueryState<(Entity, &'static BoidId, &'static InFlock, Motion)>,
    steered: QueryState<&'static mut Rule<Manual>>,
    /// The velocities from `steer` that have been checked, and are yet to be granted. `None` takes a wish back.
    wishes: Vec<(Entity, Option<Vec3>)>,
}

impl Roll {
    pub fn new(world: &mut World) -> Self {
        Self { boids: Vec::new(), all: world.query(), steered: world.query(), wishes: Vec::new() }
    }

    /// Lists the boids as they are now, in id order.
    pub fn call(&mut self, world: &World) {
        self.boids.clear();
        self.all.iter(world).for_each(|(entity, id, flock, (position, velocity, heading))| {
            self.boids.push(Boid {
                id: id.0,
                entity,
                flock: flock.0,
                position: position.0,
                velocity: velocity.0,
                heading: heading.0,
            });
        });
        // Boids are stored in the order of their ids, until one dies or gets another component.
        if !self.boids.is_sorted_by_key(|it| it.id) {
            self.boids.sort_by_key(|it| it.id);
        }
    }

    /// Checks the `velocities` that the boids with these `ids` are to wish for, or without any all the boids.
    pub fn note_wishes(
        &mut self,
        ids: Option<&[i64]>,
        velocities: &[[f32; 3]],
    ) -> Result<(), Error> {
        let Self { boids, wishes, .. } = self;
        wishes.clear();
        let mut found = ids.map(|ids| rows_of(boids, ids));
        for (number, &velocity) in velocities.iter().enumerate() {
            let row = found.as_mut().and_then(Iterator::next).unwrap_or(Ok(Some(number)))?;
            if let Some(boid) = row.and_then(|row| boids.get(row)) {
                wishes.push((boid.entity, checked("velocities", number, velocity.into(), true)?));
            }
        }
        Ok(())
    }
}

/// The row of the boid with each of these `ids`. A negative id is padding, and has none.
fn rows_of(boids: &[Boid], ids: &[i64]) -> impl Iterator<Item = Result<Option<usize>, Error>> {
    let (mut is_taken, mut next) = (vec![false; boids.len()], 0);
    ids.iter().map(move |&id| {
        let Ok(id) = u64::try_from(id) else { return Ok(None) };
        // Ids mostly come in order, which saves the search.
        let is_next = boids.get(next).is_some_and(|it| it.id == id);
        let row = if is_next { Ok(next) } else { boids.binary_search_by_key(&id, |it| it.id) };
        let row = row.map_err(|_| Error::input(format_args!("no boid has the id {id}")))?;
        next = row + 1;
        match std::mem::replace(&mut is_taken[row], true) {
            true => Err(Error::input(format_args!("the id {id} is given twice"))),
            false => Ok(Some(row)),
        }
    })
}

/// The `vector` in a `row`. If there `may_be_none`, NaN stands for none.
#[inline]
fn checked(name: &str, row: usize, vector: Vec3, may_be_none: bool) -> Result<Option<Vec3>, Error> {
    if vector.abs().cmple(Vec3::splat(check::LARGEST)).all() {
        return Ok(Some(vector));
    } else if may_be_none && vector.is_nan_mask().all() {
        return Ok(None);
    }
    check::vector(name, vector)
        .map(|()| Some(vector))
        .map_err(|error| Error::input(error).at(format_args!("row {row}")))
}

/// Checks that `numbers` hold a vector for each of the `boids`. If there `may_be_none`, a row of NaN stands for none.
fn pair_up(
    name: &str,
    Roll { boids, .. }: &Roll,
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
    let rows = boids.iter().zip(numbers.chunks_exact(3).map(Vec3::from_slice)).enumerate();
    rows.map(|(row, (boid, vector))| Ok((boid.entity, checked(name, row, vector, may_be_none)?)))
        .collect()
}

pub fn set_positions(roll: &Roll, world: &mut World, numbers: &[f32]) -> Result<(), Error> {
    let WorldSettings { space, bounds, .. } = *world.resource();
    let rows = pair_up("positions", roll, numbers, false)?.into_iter();
    world.insert_batch(
        rows.filter_map(|(boid, it)| Some((boid, Position(bounds.wrapped(space, it?))))),
    );
    Ok(())
}

/// A boid whose velocity changes faces the new way, as one that is spawned with it would.
pub fn set_velocities(roll: &Roll, world: &mut World, numbers: &[f32]) -> Result<(), Error> {
    let space = world.resource::<WorldSettings>().space;
    let mut boids = world.query::<(&mut Velocity, &mut Heading)>();
    for (boid, new) in pair_up("velocities", roll, numbers, false)? {
        if let (Ok((mut velocity, mut heading)), Some(new)) = (boids.get_mut(world, boid), new)
            && velocity.0 != new
        {
            velocity.0 = new;
            heading.0 = space.flatten(new).try_normalize().unwrap_or(heading.0);
        }
    }
    Ok(())
}

pub fn set_goals(roll: &Roll, world: &mut World, numbers: &[f32]) -> Result<(), Error> {
    for (boid, goal) in pair_up("goals", roll, numbers, true)? {
        replace(world.entity_mut(boid), goal.map(Goal));
    }
    Ok(())
}

/// Gives the boids the wishes that the `roll` has noted.
pub fn grant_wishes(roll: &mut Roll, world: &mut World, weight: f32, priority: u8) {
    let space = world.resource::<WorldSettings>().space;
    let rule_of = |velocity: Vec3| {
        let wish = VelocityResult::velocity(space.flatten(velocity), 1.0).with_priority(priority);
        Rule::new(Manual::new(wish)).with_weight(weight)
    };
    // Most have the rule already, and changing it in place is several times quicker.
    let mut steered = roll.steered.query_mut(world);
    roll.wishes.retain(|&(boid, wish)| match (steered.get_mut(boid), wish) {
        (Ok(mut rule), Some(velocity)) => {
            *rule = rule_of(velocity);
            false
        }
        (rule, wish) => rule.is_ok() || wish.is_some(),
    });
    for (boid, wish) in roll.wishes.drain(..) {
        replace(world.entity_mut(boid), wish.map(rule_of));
    }
}

fn replace<C: Component>(mut boid: EntityWorldMut, component: Option<C>) {
    match component {
        Some(component) => boid.insert(component),
        None => boid.remove::<C>(),
    };
}
