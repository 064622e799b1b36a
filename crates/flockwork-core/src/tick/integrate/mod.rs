//! Takes each boid from its desired velocity to its new place.

mod batch;
mod game_moved;
mod motion;
mod orient;
mod write;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_spatial::MOST_LANES;
use glam::Vec3;

use self::batch::{BATCH, Ends, Pursue};
use self::game_moved::{GameMoved, write_desires};
pub(crate) use self::orient::orient;
pub(crate) use self::write::write_moves;
use self::write::{Movable, write};
use crate::moves::{Move, Moves, confine};
use crate::snapshot::{Kinematics, Snapshot};
use crate::tasks::{CHUNK, Marks};
use crate::{BoidId, DesiredVelocity, Heading, Position, Stage, Stunned, TickStats, Velocity};

type Moved<'a> = (&'a mut Position, &'a mut Velocity, &'a mut Heading, &'a mut DesiredVelocity);

/// Part of one table. All its slices have one length.
struct TablePart<'a> {
    entities: &'a [Entity],
    ids: &'a [BoidId],
    positions: &'a mut [Position],
    velocities: &'a mut [Velocity],
    headings: &'a mut [Heading],
    desires: &'a mut [DesiredVelocity],
    stuns: Option<&'a [Stunned]>,
}

/// The move starts from the components, not from the snapshot, so a teleport or push between stages is kept.
pub(crate) fn pursue(
    mut boids: Query<(Entity, &BoidId, Moved<'static>, Option<&Stunned>), Movable>,
    mut game_moved: GameMoved,
    snapshot: Res<Snapshot>,
    mut stats: ResMut<TickStats>,
    mut moves: ResMut<Moves>,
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
            |(((entities, ids), (positions, velocities)), (headings, desires))| TablePart {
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
    let Moves { tasks: lists, fixed, lists_all } = &mut *moves;
    lists.resize_with(tasks.len(), Vec::new);
    let tasks = tasks.into_iter().zip(lists);
    context.threads.for_size(snapshot.boids.len()).for_each(tasks, |(rows, list)| {
        advance(rows, &snapshot, *lists_all, list);
    });
    write_desires(&mut game_moved, &snapshot, fixed);
    stats.durations[Stage::Integrate as usize] = start.elapsed();
}

/// Moves the boids, or adds their moves to `list` if a feature has a say in those.
fn advance(rows: TablePart, snapshot: &Snapshot, lists_all: bool, list: &mut Vec<Move>) {
    let (context, mut ends) = (&snapshot.context, Ends::NONE);
    let (mut settings, mut numbers) = ([snapshot.settings(0); BATCH + MOST_LANES], [0; BATCH]);
    let is_open = rows.stuns.is_none() && !lists_all && !snapshot.any_mover;
    let mut courses = ([Velocity::default(); BATCH], [Heading::default(); BATCH]);

    let states = rows.positions.chunks_mut(BATCH).zip(rows.velocities.chunks_mut(BATCH));
    let wishes = rows.headings.chunks_mut(BATCH).zip(rows.desires.chunks_mut(BATCH));
    for (((positions, velocities), (headings, desires)), first) in
        states.zip(wishes).zip((0..).step_by(BATCH))
    {
        let (entities, ids) = (&rows.entities[first..], &rows.ids[first..]);
        let (mut steered, mut solid) = (0_u64, 0_u64);
        for ((&entity, desired), row) in entities.iter().zip(&mut *desires).zip(0..BATCH) {
            if let Some((wish, number)) = snapshot.outcomes.get(entity) {
                (desired.0, settings[row], numbers[row]) =
                    (wish, snapshot.settings(number), number);
                steered |= 1 << row;
                solid |= u64::from(settings[row].is_solid()) << row;
            }
        }
        let are_alike = settings[..desires.len()]
            .iter()
            .fold(true, |all, &it| all & std::ptr::eq(it, settings[0]));
        let mut state = (&*positions, &*velocities, &*headings);
        if snapshot.any_mover {
            for (row, (velocity, heading)) in velocities.iter().zip(&*headings).enumerate() {
                (courses.0[row].0, courses.1[row].0) = match settings[row].mover() {
                    Some(mover) => mover.course(velocity.0, heading.0),
                    None => (velocity.0, heading.0),
                };
            }
            (state.1, state.2) = (&courses.0[..positions.len()], &courses.1[..positions.len()]);
        }
        context.instructions.dispatch(Pursue {
            state,
            desires,
            settings: &settings,
            are_alike,
            context,
            ends: &mut ends,
        });

        let finished = if is_open { steered & !solid & ends.plain & ends.inside } else { 0 };
        for (((position, velocity), heading), row) in
            positions.iter_mut().zip(velocities).zip(headings).zip(0..BATCH)
        {
            if finished >> row & 1 != 0 {
                (position.0, velocity.0, heading.0) = ends.get(row);
            } else if steered >> row & 1 != 0
                && let Some(mut start) =
                    Kinematics::read(*position, *velocity, *heading, &ids[row], context)
            {
                let (settings, mut course) = (settings[row], start);
                if let Some(mover) = settings.mover() {
                    let (velocity, heading) = match ends.plain >> row & 1 != 0 {
                        true => (courses.0[row].0, courses.1[row].0),
                        false => mover.course(start.velocity(), start.heading()),
                    };
                    course = Kinematics::new(start.position(), velocity, heading);
                    start.heading = course.heading;
                }
                let wanted = match rows.stuns {
                    Some(stuns) => {
                        desires[row].0 = Vec3::ZERO;
                        course.slide(stuns[first + row].drag, context.dt)
                    }
                    None if ends.plain >> row & 1 != 0 => ends.kinematics(row, context.space),
                    None => course.advance(desires[row].0, settings),
                };
                let is_carried = lists_all || settings.mover().is_some();
                let end = if is_carried { wanted } else { confine(wanted, context) };
                if is_carried || settings.is_solid() {
                    list.push(Move {
                        end,
                        desired: rows.stuns.is_none().then_some(desires[row].0),
                        row: (first + row) as u16,
                        ..Move::new(entities[row], ids[row], numbers[row], start)
                    });
                } else {
                    write(end, context, position, velocity, heading);
                }
            }
        }
    }
}
