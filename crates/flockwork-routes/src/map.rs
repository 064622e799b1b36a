//! The waypoints of a level, and the links between them.

use std::ops::Range;

use glam::Vec2;

use crate::level::{Edges, Level, from_line, mix};
use crate::tiles::{LINK_REACH, Tiles};
use crate::walls::Walls;
use crate::waypoints::{self, Waypoint};

/// Where bodies of one size can walk in a level.
#[derive(Clone, Debug, Default)]
pub struct Map {
    pub(crate) walls: Walls,
    fingerprint: u64,
    tiles: Vec<Tile>,
    pub(crate) waypoints: Vec<Waypoint>,
    /// The number of each tile's first waypoint, and then their count.
    first_waypoints: Vec<u32>,
    /// The other end and the length of each link, by waypoint.
    links: Vec<(u32, f32)>,
    first_links: Vec<u32>,
    /// For each waypoint, the lowest one that it is connected to. That number names its *area*.
    pub(crate) areas: Vec<u32>,
}

/// What is kept of a tile for as long as no wall near it changes.
#[derive(Clone, Debug, Default)]
struct Tile {
    waypoints: Vec<Waypoint>,
    /// The links to later waypoints: the place of the start in this tile, the tile of the end, and its
    /// place there.
    links: Vec<[u32; 3]>,
}

impl Map {
    /// Makes it the map of `level` for bodies of this `radius`. Only the tiles near a change are worked
    /// out again, and the result is the same as if all were.
    pub fn update(&mut self, level: &Level, radius: f32, tiles: Tiles) {
        let is_same_grid = (self.walls.tiles, self.walls.radius) == (tiles, radius);
        let before = std::mem::replace(&mut self.fingerprint, level.fingerprint());
        if is_same_grid && before == self.fingerprint {
            return;
        }
        let old = std::mem::replace(&mut self.walls, Walls::new(level, radius, tiles));
        let is_comparable = is_same_grid && old.fences == self.walls.fences;
        self.tiles.resize_with(tiles.count(), Tile::default);
        let mut has_old_links = vec![false; tiles.count()];
        for (number, tile) in self.tiles.iter_mut().enumerate() {
            if !is_comparable || old.by_tile[number] != self.walls.by_tile[number] {
                tile.waypoints = waypoints::of_tile(&self.walls, number);
                let near = tiles.around(tiles.place(number), LINK_REACH);
                near.for_each(|(near, _)| has_old_links[near] = true);
            }
        }
        for number in (0..tiles.count()).filter(|&number| has_old_links[number]) {
            self.tiles[number].links = self.links_from(number);
        }
        self.join_tiles();
        self.find_areas();
    }

    /// A number that changes when the level, the radius or any of the `targets` does.
    pub fn fingerprint(&self, targets: &[Vec2]) -> u64 {
        let numbers = targets.iter().flat_map(Vec2::to_array).chain([self.walls.radius]);
        numbers.fold(self.fingerprint, mix)
    }

    /// The grid that it is laid out on.
    pub fn tiles(&self) -> &Tiles {
        &self.walls.tiles
    }

    /// The place from which a body at `point` looks for its way. That is off the seam of a wrapped world,
    /// where it could stand on the line of a wall from the other side, and seem to be behind it.
    pub fn start_for(&self, point: Vec2) -> Vec2 {
        let Edges::Wrapped(min, max) = self.walls.tiles.edges else { return point };
        let margin = 1e-5 * min.abs().max(max.abs());
        point.max(min + margin).min(max - margin)
    }

    /// Whether a body has room at `point`.
    pub fn can_stand(&self, point: Vec2) -> bool {
        self.walls.can_stand(point)
    }

    fn links_from(&self, tile: usize) -> Vec<[u32; 3]> {
        let (tiles, mut links) = (self.tiles(), Vec::new());
        for (other, shift) in tiles.around(tiles.place(tile), LINK_REACH).filter(|it| it.0 >= tile)
        {
            for (start, from) in self.tiles[tile].waypoints.iter().zip(0..) {
                let ends = self.tiles[other].waypoints.iter().zip(0..);
                for (end, to) in ends.filter(|&(_, to)| other > tile || to > from) {
                    let offset = end.position + shift - start.position;
                    // Between two corners, a shortest walk takes only lines that pass them both.
                    let is_useful = start.outward == Vec2::ZERO
                        || end.outward == Vec2::ZERO
                        || start.is_passed_along(offset) && end.is_passed_along(offset);
                    if is_useful && self.walls.is_clear(start.position, offset) {
                        links.push([from, other as u32, to]);
                    }
                }
            }
        }
        links
    }

    /// Numbers the waypoints of all tiles, and lists each link under both of its ends.
    fn join_tiles(&mut self) {
        self.waypoints.clear();
        self.first_waypoints.clear();
        for tile in &self.tiles {
            self.first_waypoints.push(self.waypoints.len() as u32);
            self.waypoints.extend(&tile.waypoints);
        }
        self.first_waypoints.push(self.waypoints.len() as u32);

        let firsts = &self.first_waypoints;
        let pairs = self.tiles.iter().zip(firsts).flat_map(|(tile, first)| {
            tile.links
                .iter()
                .map(move |&[from, tile, to]| [first + from, firsts[tile as usize] + to])
        });
        let mut ends = vec![0; self.waypoints.len() + 1];
        pairs.clone().flatten().for_each(|end| ends[end as usize] += 1);
        (1..ends.len()).for_each(|number| ends[number] += ends[number - 1]);
        self.links.resize(ends[self.waypoints.len()] as usize, (0, 0.0));
        for [a, b] in pairs {
            let [from, to] = [a, b].map(|end| self.waypoints[end as usize].position);
            let length = self.walls.tiles.edges.offset(from, to).length();
            for (end, other) in [(a, b), (b, a)] {
                ends[end as usize] -= 1;
                self.links[ends[end as usize] as usize] = (other, length);
            }
        }
        self.first_links = ends;
    }

    fn find_areas(&mut self) {
        let (mut areas, mut open) = (vec![u32::MAX; self.waypoints.len()], Vec::new());
        for first in 0..self.waypoints.len() as u32 {
            if areas[first as usize] == u32::MAX {
                areas[first as usize] = first;
                open.push(first);
            }
            while let Some(waypoint) = open.pop() {
                for &(other, _) in self.links_of(waypoint) {
                    if areas[other as usize] == u32::MAX {
                        areas[other as usize] = first;
                        open.push(other);
                    }
                }
            }
        }
        self.areas = areas;
    }

    #[inline]
    pub(crate) fn links_of(&self, waypoint: u32) -> &[(u32, f32)] {
        let at = |waypoint: u32| self.first_links[waypoint as usize] as usize;
        &self.links[at(waypoint)..at(waypoint + 1)]
    }

    #[inline]
    pub(crate) fn position(&self, waypoint: u32) -> Vec2 {
        self.waypoints[waypoint as usize].position
    }

    /// The shortest offset between two points.
    #[inline]
    pub(crate) fn offset(&self, from: Vec2, to: Vec2) -> Vec2 {
        self.walls.tiles.edges.offset(from, to)
    }

    /// Whether a body can walk straight between two points.
    #[inline]
    pub(crate) fn sees(&self, from: Vec2, to: Vec2) -> bool {
        self.walls.is_clear(from, self.offset(from, to))
    }

    /// The waypoints within `reach` tiles of `point`, by which it might be joined to the map.
    #[inline]
    pub(crate) fn near(&self, point: Vec2, reach: i32) -> impl Iterator<Item = u32> {
        let (tiles, place) = (self.tiles(), self.tiles().place_of(point));
        let facing = tiles.at(place).is_none().then(|| tiles.facing(place));
        tiles
            .around(place, reach)
            .chain(facing.into_iter().flatten())
            .flat_map(|(tile, _)| self.in_tile(tile))
    }

    #[inline]
    fn in_tile(&self, tile: usize) -> Range<u32> {
        self.first_waypoints[tile]..self.first_waypoints[tile + 1]
    }

    /// The area that a body at `point` is in, unless it is shut in where there is no waypoint.
    pub(crate) fn area_of(&self, point: Vec2) -> Option<u32> {
        let mut near = [0, LINK_REACH].into_iter().flat_map(|reach| self.near(point, reach));
        near.find(|&it| self.sees(point, self.position(it))).map(|it| self.areas[it as usize])
    }

    /// The place in an `area` that is nearest to `goal`. The area's links run along all of its walls,
    /// so one of them passes near that place.
    pub(crate) fn nearest_in(&self, area: u32, goal: Vec2) -> Vec2 {
        let (mut start, mut least) = (self.position(area), f32::INFINITY);
        for waypoint in
            (area..self.areas.len() as u32).filter(|&it| self.areas[it as usize] == area)
        {
            let from = self.position(waypoint);
            let left = self.offset(from, goal);
            for &(other, _) in self.links_of(waypoint) {
                let rest = from_line(left, [Vec2::ZERO, self.offset(from, self.position(other))]);
                if rest.length_squared() < least {
                    (start, least) = (from + (left - rest), rest.length_squared());
                }
            }
        }
        self.walls.slide(self.walls.tiles.edges.confine(start), goal)
    }
}
