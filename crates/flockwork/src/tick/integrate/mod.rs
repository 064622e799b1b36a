//! Takes each boid from its desired velocity to its new place.

mod bounds;
mod contacts;
mod game_moved;
mod motion;
mod solids;
mod walls;

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use glam::Vec3A;

use self::contacts::Contacts;
use self::game_moved::{GameMoved, write_desires};
use self::solids::Solid;
use self::walls::{MoveStart, Walls};
use crate::snapshot::{Kinematics, Snapshot, TickContext};
use crate::tasks::{CHUNK, chunks, lock};
use crate::{
    Boid, BoidId, DesiredVelocity, Heading, Orientation, Position, Stage, SteerOnly, Stunned,
    TickStats, Unsteered, Velocity,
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

/// The move starts from the components, not from the snapshot, so a teleport or push between stages is kept.
pub(crate) fn integrate(
    mut boids: Query<(Entity, &BoidId, Moved<'static>, Option<&Stunned>), Movable>,
    mut game_moved: GameMoved,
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
    let context = &snapshot.context;
    let solids = Mutex::new(Vec::new());
    context.threads.for_size(snapshot.boids.len()).for_each(tasks.into_iter(), |rows| {
        let mut unfinished = context.simd.run(
            #[inline(always)]
            || advance(rows, &snapshot, &walls),
        );
        lock(&solids).append(&mut unfinished);
    });
    let fixed = write_desires(&mut game_moved, &snapshot);
    solids::finish(&mut lock(&solids), fixed, &mut contacts, &walls, context);
    stats.durations[Stage::Integrate as usize] = start.elapsed();
}

/// Where a boid's new state goes.
struct Components<'a>(&'a mut Position, &'a mut Velocity, &'a mut Heading);

impl Components<'_> {
    #[inline(always)]
    fn write(&mut self, state: Kinematics, context: &TickContext) {
        self.0.0 = Vec3A::select(context.axes, state.position, self.0.0.into()).into();
        (self.1.0, self.2.0) = (state.velocity(), state.heading());
    }
}

/// Moves the boids, and returns the solid ones, whose move is not final yet.
#[inline(always)]
fn advance<'a>(rows: Rows<'a>, snapshot: &'a Snapshot, walls: &Walls) -> Vec<Solid<'a>> {
    let (context, mut solids) = (&snapshot.context, Vec::new());
    let mut collider = walls.collider(context);
    let states = rows.positions.iter_mut().zip(rows.velocities).zip(rows.headings);
    let wishes = rows.entities.iter().zip(rows.ids).zip(rows.desires);
    for (row, (((position, velocity), heading), ((&entity, id), desired))) in
        states.zip(wishes).enumerate()
    {
        if let Some((wish, settings)) = snapshot.steered(entity)
            && let Some(start) = Kinematics::read(*position, *velocity, *heading, id, context)
        {
            let moved;
            (desired.0, moved) = match rows.stuns {
                None => (wish, start.advance(wish, settings)),
                Some(stuns) => (glam::Vec3::ZERO, start.slide(stuns[row].drag, context.dt)),
            };
            let mut components = Components(position, velocity, heading);
            let from = MoveStart { entity, start: start.position(), radius: settings.radius() };
            if settings.is_solid() {
                solids.push(Solid {
                    id: *id,
                    from,
                    heading: start.heading,
                    moved,
                    settings,
                    components,
                });
            } else {
                components.write(collider.limit_move(from, moved), context);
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
    let threads = snapshot.context.threads.for_size(snapshot.boids.len());
    threads.for_each(tasks.into_iter(), |((entities, (headings, velocities)), orientations)| {
        snapshot.context.simd.run(
            #[inline(always)]
            || {
                let TickContext { space, dt, .. } = snapshot.context;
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
