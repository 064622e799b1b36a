//! Telling which boid of a checkpoint each `Unsteered` boid of a world is.
//!
//! Ids follow the order of spawning, so a game that has just started gives its player another id than the
//! saved game did.

use bevy_ecs::prelude::*;

use super::decoded::Decoded;
use super::error::CheckpointError;
use crate::{BoidId, InFlock, NextBoidId, Unsteered};

/// The unsteered among `boids` that are to take another id. `next_id` is that of the checkpoint.
pub(super) fn renumbered(
    world: &World,
    boids: &[(BoidId, Entity)],
    (batches, next_id): (&[Decoded], u64),
) -> Result<Vec<(BoidId, Entity)>, CheckpointError> {
    let Some(mut players) = world.try_query_filtered::<(&BoidId, Entity), With<Unsteered>>() else {
        return Ok(Vec::new());
    };
    // Ids only rise, so a world that has given out fewer has not come from the checkpoint.
    let is_fresh = world.get_resource::<NextBoidId>().is_some_and(|next| next.0 < next_id);
    let saved_flock = |id| batches.iter().find_map(|batch| batch.flock_of(id));
    let flock = |boid| world.get::<InFlock>(boid).map(|it| it.0);
    let fits = |&(id, boid): &(BoidId, Entity)| !is_fresh && saved_flock(id) == Some(flock(boid));

    let mut players =
        Vec::from_iter(players.iter(world).map(|(&id, boid)| (id, boid)).filter(|it| !fits(it)));
    if players.is_empty() {
        return Ok(Vec::new());
    }
    players.sort_unstable();
    let is_taken = |id: BoidId| boids.iter().any(|boid| boid.0 == id && fits(boid));
    let mut saved =
        Vec::from_iter(batches.iter().flat_map(Decoded::unsteered).filter(|it| !is_taken(it.0)));
    let mut pairs = Vec::new();
    for needs_name in [true, false] {
        players.retain(|&(_, boid)| {
            let name = world.get::<Name>(boid).map(Name::as_str).filter(|_| needs_name);
            let twin =
                saved.iter().position(|it| it.1 == name).filter(|_| name.is_some() == needs_name);
            pairs.extend(twin.map(|twin| (saved.remove(twin).0, boid)));
            twin.is_none()
        });
    }
    // One that is left over may be a member of its flock that the game has taken over.
    let would_turn = |&&(id, boid): &&(BoidId, Entity)| {
        is_fresh && saved_flock(id).is_some_and(|saved| saved.is_none() || saved != flock(boid))
    };
    match players.iter().find(would_turn) {
        Some(&(_, boid)) => Err(CheckpointError::UnknownUnsteered(boid)),
        None => Ok(pairs),
    }
}
