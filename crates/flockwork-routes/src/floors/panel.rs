//! Level rectangles of cells, on all of which a body can stand.

use glam::{IVec2, Vec2, Vec3};

/// A tile has this many cells along each side.
pub(super) const CELLS: i32 = 32;

/// The heights of a cell's corners, in the order of their rows and columns.
pub type CellHeights = [f32; 4];

/// A rectangle of cells within one tile. Each meets the next at equal heights, so every straight walk
/// inside it is clear. Places are in cells from the origin of the grid.
#[derive(Clone, Debug)]
pub(super) struct Panel {
    pub min: IVec2,
    pub max: IVec2,
    /// The heights of the corners of the cells, row by row, or only one if it is flat.
    heights: Box<[f32]>,
}

impl Panel {
    /// Covers the `floors` of the cells of the tile whose first cell is `origin`, and leaves them empty.
    pub fn cover(origin: IVec2, floors: &mut [Vec<CellHeights>]) -> Vec<Self> {
        let mut panels = Vec::new();
        for number in 0..CELLS * CELLS {
            while let Some(first) = floors[number as usize].pop() {
                panels.push(Self::grow(
                    origin,
                    IVec2::new(number % CELLS, number / CELLS),
                    first,
                    floors,
                ));
            }
        }
        panels
    }

    /// Takes as many cells as fit along a row from `start`, and then as many whole rows.
    fn grow(
        origin: IVec2,
        start: IVec2,
        first: CellHeights,
        floors: &mut [Vec<CellHeights>],
    ) -> Self {
        let number = |x: i32, y: i32| (y * CELLS + x) as usize;
        let [mut heights, mut far] = [first[..2].to_vec(), first[2..].to_vec()];
        for x in start.x + 1..CELLS {
            let (cell, edge) =
                (&mut floors[number(x, start.y)], [heights[heights.len() - 1], far[far.len() - 1]]);
            let Some(floor) = cell.iter().position(|it| [it[0], it[2]] == edge) else { break };
            let floor = cell.remove(floor);
            heights.push(floor[1]);
            far.push(floor[3]);
        }
        let mut max = start + IVec2::new(far.len() as i32 - 1, 1);
        heights.extend(&far);
        while max.y < CELLS {
            let (mut row, mut next) = (Vec::new(), Vec::new());
            for (x, edge) in (start.x..).zip(far.array_windows::<2>()) {
                let cell = &floors[number(x, max.y)];
                let fits = |it: &CellHeights| {
                    it[..2] == *edge && next.last().is_none_or(|&last| last == it[2])
                };
                let Some(floor) = cell.iter().position(fits) else { break };
                next.pop();
                next.extend(&cell[floor][2..]);
                row.push((number(x, max.y), floor));
            }
            if next.len() < far.len() {
                break;
            }
            row.into_iter().for_each(|(cell, floor)| _ = floors[cell].remove(floor));
            heights.extend(&next);
            (far, max.y) = (next, max.y + 1);
        }
        if heights.iter().all(|&height| height == heights[0]) {
            heights.truncate(1);
        }
        Self { min: origin + start, max: origin + max, heights: heights.into() }
    }

    /// The height at a `corner` of its cells.
    #[inline]
    pub fn corner_height(&self, corner: IVec2) -> f32 {
        let (place, width) = (corner - self.min, self.max.x - self.min.x + 1);
        self.heights[if self.heights.len() == 1 { 0 } else { (place.y * width + place.x) as usize }]
    }

    /// Its point that is nearest to `place`, which lies a little inside its edges.
    #[inline]
    pub fn nearest(&self, place: Vec2) -> Vec3 {
        const INSET: f32 = 0.02;
        let place = place.max(self.min.as_vec2() + INSET).min(self.max.as_vec2() - INSET);
        let (cell, share) =
            (place.as_ivec2().min(self.max - 1), place - place.as_ivec2().as_vec2());
        let along = |row: i32| {
            let [a, b] = [0, 1].map(|column| self.corner_height(cell + IVec2::new(column, row)));
            a + (b - a) * share.x
        };
        place.extend(along(0) + (along(1) - along(0)) * share.y)
    }

    #[inline]
    pub fn contains(&self, place: Vec2) -> bool {
        (place.cmpge(self.min.as_vec2()) & place.cmple(self.max.as_vec2())).all()
    }
}
