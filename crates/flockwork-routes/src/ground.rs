//! A map with the crowd that stands on it.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::crowd::Crowd;
use crate::map::Map;
use crate::waypoints::Waypoint;

/// At a crowding of 1, a full jam adds this many times its length to the cost of a walk.
const COST_OF_JAM: f32 = 12.0;
/// A body looks this many waypoints ahead for one that it can see.
const LOOK_AHEAD: usize = 12;
/// A dense crowd spreads over this many radii as it rounds a corner.
const WIDEST_TURN: f32 = 10.0;

/// All that a route depends on.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    /// Where bodies can walk.
    pub map: &'a Map,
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
    pub place: Vec2,
    /// Whether a body that stands there all but covers the target.
    pub reaches: bool,
}

impl Ground<'_> {
    #[inline]
    pub(crate) fn cost(&self, from: Vec2, to: Vec2, length: f32) -> f32 {
        if self.crowding == 0.0 {
            return length;
        }
        let jam = self.crowd.jam_along(from, self.map.offset(from, to));
        length * (1.0 + COST_OF_JAM * self.crowding * jam)
    }

    /// The destination at `place` for the target with this number and `position`.
    pub(crate) fn destination(&self, (target, position): (u32, Vec2), place: Vec2) -> Destination {
        let reaches = self.map.offset(place, position).length() < 1.5 * self.map.walls.radius;
        Destination { target, place, reaches }
    }

    /// The destinations of those `targets` at which a body can stand.
    pub(crate) fn destinations(&self, targets: &[Vec2]) -> Vec<Destination> {
        let all = (0..).zip(targets.iter().copied()).filter_map(|target| {
            Some(self.destination(target, self.map.walls.standing_place(target.1)?))
        });
        all.filter(|destination| destination.reaches).collect()
    }

    /// Of the places that `nearest` gives for the `targets`, the one that is nearest to its own.
    pub(crate) fn stand_in(&self, targets: &[Vec2], nearest: impl Fn(Vec2) -> Vec2) -> Destination {
        let all = (0..).zip(targets.iter().copied()).map(|target| {
            let place = nearest(target.1);
            (self.map.offset(place, target.1).length(), self.destination(target, place))
        });
        all.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1).unwrap_or_default()
    }

    /// Finds the farthest waypoint of a route that a body at `from` can head for, given that it can for
    /// the first. Returns how many lie before that one, and the point to head for.
    ///
    /// In a crowd that point lies farther off a corner, by the body's `lane`, which is from 0 to 1.
    pub(crate) fn aim(
        &self,
        from: Vec2,
        lane: f32,
        route: impl Iterator<Item = Waypoint>,
    ) -> Option<(usize, Vec2)> {
        let (map, radius) = (self.map, self.map.walls.radius);
        let is_at = |point: Vec2, reach: f32| map.offset(from, point).length() < reach;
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
        let wider = [1.0, 0.5, 0.25].map(|share| aim.position + aim.outward * width * share);
        let is_usable = |point: &Vec2| {
            map.can_stand(*point)
                && !is_at(*point, radius)
                && map.sees(from, *point)
                && map.sees(*point, after.position)
        };
        Some((passed, wider.into_iter().find(is_usable).unwrap_or(aim.position)))
    }
}
