//! Moves the boids of part of a table: all together as far as that goes, and the rest one by one.

use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork_spatial::MOST_LANES;
use glam::Vec3;

use super::batch::{BATCH, Ends, Pursue};
use super::write::write;
use crate::moves::{Move, confine};
use crate::snapshot::{Kinematics, Snapshot};
use crate::{BoidId, BoidSettings, DesiredVelocity, Heading, Position, Stunned, Velocity};

/// Part of one table. All its slices have one length.
pub(super) struct TablePart<'a> {
    pub entities: &'a [Entity],
    pub ids: &'a [BoidId],
    pub positions: &'a mut [Position],
    pub velocities: &'a mut [Velocity],
    pub headings: &'a mut [Heading],
    pub desires: &'a mut [DesiredVelocity],
    pub stuns: Option<&'a [Stunned]>,
}

/// Moves the boids, or adds their moves to `list` if a feature has a say in those.
pub(super) fn advance(
    mut part: TablePart,
    snapshot: &Snapshot,
    lists_all: bool,
    list: &mut Vec<Move>,
) {
    let (mut batch, count) = (Batch::new(snapshot, lists_all), part.entities.len());
    let is_open = part.stuns.is_none() && !lists_all && !snapshot.context.any_mover;
    for rows in (0..count).step_by(BATCH).map(|first| first..count.min(first + BATCH)) {
        batch.read_outcomes(&part.entities[rows.clone()], &mut part.desires[rows.clone()]);
        batch.pursue(&part, rows.clone());
        let is_plain = batch.steered & !batch.solid & batch.ends.plain & batch.ends.inside;
        let finished = if is_open { is_plain } else { 0 };
        let motions =
            part.velocities[rows.clone()].iter_mut().zip(&mut part.headings[rows.clone()]);
        for ((position, (velocity, heading)), number) in
            part.positions[rows.clone()].iter_mut().zip(motions).zip(0..BATCH)
        {
            if finished >> number & 1 != 0 {
                (position.0, velocity.0, heading.0) = batch.ends.get(number);
            }
        }
        let mut rest = batch.steered & !finished;
        while rest != 0 {
            batch.finish(&mut part, rows.start + rest.trailing_zeros() as usize, list);
            rest &= rest - 1;
        }
    }
}

/// What is known about up to [`BATCH`] consecutive rows. Sets of them have a bit for each.
struct Batch<'a> {
    snapshot: &'a Snapshot,
    lists_all: bool,
    settings: [&'a BoidSettings; BATCH + MOST_LANES],
    /// The numbers of those settings in the snapshot.
    numbers: [usize; BATCH],
    steered: u64,
    solid: u64,
    /// The velocities and the headings as movers give them, if any boid has one.
    velocities: [Velocity; BATCH],
    headings: [Heading; BATCH],
    ends: Ends,
}

impl<'a> Batch<'a> {
    fn new(snapshot: &'a Snapshot, lists_all: bool) -> Self {
        Self {
            snapshot,
            lists_all,
            settings: [snapshot.settings(0); BATCH + MOST_LANES],
            numbers: [0; BATCH],
            steered: 0,
            solid: 0,
            velocities: [Velocity::default(); BATCH],
            headings: [Heading::default(); BATCH],
            ends: Ends::NONE,
        }
    }

    #[inline(always)]
    fn read_outcomes(&mut self, entities: &[Entity], desires: &mut [DesiredVelocity]) {
        let (snapshot, mut steered) = (self.snapshot, 0);
        for ((&entity, desired), row) in entities.iter().zip(desires).zip(0..BATCH) {
            if let Some((wish, number)) = snapshot.outcomes.get(entity) {
                (desired.0, self.settings[row], self.numbers[row]) =
                    (wish, snapshot.settings(number), number);
                steered |= 1 << row;
            }
        }
        (self.steered, self.solid) = (steered, 0);
        for row in (0..entities.len()).take_while(|_| snapshot.any_solid) {
            self.solid |= u64::from(self.settings[row].is_solid()) << row;
        }
    }

    /// Finds where the `rows` would end in open space.
    #[inline(always)]
    fn pursue(&mut self, part: &TablePart, rows: Range<usize>) {
        let (context, settings) = (&self.snapshot.context, &self.settings);
        let are_alike = settings[..rows.len()]
            .iter()
            .fold(true, |all, &it| all & std::ptr::eq(it, settings[0]));
        let (mut velocities, mut headings) =
            (&part.velocities[rows.clone()], &part.headings[rows.clone()]);
        if context.any_mover {
            for (row, (velocity, heading)) in velocities.iter().zip(headings).enumerate() {
                (self.velocities[row].0, self.headings[row].0) = match settings[row].mover() {
                    Some(mover) => mover.course(velocity.0, heading.0),
                    None => (velocity.0, heading.0),
                };
            }
            (velocities, headings) = (&self.velocities[..rows.len()], &self.headings[..rows.len()]);
        }
        let (state, desires) =
            ((&part.positions[rows.clone()], velocities, headings), &part.desires[rows]);
        context.instructions.dispatch(Pursue {
            state,
            desires,
            settings,
            are_alike,
            context,
            ends: &mut self.ends,
        });
    }

    /// Writes or lists the move of a boid that is stunned, solid, carried, at an edge or in need of repair.
    #[inline(always)]
    fn finish(&self, part: &mut TablePart, row: usize, list: &mut Vec<Move>) {
        let (context, number, id) = (&self.snapshot.context, row % BATCH, part.ids[row]);
        let (position, velocity, heading) =
            (&mut part.positions[row], &mut part.velocities[row], &mut part.headings[row]);
        let Some(mut start) = Kinematics::read(*position, *velocity, *heading, &id, context) else {
            return;
        };
        let (settings, is_plain) = (self.settings[number], self.ends.plain >> number & 1 != 0);
        let mut course = start;
        if let Some(mover) = settings.mover() {
            let (velocity, heading) = match is_plain {
                true => (self.velocities[number].0, self.headings[number].0),
                false => mover.course(start.velocity(), start.heading()),
            };
            course = Kinematics::new(start.position(), velocity, heading);
            start.heading = course.heading;
        }
        let desired = &mut part.desires[row].0;
        let wanted = match part.stuns {
            Some(stuns) => {
                *desired = Vec3::ZERO;
                course.slide(stuns[row].drag, context.dt)
            }
            None if is_plain => self.ends.kinematics(number, context.space),
            None => course.advance(*desired, settings),
        };
        let is_carried = self.lists_all || settings.mover().is_some();
        let end = if is_carried { wanted } else { confine(wanted, context) };
        if is_carried || settings.is_solid() {
            let unmoved = Move::new(part.entities[row], id, self.numbers[number], start);
            list.push(Move {
                end,
                desired: part.stuns.is_none().then_some(*desired),
                row: row as u16,
                ..unmoved
            });
        } else {
            write(end, context, position, velocity, heading);
        }
    }
}
