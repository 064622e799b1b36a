//! Driving a boid that has a turn radius to where it is bound.

mod maneuver;

use flockwork_core::maneuvers::{braking_speed, is_due};
use flockwork_core::plane::from_plane;
use flockwork_core::steering::BoidView;
use flockwork_level::{Posts, Wall};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use self::maneuver::Yard;
use crate::nearby::{RING, others_near, walls_near};

/// Maneuvers are planned with a turn radius that is this much larger, which leaves some steering to correct with.
const RESERVE: f32 = 1.15;
/// A driver looks at its way in the time that it takes to drive this many radii.
const RADII_PER_LOOK: f32 = 2.0;
/// It looks along its route for two turn radii and this many radii of its body.
const FORESIGHT: f32 = 6.0;
/// It is stuck when it has all but stood for the time of this many radii.
const STUCK: f32 = 6.0;
/// Below this share of its typical speed it all but stands.
const CREEPING: f32 = 0.05;
/// A point counts as passed this share of a turn radius early, so that the wheel is not wrenched around for it. The second
/// share is for one at which the gear changes.
const EARLY: [f32; 2] = [0.2, 0.05];
/// Maneuvers keep this share of the body's radius from walls. Routes keep hardly more than all of it.
const CLEARANCE: f32 = 0.98;
/// A wish points at most 30 degrees off the way that the vehicle rolls. That turns the wheel fully, and leaves no doubt
/// about the gear.
const FULL_LOCK: Vec2 = Vec2::new(0.866_025_4, 0.5);

/// What a vehicle is about to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Driver {
    /// The points of a maneuver, last first, each with whether the vehicle backs to it.
    path: Vec<(Vec3, bool)>,
    /// The point of its route that it steers for after those, unless that is the end.
    aim: Option<Vec3>,
    backs: bool,
    /// Where the end was when the maneuver was planned.
    end: Option<Vec3>,
    /// The radii that it could have driven while it has stood.
    stood: f32,
}

impl Driver {
    /// The wish of a vehicle that would have `wanted` some velocity if it could go any way. Its `end` is an offset and a
    /// stop radius, and `ahead` gives the offset to a point so far along its route, unless the end is in sight.
    #[inline(never)]
    pub fn drive(
        &mut self,
        boid: &BoidView,
        wanted: Vec3,
        end: (Vec3, f32),
        ahead: &dyn Fn(f32) -> Option<Vec3>,
    ) -> Vec3 {
        let (settings, radius, heading) = (boid.settings(), boid.radius(), boid.heading());
        let (speed, typical) = (boid.velocity().dot(heading), settings.typical_speed());
        let is_standing = speed.abs() < CREEPING * typical;
        self.stood = if is_standing { self.stood + typical * boid.dt() / radius } else { 0.0 };
        let size = settings.turn_radius().max(radius);
        let along = |backs: bool| if backs { -heading } else { heading };
        while let Some(&(point, backs)) = self.path.last()
            && let (offset, is_cusp) = (boid.offset_to(point), self.gear_after(1) != backs)
            && offset.dot(along(backs)) < EARLY[usize::from(is_cusp)] * size
            && offset.length() < size
        {
            self.path.pop();
        }
        let is_lost = self.stood > STUCK
            || self.path.last().is_some_and(|it| boid.offset_to(it.0).length() > size)
            || self.end.is_none_or(|it| boid.offset_to(it).distance(end.0) > size);
        if is_lost || self.path.is_empty() && is_due(boid, RADII_PER_LOOK * radius / typical) {
            self.plan(boid, end, ahead);
        }

        let backs = self.gear_after(0);
        if speed * if backs { -1.0 } else { 1.0 } < -CREEPING * typical {
            return Vec3::ZERO;
        }
        let point = self.path.last().map(|it| it.0).or(self.aim);
        let way = point.map_or(wanted, |it| boid.offset_to(it)).normalize_or(along(backs));
        let cusp = (0..self.path.len()).find(|&it| self.gear_after(it + 1) != backs);
        let to_cusp = cusp.map(|it| boid.offset_to(self.path[self.path.len() - 1 - it].0).length());
        let most = to_cusp.map_or(f32::INFINITY, |it| {
            braking_speed(it, speed.abs(), settings).max(2.0 * CREEPING * typical)
        });
        let top = if backs { settings.reverse_speed() } else { f32::INFINITY };
        let least = if self.path.is_empty() && way.dot(along(backs)) > FULL_LOCK.x {
            0.0
        } else {
            0.5 * typical
        };
        within_lock(boid, way, along(backs)) * wanted.length().max(least).min(most).min(top)
    }

    /// The wish of a vehicle that has `wanted` to keep pace with a target of this `velocity`, if that moves. It never backs
    /// up for that, but slows down or turns.
    pub fn follow(&mut self, boid: &BoidView, wanted: Vec3, velocity: Vec3) -> Option<Vec3> {
        (velocity.length() > CREEPING * boid.settings().typical_speed()).then(|| {
            *self = Self::default();
            within_lock(boid, wanted.normalize_or(boid.heading()), boid.heading()) * wanted.length()
        })
    }

    /// Whether the vehicle backs up when it has passed so many points.
    fn gear_after(&self, points: usize) -> bool {
        self.path.iter().rev().nth(points).map_or(self.backs, |it| it.1)
    }

    fn plan(
        &mut self,
        boid: &BoidView,
        (end, stop_radius): (Vec3, f32),
        ahead: &dyn Fn(f32) -> Option<Vec3>,
    ) {
        let (settings, radius, heading) = (boid.settings(), boid.radius(), boid.heading());
        let turn_radius = RESERVE * settings.turn_radius().max(radius);
        let foresight = 2.0 * turn_radius + FORESIGHT * radius;
        let aim = ahead(foresight)
            .or((end.length() > foresight).then(|| end.clamp_length_max(foresight)));
        let goal = aim.unwrap_or(end);
        // A flier maneuvers in the plane of its heading and its goal.
        let left = boid.space().left_of(heading);
        let left = if boid.space().is_planar() {
            left
        } else {
            goal.reject_from_normalized(heading).normalize_or(left)
        };
        let local = |offset: Vec3| Vec2::new(offset.dot(heading), offset.dot(left));

        let range = foresight + turn_radius;
        let walls = walls_near(boid, range + radius)
            .into_iter()
            .map(|it| (it.ends.map(|end| from_plane(boid.space(), end)), it.radius));
        // Those who stand are in the way of one that is stuck. Otherwise they can be expected to move.
        let is_stuck = std::mem::take(&mut self.stood) > STUCK;
        let others =
            if settings.is_hard() { others_near(boid, range, RING) } else { Default::default() };
        let posts = boid.world().resource::<Posts>();
        let bodies = others.iter().filter(|it| {
            (is_stuck || posts.contains(it.boid.entity())) && it.offset.distance(goal) > it.width
        });
        let all = walls.chain(bodies.map(|it| ([it.offset; 2], it.boid.radius())));
        let walls = Vec::from_iter(
            all.map(|(ends, radius)| Wall::new(ends.map(local), radius, Vec2::ZERO)),
        );
        let yard = Yard {
            walls: &walls,
            range,
            clearance: CLEARANCE * radius,
            turn_radius,
            reverse_cost: settings.typical_speed() / settings.reverse_speed(),
            goal: local(goal),
            tolerance: if aim.is_some() { radius } else { 0.5 * stop_radius },
        };
        let gear = if self.gear_after(0) { -1.0 } else { 1.0 };
        // One that is on its last arc may use up its reserve.
        let is_on_course = aim.is_none()
            && self.aim.is_none()
            && self.end.is_some()
            && self.path.is_empty()
            && Yard { turn_radius: settings.turn_radius(), ..yard }.can_steer(gear);
        (self.aim, self.end) = (aim.map(|it| boid.position() + it), Some(boid.position() + end));
        if !is_on_course {
            let (poses, last_gear) = yard.search(gear);
            let point = |place: Vec2| boid.position() + heading * place.x + left * place.y;
            self.path = poses.iter().map(|it| (point(it.place), it.gear < 0.0)).collect();
            self.backs = last_gear.is_some_and(|it| it < 0.0);
        }
    }
}

/// The unit vector nearest to `way` that a vehicle steers by, which `rolls` along its heading or against it.
fn within_lock(boid: &BoidView, way: Vec3, rolls: Vec3) -> Vec3 {
    let aside =
        way.reject_from_normalized(rolls).normalize_or(boid.space().left_of(boid.heading()));
    if way.dot(rolls) > FULL_LOCK.x { way } else { rolls * FULL_LOCK.x + aside * FULL_LOCK.y }
}
