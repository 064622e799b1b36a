//! Moving boids to the ranks that own their places, however far away those are.

use bevy_ecs::prelude::*;
use flockwork::{Boid, Checkpoint, CheckpointError, Position};

use crate::position::wrapped_position;
use crate::regions::Regions;
use crate::transport::Transport;

/// A rank sends at most this many boids at a time, which bounds the memory of a large move.
const ROUND: usize = 1 << 12;

pub fn migrate(
    world: &mut World,
    regions: &Regions,
    transport: &Transport,
) -> Result<(), CheckpointError> {
    let place = wrapped_position(world);
    let mut boids = world.query_filtered::<(Entity, &Position), With<Boid>>();
    let owners = boids.iter(world).map(|(boid, position)| (regions.owner(place(position)), boid));
    let leaving: Vec<(u32, Entity)> = owners
        .filter(|&(owner, _)| owner != transport.rank)
        .map(|(owner, boid)| (owner as u32, boid))
        .collect();

    let mut rounds = leaving.chunks(ROUND);
    for _ in 0..transport.gather(vec![rounds.len() as u64]).concat().into_iter().max().unwrap_or(0)
    {
        let mut batches = vec![Vec::new(); transport.size];
        rounds
            .next()
            .into_iter()
            .flatten()
            .for_each(|&(owner, boid)| batches[owner as usize].push(boid));
        let mut messages = vec![Vec::new(); transport.size];
        for (batch, message) in
            batches.iter().zip(&mut messages).filter(|(batch, _)| !batch.is_empty())
        {
            Checkpoint::of_part(world, batch)?.write(message)?;
        }
        for boid in batches.into_iter().flatten() {
            world.despawn(boid);
        }
        // Without this, the record of removed components would grow with the whole move.
        world.clear_trackers();
        for message in transport.exchange(messages).iter().filter(|message| !message.is_empty()) {
            Checkpoint::read(&message[..])?.add_to(world)?;
        }
    }
    Ok(())
}
