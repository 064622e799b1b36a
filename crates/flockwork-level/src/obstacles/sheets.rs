//! The faces of a mesh over a rectangle, as sheets that each span all of it.

use glam::{Vec3, Vec3Swizzles};
use parry3d::bounding_volume::Aabb;

use super::listed::Listed;
use super::piece::Piece;
use super::placed::PlacedObstacle;
use super::rectangle::Rectangle;
use crate::stature::{Stature, at_height};

/// The slope that rounding may give a level face.
pub(super) const FLAT: f32 = 1e-5;

/// With more faces than this, the rectangle is better split than searched.
const MOST_FACES: usize = 16_384;

/// The least and the greatest height of a surface over the rectangle.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heights {
    pub low: f32,
    pub high: f32,
    is_flat: bool,
}

impl Heights {
    pub fn of<const N: usize>(heights: [f32; N], is_flat: bool) -> Self {
        let [low, high] =
            [f32::min, f32::max].map(|most| heights.into_iter().fold(heights[0], most));
        Self { low, high, is_flat }
    }

    pub fn is_level(&self, stature: &Stature) -> bool {
        self.is_flat && self.high <= self.low + tolerance(stature)
    }
}

/// Heights that differ by no more than this are the same to a walker.
fn tolerance(stature: &Stature) -> f32 {
    0.01 * stature.step
}

/// Faces that hang together, and have no border within the rectangle.
pub(super) struct Sheet {
    pub heights: Heights,
    pub faces_up: bool,
    /// Whether it belongs to a closed part.
    pub encloses: bool,
}

struct Face {
    sheet: Sheet,
    /// They run the same way round in all faces, seen from above.
    corners: [Vec3; 3],
}

/// The sheets from the lowest up, unless something steep or a border is over the rectangle.
pub(super) fn over(
    (placed, pieces): (&PlacedObstacle, &Listed),
    rectangle: Rectangle,
    stature: &Stature,
) -> Option<Vec<Sheet>> {
    let local = rectangle.shifted(-placed.position.xz());
    let mut faces = faces_over((placed, pieces), local, stature)?;
    let kind = |face: &Face| (face.sheet.encloses, face.sheet.faces_up);
    faces.sort_by(|a, b| {
        kind(a).cmp(&kind(b)).then(a.sheet.heights.low.total_cmp(&b.sheet.heights.low))
    });
    let (mut sheets, mut rest) = (Vec::new(), &faces[..]);
    while let Some(first) = rest.first() {
        let mut heights = first.sheet.heights;
        let joined = rest.iter().take_while(|face| {
            let next = face.sheet.heights;
            let joins = kind(face) == kind(first) && next.low <= heights.high + tolerance(stature);
            if joins {
                heights.high = heights.high.max(next.high);
                heights.is_flat &= next.is_flat;
            }
            joins
        });
        let (joined, others) = rest.split_at(joined.count());
        let layers =
            joined.iter().filter(|face| local.is_probed_by(face.corners.map(Vec3::xz))).count();
        if has_border(joined, local) || layers > 1 && !heights.is_level(stature) {
            return None;
        }
        sheets.push(Sheet { heights, ..first.sheet });
        rest = others;
    }
    sheets.sort_by(|a, b| {
        a.heights.high.total_cmp(&b.heights.high).then(a.faces_up.cmp(&b.faces_up))
    });
    Some(sheets)
}

fn faces_over(
    (placed, pieces): (&PlacedObstacle, &Listed),
    local: Rectangle,
    stature: &Stature,
) -> Option<Vec<Face>> {
    let mut faces = Vec::new();
    let bounds = Aabb::new(at_height(local.min, f32::MIN), at_height(local.max, f32::MAX));
    for number in pieces.tree.intersect_aabb(&bounds) {
        let (corners, normal) = match pieces.list[number as usize] {
            Piece::Triangle { corners, normal } => (corners, normal),
            Piece::Wall { ends, .. } if !local.meets(ends.map(Vec3::xz)) => continue,
            _ => return None,
        };
        if !local.touches(corners.map(Vec3::xz)) {
            continue;
        }
        if normal.y.abs() < stature.least_up || faces.len() == MOST_FACES {
            return None;
        }
        let own = Heights::of(corners.map(|corner| corner.y), false);
        let heights = local.corners().map(|place| {
            let height = corners[0].y - normal.xz().dot(place - corners[0].xz()) / normal.y;
            height.clamp(own.low, own.high) + placed.position.y
        });
        let heights = Heights::of(heights, normal.xz().length_squared() < FLAT * FLAT);
        let (is_up, encloses) = (normal.y > 0.0, (number as usize) < pieces.enclosing);
        faces.push(Face {
            sheet: Sheet { heights, faces_up: is_up || !encloses, encloses },
            corners: if is_up { corners } else { [corners[0], corners[2], corners[1]] },
        });
    }
    Some(faces)
}

/// Whether an edge within the rectangle has more faces on one side than on the other.
fn has_border(faces: &[Face], local: Rectangle) -> bool {
    let edges = faces.iter().flat_map(|&Face { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]);
    let mut edges =
        Vec::from_iter(edges.filter(|ends| local.meets(ends.map(Vec3::xz))).map(|ends| {
            let [from, to] = ends.map(super::doubled::key);
            if from < to { ([from, to], 1) } else { ([to, from], -1) }
        }));
    edges.sort_unstable();
    edges.chunk_by(|a, b| a.0 == b.0).any(|same| same.iter().map(|it| it.1).sum::<i32>() != 0)
}
