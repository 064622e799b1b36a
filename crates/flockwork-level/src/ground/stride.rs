//! A walker's move: along the ground and its barriers, or through the air.

use std::f32::consts::FRAC_PI_2;

use glam::{Vec2, Vec3, Vec3Swizzles};
use smallvec::SmallVec;

use super::site::{Hindrance, Site};
use crate::stature::{Barrier, Floor, at_height};
use crate::walk::Gait;

/// A move is made in strides of at most half a radius, and what is left after this many is dropped.
const MOST_STRIDES: usize = 256;
/// A foot that is within this share of a radius of the floor stands on it.
const TOUCHING: f32 = 0.02;

/// The velocity along `floor` that is as fast as a `level` one, and points the same way from above.
#[inline(always)]
fn rolled(level: Vec2, floor: &Floor) -> Vec3 {
    let along = at_height(level, floor.rise(level));
    along * (level.length_squared() / along.length_squared().max(f32::MIN_POSITIVE)).sqrt()
}

/// Where a walker is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stance {
    pub foot: Vec3,
    /// What it stands on, unless it is in the air.
    pub floor: Option<Floor>,
    /// Whether it has been lifted out of ground that is too steep to stand on.
    pub is_stranded: bool,
}

impl Stance {
    #[inline(always)]
    pub(super) fn on(place: Vec2, floor: Floor) -> Self {
        Self { foot: at_height(place, floor.height), floor: Some(floor), is_stranded: false }
    }

    #[inline(always)]
    fn in_air(foot: Vec3) -> Self {
        Self { foot, floor: None, is_stranded: false }
    }
}

impl Site<'_> {
    /// How far [`firm_ground_near`](Self::firm_ground_near) looks, in body radii.
    pub const SEARCHED_RADII: f32 = 100.0;

    /// How a walker with this `velocity` stands at `foot`. One that `may_leap` leaves the ground if that
    /// velocity leads away from it.
    #[inline(always)]
    pub fn stance(&self, foot: Vec3, velocity: Vec3, gait: &Gait, may_leap: bool) -> Stance {
        let (column, was_buried) = self.floor_under(foot);
        let Some(floor) = column.floor else { return Stance::in_air(foot) };
        let (gap, away) = (foot.y - floor.height, velocity.dot(floor.normal));
        if !self.stature.stands_on(&floor) {
            let is_stranded = was_buried || gap < -TOUCHING * self.stature.radius;
            return Stance { is_stranded, ..Stance::in_air(foot.with_y(foot.y.max(floor.height))) };
        }
        // A fall gains more speed than this in its first tick.
        let is_still =
            away.abs() < 0.25 * gait.gravity * self.context.dt + 1e-3 * velocity.xz().length();
        let touches = gap <= TOUCHING * self.stature.radius + 4e-7 * foot.y.abs();
        match is_still && gap <= self.stature.step || touches && !(may_leap && away > 0.0) {
            true => Stance::on(foot.xz(), floor),
            false => Stance::in_air(foot.with_y(foot.y.max(floor.height))),
        }
    }

    /// The stance on a floor just beside `foot`, for a walker whose platform has slipped from under it by
    /// rounding, or by a change of speed.
    #[cold]
    pub fn catch_edge(&self, foot: Vec3, velocity: Vec3, gait: &Gait) -> Option<Stance> {
        let ways = [Vec2::X, Vec2::Y, Vec2::ONE, Vec2::new(1.0, -1.0)]
            .into_iter()
            .flat_map(|it| [it, -it]);
        let reaches = [TOUCHING, 0.5].map(|share| share * self.stature.radius);
        let offsets =
            reaches.into_iter().flat_map(|reach| ways.clone().map(move |way| way * reach));
        let mut stances =
            offsets.map(|offset| self.stance(foot + at_height(offset, 0.0), velocity, gait, false));
        stances.find(|it| it.floor.is_some() && (it.foot.y - foot.y).abs() <= self.stature.step)
    }

    /// The first place of a spiral around `foot` at which the walker can stand.
    #[cold]
    pub fn firm_ground_near(&self, foot: Vec3) -> Option<Stance> {
        const GOLDEN_ANGLE: f32 = 2.399_963;
        (1..400_u16).map(f32::from).find_map(|turn| {
            let (sin, cos) = libm::sincosf(GOLDEN_ANGLE * turn);
            let place = foot.xz()
                + Vec2::new(cos, sin) * (turn / 400.0 * Self::SEARCHED_RADII * self.stature.radius);
            let floor = self.floor_under(at_height(place, foot.y)).0.floor?;
            let is_inside =
                self.context.surely_contains(at_height(place, foot.y + self.stature.radius).into());
            let mut has_room = is_inside && self.stature.stands_on(&floor);
            self.barriers(at_height(place, floor.height), self.stature.radius, &mut |_| {
                has_room = false
            });
            has_room.then(|| Stance::on(place, floor))
        })
    }

    /// Takes a walker along with the floor that it stands on, as far as barriers let it. After this, the
    /// moving obstacles have moved.
    #[inline(always)]
    pub fn ride(&mut self, stance: Stance) -> Stance {
        self.finish_moving();
        let Some(floor) = stance.floor.filter(|_| self.has_moving()) else { return stance };
        let shift = floor.velocity * self.context.dt;
        let mut foot = stance.foot + Vec3::Y * shift.y;
        for stride in self.strides(shift.xz()).filter(|&stride| stride != Vec2::ZERO) {
            foot += at_height(self.along_barriers(foot, stride, None).0, 0.0);
        }
        let floor = self.column(foot.xz(), foot.y + self.stature.step).floor;
        let floor = floor
            .filter(|it| self.stature.stands_on(it) && foot.y - it.height <= self.stature.step);
        floor.map_or(Stance::in_air(foot), |floor| Stance::on(foot.xz(), floor))
    }

    /// The level offset that a `level` velocity makes in this tick, if it is kept along the slope.
    #[inline(always)]
    pub fn offset_along(&self, floor: &Floor, level: Vec2) -> Vec2 {
        rolled(level, floor).xz() * self.context.dt
    }

    /// Where a walker ends that tries to go by a level `offset`, and whether anything was in its way. One
    /// that is in the air keeps its height.
    #[inline(always)]
    pub fn walk(&self, mut stance: Stance, offset: Vec2, may_fall: bool) -> (Stance, bool) {
        let mut was_hindered = false;
        for stride in self.strides(offset) {
            let on_floor = stance.floor.as_ref().map(|floor| (floor, may_fall));
            let (step, is_shoved) = self.along_barriers(stance.foot, stride, on_floor);
            let (from, in_air) =
                (stance.foot.xz(), Stance::in_air(stance.foot + at_height(step, 0.0)));
            was_hindered |= step != stride;
            stance = match stance.floor {
                Some(floor) => match self.follow((from, &floor), from + step) {
                    Ok(floor) => Stance::on(from + step, floor),
                    Err(Hindrance::Drop) if may_fall || is_shoved => in_air,
                    Err(_) => {
                        was_hindered = true;
                        self.skirt((from, floor), step)
                    }
                },
                None => {
                    let top = stance.foot.y + self.stature.lift(step.length());
                    let is_open = self.column(from + step, top).buried_to.is_none();
                    was_hindered |= !is_open;
                    if is_open { in_air } else { stance }
                }
            };
        }
        (stance, was_hindered)
    }

    /// Where one tick leads a walker in the air, after its level move, and its new velocity.
    pub fn fall(&self, mut foot: Vec3, mut velocity: Vec3, gait: &Gait) -> (Stance, Vec3) {
        let (dt, stature) = (self.context.dt, &self.stature);
        let column = self.column(foot.xz(), foot.y + stature.lift(velocity.xz().length() * dt));
        let highest = (column.ceiling - stature.height).max(foot.y);
        foot.y += (velocity.y - 0.5 * gait.gravity * dt) * dt;
        velocity.y -= gait.gravity * dt;
        if foot.y > highest {
            (foot.y, velocity.y) = (highest, velocity.y.min(0.0));
        }
        match column.floor.filter(|floor| floor.height >= foot.y) {
            None => (Stance::in_air(foot), velocity),
            Some(floor) if stature.stands_on(&floor) => {
                (Stance::on(foot.xz(), floor), rolled(velocity.xz(), &floor))
            }
            // It slides down what it cannot stand on.
            Some(floor) => (
                Stance::in_air(foot.with_y(floor.height)),
                velocity - floor.normal * velocity.dot(floor.normal).min(0.0),
            ),
        }
    }

    /// The velocity of a walker that has come to a `stance` with this `level` one.
    #[inline(always)]
    pub fn velocity_in(&self, stance: &Stance, level: Vec2) -> Vec3 {
        stance.floor.map_or(at_height(level, 0.0), |floor| rolled(level, &floor))
    }

    /// Cuts `offset` into equal strides, of which there is at least one.
    #[inline(always)]
    fn strides(&self, offset: Vec2) -> impl Iterator<Item = Vec2> + use<> {
        if 4.0 * offset.length_squared() < self.stature.radius * self.stature.radius {
            return std::iter::repeat_n(offset, 1);
        }
        let count = (2.0 * offset.length() / self.stature.radius).min(1e9) as u32 + 1;
        std::iter::repeat_n(offset / count as f32, (count as usize).min(MOST_STRIDES))
    }

    /// What is left of a `stride` from `foot` when the barriers have turned it aside, and whether a moving
    /// one has. A walker on a floor also heeds what a game has reported around it.
    #[inline(always)]
    fn along_barriers(
        &self,
        foot: Vec3,
        stride: Vec2,
        on_floor: Option<(&Floor, bool)>,
    ) -> (Vec2, bool) {
        let (radius, mut barriers) = (self.stature.radius, SmallVec::<[Barrier; 8]>::new());
        let longest = stride.length().max(0.25 * radius);
        self.barriers(foot, radius + longest, &mut |barrier| barriers.push(barrier));
        if let Some((reports, on_floor)) = self.reports.zip(on_floor) {
            let other = |place, top| self.column_of_obstacles(place, top).floor;
            reports.barriers(&self.stature, on_floor, other, |barrier| barriers.push(barrier));
        }
        if barriers.is_empty() {
            (stride, false)
        } else {
            deflect(foot.xz(), stride, radius, &barriers)
        }
    }

    /// Goes as far as the floor reaches along `step`, and then along its border.
    #[cold]
    fn skirt(&self, (from, floor): (Vec2, Floor), step: Vec2) -> Stance {
        /// Square on to a border, a walker rests instead of creeping along it.
        const WIDEST_TURN: f32 = 0.9 * FRAC_PI_2;
        // The least `amount` at which `place` is on the floor, given that it is not at 0.
        let search = |start: (Vec2, Floor), place: &dyn Fn(f32) -> Vec2| {
            let reach = |amount| {
                Some((amount, place(amount), self.follow((start.0, &start.1), place(amount)).ok()?))
            };
            let (mut best, mut failed) = (reach(1.0)?, 0.0_f32);
            for _ in 0..6 {
                match reach(failed.midpoint(best.0)) {
                    Some(better) => best = better,
                    None => failed = failed.midpoint(best.0),
                }
            }
            Some(best)
        };
        let (left, border, floor) =
            search((from, floor), &|left| from + step * (1.0 - left)).unwrap_or((1.0, from, floor));
        // The ends of these moves lie on the circle over the rest, so the best is its part along the border.
        let turns = [1.0, -1.0].into_iter().filter_map(|side| {
            search((border, floor), &|amount| {
                let (sin, cos) = libm::sincosf(side * amount * WIDEST_TURN);
                border + step.rotate(Vec2::new(cos, sin)) * (left * cos)
            })
        });
        let keeps_clear = |&(_, place, floor): &(f32, Vec2, Floor)| {
            let mut is_clear = true;
            self.barriers(at_height(place, floor.height), 0.97 * self.stature.radius, &mut |_| {
                is_clear = false
            });
            is_clear
        };
        let best = turns.filter(keeps_clear).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(Stance::on(border, floor), |(_, place, floor)| Stance::on(place, floor))
    }
}

/// Pushes the end of a `stride` out of the `barriers`. Where there is no room for a body of this `radius`,
/// it stays rather than going deeper. Also returns whether a moving barrier has pushed it.
fn deflect(from: Vec2, stride: Vec2, radius: f32, barriers: &[Barrier]) -> (Vec2, bool) {
    const PUSHES: usize = 6;
    let nearest = |point: Vec2| {
        let gaps = barriers.iter().map(|barrier| (barrier.gap(point), barrier.velocity));
        gaps.min_by(|a, b| a.0.0.total_cmp(&b.0.0)).unwrap_or_default()
    };
    let (mut step, mut is_shoved) = (stride, false);
    for _ in 0..PUSHES {
        let ((gap, normal), velocity) = nearest(from + step);
        if gap >= 0.999 * radius {
            break;
        }
        step += normal * (radius - gap);
        is_shoved |= velocity.dot(normal) > 0.0;
    }
    if step == stride && nearest(from).0.0 >= 0.5 * radius {
        return (stride, false);
    } else if !is_shoved {
        // A body that finds itself in a wall, as when it has stepped off a ledge, eases out of it.
        step = step.clamp_length_max(stride.length().max(0.25 * radius));
    }
    let is_fixed_and_crossed =
        |it: &Barrier| it.velocity == Vec2::ZERO && it.wall.is_crossed(from, from + step);
    let is_deeper = nearest(from + step).0.0 < nearest(from).0.0.min((1.0 - TOUCHING) * radius);
    if is_deeper || barriers.iter().any(is_fixed_and_crossed) {
        (Vec2::ZERO, false)
    } else {
        (step, is_shoved)
    }
}
