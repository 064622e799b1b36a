//! Keeps solid boids from overlapping, as a constraint on their moved positions.
//!
//! Each pass moves every body by what its contacts ask of it, given where the last pass left the
//! others. So no order of bodies or threads can show.

use flockwork_spatial::{
    BlockSearch, Index, IndexKind, IndexSettings, Members, Point, Query, Request, Scratch,
    split_lengths,
};
use glam::Vec3;

use crate::BoidId;
use crate::math::TINY;
use crate::snapshot::TickContext;
use crate::steering::pair::direction_apart;

const PASSES: usize = 4;
/// Bodies move during the passes, so pairs this much farther apart than touching are watched too.
const MARGIN: f32 = 1.3;
/// Only a body in a pile has more contacts than this. The limit keeps memory in proportion to the number of bodies.
const MOST_CONTACTS: usize = 64;
const BLOCKS_PER_TASK: usize = 16;

#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub id: BoidId,
    pub position: Vec3,
    pub radius: f32,
    pub is_fixed: bool,
}

#[derive(Default)]
pub(crate) struct Contacts {
    index: Index,
    /// The bodies in slot order, before and after a pass.
    balls: Vec<Ball>,
    next: Vec<Ball>,
    tasks: Vec<Task>,
    searches: Scratch<BlockSearch>,
}

/// The contacts of some consecutive slots.
#[derive(Default)]
struct Task {
    first_slot: usize,
    counts: Vec<u8>,
    others: Vec<u32>,
}

impl Contacts {
    /// Moves `balls` apart. Each task makes a `restraint`, which is given a ball's number and its
    /// position after a pass, and returns the position that walls allow.
    pub(super) fn resolve<R: FnMut(usize, Vec3) -> Vec3>(
        &mut self,
        balls: &mut [Ball],
        context: &TickContext,
        restraint: impl Fn() -> R + Sync,
    ) {
        self.find_pairs(balls, context);
        self.next.clone_from(&self.balls);
        for _ in 0..PASSES {
            let outputs =
                split_lengths(&mut self.next, self.tasks.iter().map(|task| task.counts.len()));
            context.threads.for_size(balls.len()).for_each(
                self.tasks.iter().zip(outputs),
                |(task, next)| {
                    let (mut others, mut restrain) = (&task.others[..], restraint());
                    for ((next, &count), slot) in
                        next.iter_mut().zip(&task.counts).zip(task.first_slot..)
                    {
                        let others = others.split_off(..count.into()).expect("the counts add up");
                        let shift = shift(
                            &self.balls[slot],
                            others.iter().map(|&other| &self.balls[other as usize]),
                            context,
                        );
                        next.position = self.balls[slot].position;
                        if shift != Vec3::ZERO {
                            next.position =
                                restrain(self.index.source(slot), next.position + shift);
                        }
                    }
                },
            );
            std::mem::swap(&mut self.balls, &mut self.next);
        }
        for (slot, ball) in self.balls.iter().enumerate() {
            balls[self.index.source(slot)] = *ball;
        }
    }

    fn find_pairs(&mut self, balls: &[Ball], context: &TickContext) {
        let largest = balls.iter().map(|ball| ball.radius).fold(0.0, f32::max);
        let query = Query::new(2.0 * largest * MARGIN);
        let mut settings = IndexSettings::new(2.0 * query.range());
        (settings.kind, settings.simd, settings.period) =
            (IndexKind::Grid, context.simd, context.period);
        let point = |ball: &Ball| Point::new(context.wrap(ball.position.into()).into(), ball.id.0);
        self.index.rebuild(balls, point, &mut self.balls, &settings, &context.threads);

        let (index, balls) = (&self.index, &self.balls);
        self.tasks.resize_with(index.block_count().div_ceil(BLOCKS_PER_TASK), Task::default);
        let tasks = self.tasks.iter_mut().zip((0..).step_by(BLOCKS_PER_TASK));
        context.threads.for_size(balls.len()).for_each_with(
            &self.searches,
            tasks,
            |search, (task, first)| {
                task.first_slot = index.block(first).start;
                task.counts.clear();
                task.others.clear();
                for block in first..index.block_count().min(first + BLOCKS_PER_TASK) {
                    let slots = index.block(block);
                    search.run(
                        index,
                        block,
                        &[Members::all(slots.len())],
                        &[Request::for_all(&query)],
                        balls,
                        |_| Vec3::X,
                    );
                    for (member, ball) in balls[slots].iter().enumerate() {
                        let near = search.answers(0).of(member).iter().filter(
                            |&(other, distance_squared)| {
                                let reach = (ball.radius + balls[other].radius) * MARGIN;
                                distance_squared <= reach * reach
                            },
                        );
                        let before = task.others.len();
                        task.others.extend(near.map(|(other, _)| other as u32).take(MOST_CONTACTS));
                        task.counts.push((task.others.len() - before) as u8);
                    }
                }
            },
        );
    }
}

/// How far `ball` should move. Of each overlap, the smaller body takes the larger share.
#[inline]
fn shift<'a>(ball: &Ball, others: impl Iterator<Item = &'a Ball>, context: &TickContext) -> Vec3 {
    let (mut shift, mut shares) = (Vec3::ZERO, 0.0);
    for other in others.filter(|_| !ball.is_fixed) {
        let offset = context.offset(ball.position, other.position);
        let (distance, width) = (offset.length(), ball.radius + other.radius);
        if distance < width {
            let toward = if distance > TINY {
                offset / distance
            } else {
                direction_apart(ball.id, other.id, context)
            };
            let own = if other.is_fixed { 0.0 } else { ball.radius * ball.radius };
            let share = other.radius * other.radius / (own + other.radius * other.radius);
            shift -= toward * ((width - distance) * share);
            shares += share;
        }
    }
    // Many contacts that all act at once would overshoot, and the crowd would shiver.
    shift / (shares / 1.5).max(1.0)
}
