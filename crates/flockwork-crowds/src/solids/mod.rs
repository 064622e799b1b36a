//! Parts the solid bodies that their moves have left overlapping.

mod shift;
mod solver;
mod touches;

use std::f32::consts::PI;

use bevy_ecs::prelude::*;
use bevy_platform::time::Instant;
use flockwork_core::moves::{Move, Moves};
use flockwork_core::snapshot::{Kinematics, Snapshot};
use flockwork_core::{BoidSettings, SpeedLimit, Stage, TickStats};
use flockwork_level::Solids;
use glam::Vec3A;

use self::solver::{Crowd, OverlapSolver};
pub(crate) use self::touches::{Touches, lookout, measure};
use crate::hold::Halted;
use crate::traffic::Roles;

pub(crate) fn part(
    mut moves: ResMut<Moves>,
    (snapshot, level, touches): (Res<Snapshot>, Solids, Res<Touches>),
    (roles, halted): (Res<Roles>, Res<Halted>),
    mut stats: ResMut<TickStats>,
    mut solver: Local<OverlapSolver>,
) {
    if moves.tasks.iter().all(Vec::is_empty) || !snapshot.any_solid {
        return;
    }
    let (start, context) = (Instant::now(), &snapshot.context);
    solver.resolve(&Crowd {
        snapshot: &snapshot,
        moves: &moves,
        touches: &touches,
        level: &level,
        roles: &roles,
        halted: &halted,
    });

    let pushed = &solver.pushed;
    context.threads.for_size(snapshot.boids.len()).for_each(moves.tasks.iter_mut(), |moves| {
        for it in moves {
            let settings = snapshot.settings(it.settings as usize);
            if settings.is_solid() {
                let end = ending_at(
                    pushed.get(it.entity).map_or(it.end.position, |it| it.0.into()),
                    it,
                    settings,
                );
                it.end = Kinematics { position: context.wrap(end.position), ..end };
            }
        }
    });
    stats.add_duration(Stage::Integrate, start.elapsed());
}

/// The velocity becomes the real displacement, or a crowd would keep pressing and never settle.
///
/// A stunned boid, or one with a soft speed limit, would keep the speed of a push, so it is held to four times its top
/// speed.
#[inline(always)]
fn ending_at(position: Vec3A, it: &Move, settings: &BoidSettings) -> Kinematics {
    let (moved, mut velocity) = (it.end, it.end.velocity);
    // A walker cannot brake in the air, so it would keep the speed of a push until it lands.
    if position != moved.position && !it.is_adrift {
        // A walker that is pushed onto a step has not jumped.
        let shift = position - moved.position;
        velocity += if settings.is_grounded() { shift.with_y(0.0) } else { shift } / settings.dt();
        // Bodies that start deep inside each other are set apart, not shot apart. For most, the speed
        // limit sees to that in the next tick.
        if it.desired.is_none() || settings.speed_limit == SpeedLimit::Soft {
            velocity = velocity
                .clamp_length_max((4.0 * settings.max_speed()).max(moved.velocity.length()));
        }
    }
    let heading = limit_turn(it.start.heading, moved.heading, velocity.length(), settings);
    Kinematics { position, velocity, heading }
}

/// A body turns only as it gets somewhere: one radian per radius that it moves. Otherwise every nudge in a crowd would
/// spin it. One with a turn limit or a turn radius keeps to that instead.
#[inline(always)]
fn limit_turn(before: Vec3A, after: Vec3A, speed: f32, settings: &BoidSettings) -> Vec3A {
    let has_own_limit = settings.max_turn_rate() * settings.dt() < PI || settings.is_vehicle();
    if before == after || has_own_limit {
        return after;
    }
    // The limit is on the tangent of the turn, which for that of one tick is all but the same.
    let (ahead, most) = (before.dot(after), speed * settings.dt() / settings.radius());
    let side = after - before * ahead;
    if most >= PI || ahead > 0.0 && side.length_squared() <= most * most * ahead * ahead {
        after
    } else if most > 0.0 {
        let side = if ahead > 0.0 || side.length_squared() > 1e-6 {
            side.normalize_or_zero()
        } else {
            settings.space().left_of(before.into()).into()
        };
        let turned = before + side * most;
        turned / turned.length()
    } else {
        before
    }
}
