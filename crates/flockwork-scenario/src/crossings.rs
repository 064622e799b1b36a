//! Counting the boids that cross lines, which is the one metric that has a history.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use flockwork::{BoidId, Bounds, InFlock, Path, Position, WorldSettings};
use flockwork_loader::front_end::{Cursor, FlockNumbers, Setup};
use glam::{DVec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::plane::from_above;

/// A path with more points is not counted, since every tick pays for each.
const MOST_POINTS: usize = 16;

/// What a path must be like to be counted.
pub(crate) const LINE: &str = "an open path of at most 16 points that nothing follows";

/// How often the boids of one flock have crossed one line. The field names are part of the checkpoint format.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Passages {
    pub forward: u64,
    pub backward: u64,
    /// The crossings either way that the same boid has not taken back.
    pub lasting: u64,
}

impl Passages {
    /// The fewest that lead to `net` more crossings backward than forward.
    pub fn of_net(net: i64) -> Self {
        let lasting = net.unsigned_abs();
        let (forward, backward) = if net < 0 { (lasting, 0) } else { (0, lasting) };
        Self { forward, backward, lasting }
    }

    /// Takes in the `crossings` of a boid with this `balance`. Both count those forward less those backward.
    fn add(&mut self, crossings: i64, balance: &mut i64) {
        *if crossings > 0 { &mut self.forward } else { &mut self.backward } +=
            crossings.unsigned_abs();
        let before = std::mem::replace(balance, balance.saturating_add(crossings));
        self.lasting =
            (self.lasting + balance.unsigned_abs()).saturating_sub(before.unsigned_abs());
    }
}

/// For each line by name, the passages of each flock by number.
pub(crate) type Counts = BTreeMap<String, Vec<Passages>>;

/// For each line by name, and each boid that has crossed it by id, how many more times it did so forward.
pub(crate) type Balances = BTreeMap<String, BTreeMap<u64, i64>>;

/// The names of the paths that are counted. Any may be asked about later, so all are counted from the start.
pub(crate) fn lines(setup: &Setup) -> BTreeSet<String> {
    let root = setup.root();
    let section =
        |name: &str| root.get(name).and_then(|all| all.entries().ok()).unwrap_or_default();
    let rules =
        section("flocks").into_iter().flat_map(|(_, flock)| flock.entries().unwrap_or_default());
    let tables =
        rules.chain(section("targets")).chain(section("obstacles")).flat_map(|(_, it)| it.items());
    let followed: BTreeSet<String> =
        tables.filter_map(|table| table.get("path")?.read().ok()).collect();
    let is_line = |path: &Cursor| {
        path.get("points").is_some_and(|points| points.items().len() <= MOST_POINTS)
            && path.get("closed").is_none_or(|closed| matches!(closed.read(), Ok(false)))
    };
    let lines = section("paths")
        .into_iter()
        .filter(|(name, path)| is_line(path) && !followed.contains(*name));
    lines.map(|(name, _)| name.to_owned()).collect()
}

pub(crate) struct Crossings {
    pub counts: Counts,
    pub balances: Balances,
    /// Where each boid was before the tick, by entity index.
    starts: Vec<(Entity, Vec3)>,
}

impl Crossings {
    pub fn new(setup: &Setup) -> Self {
        let lines = lines(setup).into_iter().filter(|_| setup.share.count() == 1);
        Self {
            counts: lines
                .map(|name| (name, vec![Passages::default(); setup.flocks.len()]))
                .collect(),
            balances: Balances::new(),
            starts: Vec::new(),
        }
    }

    /// Runs `tick`, and counts the crossings in it.
    pub fn count(&mut self, world: &mut World, setup: &Setup, tick: impl FnOnce(&mut World)) {
        if self.counts.is_empty() {
            return tick(world);
        }
        let mut boids = world.query::<(Entity, &Position, &InFlock, &BoidId)>();
        for (boid, position, ..) in boids.iter(world) {
            let index = boid.index_u32() as usize;
            self.starts.resize(self.starts.len().max(index + 1), (Entity::PLACEHOLDER, Vec3::ZERO));
            self.starts[index] = (boid, position.0);
        }
        tick(world);

        let WorldSettings { space, bounds, .. } = *world.resource();
        let period = bounds.period(space);
        let period = Vec3::select(period.cmpgt(Vec3::ZERO), period, Vec3::INFINITY);
        let mut flocks = FlockNumbers::new(&setup.flocks);
        for (name, counts) in &mut self.counts {
            let Some(path) = setup.names.paths.get(name).and_then(|&path| world.get::<Path>(path))
            else {
                continue;
            };
            let line = Vec::from_iter(path.points().map(|point| from_above(space, point)));
            let balances = self.balances.entry(name.clone()).or_default();
            // Boids that come and go must not fill the memory.
            if balances.len() > 2 * self.starts.len() {
                let living = BTreeSet::from_iter(boids.iter(world).map(|boid| boid.3.0));
                balances.retain(|id, _| living.contains(id));
            }
            for (boid, &Position(end), flock, id) in boids.iter(world) {
                let start =
                    self.starts.get(boid.index_u32() as usize).filter(|start| start.0 == boid);
                let Some(&(_, start)) = start else { continue };
                let net = |from: Vec3, to: Vec3| {
                    crossings(&line, from_above(space, from), from_above(space, to))
                };
                let step = if matches!(bounds, Bounds::Wrap { .. }) {
                    bounds.offset(space, start, end)
                } else {
                    end - start
                };
                // A boid that has passed the seam has made its step on both sides of it.
                let has_wrapped = (end - start - step).abs().cmpgt(0.5 * period).any();
                let net = if has_wrapped {
                    net(start, start + step) + net(end - step, end)
                } else {
                    net(start, end)
                };
                if net != 0
                    && let Some(count) = flocks.of(flock).and_then(|flock| counts.get_mut(flock))
                {
                    count.add(net, balances.entry(id.0).or_default());
                }
            }
        }
    }
}

/// How many more times a step crosses `line` forward, which is to its right, than backward. A point on a line
/// counts as lying to the right of it, so that nothing is counted twice.
#[inline]
fn crossings(line: &[DVec2], from: DVec2, to: DVec2) -> i64 {
    let is_left = |[a, b]: [DVec2; 2], point: DVec2| (b - a).perp_dot(point - a) > 0.0;
    let nets = line.array_windows().map(|&[a, b]| {
        let net = i64::from(is_left([a, b], from)) - i64::from(is_left([a, b], to));
        if net != 0 && is_left([from, to], a) != is_left([from, to], b) { net } else { 0 }
    });
    nets.sum()
}
