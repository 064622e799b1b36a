//! From a boid's results to its new place.

mod advise;
mod bounds;
mod contacts;
mod motion;
mod outcomes;
mod solids;
mod walls;

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use glam::Vec3A;

use self::advise::{Unmoved, advise};
use self::contacts::Contacts;
pub use self::motion::Kinematics;
pub(crate) use self::outcomes::Outcomes;
use self::solids::Solid;
use self::walls::{Mover, Walls};
use super::{CHUNK, Frame, Snapshot, Stage, TickStats, chunks, lock};
use crate::{
    Boid, BoidId, DesiredVelocity, Heading, Orientation, Position, SteerOnly, Stunned, Unsteered,
    Velocity,
};

type Moved<'a> = (&'a mut Position, &'a mut Velocity, &'a mut Heading, &'a mut DesiredVelocity);
type Movable = (With<Boid>, Without<Unsteered>, Without<SteerOnly>);

/// Part of one table. All its slices have one length.
struct Rows<'a> {
    entities: &'a [Entity],
    ids: &'a [BoidId],
    positions: &'a mut [Position],
    velocities: &'a mut [Velocity],
    headings: &'a mut [Heading],
    desires: &'a mut [DesiredVelocity],
    stuns: Option<&'a [Stunned]>,
}

/// Starts from the components, not the snapshot, so a teleport or push between stages is kept.
pub(crate) fn integrate(
    mut boids: Query<(Entity, &BoidId, Moved<'static>, Option<&Stunned>), Movable>,
    mut unmoved: Unmoved,
    snapshot: Res<Snapshot>,
    mut stats: ResMut<TickStats>,
    walls: Walls,
    mut contacts: Local<Contacts>,
) {
    let start = Instant::now();
    let mut tasks = Vec::new();
    for (entities, ids, (positions, velocities, headings, desires), stuns) in
        boids.contiguous_iter_mut().into_iter().flatten()
    {
        let mut stuns = stuns.map(|stuns| stuns.chunks(CHUNK));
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
                stuns: stuns.as_mut().and_then(Iterator::next),
            },
        ));
    }
    let frame = &snapshot.frame;
    let solids = Mutex::new(Vec::new());
    frame.threads.for_size(snapshot.boids.len()).for_each(tasks.into_iter(), |rows| {
        let mut unfinished = frame.simd.run(
            #[inline(always)]
            || advance(rows, &snapshot, &walls),
        );
        lock(&solids).append(&mut unfinished);
    });
    let fixed = advise(&mut unmoved, &snapshot);
    solids::finish(&mut lock(&solids), fixed, &mut contacts, &walls, frame);
    stats.durations[Stage::Integrate as usize] = start.elapsed();
}

/// Where a boid's new state goes.
struct Components<'a>(&'a mut Position, &'a mut Velocity, &'a mut Heading);

impl Components<'_> {
    #[inline(always)]
    fn write(&mut self, state: Kinematics, frame: &Frame) {
        self.0.0 = Vec3A::select(frame.axes, state.position, self.0.0.into()).into();
        (self.1.0, self.2.0) = (state.velocity(), state.heading());
    }
}

/// Moves the boids, and returns the solid ones, whose move is not final yet.
#[inline(always)]
fn advance<'a>(rows: Rows<'a>, snapshot: &'a Snapshot, walls: &Walls) -> Vec<Solid<'a>> {
    let (frame, mut solids) = (&snapshot.frame, Vec::new());
    let mut guard = walls.guard(frame);
    let states = rows.positions.iter_mut().zip(rows.velocities).zip(rows.headings);
    let wishes = rows.entities.iter().zip(rows.ids).zip(rows.desires);
    for (row, (((position, velocity), heading), ((&entity, id), desired))) in
        states.zip(wishes).enumerate()
    {
        if let Some((wish, settings)) = snapshot.steered(entity)
            && let Some(start) = Kinematics::read(*position, *velocity, *heading, id, frame)
        {
            let moved;
            (desired.0, moved) = match rows.stuns {
                None => (wish, start.advance(wish, settings)),
                Some(stuns) => (glam::Vec3::ZERO, start.slide(stuns[row].drag, frame.dt)),
            };
            let mut components = Components(position, velocity, heading);
            let mover = Mover { entity, start: start.position(), radius: settings.radius() };
            if settings.is_solid() {
                solids.push(Solid {
                    id: *id,
                    mover,
                    heading: start.heading,
                    moved,
                    settings,
                    components,
                });
            } else {
                components.write(guard.allow(mover, moved), frame);
            }
        }
    }
    solids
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
        snapshot.frame.simd.run(
            #[inline(always)]
            || {
                let Frame { space, dt, .. } = snapshot.frame;
                Orientation::follow(
                    orientations,
                    space,
                    dt,
                    #[inline(always)]
                    |row| {
                        Some((
                            headings[row].0,
                            velocities[row].length(),
                            snapshot.steered(entities[row])?.1,
                        ))
                    },
                );
            },
        );
    });
    stats.durations[Stage::Integrate as usize] += start.elapsed();
}
