//! The chart of ground that has heights, and floors above each other.
//!
//! A [`Survey`] tells on which floors of a small cell a body can stand. Cells that meet at equal heights
//! are joined into rectangular *panels*. A pair of waypoints leads through each *door* between two panels,
//! and all the waypoints of a panel are linked. A straight walk is clear if it leaves each panel by a door.

mod doors;
mod panel;

use std::ops::Range;

use glam::{IVec2, Vec2, Vec3};

use self::doors::Door;
pub use self::panel::CellHeights;
use self::panel::{CELLS, Panel};
use crate::chart::{Chart, Links, Waypoint};
use crate::level::{Edges, clip};
use crate::tiles::Tiles;

/// A chart of this many tiles takes some seconds to make.
pub const MOST_FLOOR_TILES: usize = 1 << 14;

/// Looks at the ground of a level for a chart.
pub trait Survey {
    /// A number that changes when anything does that matters to the square from `min` to `max`.
    fn fingerprint(&self, min: Vec2, max: Vec2) -> u64;

    /// Adds to `floors` those on which a body can stand anywhere in the cell from `min` to `max`. Cells
    /// that share a corner of a floor must give it the very same height.
    fn floors(&self, min: Vec2, max: Vec2, floors: &mut Vec<CellHeights>);
}

/// The size of the bodies that a chart is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Build {
    /// The radius of a body.
    pub radius: f32,
    /// The least distance between two floors that both have room for a body.
    pub height: f32,
    /// How much the steepest floor rises over a level unit of length.
    pub climb: f32,
}

/// Where bodies of one size can walk on the floors of a level.
#[derive(Clone, Debug, Default)]
pub struct Floors {
    tiles: Tiles,
    build: Build,
    fingerprint: u64,
    /// The fingerprint and the panels of each tile.
    by_tile: Vec<(Option<u64>, Vec<Panel>)>,
    /// The number of each tile's first panel, and then their count.
    first_panels: Vec<u32>,
    /// For each panel, its tile, its doors and its waypoints.
    panels: Vec<(u32, Vec<Door>, Range<u32>)>,
    waypoints: Vec<Vec3>,
    links: Links,
}

impl Floors {
    /// Makes it the chart of what the `survey` finds on these `tiles`. Only the tiles whose fingerprint has
    /// changed are surveyed again, and the result is the same as if all were.
    pub fn update(&mut self, survey: &impl Survey, tiles: Tiles, build: Build) {
        let (min, max) = tiles.corners();
        let fingerprint = survey.fingerprint(min, max);
        if (self.tiles, self.build) != (tiles, build) {
            *self = Self {
                tiles,
                build,
                by_tile: vec![Default::default(); tiles.count()],
                ..Self::default()
            };
        } else if self.fingerprint == fingerprint {
            return;
        }
        self.fingerprint = fingerprint;
        let (cell, mut floors) = (self.cell(), vec![Vec::new(); (CELLS * CELLS) as usize]);
        let corner = |place: IVec2| tiles.origin + cell * place.as_vec2();
        for (number, (kept, panels)) in self.by_tile.iter_mut().enumerate() {
            let origin = tiles.place(number) * CELLS;
            let fingerprint = Some(survey.fingerprint(corner(origin), corner(origin + CELLS)));
            if std::mem::replace(kept, fingerprint) == fingerprint {
                continue;
            }
            for (floors, number) in floors.iter_mut().zip(0..) {
                let place = origin + IVec2::new(number % CELLS, number / CELLS);
                let middle = corner(place).midpoint(corner(place + 1));
                if !matches!(tiles.edges, Edges::Closed(..))
                    || tiles.edges.confine(middle) == middle
                {
                    survey.floors(corner(place), corner(place + 1), floors);
                }
            }
            *panels = Panel::cover(origin, &mut floors);
        }
        self.join_panels();
    }

    fn join_panels(&mut self) {
        let counts = self.by_tile.iter().map(|tile| tile.1.len() as u32);
        self.first_panels = counts
            .chain([0])
            .scan(0, |next, count| Some(std::mem::replace(next, *next + count)))
            .collect();
        let all = self
            .by_tile
            .iter()
            .zip(0..)
            .flat_map(|(tile, number)| tile.1.iter().map(move |it| (it, number)));
        let (panels, tiles): (Vec<&Panel>, Vec<u32>) = all.unzip();
        let doors = doors::find(&panels, &self.first_panels, &self.tiles, 0.01 * self.build.radius);

        let (mut waypoints, mut pairs, mut ranges) = (Vec::new(), Vec::new(), Vec::new());
        let mut by_door = Vec::with_capacity(doors.len());
        for (panel, doors) in panels.iter().zip(&doors) {
            let first = waypoints.len() as u32;
            by_door.push(Vec::from_iter(doors.iter().map(|door| {
                let first = waypoints.len() as u32;
                waypoints.extend(door.waypoints(panel).map(|it| self.to_world(it)));
                first..waypoints.len() as u32
            })));
            let end = waypoints.len() as u32;
            pairs.extend((first..end).flat_map(|a| (a + 1..end).map(move |b| [a, b])));
            ranges.push(first..end);
        }
        for (from, own) in doors.iter().enumerate() {
            for (door, near) in own.iter().zip(&by_door[from]).filter(|(door, _)| door.side.1) {
                let is_back = |it: &Door| {
                    (it.to, it.side, it.span) == (from as u32, (door.side.0, false), door.span)
                };
                let back = doors[door.to as usize].iter().position(is_back);
                let far = back.into_iter().flat_map(|back| by_door[door.to as usize][back].clone());
                pairs.extend(near.clone().zip(far).map(<[u32; 2]>::from));
            }
        }
        let length = |a: u32, b: u32| self.distance(waypoints[a as usize], waypoints[b as usize]);
        self.links = Links::new(waypoints.len(), pairs.iter().copied(), length);
        self.panels = tiles
            .into_iter()
            .zip(doors)
            .zip(ranges)
            .map(|((tile, doors), range)| (tile, doors, range))
            .collect();
        self.waypoints = waypoints;
    }

    /// The size of a cell.
    #[inline]
    fn cell(&self) -> Vec2 {
        self.tiles.size / CELLS as f32
    }

    /// How far from a wall or a ledge the nearest panel may be.
    fn margin(&self) -> f32 {
        self.build.radius + 2.0 * self.cell().max_element()
    }

    #[inline]
    fn to_cells(&self, place: Vec2) -> Vec2 {
        (place - self.tiles.origin) / self.cell()
    }

    #[inline]
    fn to_world(&self, point: Vec3) -> Vec3 {
        (self.tiles.origin + point.truncate() * self.cell()).extend(point.z)
    }

    #[inline]
    fn panel(&self, number: u32) -> &Panel {
        let tile = self.panels[number as usize].0 as usize;
        &self.by_tile[tile].1[(number - self.first_panels[tile]) as usize]
    }

    #[inline]
    fn panels_in(&self, tile: usize) -> impl Iterator<Item = (u32, &Panel)> {
        (self.first_panels[tile]..).zip(&self.by_tile[tile].1)
    }

    /// Whether `place` lies beyond the tiles, on ground that goes on there. Only endless ground reaches
    /// the outermost tiles.
    #[inline]
    fn is_beyond(&self, place: Vec2) -> bool {
        let (min, max) = self.tiles.corners();
        let nearest =
            || self.tiles.at(self.tiles.place_of(place).clamp(IVec2::ZERO, self.tiles.counts - 1));
        (place.cmplt(min) | place.cmpgt(max)).any()
            && self.tiles.edges.confine(place) == place
            && nearest().is_some_and(|(tile, _)| !self.by_tile[tile].1.is_empty())
    }

    /// Whether two heights can be of one floor, if their places are `apart`. A step may lie between them.
    #[inline]
    fn are_level(&self, a: f32, b: f32, apart: f32) -> bool {
        (a - b).abs() < 0.75 * self.build.height + (apart + 0.25 * self.cell().x) * self.build.climb
    }

    /// The panel that `point` is on. Beyond the tiles, that is the nearest.
    #[inline]
    fn panel_at(&self, point: Vec3) -> Option<u32> {
        let place = self.to_cells(self.tiles.edges.confine(point.truncate()));
        let place = place.max(Vec2::ZERO).min((self.tiles.counts * CELLS).as_vec2() - 0.01);
        let (tile, _) = self.tiles.at(place.as_ivec2() / CELLS)?;
        let over = self.panels_in(tile).filter(|(_, panel)| panel.contains(place));
        let gaps = over.map(|(number, panel)| ((panel.nearest(place).z - point.z).abs(), number));
        let (gap, number) = gaps.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (self.is_beyond(point.truncate()) || self.are_level(gap, 0.0, 0.0)).then_some(number)
    }

    /// The nearest point of a panel on the floor of `point`, within `reach`, which is at most a tile.
    fn snap(&self, point: Vec3, reach: f32) -> Option<Vec3> {
        if self.is_beyond(point.truncate()) {
            return Some(point);
        }
        let place = self.tiles.edges.confine(point.truncate());
        if let Some(panel) = self
            .panel_at(point)
            .map(|it| self.panel(it))
            .filter(|it| it.contains(self.to_cells(place)))
        {
            let nearest = panel.nearest(self.to_cells(place));
            let is_inside = nearest.truncate() == self.to_cells(place);
            return Some(if is_inside { place.extend(nearest.z) } else { self.to_world(nearest) });
        }
        let all = self.tiles.around(self.tiles.place_of(place), 1).flat_map(|(tile, shift)| {
            self.panels_in(tile)
                .map(move |(_, panel)| self.to_world(panel.nearest(self.to_cells(place - shift))))
        });
        let near = all.filter(|it| {
            let apart = self.tiles.edges.offset(place, it.truncate()).length();
            apart <= reach && self.are_level(it.z, point.z, apart)
        });
        self.nearest_of(near, point)
    }

    fn nearest_of(&self, points: impl Iterator<Item = Vec3>, goal: Vec3) -> Option<Vec3> {
        points
            .map(|it| (self.distance(it, goal), it))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|it| it.1)
    }

    /// The point of a panel that is nearest to `goal`.
    fn nearest_on(&self, panel: u32, goal: Vec3) -> Vec3 {
        let panel = self.panel(panel);
        let middle = self.to_world((panel.min + panel.max).as_vec2().extend(0.0) / 2.0).truncate();
        self.to_world(
            panel.nearest(self.to_cells(middle + self.tiles.edges.offset(middle, goal.truncate()))),
        )
    }
}

impl Chart for Floors {
    fn radius(&self) -> f32 {
        self.build.radius
    }

    fn tiles(&self) -> &Tiles {
        &self.tiles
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
        Waypoint { position: self.waypoints[number as usize], outward: Vec2::ZERO }
    }

    fn start_for(&self, point: Vec3) -> Vec3 {
        self.snap(point, 2.0 * self.margin()).unwrap_or(point)
    }

    #[inline]
    fn distance(&self, from: Vec3, to: Vec3) -> f32 {
        self.tiles.edges.offset(from.truncate(), to.truncate()).extend(to.z - from.z).length()
    }

    fn sees(&self, from: Vec3, to: Vec3) -> bool {
        let mut ends = [
            from.truncate(),
            from.truncate() + self.tiles.edges.offset(from.truncate(), to.truncate()),
        ];
        let is_beyond = [from, to].map(|end| self.is_beyond(end.truncate()));
        let mut start = from;
        if is_beyond != [false; 2] {
            let ((min, max), inset) = (self.tiles.corners(), self.cell() / 2.0);
            let Some(inside) = clip(ends, min + inset, max - inset) else { return true };
            ends = inside;
            // Where it comes in, the ground may be higher or lower than where it set out.
            let entry = self.panel_at(
                (ends[0] + (ends[0] - ends[1]).normalize_or_zero() * self.cell()).extend(from.z),
            );
            let height = entry
                .filter(|_| is_beyond[0])
                .map(|it| self.panel(it).nearest(self.to_cells(ends[0])).z);
            start = ends[0].extend(height.unwrap_or(from.z));
        }
        let Some(mut number) = self.panel_at(start) else { return false };
        let way = (ends[1] - ends[0]) / self.cell();
        let mut origin = self.to_cells(self.tiles.edges.confine(ends[0]));
        for _ in 0..way.abs().element_sum() as u32 + 4 {
            let panel = self.panel(number);
            let edge =
                Vec2::select(way.cmpgt(Vec2::ZERO), panel.max.as_vec2(), panel.min.as_vec2());
            let shares = Vec2::select(way.cmpeq(Vec2::ZERO), Vec2::INFINITY, (edge - origin) / way);
            if shares.min_element() >= 1.0 {
                return is_beyond[1] || self.are_level(panel.nearest(origin + way).z, to.z, 0.0);
            }
            let axis = shares.min_position();
            let along = origin[1 - axis] + way[1 - axis] * shares[axis];
            let leads_on = |door: &&Door| {
                door.side == (axis, way[axis] > 0.0)
                    && door.span.0 as f32 - 1e-3 <= along
                    && along <= door.span.1 as f32 + 1e-3
            };
            let Some(door) = self.panels[number as usize].1.iter().find(leads_on) else {
                return false;
            };
            (number, origin[axis]) = (door.to, origin[axis] + door.shift);
        }
        false
    }

    fn can_stand(&self, point: Vec3) -> bool {
        self.panel_at(point).is_some()
    }

    fn standing_place(&self, point: Vec3) -> Option<Vec3> {
        self.snap(point, self.margin())
    }

    fn reaches(&self, place: Vec3, target: Vec3) -> bool {
        self.standing_place(target).is_some_and(|it| self.distance(it, place) < 0.5 * self.cell().x)
    }

    #[inline]
    fn near(&self, point: Vec3, _: i32) -> impl Iterator<Item = u32> {
        self.panel_at(point).map_or(0..0, |panel| self.panels[panel as usize].2.clone())
    }

    fn nearest_in(&self, area: u32, goal: Vec3) -> Vec3 {
        let panels = (0..)
            .zip(&self.panels)
            .filter(|(_, it)| !it.2.is_empty() && self.links.area_of(it.2.start) == area);
        self.nearest_of(panels.map(|(number, _)| self.nearest_on(number, goal)), goal)
            .unwrap_or(goal)
    }

    fn slide(&self, point: Vec3, goal: Vec3) -> Vec3 {
        let own = self.panel_at(point).map(|panel| self.nearest_on(panel, goal));
        own.or_else(|| self.snap(point, self.tiles.size.min_element())).unwrap_or(point)
    }
}
