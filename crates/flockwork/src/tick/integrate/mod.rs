//! From a boid's results to its new place.

mod blend;
mod bounds;
mod motion;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use glam::Vec3;

pub use self::blend::Blend;
pub use self::motion::Kinematics;
use super::{CHUNK, Snapshot, Stage, TickStats};
use crate::{Boid, BoidId, DesiredVelocity, Heading, Orientation, Position, Velocity};

type Moved<'a> = (&'a mut Position, &'a mut Velocity, &'a mut Heading, &'a mut DesiredVelocity);

/// Starts from the components, not the snapshot, so a teleport or push between stages is kept.
pub(crate) fn integrate(
    mut boids: Query<(Entity, &BoidId, Moved<'static>), With<Boid>>,
    snapshot: Res<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let frame = &snapshot.frame;
    let mut tasks = Vec::new();
    for (entities, ids, (positions, velocities, headings, desires)) in
        boids.contiguous_iter_mut().into_iter().flatten()
    {
        let who = entities.chunks(CHUNK).zip(ids.chunks(CHUNK));
        let moving = chunks(positions).zip(chunks(velocities));
        tasks.extend(who.zip(moving).zip(chunks(headings).zip(chunks(desires))));
    }
    frame.threads.for_size(snapshot.boids.len()).for_each(tasks.into_iter(), |task| {
        let (((entities, ids), (positions, velocities)), (headings, desires)) = task;
        // A loop of its own, so that many of the scattered reads are in flight at once.
        let mut all_settings = [None; CHUNK];
        for ((&entity, desired), settings) in
            entities.iter().zip(desires.iter_mut()).zip(&mut all_settings)
        {
            if let Some((steered, found)) = snapshot.steered(entity) {
                (desired.0, *settings) = (steered.desired, Some(found));
            }
        }
        for (row, settings) in all_settings[..entities.len()].iter().enumerate() {
            let (position, velocity, heading) =
                (&mut positions[row], &mut velocities[row], &mut headings[row]);
            if let Some(settings) = settings
                && let Some(state) =
                    Kinematics::read(*position, *velocity, *heading, &ids[row], frame)
            {
                let moved = bounds::confine(state.advance(desires[row].0, settings), frame);
                position.0 = Vec3::select(frame.space.axes(), moved.position, position.0);
                (velocity.0, heading.0) = (moved.velocity, moved.heading);
            }
        }
    });
    stats.durations[Stage::Integrate as usize] = start.elapsed();
}

pub(crate) fn orient(
    mut boids: Query<(Entity, &Heading, &Velocity, &mut Orientation), With<Boid>>,
    snapshot: Res<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let mut tasks = Vec::new();
    for (entities, headings, velocities, orientations) in
        boids.contiguous_iter_mut().into_iter().flatten()
    {
        let states = headings.chunks(CHUNK).zip(velocities.chunks(CHUNK));
        tasks.extend(entities.chunks(CHUNK).zip(states).zip(chunks(orientations)));
    }
    let threads = snapshot.frame.threads.for_size(snapshot.boids.len());
    threads.for_each(tasks.into_iter(), |((entities, (headings, velocities)), orientations)| {
        for (row, orientation) in orientations.iter_mut().enumerate() {
            if let Some((_, settings)) = snapshot.steered(entities[row]) {
                orientation.follow(
                    headings[row].0,
                    velocities[row].length(),
                    settings,
                    snapshot.frame.space,
                );
            }
        }
    });
    stats.durations[Stage::Integrate as usize] += start.elapsed();
}

/// Marks the whole column as changed, once.
fn chunks<T>(mut column: ContiguousMut<'_, T>) -> std::slice::ChunksMut<'_, T> {
    column.mark_all_as_changed();
    ContiguousMut::bypass_change_detection_split(column).0.chunks_mut(CHUNK)
}
