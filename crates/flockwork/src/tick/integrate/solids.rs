//! Finishes the move of solid boids.

use glam::{Vec3, Vec3A};

use super::Components;
use super::contacts::{Ball, Contacts};
use super::walls::{MoveStart, WallCollider, Walls};
use crate::math::Turn;
use crate::snapshot::{Kinematics, TickContext};
use crate::tasks::CHUNK;
use crate::{BoidId, BoidSettings, Bounds};

/// A solid boid before and after its own move, which other bodies have yet to correct.
pub(super) struct Solid<'a> {
    pub id: BoidId,
    pub from: MoveStart,
    pub heading: Vec3A,
    pub moved: Kinematics,
    pub settings: &'a BoidSettings,
    pub components: Components<'a>,
}

/// `fixed` are the bodies that push and are not pushed.
pub(super) fn finish(
    solids: &mut [Solid],
    fixed: Vec<Ball>,
    contacts: &mut Contacts,
    walls: &Walls,
    context: &TickContext,
) {
    if solids.is_empty() {
        return;
    }
    let ball = |solid: &Solid| Ball {
        id: solid.id,
        position: Vec3::ZERO,
        radius: solid.from.radius,
        is_fixed: false,
    };
    let mut balls: Vec<Ball> = solids.iter().map(ball).chain(fixed).collect();
    context.threads.for_each(
        solids.chunks_mut(CHUNK).zip(balls.chunks_mut(CHUNK)),
        |(solids, balls)| {
            let mut collider = walls.collider(context);
            for (solid, ball) in solids.iter_mut().zip(balls) {
                collider.eject(&mut solid.from, &mut solid.moved);
                let allowed = collider.limit_move(solid.from, solid.moved);
                solid.moved = Kinematics {
                    position: solid.unwrapped(allowed.position(), context).into(),
                    ..allowed
                };
                ball.position = solid.moved.position();
            }
        },
    );

    // Every position is swept from where the boid started, so no push can take it through a wall.
    let all = &*solids;
    contacts.resolve(&mut balls, context, || {
        let mut collider = walls.collider(context);
        move |number, position| all[number].within_walls(position, &mut collider, context)
    });
    context.threads.for_each(
        solids.chunks_mut(CHUNK).zip(balls.chunks(CHUNK)),
        |(solids, balls)| {
            for (solid, ball) in solids.iter_mut().zip(balls) {
                let state = solid.ending_at(ball.position.into());
                solid
                    .components
                    .write(Kinematics { position: context.wrap(state.position), ..state }, context);
            }
        },
    );
}

impl Solid<'_> {
    /// The image of `position` that is nearest to the boid's start.
    fn unwrapped(&self, position: Vec3, context: &TickContext) -> Vec3 {
        let direct = position - self.from.start;
        position + (context.period.shortest(direct) - direct)
    }

    fn within_walls(
        &self,
        mut position: Vec3,
        collider: &mut WallCollider,
        context: &TickContext,
    ) -> Vec3 {
        // A body that is pushed against the edge stays there. Reflected, it would land in the crowd.
        if let Bounds::Bounce { min, max } = context.bounds {
            position = Vec3::select(context.space.axes(), position.max(min).min(max), position);
        }
        self.unwrapped(
            collider
                .limit_move(self.from, Kinematics { position: position.into(), ..self.moved })
                .position(),
            context,
        )
    }

    /// The velocity becomes the real displacement, or a crowd would keep pressing and never settle.
    fn ending_at(&self, position: Vec3A) -> Kinematics {
        let Self { heading, moved, settings, .. } = *self;
        let mut velocity = moved.velocity;
        if position != moved.position {
            // Bodies that start deep inside each other are set apart, not shot apart.
            let fastest = settings.max_speed().max(velocity.length());
            velocity =
                (velocity + (position - moved.position) / settings.dt()).clamp_length_max(fastest);
        }
        Kinematics {
            position,
            velocity,
            heading: limit_turn(heading, moved.heading, velocity.length(), settings),
        }
    }
}

/// A body turns only as it gets somewhere: one radian per radius that it moves, and freely from a
/// third of its typical speed. Otherwise every nudge in a crowd would spin it.
fn limit_turn(before: Vec3A, after: Vec3A, speed: f32, settings: &BoidSettings) -> Vec3A {
    let turn = Turn::new(before.into(), after.into(), settings.space());
    let most = speed * settings.dt() / settings.radius();
    if turn.angle() <= most || 3.0 * speed >= settings.typical_speed() {
        after
    } else if most > 0.0 {
        turn.by(most).normalize().into()
    } else {
        before
    }
}
