//! The cheapest walks to some targets: from everywhere at once, or from one place.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::sync::{Arc, Mutex, PoisonError};

use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::chart::{Chart, Waypoint};
use crate::ground::{Destination, Ground};
use crate::tiles::LINK_REACH;

const NONE: u32 = u32::MAX;
/// A body that has had to turn back more often than this has lost its route. So it cannot miss the same
/// turn for ever.
const MOST_SETBACKS: u8 = 2;

/// The cheapest known walk from one waypoint.
#[derive(Clone, Copy, Debug)]
struct Step {
    cost: f32,
    /// The next waypoint, or [`NONE`] if the destination comes next.
    next: u32,
    destination: u32,
}

/// The cheapest walks to some destinations, grown outward from those.
#[derive(Debug)]
struct Tree {
    destinations: Vec<Destination>,
    steps: Vec<Step>,
}

impl Tree {
    /// Without a `start`, this is Dijkstra's search of the whole map. With one, it is A*, and stops at
    /// the waypoint by which a body there joins the tree, which it returns.
    fn grow(
        ground: Ground<impl Chart>,
        destinations: Vec<Destination>,
        start: Option<Vec3>,
    ) -> (Self, Option<u32>) {
        let map = ground.map;
        let unreached = Step { cost: f32::INFINITY, next: NONE, destination: NONE };
        let (mut steps, mut open) =
            (vec![unreached; map.links().waypoint_count()], BinaryHeap::new());
        // In a crowd, what is left costs more than its length, and an estimate that ignored this would search
        // the whole map. The walk that is found there may be a little dearer than the cheapest.
        let dearness = start
            .zip(destinations.first())
            .map_or(1.0, |(start, end)| ground.cost(start, end.place, 1.0));
        // No cost is negative, so their bits are in the same order.
        let rank = |waypoint: u32, cost: f32| {
            let left = start.map_or(0.0, |start| map.distance(start, map.position(waypoint)));
            Reverse(u64::from((cost + dearness * left).to_bits()) << 32 | u64::from(waypoint))
        };
        for (&Destination { place, .. }, destination) in destinations.iter().zip(0..) {
            for waypoint in map.near(place, LINK_REACH) {
                let position = map.position(waypoint);
                if map.sees(position, place) {
                    let cost = ground.cost(position, place, map.distance(position, place));
                    if cost < steps[waypoint as usize].cost {
                        steps[waypoint as usize] = Step { cost, next: NONE, destination };
                        open.push(rank(waypoint, cost));
                    }
                }
            }
        }
        let mut entries =
            Vec::from_iter(start.into_iter().flat_map(|start| map.near(start, LINK_REACH)));
        entries.sort_unstable();

        let mut is_settled = vec![false; steps.len()];
        while let Some(first) = open.pop() {
            let waypoint = first.0 as u32;
            let (Step { cost, destination, .. }, position) =
                (steps[waypoint as usize], map.position(waypoint));
            if std::mem::replace(&mut is_settled[waypoint as usize], true) {
                continue;
            } else if start.is_some_and(|start| {
                entries.binary_search(&waypoint).is_ok() && map.sees(start, position)
            }) {
                return (Self { destinations, steps }, Some(waypoint));
            }
            for &(other, length) in map.links().of(waypoint) {
                let known = &mut steps[other as usize];
                if cost + length < known.cost && !is_settled[other as usize] {
                    let cost = cost + ground.cost(position, map.position(other), length);
                    if cost < known.cost {
                        *known = Step { cost, next: waypoint, destination };
                        open.push(rank(other, cost));
                    }
                }
            }
        }
        (Self { destinations, steps }, None)
    }

    /// The destination that the walk from `entry` leads to, and its waypoints, with the destination last.
    fn walk<'a>(
        &'a self,
        ground: Ground<'a, impl Chart>,
        entry: u32,
    ) -> (Destination, impl Iterator<Item = Waypoint>) {
        let destination = self.destinations[self.steps[entry as usize].destination as usize];
        let numbers = std::iter::successors(Some(entry), |&waypoint| {
            Some(self.steps[waypoint as usize].next).filter(|&next| next != NONE)
        });
        let last = Waypoint { position: destination.place, outward: Vec2::ZERO };
        (destination, numbers.map(move |number| ground.map.waypoint(number)).chain([last]))
    }

    /// The cheapest waypoint for a body at `from` to join the tree by, and the cost of the whole walk.
    fn entry(&self, ground: Ground<impl Chart>, from: Vec3) -> Option<(f32, u32)> {
        let map = ground.map;
        [1, LINK_REACH].into_iter().find_map(|reach| {
            // A waypoint is first ranked by the least that it could cost. Only those that come out on top
            // are costed with the jam on their way, and only the best of those are tested for sight.
            const IS_COSTED: u64 = 1 << 32;
            let rank = |cost: f32, rest: u64| Reverse(u64::from(cost.to_bits()) << 33 | rest);
            let parts = |waypoint: u32| {
                let position = map.position(waypoint);
                (self.steps[waypoint as usize].cost, position, map.distance(from, position))
            };
            let mut open = Vec::with_capacity(128);
            map.near(from, reach).for_each(|waypoint| {
                let (rest, _, length) = parts(waypoint);
                open.extend(rest.is_finite().then(|| rank(rest + length, waypoint.into())));
            });
            let mut open = BinaryHeap::from(open);
            loop {
                let Reverse(first) = open.pop()?;
                let (rest, position, length) = parts(first as u32);
                if first & IS_COSTED == 0 {
                    let cost = rest + ground.cost(from, position, length);
                    open.push(rank(cost, IS_COSTED | u64::from(first as u32)));
                } else if map.sees(from, position) {
                    return Some((f32::from_bits((first >> 33) as u32), first as u32));
                }
            }
        })
    }

    fn lead(
        &self,
        ground: Ground<impl Chart>,
        from: Vec3,
        lane: f32,
    ) -> Option<(Destination, Option<Vec3>)> {
        let map = ground.map;
        if let [only] = self.destinations[..]
            && map.sees(from, only.place)
        {
            return Some((only, None));
        }
        let entry = self.entry(ground, from);
        let mut best = (entry.map_or(f32::INFINITY, |entry| entry.0), None);
        for &destination in self.destinations.iter().filter(|_| self.destinations.len() > 1) {
            let length = map.distance(from, destination.place);
            if length <= best.0 && map.sees(from, destination.place) {
                let cost = ground.cost(from, destination.place, length);
                best = if cost <= best.0 { (cost, Some(destination)) } else { best };
            }
        }
        if let Some(destination) = best.1 {
            return Some((destination, None));
        }
        let (destination, waypoints) = self.walk(ground, entry?.1);
        if self.destinations.len() > 1 && map.sees(from, destination.place) {
            return Some((destination, None));
        }
        Some((destination, ground.aim(from, lane, waypoints).map(|aim| aim.1)))
    }
}

/// The way to the nearest of some targets, from everywhere on a level.
#[derive(Debug)]
pub struct Field {
    targets: Vec<Vec3>,
    tree: Tree,
    /// The way to the place nearest to a target, for each area that has none and has been asked about.
    cut_off: Mutex<BTreeMap<u32, Arc<Tree>>>,
}

impl Field {
    /// Searches the whole of the `ground`, which every later call must be given too.
    pub fn new(ground: Ground<impl Chart>, targets: &[Vec3]) -> Self {
        let (tree, _) = Tree::grow(ground, ground.destinations(targets), None);
        Self { targets: targets.into(), tree, cut_off: Mutex::default() }
    }

    /// Where a body at `from` is bound, and the point that it heads for unless it can go straight there.
    /// Its `lane`, from 0 to 1, is how wide it takes a corner in a crowd.
    pub fn lead(
        &self,
        ground: Ground<impl Chart>,
        from: Vec3,
        lane: f32,
    ) -> (Destination, Option<Vec3>) {
        let as_near_as_it_can = || {
            let area = ground.area_of(from)?;
            let mut trees = self.cut_off.lock().unwrap_or_else(PoisonError::into_inner);
            let tree = Arc::clone(trees.entry(area).or_insert_with(|| {
                let stand_in =
                    ground.stand_in(&self.targets, |goal| ground.map.nearest_in(area, goal));
                Tree::grow(ground, vec![stand_in], None).0.into()
            }));
            drop(trees);
            tree.lead(ground, from, lane)
        };
        (self.tree.lead(ground, from, lane).or_else(as_near_as_it_can)).unwrap_or_else(|| {
            (ground.stand_in(&self.targets, |goal| ground.map.slide(from, goal)), None)
        })
    }
}

/// One body's way to the nearest of some targets. Clones share the waypoints.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Route {
    /// Where it ends.
    pub destination: Destination,
    waypoints: Arc<[Waypoint]>,
    passed: u32,
    setbacks: u8,
}

impl Route {
    /// Searches only as much of the `ground` as it takes.
    pub fn new(ground: Ground<impl Chart>, from: Vec3, targets: &[Vec3]) -> Self {
        let (map, mut destinations) = (ground.map, ground.destinations(targets));
        let by = |destination, waypoints| Self { destination, waypoints, passed: 0, setbacks: 0 };
        let straight = |destination| by(destination, Arc::default());
        let distance = |it: &&Destination| map.distance(from, it.place);
        let nearest = destinations.iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
        if let Some(&nearest) = nearest.filter(|it| map.sees(from, it.place)) {
            return straight(nearest);
        }
        let found = ground.area_of(from).and_then(|area| {
            destinations.retain(|destination| ground.area_of(destination.place) == Some(area));
            if destinations.is_empty() {
                destinations.push(ground.stand_in(targets, |goal| map.nearest_in(area, goal)));
            }
            let (tree, entry) = Tree::grow(ground, destinations, Some(from));
            let (destination, waypoints) = tree.walk(ground, entry?);
            Some(by(destination, waypoints.collect()))
        });
        found.unwrap_or_else(|| straight(ground.stand_in(targets, |goal| map.slide(from, goal))))
    }

    /// Moves on along the route, and returns the point that a body at `from` heads for, unless it can
    /// go straight to the destination. The outer `None` says that the body has lost the route.
    pub fn lead(
        &mut self,
        ground: Ground<impl Chart>,
        from: Vec3,
        lane: f32,
    ) -> Option<Option<Vec3>> {
        let map = ground.map;
        if map.sees(from, self.destination.place) {
            // It leaves the waypoints behind, and they would only lead it back if it lost sight again.
            (self.waypoints, self.passed) = (Arc::default(), 0);
            return Some(None);
        }
        let ahead = self.waypoints.get(self.passed as usize..)?;
        // A body that was sent around a corner early, or was pushed back, still sees the waypoint before.
        let first = match ahead.iter().take(3).position(|it| map.sees(from, it.position)) {
            Some(skipped) => self.passed as usize + skipped,
            None if self.setbacks >= MOST_SETBACKS => return None,
            None => {
                self.setbacks += 1;
                let mut behind = (0..self.passed as usize).rev().take(3);
                behind.find(|&it| map.sees(from, self.waypoints[it].position))?
            }
        };
        let (skipped, aim) = ground.aim(from, lane, self.waypoints[first..].iter().copied())?;
        self.passed = (first + skipped) as u32;
        Some(Some(aim))
    }
}
