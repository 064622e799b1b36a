//! Telling which boid of a checkpoint each `Unsteered` boid of a world is.
//!
//! Ids follow the order of spawning, so a game that has just started gives its player another id than the
//! saved game did.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;

use super::decoded::Decoded;
use super::error::CheckpointError;
use crate::{BoidId, InFlock, NextBoidId, Unsteered};

/// The unsteered among `boids` that are to take another id. `next_id` is that of the checkpoint, and `has_names`
/// says whether it would hold names.
pub(super) fn renumbered(
    world: &World,
    boids: &[(BoidId, Entity)],
    (batches, next_id, has_names): (&[Decoded], u64, bool),
    is_home: bool,
) -> Result<Vec<(BoidId, Entity)>, CheckpointError> {
    // Ids only rise, so a world that has given out fewer has not come from the checkpoint.
    let is_fresh = world.get_resource::<NextBoidId>().is_some_and(|next| next.0 < next_id);
    let players = world.try_query_filtered::<(&BoidId, Entity), With<Unsteered>>();
    let Some(mut players) = players.filter(|_| is_fresh || !is_home) else { return Ok(Vec::new()) };
    let mut saved = Vec::from_iter(batches.iter().flat_map(Decoded::unsteered));
    let saved_flock = |id| batches.iter().find_map(|batch| batch.flock_of(id));
    let flock = |boid| world.get::<InFlock>(boid).map(|it| it.0);
    let name = |boid| world.get::<Name>(boid).map(Name::as_str).filter(|_| has_names);
    let names = BTreeMap::from_iter(saved.iter().copied());
    let fits = |&(id, boid): &(BoidId, Entity)| {
        let is_alike = names.get(&id).map_or(flock(boid).is_some(), |&saved| saved == name(boid));
        !is_fresh && is_alike && saved_flock(id) == Some(flock(boid))
    };

    let mut players =
        Vec::from_iter(players.iter(world).map(|(&id, boid)| (id, boid)).filter(|it| !fits(it)));
    if players.is_empty() {
        return Ok(Vec::new());
    }
    players.sort_unstable();
    saved.retain(|it| !boids.iter().any(|boid| boid.0 == it.0 && fits(boid)));
    let mut pairs = Vec::new();
    players.retain(|&(_, boid)| {
        let twin = saved.iter().position(|it| it.1 == name(boid));
        pairs.extend(twin.map(|twin| (saved.remove(twin).0, boid)));
        twin.is_none()
    });
    // One that is left over may be a member of its flock that the game has taken over.
    let would_turn = |&&(id, boid): &&(BoidId, Entity)| {
        saved_flock(id).is_some_and(|saved| match saved {
            None => is_fresh,
            Some(_) => saved != flock(boid) && (is_fresh || has_names),
        })
    };
    match players.iter().find(would_turn) {
        Some(&(_, boid)) => Err(CheckpointError::UnknownUnsteered(boid)),
        None => Ok(pairs),
    }
}
