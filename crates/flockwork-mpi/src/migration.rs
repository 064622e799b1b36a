//! Moving boids to the ranks that own their places, however far away those are.

use bevy_ecs::prelude::*;
use flockwork::{Boid, Checkpoint, CheckpointError, Position};

use crate::position::place_in;
use crate::regions::Regions;
use crate::wire::Wire;

/// A rank sends at most this many boids at a time, which bounds the memory of a large move.
const ROUND: usize = 1 << 12;

pub fn migrate(world: &mut World, regions: &Regions, wire: &Wire) -> Result<(), CheckpointError> {
    let place = place_in(world);
    let mut boids = world.query_filtered::<(Entity, &Position), With<Boid>>();
    let owners = boids.iter(world).map(|(boid, position)| (regions.owner(place(position)), boid));
    let leaving: Vec<(u32, Entity)> = owners
        .filter(|&(owner, _)| owner != wire.rank)
        .map(|(owner, boid)| (owner as u32, boid))
        .collect();

    let mut rounds = leaving.chunks(ROUND);
    for _ in 0..wire.gather(vec![rounds.len() as u64]).concat().into_iter().max().unwrap_or(0) {
        let mut parties = vec![Vec::new(); wire.size];
        rounds
            .next()
            .into_iter()
            .flatten()
            .for_each(|&(owner, boid)| parties[owner as usize].push(boid));
        let mut messages = vec![Vec::new(); wire.size];
        for (party, message) in
            parties.iter().zip(&mut messages).filter(|(party, _)| !party.is_empty())
        {
            Checkpoint::of_part(world, party)?.write(message)?;
        }
        for boid in parties.into_iter().flatten() {
            world.despawn(boid);
        }
        // Without this, the record of removed components would grow with the whole move.
        world.clear_trackers();
        for message in wire.exchange(messages).iter().filter(|message| !message.is_empty()) {
            Checkpoint::read(&message[..])?.add_to(world)?;
        }
    }
    Ok(())
}
