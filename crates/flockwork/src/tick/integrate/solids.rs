//! Finishes the move of solid boids.

use std::f32::consts::PI;

use flockwork_spatial::OneLane;
use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::Components;
use super::contacts::{Ball, ContactSolver, Owner};
use super::walls::{MoveStart, WallCollider, Walls};
use crate::math::Turn;
use crate::snapshot::{Kinematics, Snapshot, TickContext};
use crate::{BoidId, BoidSettings, Bounds, SpeedLimit};

/// A solid boid before and after its own move, which other bodies have yet to correct.
pub(super) struct Solid<'a> {
    id: BoidId,
    from: MoveStart,
    heading: Vec3A,
    /// In a wrapped world, its position lies inside the bounds.
    moved: Kinematics,
    /// Where the other bodies have pushed it to from there, which may be across the seam.
    pushed: Vec3,
    /// These two go into its [`Ball`].
    wish: Vec3,
    wall: Vec3,
    /// Whether it would keep a speed above its limit.
    coasts: bool,
    is_stunned: bool,
    settings: &'a BoidSettings,
    components: Components<'a>,
}

/// Parts the bodies among `contacts`, and writes the components of the `solids` of each task.
pub(super) fn finish(
    solids: &mut [Vec<Solid>],
    contacts: &mut ContactSolver,
    walls: &Walls,
    snapshot: &Snapshot,
) {
    let context = &snapshot.context;
    if solids.iter().all(Vec::is_empty) {
        return;
    }
    // Every position is swept from where the boid started, so no push can take it through a wall.
    let all = &*solids;
    contacts.resolve(context, || {
        let mut collider = walls.collider(context);
        let has_walls = collider.has_obstacles()
            || snapshot.any_walker
            || matches!(context.bounds, Bounds::Bounce { .. });
        has_walls.then_some(move |Owner { task, row }, position| {
            all[task as usize][usize::from(row)].within_walls(position, &mut collider, context)
        })
    });
    for (Owner { task, row }, position) in contacts.pushed() {
        solids[task as usize][usize::from(row)].pushed = position;
    }
    context.threads.for_size(contacts.balls.len()).for_each(solids.iter_mut(), |solids| {
        for solid in solids {
            let state = solid.ending_at(solid.pushed.into());
            solid
                .components
                .write(Kinematics { position: context.wrap(state.position), ..state }, context);
        }
    });
}

impl<'a> Solid<'a> {
    /// A boid that has got as far as `moved` by itself, and that walls have held back by the offset
    /// `back`. A stunned one has no `desired` velocity.
    #[inline(always)]
    pub fn new(
        (id, from, heading): (BoidId, MoveStart, Vec3A),
        desired: Option<Vec3>,
        (moved, back): (Kinematics, Vec3),
        settings: &'a BoidSettings,
        components: Components<'a>,
    ) -> Self {
        let is_at_wall = back != Vec3::ZERO && back.length() > 1e-4 * from.radius;
        let wall = if is_at_wall { back.normalize() } else { Vec3::ZERO };
        let wish =
            desired.map_or(Vec3::ZERO, |it| it / it.length().max(0.1 * settings.typical_speed()));
        let coasts = desired.is_none() || settings.speed_limit == SpeedLimit::Soft;
        Self {
            id,
            from,
            heading,
            moved,
            pushed: moved.position(),
            wish,
            wall,
            coasts,
            is_stunned: desired.is_none(),
            settings,
            components,
        }
    }

    pub fn ball(&self, owner: Owner) -> Ball {
        let Self { id, wish, wall, .. } = *self;
        Ball {
            id,
            position: self.moved.position(),
            radius: self.from.radius,
            wish,
            wall,
            owner: Some(owner),
        }
    }

    fn within_walls(
        &self,
        mut position: Vec3,
        collider: &mut WallCollider<'a>,
        context: &TickContext,
    ) -> Vec3 {
        // A body that is pushed against the edge stays there. Reflected, it would land in the crowd.
        if let Bounds::Bounce { min, max } = context.bounds {
            position = Vec3::select(context.space.axes(), position.max(min).min(max), position);
        }
        if let Some(walker) = collider.walker(self.from.entity, self.settings, self.is_stunned) {
            return walker.pushed(self.moved, (position - self.moved.position()).xz());
        }
        let wanted = Kinematics {
            position: nearest_image(position, self.from.start, context).into(),
            ..self.moved
        };
        nearest_image(
            collider.limit_move(self.from, wanted).position(),
            self.moved.position(),
            context,
        )
    }

    /// The velocity becomes the real displacement, or a crowd would keep pressing and never settle.
    fn ending_at(&self, position: Vec3A) -> Kinematics {
        let Self { heading, moved, settings, .. } = *self;
        let mut velocity = moved.velocity;
        // A walker cannot brake in the air, so it would keep the speed of a push until it lands.
        if position != moved.position && !self.from.falls {
            // A walker that is pushed onto a step has not jumped.
            let shift = position - moved.position;
            velocity += if settings.walks() { shift.with_y(0.0) } else { shift } / settings.dt();
            // Bodies that start deep inside each other are set apart, not shot apart. For most, the speed
            // limit sees to that in the next tick.
            if self.coasts {
                velocity = velocity
                    .clamp_length_max((4.0 * settings.max_speed()).max(moved.velocity.length()));
            }
        }
        Kinematics {
            position,
            velocity,
            heading: limit_turn(heading, moved.heading, velocity.length(), settings),
        }
    }
}

/// The image of `position` in a wrapped world that is nearest to `near`.
fn nearest_image(position: Vec3, near: Vec3, context: &TickContext) -> Vec3 {
    let direct = position - near;
    position + (context.period.shortest(direct) - direct)
}

/// A body turns only as it gets somewhere: one radian per radius that it moves, and freely from a
/// third of its typical speed. Otherwise every nudge in a crowd would spin it. One with a turn limit
/// keeps to that instead, and turns on the spot.
fn limit_turn(before: Vec3A, after: Vec3A, speed: f32, settings: &BoidSettings) -> Vec3A {
    let has_own_limit = settings.max_turn_rate() * settings.dt() < PI;
    if before == after || has_own_limit || 3.0 * speed >= settings.typical_speed() {
        return after;
    }
    let turn =
        Turn::<OneLane>::new(Vec3::from(before).into(), Vec3::from(after).into(), settings.space());
    let most = speed * settings.dt() / settings.radius();
    if turn.angle().lane(0) <= most {
        after
    } else if most > 0.0 {
        turn.by(most.into()).normalize().lane(0).into()
    } else {
        before
    }
}
