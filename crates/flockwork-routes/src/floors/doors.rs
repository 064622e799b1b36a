//! Where panels meet, and the waypoints that lead across.

use glam::{IVec2, Vec2, Vec3};

use super::panel::{CELLS, Panel};
use crate::tiles::Tiles;

/// A door has a pair of waypoints for every so many cells of its width.
const CELLS_PER_WAYPOINT: i32 = 11;

/// A stretch of a panel's side at which another goes on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Door {
    /// The axis that it leads along, and whether it is on the high side of that.
    pub side: (usize, bool),
    /// From where to where it reaches on the other axis, in cells.
    pub span: (i32, i32),
    pub to: u32,
    /// What is added to a place that goes through it, which is not zero at the seam of a wrapped world.
    pub shift: f32,
}

/// The doors of each panel. `firsts` has the number of the first panel of each tile, and then their count.
/// Heights that differ by up to `slack` count as equal at a seam.
pub(super) fn find(panels: &[&Panel], firsts: &[u32], tiles: &Tiles, slack: f32) -> Vec<Vec<Door>> {
    let (mut doors, in_tile) =
        (vec![Vec::new(); panels.len()], |tile: usize| firsts[tile]..firsts[tile + 1]);
    for (tile, axis) in (0..tiles.count()).flat_map(|tile| [(tile, 0), (tile, 1)]) {
        for (from, panel) in in_tile(tile).map(|number| (number, panels[number as usize])) {
            let is_at_edge = panel.max[axis] % CELLS == 0;
            let next = tiles.place(tile) + IVec2::AXES[axis] * i32::from(is_at_edge);
            let Some((next, seam)) = tiles.at(next) else { continue };
            let (shift, slack) =
                if seam == Vec2::ZERO { (0, 0.0) } else { (-tiles.counts[axis] * CELLS, slack) };
            for to in
                in_tile(next).filter(|&to| panels[to as usize].min[axis] == panel.max[axis] + shift)
            {
                for span in shared_spans([panel, panels[to as usize]], axis, slack) {
                    let shift = shift as f32;
                    doors[from as usize].push(Door { side: (axis, true), span, to, shift });
                    doors[to as usize].push(Door {
                        side: (axis, false),
                        span,
                        to: from,
                        shift: -shift,
                    });
                }
            }
        }
    }
    doors
}

/// The stretches in which the high side of one panel on `axis` has the heights of the low side of another.
fn shared_spans([low, high]: [&Panel; 2], axis: usize, slack: f32) -> Vec<(i32, i32)> {
    let (other, mut spans) = (1 - axis, Vec::<(i32, i32)>::new());
    let agree = |along: i32| {
        let corner = |across: i32| IVec2::AXES[axis] * across + IVec2::AXES[other] * along;
        (low.corner_height(corner(low.max[axis])) - high.corner_height(corner(high.min[axis])))
            .abs()
            <= slack
    };
    let cells = low.min[other].max(high.min[other])..low.max[other].min(high.max[other]);
    for cell in cells.filter(|&cell| agree(cell) && agree(cell + 1)) {
        match spans.last_mut() {
            Some(span) if span.1 == cell => span.1 += 1,
            _ => spans.push((cell, cell + 1)),
        }
    }
    spans
}

impl Door {
    /// Its waypoints in `panel`, which stand half a cell before it.
    pub fn waypoints(&self, panel: &Panel) -> impl Iterator<Item = Vec3> {
        let ((axis, is_high), (start, end)) = (self.side, self.span);
        let across =
            if is_high { panel.max[axis] as f32 - 0.5 } else { panel.min[axis] as f32 + 0.5 };
        let count = (end - start + CELLS_PER_WAYPOINT - 1) / CELLS_PER_WAYPOINT;
        (0..count).map(move |number| {
            let along = start as f32 + (end - start) as f32 * (number as f32 + 0.5) / count as f32;
            panel.nearest(Vec2::AXES[axis] * across + Vec2::AXES[1 - axis] * along)
        })
    }
}
