//! From a boid's results to its new place.

mod bounds;
mod motion;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use glam::Vec3A;

pub use self::motion::Kinematics;
use super::{CHUNK, Snapshot, Stage, TickStats};
use crate::{Boid, BoidId, DesiredVelocity, Heading, Orientation, Position, Velocity};

type Moved<'a> = (&'a mut Position, &'a mut Velocity, &'a mut Heading, &'a mut DesiredVelocity);

/// Part of one table. All its slices have one length.
struct Rows<'a> {
    entities: &'a [Entity],
    ids: &'a [BoidId],
    positions: &'a mut [Position],
    velocities: &'a mut [Velocity],
    headings: &'a mut [Heading],
    desires: &'a mut [DesiredVelocity],
}

/// Starts from the components, not the snapshot, so a teleport or push between stages is kept.
pub(crate) fn integrate(
    mut boids: Query<(Entity, &BoidId, Moved<'static>), With<Boid>>,
    snapshot: Res<Snapshot>,
    mut stats: ResMut<TickStats>,
) {
    let start = Instant::now();
    let mut tasks = Vec::new();
    for (entities, ids, (positions, velocities, headings, desires)) in
        boids.contiguous_iter_mut().into_iter().flatten()
    {
        let who = entities.chunks(CHUNK).zip(ids.chunks(CHUNK));
        let columns = who
            .zip(chunks(positions).zip(chunks(velocities)))
            .zip(chunks(headings).zip(chunks(desires)));
        tasks.extend(columns.map(
            |(((entities, ids), (positions, velocities)), (headings, desires))| Rows {
                entities,
                ids,
                positions,
                velocities,
                headings,
                desires,
            },
        ));
    }
    let frame = &snapshot.frame;
    frame.threads.for_size(snapshot.boids.len()).for_each(tasks.into_iter(), |rows| {
        frame.simd.run(
            #[inline(always)]
            || advance(rows, &snapshot),
        );
    });
    stats.durations[Stage::Integrate as usize] = start.elapsed();
}

#[inline(always)]
fn advance(rows: Rows, snapshot: &Snapshot) {
    let frame = &snapshot.frame;
    let states = rows.positions.iter_mut().zip(rows.velocities).zip(rows.headings);
    let wishes = rows.entities.iter().zip(rows.ids).zip(rows.desires);
    for (((position, velocity), heading), ((&entity, id), desired)) in states.zip(wishes) {
        if let Some((wish, settings)) = snapshot.steered(entity)
            && let Some(state) = Kinematics::read(*position, *velocity, *heading, id, frame)
        {
            desired.0 = wish;
            let moved = bounds::confine(state.advance(wish, settings), frame);
            position.0 = Vec3A::select(frame.axes, moved.position, position.0.into()).into();
            (velocity.0, heading.0) = (moved.velocity(), moved.heading());
        }
    }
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
