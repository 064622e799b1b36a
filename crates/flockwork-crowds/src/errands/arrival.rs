//! Coming to rest at a target, and leaving it again.

use flockwork_core::maneuvers::approach_all;
use flockwork_core::steering::BoidView;
use flockwork_core::wide::{Lanes, WideFloat, WideVec3, WideView};
use flockwork_spatial::OneLane;
use glam::Vec3;

use super::state::{Approach, ArriveState, Tactic};
use super::tactics::SLACK;
use crate::hold::is_immobile;
use crate::nearby::girth;
use crate::traffic::{Role, Roles};

/// A crowd jostles a boid by fewer girths than this.
const JOSTLE: f32 = 24.0;
/// A constrained boid that has made way goes back so slowly that it would need the time of this many girths.
/// Any faster, its neighbors would expect it to run past its place, and make way in turn without end.
const RETURN: f32 = 10.0;
/// By default the perception range is this many stop radii long.
const STOP_RADII_PER_RANGE: f32 = 100.0;

/// How near `boid` has to come to its end, given the `setting` of its rule.
#[inline(always)]
pub(super) fn stop_radius(setting: Option<f32>, boid: &BoidView) -> f32 {
    setting.unwrap_or(boid.range() / STOP_RADII_PER_RANGE)
}

/// The same in each lane.
#[inline(always)]
pub(super) fn stop_radii<L: Lanes>(setting: Option<f32>, boids: &WideView<L>) -> WideFloat<L> {
    setting.map_or(boids.range() / STOP_RADII_PER_RANGE, WideFloat::splat)
}

/// Within this distance of its end, a body of this `radius` that has arrived still counts as there.
#[inline(always)]
pub(super) fn vicinity<L: Lanes>(stop_radius: WideFloat<L>, radius: WideFloat<L>) -> WideFloat<L> {
    2.0 * stop_radius + radius
}

/// The velocities that bring `boids` to rest within `stop_radius` of ends that lie at `offset` and have `velocity`.
#[inline(always)]
pub(super) fn straight_to<L: Lanes>(
    boids: &WideView<L>,
    offset: WideVec3<L>,
    velocity: WideVec3<L>,
    stop_radius: WideFloat<L>,
) -> WideVec3<L> {
    approach_all(boids, aim(offset, stop_radius), velocity)
}

/// Aiming halfway into the radius gets a boid there in finite time, and slowly.
#[inline(always)]
fn aim<L: Lanes>(offset: WideVec3<L>, stop_radius: WideFloat<L>) -> WideVec3<L> {
    offset * (1.0 - 0.5 * stop_radius / offset.length())
}

/// Whether others can be in the way of `boid`.
#[inline(always)]
pub(super) fn takes_room(boid: &BoidView) -> bool {
    boid.settings().is_hard() || boid.spacing() > 0.0
}

impl ArriveState {
    /// The velocity for the boid to ask for.
    #[inline]
    pub(super) fn pursue(&mut self, boid: &BoidView, end: &Approach) -> Vec3 {
        let (offset, velocity, stop_radius) =
            (end.offset.into(), end.velocity.into(), end.stop_radius.into());
        let straight =
            || straight_to(&WideView::of_one(boid), offset, velocity, stop_radius).lane(0);
        self.pursue_with(boid, end, straight)
    }

    /// The same, given the velocity that goes `straight` to the end.
    #[inline(always)]
    pub(super) fn pursue_with(
        &mut self,
        boid: &BoidView,
        end: &Approach,
        straight: impl FnOnce() -> Vec3,
    ) -> Vec3 {
        let (distance, is_constrained) = (end.offset.length(), boid.settings().is_constrained);
        if is_constrained && self.has_arrived() {
            Roles::give(boid, Role::Rests);
        }
        let (takes_room, girth) = (takes_room(boid), girth(boid));
        let near = vicinity::<OneLane>(end.stop_radius.into(), boid.radius().into()).lane(0);
        let mut has_new_place = false;
        if takes_room {
            let expected = self.place + end.velocity * (end.since.0 as f32 * boid.dt());
            (self.place, self.remaining) = (boid.position() + end.offset, end.remaining);
            has_new_place = boid.offset_between(expected, self.place).length() > near;
            self.last_arrival.take_if(|last| {
                let is_far = boid.offset_to(last.place).length() > last.distance + JOSTLE * girth;
                last.is_over |= boid.offset_between(last.place, self.place).length() > near;
                last.is_stale |= is_far || last.is_over;
                last.is_over && is_far
            });
        }
        let (is_inside, is_at_end) =
            (end.is_inside == Some(true), distance <= end.stop_radius && end.detour.is_none());
        if is_at_end && end.is_inside != Some(false) || is_inside && !takes_room {
            (self.tactic, self.delay, self.driver) = Default::default();
            self.arrive(boid.tick(), takes_room.then_some(0.0));
            return end.velocity - boid.current();
        }
        let is_away = match self.settled_at {
            Some(then) => has_new_place || distance > then + SLACK * girth,
            None => distance > near,
        };
        if end.is_inside == Some(false) || is_away && (has_new_place || !is_inside) {
            self.leave();
        }
        if is_inside && !self.has_arrived() {
            self.arrive(boid.tick(), Some(distance));
            self.settled_at = None;
        }
        let (aim, mut wanted) = match end.detour {
            Some(detour) => (detour, detour.normalize_or_zero() * end.top_speed),
            None => {
                let offset = aim::<OneLane>(end.offset.into(), end.stop_radius.into()).lane(0);
                let wanted = straight().clamp_length_max(end.top_speed);
                if is_constrained
                    && self.home().is_some()
                    && !matches!(self.tactic, Tactic::Claim(_))
                {
                    let most = boid.settings().typical_speed() * distance / (RETURN * girth);
                    (offset, end.velocity + (wanted - end.velocity).clamp_length_max(most))
                } else {
                    (offset, wanted)
                }
            }
        };
        match (boid.settings().is_vehicle(), self.settled_at) {
            (true, _) if is_immobile(boid.settings()) => return Vec3::ZERO,
            // A vehicle that has been nudged does not maneuver back.
            (true, Some(_)) => return end.velocity,
            (true, None) => {
                let (driver, own) =
                    (self.driver.get_or_insert_default(), (end.offset, end.stop_radius));
                let following =
                    end.detour.is_none().then(|| driver.follow(boid, wanted, end.velocity));
                wanted = following
                    .flatten()
                    .unwrap_or_else(|| driver.drive(boid, wanted, own, end.ahead));
            }
            (false, _) => self.driver = None,
        }
        if end.is_led {
            (self.tactic, self.delay) = Default::default();
            wanted
        } else if takes_room {
            self.make_way(boid, end, aim.normalize_or_zero(), wanted)
        } else {
            wanted
        }
    }
}
