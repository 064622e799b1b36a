//! What a search needs to know about a level, be that a plane or floors above each other.

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::tiles::Tiles;

/// A place at which a route may bend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Waypoint {
    /// Where it is.
    pub position: Vec3,
    /// The unit vector away from the corner that it lies off, or zero if there is none.
    pub outward: Vec2,
}

/// Where bodies of one size can walk: numbered waypoints, and links between some that see each other.
///
/// The first two coordinates of a point are its place on the map. The third is the height of the floor,
/// which is 0 in a plane.
pub trait Chart {
    /// The radius of the bodies.
    fn radius(&self) -> f32;

    /// The grid that it is laid out on.
    fn tiles(&self) -> &Tiles;

    /// A number that changes when the level or the radius does.
    fn fingerprint(&self) -> u64;

    /// The links between the waypoints.
    fn links(&self) -> &Links;

    /// The waypoint with this number.
    fn waypoint(&self, number: u32) -> Waypoint;

    /// The place from which a body at `point` looks for its way.
    fn start_for(&self, point: Vec3) -> Vec3;

    /// The length of the straight walk between two points.
    fn distance(&self, from: Vec3, to: Vec3) -> f32;

    /// Whether a body can walk straight between two points.
    fn sees(&self, from: Vec3, to: Vec3) -> bool;

    /// Whether a body has room at `point`.
    fn can_stand(&self, point: Vec3) -> bool;

    /// The place near `point` at which a body has room, if there is one.
    fn standing_place(&self, point: Vec3) -> Option<Vec3>;

    /// Whether a body that stands at `place` is as near to `target` as the chart can tell.
    fn reaches(&self, place: Vec3, target: Vec3) -> bool;

    /// The waypoints by which `point` might be joined to the chart. A higher `reach` may give more.
    fn near(&self, point: Vec3, reach: i32) -> impl Iterator<Item = u32>;

    /// The place in an [area](Links::area_of) that is nearest to `goal`.
    fn nearest_in(&self, area: u32, goal: Vec3) -> Vec3;

    /// Where a body ends that pushes from `point` toward `goal`, without any waypoint.
    fn slide(&self, point: Vec3, goal: Vec3) -> Vec3;

    /// Where the waypoint with this number is.
    #[inline]
    fn position(&self, number: u32) -> Vec3 {
        self.waypoint(number).position
    }
}

/// The links between numbered waypoints, each of which can be walked both ways.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// The other end and the length of each link, by waypoint.
    ends: Vec<(u32, f32)>,
    firsts: Vec<u32>,
    areas: Vec<u32>,
}

impl Links {
    /// Lists each of the `pairs` of `count` waypoints under both of its ends.
    pub(crate) fn new(
        count: usize,
        pairs: impl Iterator<Item = [u32; 2]> + Clone,
        length: impl Fn(u32, u32) -> f32,
    ) -> Self {
        let mut firsts = vec![0; count + 1];
        pairs.clone().flatten().for_each(|end| firsts[end as usize] += 1);
        (1..firsts.len()).for_each(|number| firsts[number] += firsts[number - 1]);
        let mut ends = vec![(0, 0.0); firsts[count] as usize];
        for [a, b] in pairs {
            let length = length(a, b);
            for (end, other) in [(a, b), (b, a)] {
                firsts[end as usize] -= 1;
                ends[firsts[end as usize] as usize] = (other, length);
            }
        }
        let mut links = Self { ends, firsts, areas: Vec::new() };
        links.areas = links.find_areas(count);
        links
    }

    fn find_areas(&self, count: usize) -> Vec<u32> {
        let (mut areas, mut open) = (vec![u32::MAX; count], Vec::new());
        for first in 0..count as u32 {
            if areas[first as usize] == u32::MAX {
                areas[first as usize] = first;
                open.push(first);
            }
            while let Some(waypoint) = open.pop() {
                for &(other, _) in self.of(waypoint) {
                    if areas[other as usize] == u32::MAX {
                        areas[other as usize] = first;
                        open.push(other);
                    }
                }
            }
        }
        areas
    }

    pub(crate) fn waypoint_count(&self) -> usize {
        self.areas.len()
    }

    /// The other end and the length of each link of a `waypoint`.
    #[inline]
    pub(crate) fn of(&self, waypoint: u32) -> &[(u32, f32)] {
        let at = |waypoint: u32| self.firsts[waypoint as usize] as usize;
        &self.ends[at(waypoint)..at(waypoint + 1)]
    }

    /// The lowest waypoint that this one is connected to. That number names its *area*.
    #[inline]
    pub fn area_of(&self, waypoint: u32) -> u32 {
        self.areas[waypoint as usize]
    }
}
