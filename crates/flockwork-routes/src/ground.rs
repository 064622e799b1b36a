//! A map with the crowd that stands on it.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::chart::{Chart, Waypoint};
use crate::crowd::Crowd;
use crate::level::mix;
use crate::tiles::LINK_REACH;

/// At a crowding of 1, a full jam adds this many times its length to the cost of a walk.
const COST_OF_JAM: f32 = 12.0;
/// A body looks this many waypoints ahead for one that it can see.
const LOOK_AHEAD: usize = 12;
/// A dense crowd spreads over this many radii as it rounds a corner.
const WIDEST_TURN: f32 = 10.0;

/// All that a route depends on.
pub struct Ground<'a, C> {
    /// Where bodies can walk.
    pub map: &'a C,
    /// Where bodies are. It must have been counted on the map's tiles.
    pub crowd: &'a Crowd,
    /// How much dearer a jam makes the ground. At 0, the cost of a walk is its length.
    pub crowding: f32,
}

/// Where a walk ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    /// The number of the target.
    pub target: u32,
    /// The place nearest to the target that the body can get to.
    pub place: Vec3,
    /// Whether a body that stands there all but covers the target.
    pub reaches: bool,
}

impl<C> Clone for Ground<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Ground<'_, C> {}

impl<C: Chart> Ground<'_, C> {
    /// A number that changes when the level, the radius or any of the `targets` does.
    pub fn fingerprint(&self, targets: &[Vec3]) -> u64 {
        let numbers = targets.iter().flat_map(Vec3::to_array).chain([self.map.radius()]);
        numbers.fold(self.map.fingerprint(), mix)
    }

    /// The area that a body at `point` is in, unless it is shut in where there is no waypoint.
    pub(crate) fn area_of(&self, point: Vec3) -> Option<u32> {
        let mut near = [0, LINK_REACH].into_iter().flat_map(|reach| self.map.near(point, reach));
        near.find(|&it| self.map.sees(point, self.map.position(it)))
            .map(|it| self.map.links().area_of(it))
    }

    #[inline]
    pub(crate) fn cost(&self, from: Vec3, to: Vec3, length: f32) -> f32 {
        if self.crowding == 0.0 {
            return length;
        }
        let offset = self.map.tiles().edges.offset(from.truncate(), to.truncate());
        let jam = self.crowd.jam_along(from, offset.extend(to.z - from.z));
        length * (1.0 + COST_OF_JAM * self.crowding * jam)
    }

    /// The destination at `place` for the target with this number and `position`.
    pub(crate) fn destination(&self, (target, position): (u32, Vec3), place: Vec3) -> Destination {
        Destination { target, place, reaches: self.map.reaches(place, position) }
    }

    /// The destinations of those `targets` at which a body can stand.
    pub(crate) fn destinations(&self, targets: &[Vec3]) -> Vec<Destination> {
        let all = (0..).zip(targets.iter().copied()).filter_map(|target| {
            Some(self.destination(target, self.map.standing_place(target.1)?))
        });
        all.filter(|destination| destination.reaches).collect()
    }

    /// Of the places that `nearest` gives for the `targets`, the one that is nearest to its own.
    pub(crate) fn stand_in(&self, targets: &[Vec3], nearest: impl Fn(Vec3) -> Vec3) -> Destination {
        let all = (0..).zip(targets.iter().copied()).map(|target| {
            let place = nearest(target.1);
            (self.map.distance(place, target.1), self.destination(target, place))
        });
        all.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1).unwrap_or_default()
    }

    /// Finds the farthest waypoint of a route that a body at `from` can head for, given that it can for
    /// the first. Returns how many lie before that one, and the point to head for.
    ///
    /// In a crowd that point lies farther off a corner, by the body's `lane`, which is from 0 to 1.
    pub(crate) fn aim(
        &self,
        from: Vec3,
        lane: f32,
        route: impl Iterator<Item = Waypoint>,
    ) -> Option<(usize, Vec3)> {
        let (map, radius) = (self.map, self.map.radius());
        let is_at = |point: Vec3, reach: f32| map.distance(from, point) < reach;
        let mut route = route.enumerate().peekable();
        let (mut passed, mut aim) = route.next()?;
        while let Some(next) = route.next_if(|(number, next)| {
            *number < LOOK_AHEAD
                && (is_at(aim.position, 0.5 * radius) || map.sees(from, next.position))
        }) {
            (passed, aim) = next;
        }
        let density = self.crowd.density(from).max(self.crowd.density(aim.position));
        let width = lane * WIDEST_TURN * radius * (4.0 * density).min(1.0);
        let Some((_, after)) = route.peek().filter(|_| width > 0.0 && aim.outward != Vec2::ZERO)
        else {
            return Some((passed, aim.position));
        };
        let wider =
            [1.0, 0.5, 0.25].map(|share| aim.position + (aim.outward * width * share).extend(0.0));
        let is_usable = |point: &Vec3| {
            map.can_stand(*point)
                && !is_at(*point, radius)
                && map.sees(from, *point)
                && map.sees(*point, after.position)
        };
        Some((passed, wider.into_iter().find(is_usable).unwrap_or(aim.position)))
    }
}
