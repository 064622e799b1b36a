//! The floors of a level, as walkers find their way on them.

use flockwork_core::{Random, Space};
use flockwork_routes::{Build, CellHeights, Floors, Level, MOST_FLOOR_TILES, Survey, Tiles};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::site::{Land, in_parts};
use crate::edges::edges;
use crate::stature::{Stature, at_height};

/// No more surfaces than this are looked at above each other.
const MOST_LAYERS: usize = 512;

impl Land<'_> {
    /// A level that reaches as far as the obstacles that have an end.
    pub fn outline(self) -> Level {
        #[cfg(feature = "obstacles")]
        let walls = Vec::from_iter(
            self.geometry.extent().map(|ends| flockwork_routes::Wall { ends, radius: 0.0 }),
        );
        #[cfg(not(feature = "obstacles"))]
        let walls = Vec::new();
        Level { walls, fences: Vec::new(), edges: edges(Space::Xz, self.context.bounds) }
    }

    /// Makes `floors` the chart for walkers of this `stature`. Returns false if the level is too wide for one.
    pub(crate) fn chart(self, floors: &mut Floors, stature: Stature, cell: Option<f32>) -> bool {
        let outline = self.outline();
        // The cell has been checked for the flock's own radius, and this one may be a little larger.
        let tiles =
            [cell, None].into_iter().find_map(|it| floor_tiles(&outline, stature.radius, it).ok());
        let build = Build { radius: stature.radius, height: stature.height, climb: stature.climb };
        let Some(tiles) = tiles else { return false };
        floors.update(&Surveyor { land: self, stature }, tiles, build);
        true
    }

    /// The point of a chart that `point` counts as: its place, and the height of the floor under it, or on
    /// top of it if it is in the ground.
    pub(crate) fn on_chart(self, stature: Stature, point: Vec3) -> Vec3 {
        let floor = self
            .site(stature, point.xz(), 0.0)
            .floor_under(point - Vec3::Y * (stature.step - 0.4 * stature.height).max(0.0))
            .0
            .floor;
        point.xz().extend(floor.map_or(point.y, |floor| floor.height))
    }
}

/// The tiles of a chart of floors. The error is their number, if that is too high.
pub fn floor_tiles(outline: &Level, radius: f32, cell: Option<f32>) -> Result<Tiles, f64> {
    let tiles = Tiles::new(outline, radius, cell)?;
    if tiles.count() <= MOST_FLOOR_TILES { Ok(tiles) } else { Err(tiles.count() as f64) }
}

struct Surveyor<'a> {
    land: Land<'a>,
    stature: Stature,
}

impl Surveyor<'_> {
    /// How far from the middle of a cell that is `half` as wide any barrier has to be. A body has room in
    /// the middle, and no barrier runs through the cell.
    fn clearance(&self, half: Vec2) -> f32 {
        self.stature.radius.max(1.05 * half.length())
    }
}

impl Survey for Surveyor<'_> {
    fn fingerprint(&self, min: Vec2, max: Vec2) -> u64 {
        let reach = 0.55 * (max - min).max_element() + self.stature.radius;
        let obstacles = self.land.site(self.stature, min.midpoint(max), reach).fingerprint();
        let gait = [self.stature.step, self.stature.least_up].map(|it| it.to_bits().into());
        Random::keyed(gait.into_iter().chain([obstacles])).bits()
    }

    fn floors(&self, min: Vec2, max: Vec2, floors: &mut Vec<CellHeights>) {
        let (middle, clearance, stature) =
            (min.midpoint(max), self.clearance((max - min) / 2.0), self.stature);
        let (site, mut top) = (self.land.site(stature, middle, clearance), f32::MAX);
        let parts = ((max - min).length() / 2.0 / stature.radius).ceil().min(8.0) as u8;
        for _ in 0..MOST_LAYERS {
            let Some(floor) = site.column(middle, top).floor else { return };
            // A floor that is just under another has no room.
            top = (floor.height - 0.5 * stature.height).min(floor.height.next_down());
            let height_at = |corner| {
                Some(
                    in_parts((middle, floor), corner, parts, |from, to| site.follow(from, to))
                        .ok()?
                        .height,
                )
            };
            let heights = || {
                site.follow((middle, &floor), middle)
                    .ok()
                    .filter(|it| it.height == floor.height)?;
                let corners = [min, min.with_x(max.x), min.with_y(max.y), max];
                let heights = [
                    height_at(corners[0])?,
                    height_at(corners[1])?,
                    height_at(corners[2])?,
                    height_at(corners[3])?,
                ];
                let mut is_clear = true;
                site.barriers(at_height(middle, floor.height), clearance, &mut |_| {
                    is_clear = false
                });
                // The tip of a steep face may lie between the corners.
                #[cfg(feature = "obstacles")]
                {
                    let [low, high] = [f32::min, f32::max]
                        .map(|most| heights.into_iter().fold(floor.height, most));
                    let cell = [
                        at_height(min, low - 0.01 * stature.radius),
                        at_height(max, high + 0.01 * stature.radius),
                    ];
                    is_clear = is_clear && !site.patch.has_steep_face(cell, stature.least_up);
                }
                is_clear.then_some(heights)
            };
            floors.extend(heights());
            if !site.may_be_layered(middle) {
                return;
            }
        }
    }
}
