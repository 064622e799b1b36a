//! The hard move: a ball slides along what it meets, and its center never reaches a surface.
//!
//! A convex piece lies wholly behind the plane through its nearest point. So a step that stops short
//! of every nearby piece's plane is safe, however long it is and however thin they are. The move is
//! a series of such steps, each turned to slide along the pieces that the ball touches.

use flockwork_core::Bounds;
use flockwork_core::snapshot::{Kinematics, TickContext};
use glam::{Vec3, Vec3A};

use super::Geometry;
use super::half_spaces::{Limit, project};
use super::hierarchy::cube;
use super::piece::Gap;
use super::placed::PlacedObstacle;
use crate::leeway::Leeway;

/// What is left of a move after this many steps is dropped.
const MOST_STEPS: usize = 48;
/// How far a step may take the ball into a surface, as a share of its radius. Without this give,
/// every seam in a floor would be a bump. The next step pushes it back out.
const GIVE: f32 = 0.02;
const TOUCHING: f32 = 1.001;

/// Moves balls through the geometry. It keeps its memory from one to the next.
pub(crate) struct Sweeper<'a> {
    geometry: &'a Geometry,
    context: &'a TickContext,
    gaps: Vec<Gap>,
    limits: Vec<Limit>,
}

struct Ball {
    position: Vec3,
    /// The part of the move that is still to be made.
    rest: Vec3,
    velocity: Vec3,
    radius: f32,
    /// -1 on the axes where it has bounced off the bounds an odd number of times.
    mirror: Vec3,
}

impl<'a> Sweeper<'a> {
    pub fn new(geometry: &'a Geometry, context: &'a TickContext) -> Self {
        Self { geometry, context, gaps: Vec::new(), limits: Vec::new() }
    }

    /// How far from its start a ball that moves by `step` can be affected.
    #[inline]
    pub fn reach(start: Vec3, radius: f32, step: f32) -> f32 {
        1.1 * usable(radius, start) + step
    }

    /// Whether a move stays outside the box around all obstacles.
    #[inline(always)]
    pub fn is_far(&self, start: Vec3, end: Vec3, radius: f32) -> bool {
        let (reach, start, end) =
            (Self::reach(start, radius, 0.0), Vec3A::from(start), Vec3A::from(end));
        self.geometry.is_far_from(start.min(end) - reach, start.max(end) + reach)
    }

    /// `start`, or the nearest place outside if it lies inside a fixed solid.
    pub fn eject(&self, start: Vec3, radius: f32) -> Vec3 {
        self.geometry.eject(start, usable(radius, start), self.context)
    }

    /// Where a ball can be pushed to from `place`. That is known if no more than one fixed piece is close.
    pub fn leeway(&mut self, place: Vec3, radius: f32) -> Leeway {
        let radius = usable(radius, place);
        let (touching, reach) = ((1.0 + GIVE) * radius, 2.0 * radius);
        if self.geometry.moving.near(&cube(place, reach)).any(|it| it.is_solid) {
            return Leeway::NONE;
        }
        self.find_gaps(place, reach, None);
        let nearest =
            self.gaps.iter().enumerate().min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        let Some((nearest, &Gap { distance, normal })) = nearest else {
            return Leeway::within(reach - touching);
        };
        let others = self.gaps.iter().enumerate().filter(|it| it.0 != nearest);
        let room = others.fold(reach, |room, (_, gap)| room.min(gap.distance)) - touching;

        let is_plain =
            distance > (1.0 - 2.0 * GIVE) * radius && self.context.space.flatten(normal) == normal;
        if is_plain {
            Leeway { room, wall: normal.extend(normal.dot(place) + radius - distance) }
        } else {
            Leeway::NONE
        }
    }

    /// Where a ball ends that goes from `start` toward the state `wanted`, which may lie outside the
    /// bounds. Moving obstacles act first, so that fixed ones have the last word.
    ///
    /// Each moving obstacle is met once per tick, so a ball that one deflects may clip another.
    pub fn sweep(&mut self, start: Vec3, wanted: Kinematics, radius: f32) -> Kinematics {
        let geometry = self.geometry;
        let (rest, radius) = (wanted.position() - start, usable(radius, start));
        let mut ball =
            Ball { position: start, rest, velocity: wanted.velocity(), radius, mirror: Vec3::ONE };
        for placed in geometry
            .moving
            .near(&cube(start, 1.1 * radius + rest.length()))
            .filter(|placed| placed.is_solid)
        {
            self.ride(&mut ball, placed);
        }
        self.slide(&mut ball, None);
        // Whether a free move is swept depends on the boid's block, which must not show in rounding.
        if ball.position == start + rest && self.context.surely_contains(wanted.position) {
            ball.position = wanted.position();
        }
        Kinematics::new(ball.position, ball.velocity, wanted.heading() * ball.mirror)
    }

    /// Changes the rest of the ball's move, and its velocity, by what one moving obstacle does to it.
    fn ride(&mut self, ball: &mut Ball, placed: &PlacedObstacle) {
        let (start, &TickContext { space, dt, .. }) = (ball.position, self.context);
        let outside = placed
            .way_out(start)
            .map_or(start, |out| start + out.normal * (ball.radius - out.distance));
        // Seen from the obstacle, it stands still and the ball makes both moves.
        let (end, velocity) = if let Some(deformation) = placed.deformation() {
            let own = (
                outside - placed.position,
                ball.rest - placed.velocity * dt,
                ball.velocity - placed.velocity,
            );
            match deformation.push(own, ball.radius, (space, dt)) {
                Some((end, velocity)) => {
                    (placed.position + end + placed.velocity * dt, velocity + placed.velocity)
                }
                None => return ball.rest += outside - start,
            }
        } else {
            let (rest, carried) =
                (placed.before_move(start + ball.rest, dt) - start, placed.velocity_at(start));
            let mut seen =
                Ball { position: outside, rest, velocity: ball.velocity - carried, ..*ball };
            self.slide(&mut seen, Some(placed));
            if (seen.position, seen.velocity) == (start + rest, ball.velocity - carried) {
                return;
            }
            (seen.position + placed.velocity_at(seen.position) * dt, seen.velocity + carried)
        };
        (ball.rest, ball.velocity) = (space.flatten(end - start), space.flatten(velocity));
    }

    /// Moves the ball against one moving obstacle, or else against all that is fixed and the bounds.
    fn slide(&mut self, ball: &mut Ball, only: Option<&PlacedObstacle>) {
        let (radius, slack) = (ball.radius, 1e-4 * ball.radius);
        for _ in 0..MOST_STEPS {
            let mut budget = ball.rest.length() + 0.05 * radius;
            self.find_gaps(ball.position, radius + budget, only);
            let depth = self.gaps.iter().map(|gap| radius - gap.distance).fold(0.0, f32::max);
            if depth > 2.0 * GIVE * radius {
                budget += 2.0 * depth;
                self.find_gaps(ball.position, radius + budget, only);
            }

            let touching = self.gaps.iter().filter(|gap| gap.distance < TOUCHING * radius);
            self.limits.clear();
            self.limits.extend(
                touching.map(|gap| Limit { normal: gap.normal, least: radius - gap.distance }),
            );
            let pushed_out =
                project(ball.rest, &self.limits, slack).filter(|step| step.length() <= budget);
            self.limits.iter_mut().for_each(|limit| limit.least = 0.0);
            // Where there is no room to be pushed out, the ball at least goes no deeper.
            let step =
                pushed_out.or_else(|| project(ball.rest, &self.limits, slack)).unwrap_or_default();
            let step = self.context.space.flatten(step).clamp_length_max(budget);
            let velocity = project(ball.velocity, &self.limits, 1e-5 * ball.velocity.length());
            ball.velocity = self.context.space.flatten(velocity.unwrap_or_default());

            let safe_share = |gap: &Gap| {
                let room = (gap.distance - (1.0 - GIVE) * radius).max(0.0)
                    + if gap.distance > radius / 16.0 { 2.0 * slack } else { 0.0 };
                let closing = -gap.normal.dot(step);
                if closing > room { room / closing } else { 1.0 }
            };
            let share = self.gaps.iter().map(safe_share).fold(1.0, f32::min);
            let edge = self
                .context
                .exit(ball.position, step)
                .filter(|&(at, _)| only.is_none() && at <= share);
            let share = edge.map_or(share, |(at, _)| at);
            (ball.position, ball.rest) = (ball.position + step * share, step * (1.0 - share));
            match edge {
                Some((_, axis)) => self.pass_edge(ball, axis, step[axis] > 0.0),
                None if share == 1.0 || share == 0.0 => break,
                None => {}
            }
        }
        if only.is_none() {
            ball.position = self.context.clamp(ball.position);
        }
    }

    fn find_gaps(&mut self, point: Vec3, reach: f32, only: Option<&PlacedObstacle>) {
        let (gaps, bounds) = (&mut self.gaps, cube(point, reach));
        gaps.clear();
        let mut add = |placed: &PlacedObstacle| placed.gaps(point, reach, |gap| gaps.push(gap));
        match only {
            Some(placed) => add(placed),
            None => {
                self.geometry.fixed.near(&bounds).filter(|placed| placed.is_solid).for_each(add)
            }
        }
    }

    /// The ball has reached the bounds on `axis`, at the high side or the low.
    fn pass_edge(&self, ball: &mut Ball, axis: usize, is_high: bool) {
        ball.position = self.context.clamp(ball.position);
        if let Bounds::Wrap { .. } = self.context.bounds {
            let across = self.context.across_seam(ball.position, axis, is_high);
            let is_crowded = |placed: &PlacedObstacle| {
                let mut nearest = f32::INFINITY;
                placed.gaps(across, ball.radius / 2.0, |gap| nearest = nearest.min(gap.distance));
                placed.is_solid && (nearest.is_finite() || placed.contains(across))
            };
            if self.geometry.fixed.near(&cube(across, ball.radius)).any(is_crowded) {
                (ball.rest[axis], ball.velocity[axis]) = (0.0, 0.0);
            } else {
                ball.position = across;
            }
        } else {
            for vector in [&mut ball.rest, &mut ball.velocity, &mut ball.mirror] {
                vector[axis] = -vector[axis];
            }
        }
    }
}

/// A radius that rounding at `position` cannot swallow.
#[inline]
fn usable(radius: f32, position: Vec3) -> f32 {
    flockwork_core::math::at_least(Vec3A::from(position).abs().max_element() * 4e-6, radius)
}
