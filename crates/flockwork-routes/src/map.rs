//! The waypoints of a level, and the links between them.

use std::ops::Range;

use glam::{Vec2, Vec3};

use crate::chart::{Chart, Links, Waypoint};
use crate::level::{Edges, Level, from_line};
use crate::tiles::{LINK_REACH, Tiles};
use crate::walls::Walls;
use crate::waypoints;

/// Where bodies of one size can walk in a plane.
#[derive(Clone, Debug, Default)]
pub struct Map {
    walls: Walls,
    fingerprint: u64,
    tiles: Vec<Tile>,
    waypoints: Vec<Waypoint>,
    /// The number of each tile's first waypoint, and then their count.
    first_waypoints: Vec<u32>,
    links: Links,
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
    }

    fn links_from(&self, tile: usize) -> Vec<[u32; 3]> {
        let (tiles, mut links) = (self.tiles(), Vec::new());
        for (other, shift) in tiles.around(tiles.place(tile), LINK_REACH).filter(|it| it.0 >= tile)
        {
            for (start, from) in self.tiles[tile].waypoints.iter().zip(0..) {
                let ends = self.tiles[other].waypoints.iter().zip(0..);
                for (end, to) in ends.filter(|&(_, to)| other > tile || to > from) {
                    let place = start.position.truncate();
                    let offset = end.position.truncate() + shift - place;
                    // Between two corners, a shortest walk takes only lines that pass them both.
                    let is_useful = start.outward == Vec2::ZERO
                        || end.outward == Vec2::ZERO
                        || start.is_passed_along(offset) && end.is_passed_along(offset);
                    if is_useful && self.walls.is_clear(place, offset) {
                        links.push([from, other as u32, to]);
                    }
                }
            }
        }
        links
    }

    /// Numbers the waypoints of all tiles, and links them.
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
        let length = |a, b| self.distance(self.position(a), self.position(b));
        self.links = Links::new(self.waypoints.len(), pairs, length);
    }

    /// The shortest offset between two points.
    #[inline]
    fn offset(&self, from: Vec3, to: Vec3) -> Vec2 {
        self.walls.tiles.edges.offset(from.truncate(), to.truncate())
    }

    #[inline]
    fn in_tile(&self, tile: usize) -> Range<u32> {
        self.first_waypoints[tile]..self.first_waypoints[tile + 1]
    }
}

impl Chart for Map {
    #[inline]
    fn radius(&self) -> f32 {
        self.walls.radius
    }

    #[inline]
    fn tiles(&self) -> &Tiles {
        &self.walls.tiles
    }

    fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    #[inline]
    fn links(&self) -> &Links {
        &self.links
    }

    #[inline]
    fn waypoint(&self, number: u32) -> Waypoint {
        self.waypoints[number as usize]
    }

    /// That is off the seam of a wrapped world, where it could stand on the line of a wall from the other
    /// side, and seem to be behind it.
    fn start_for(&self, point: Vec3) -> Vec3 {
        let Edges::Wrapped(min, max) = self.walls.tiles.edges else { return point };
        let margin = 1e-5 * min.abs().max(max.abs());
        point.truncate().max(min + margin).min(max - margin).extend(0.0)
    }

    #[inline]
    fn distance(&self, from: Vec3, to: Vec3) -> f32 {
        self.offset(from, to).length()
    }

    #[inline]
    fn sees(&self, from: Vec3, to: Vec3) -> bool {
        self.walls.is_clear(from.truncate(), self.offset(from, to))
    }

    fn can_stand(&self, point: Vec3) -> bool {
        self.walls.can_stand(point.truncate())
    }

    fn standing_place(&self, point: Vec3) -> Option<Vec3> {
        Some(self.walls.standing_place(point.truncate())?.extend(0.0))
    }

    fn reaches(&self, place: Vec3, target: Vec3) -> bool {
        self.distance(place, target) < 1.5 * self.walls.radius
    }

    /// Those are the ones within `reach` tiles.
    #[inline]
    fn near(&self, point: Vec3, reach: i32) -> impl Iterator<Item = u32> {
        let (tiles, place) = (self.tiles(), self.tiles().place_of(point.truncate()));
        let facing = tiles.at(place).is_none().then(|| tiles.facing(place));
        tiles
            .around(place, reach)
            .chain(facing.into_iter().flatten())
            .flat_map(|(tile, _)| self.in_tile(tile))
    }

    /// The area's links run along all of its walls, so one of them passes near that place.
    fn nearest_in(&self, area: u32, goal: Vec3) -> Vec3 {
        let (mut start, mut least) = (self.position(area).truncate(), f32::INFINITY);
        for waypoint in
            (area..self.waypoints.len() as u32).filter(|&it| self.links.area_of(it) == area)
        {
            let from = self.position(waypoint);
            let left = self.offset(from, goal);
            for &(other, _) in self.links.of(waypoint) {
                let rest = from_line(left, [Vec2::ZERO, self.offset(from, self.position(other))]);
                if rest.length_squared() < least {
                    (start, least) = (from.truncate() + (left - rest), rest.length_squared());
                }
            }
        }
        self.slide(self.walls.tiles.edges.confine(start).extend(0.0), goal)
    }

    fn slide(&self, point: Vec3, goal: Vec3) -> Vec3 {
        self.walls.slide(point.truncate(), goal.truncate()).extend(0.0)
    }
}
