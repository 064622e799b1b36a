//! Takes each boid from its desired velocity to its new place.

mod batch;
mod bounds;
mod contacts;
mod game_moved;
mod motion;
mod orient;
mod solids;
mod walkers;
mod walls;

use std::sync::Mutex;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::MOST_LANES;
use glam::{Vec3, Vec3A, Vec3Swizzles};

use self::batch::{BATCH, Move, Moves};
use self::contacts::{ContactSolver, Owner};
use self::game_moved::{GameMoved, write_desires};
pub(crate) use self::orient::orient;
use self::solids::Solid;
use self::walls::{MoveStart, Walls};
use crate::snapshot::{Kinematics, Snapshot, TickContext};
use crate::tasks::{CHUNK, Marks, lock};
use crate::{
    Boid, BoidId, DesiredVelocity, Heading, Position, Stage, SteerOnly, Stunned, TickStats,
    Unsteered, Velocity,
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
    mut contacts: Local<ContactSolver>,
) {
    let start = Instant::now();
    let (mut tasks, mut marks) = (Vec::new(), Marks::default());
    for (entities, ids, (positions, velocities, headings, desires), stuns) in
        boids.contiguous_iter_mut().into_iter().flatten()
    {
        let mut stuns = stuns.map(|stuns| stuns.chunks(CHUNK));
        let who = entities.chunks(CHUNK).zip(ids.chunks(CHUNK));
        let columns = who
            .zip(marks.chunks(positions).zip(marks.chunks(velocities)))
            .zip(marks.chunks(headings).zip(marks.chunks(desires)));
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
    marks.apply(&context.threads);
    let mut solids: Vec<Vec<Solid>> = tasks.iter().map(|_| Vec::new()).collect();
    contacts.balls.clear();
    let balls = Mutex::new(&mut contacts.balls);
    let tasks = tasks.into_iter().zip(&mut solids).enumerate();
    context.threads.for_size(snapshot.boids.len()).for_each(tasks, |(task, (rows, solids))| {
        advance(rows, &snapshot, &walls, solids);
        if !solids.is_empty() {
            let owner = |row: usize| Owner { task: task as u32, row: row as u16 };
            lock(&balls)
                .extend(solids.iter().enumerate().map(|(row, solid)| solid.ball(owner(row))));
        }
    });
    write_desires(&mut game_moved, &snapshot, &mut contacts.balls);
    solids::finish(&mut solids, &mut contacts, &walls, &snapshot);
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

/// Moves the boids, and adds the solid ones, whose move is not final yet, to `solids`.
fn advance<'a>(rows: Rows<'a>, snapshot: &'a Snapshot, walls: &Walls, solids: &mut Vec<Solid<'a>>) {
    let context = &snapshot.context;
    let (mut moves, mut collider) = (Moves::NONE, walls.collider(context));
    let mut settings = [snapshot.settings(0); BATCH + MOST_LANES];
    let is_open = rows.stuns.is_none() && !collider.has_obstacles() && !snapshot.any_walker;
    let mut level = ([Velocity::default(); BATCH], [Heading::default(); BATCH]);

    let states = rows.positions.chunks_mut(BATCH).zip(rows.velocities.chunks_mut(BATCH));
    let wishes = rows.headings.chunks_mut(BATCH).zip(rows.desires.chunks_mut(BATCH));
    for (((positions, velocities), (headings, desires)), first) in
        states.zip(wishes).zip((0..).step_by(BATCH))
    {
        let (entities, ids) = (&rows.entities[first..], &rows.ids[first..]);
        let (mut steered, mut solid) = (0_u64, 0_u64);
        for (((&entity, desired), settings), row) in
            entities.iter().zip(&mut *desires).zip(&mut settings).zip(0..)
        {
            if let Some(outcome) = snapshot.steered(entity) {
                (desired.0, *settings) = outcome;
                steered |= 1 << row;
                solid |= u64::from(settings.is_solid()) << row;
            }
        }
        let are_alike = settings[..desires.len()]
            .iter()
            .fold(true, |all, &it| all & std::ptr::eq(it, settings[0]));
        let mut state = (&*positions, &*velocities, &*headings);
        if snapshot.any_walker {
            let walkers = positions.iter().zip(&settings).filter(|(_, settings)| settings.walks());
            collider.land.prefetch(walkers.map(|(position, _)| position.xz()));
            for (row, (velocity, heading)) in velocities.iter().zip(&*headings).enumerate() {
                (level.0[row].0, level.1[row].0) = match &settings[row].gait {
                    Some(gait) => walkers::level(velocity.0, heading.0, gait),
                    None => (velocity.0, heading.0),
                };
            }
            (state.1, state.2) = (&level.0[..positions.len()], &level.1[..positions.len()]);
        }
        context.level.dispatch(Move {
            state,
            desires,
            settings: &settings,
            are_alike,
            context,
            moves: &mut moves,
        });

        let finished = if is_open { steered & !solid & moves.plain & moves.inside } else { 0 };
        for (((position, velocity), heading), row) in
            positions.iter_mut().zip(velocities).zip(headings).zip(0..BATCH)
        {
            if finished >> row & 1 != 0 {
                (position.0, velocity.0, heading.0) = moves.get(row);
            } else if steered >> row & 1 != 0
                && let Some(mut start) =
                    Kinematics::read(*position, *velocity, *heading, &ids[row], context)
            {
                let (settings, is_stunned) = (settings[row], rows.stuns.is_some());
                let mut on_level = start;
                if let Some(gait) = &settings.gait {
                    let (velocity, heading) =
                        walkers::level(start.velocity(), start.heading(), gait);
                    on_level = Kinematics::new(start.position(), velocity, heading);
                    start.heading = on_level.heading;
                }
                let wanted = match rows.stuns {
                    Some(stuns) => {
                        desires[row].0 = Vec3::ZERO;
                        on_level.slide(stuns[first + row].drag, context.dt)
                    }
                    None if moves.plain >> row & 1 != 0 => moves.kinematics(row, context.space),
                    None => on_level.advance(desires[row].0, settings),
                };
                let mut from = MoveStart {
                    entity: entities[row],
                    start: start.position(),
                    radius: settings.radius(),
                    falls: false,
                };
                let moved = match collider.walker(from.entity, settings, is_stunned) {
                    Some(walker) => {
                        let moved;
                        (moved, from.falls) = walker.advance(start, wanted);
                        moved
                    }
                    None if settings.is_solid() => collider.limit_solid(&mut from, wanted),
                    None => (collider.limit_move(from, wanted), Vec3::ZERO),
                };
                let mut components = Components(position, velocity, heading);
                if settings.is_solid() {
                    if solids.is_empty() {
                        solids.reserve_exact(rows.entities.len() - first - row);
                    }
                    let (who, desired) =
                        ((ids[row], from, start.heading), (!is_stunned).then_some(desires[row].0));
                    solids.push(Solid::new(who, desired, moved, settings, components));
                } else {
                    components.write(moved.0, context);
                }
            }
        }
    }
}
