//! What a vertical line meets of the solid obstacles.
//!
//! A mesh sorts its triangles into a grid as seen from above, when the first walker comes to it.

use glam::{Vec2, Vec3, Vec3Swizzles};
use parry3d::bounding_volume::Aabb;
use smallvec::SmallVec;

use super::capsule;
use super::geometry::Geometry;
use super::grid::Grid;
use super::listed::Listed;
use super::piece::{Piece, is_on_panel};
use super::pieces::Store;
use super::placed::PlacedObstacle;
use crate::stature::{Floor, Sounding, at_height};

/// The solid obstacles over and under some part of the map.
pub(crate) struct Patch<'a> {
    pub(super) obstacles: SmallVec<[Local<'a>; 8]>,
    /// The seconds for which the moving ones have moved on in this tick.
    pub time: f32,
}

/// An obstacle around one place. So small a part of it moves straight for one tick, even if the whole turns or deforms.
#[derive(Clone, Copy)]
pub(super) struct Local<'a> {
    placed: &'a PlacedObstacle,
    pub velocity: Vec3,
}

impl<'a> From<&'a PlacedObstacle> for Local<'a> {
    #[inline(always)]
    fn from(placed: &'a PlacedObstacle) -> Self {
        Self { placed, velocity: placed.velocity }
    }
}

impl std::ops::Deref for Local<'_> {
    type Target = PlacedObstacle;

    #[inline(always)]
    fn deref(&self) -> &PlacedObstacle {
        self.placed
    }
}

impl Geometry {
    /// The corners of the box of each solid obstacle that has an end.
    pub(crate) fn finite_boxes(&self) -> impl Iterator<Item = [Vec3; 2]> {
        let finite = self.solids().filter_map(|it| match &it.pieces.store {
            Store::Listed(Listed { floor: Some(walls), .. }) => Some(walls.translated(it.position)),
            Store::Listed(listed) if matches!(listed.list[0], Piece::HalfSpace { .. }) => None,
            _ => Some(it.pieces.bounds.translated(it.position)),
        });
        finite.map(|bounds| [bounds.mins, bounds.maxs])
    }

    /// Starts to fetch what lies under some `places` of the largest mesh. Walkers move in the order of their
    /// table, so each is somewhere else on it.
    pub(crate) fn prefetch_under(&self, places: impl Iterator<Item = Vec2>) {
        let Some(placed) = self.fixed.largest.map(|number| &self.fixed.placed[number]) else {
            return;
        };
        let places = places.map(|place| place - placed.position.xz());
        match &placed.pieces.store {
            Store::Listed(listed) => {
                if let Some(grid) = listed.plan_grid() {
                    grid.prefetch(&listed.list, places);
                }
            }
            Store::Terrain(terrain) => places.for_each(|place| terrain.prefetch(place)),
            Store::Tiles(_) => {}
        }
    }

    /// The solid obstacles that reach into the square from `min` to `max`, at any height.
    #[inline(always)]
    pub(crate) fn patch(&self, min: Vec2, max: Vec2) -> Patch<'_> {
        let (mut obstacles, bounds) =
            (SmallVec::new(), Aabb::new(at_height(min, f32::MIN), at_height(max, f32::MAX)));
        self.each_solid_in(&bounds, |placed| obstacles.push(placed.into()));
        Patch { obstacles, time: 0.0 }
    }

    /// The same for a square that reaches out of the wrapped world between `low` and `high`.
    #[cold]
    pub(crate) fn patch_across_seam(
        &self,
        (min, max): (Vec2, Vec2),
        (low, high): (Vec2, Vec2),
    ) -> Patch<'_> {
        let mut patch = self.patch(low.min(min), high.max(max));
        patch.obstacles.retain(|placed| {
            let meets = |shift: Vec2| {
                placed.bounds.mins.xz().cmple(max + shift)
                    & placed.bounds.maxs.xz().cmpge(min + shift)
            };
            (meets(low - high) | meets(Vec2::ZERO) | meets(high - low)).all()
        });
        patch
    }
}

impl Patch<'_> {
    /// What lies below and above the height `top` at `place`.
    #[inline]
    pub fn column(&self, place: Vec2, top: f32) -> Sounding {
        let mut column = Sounding::EMPTY;
        for placed in self.obstacles.iter().filter(|placed| placed.reaches_into(place, place)) {
            placed.add_to(&mut column, at_height(place, top), self.time);
        }
        column
    }

    #[inline(always)]
    pub fn may_be_layered(&self, place: Vec2) -> bool {
        let [only] = self.obstacles[..] else { return self.obstacles.len() > 1 };
        match &only.pieces.store {
            Store::Listed(listed) => listed
                .plan_grid()
                .is_some_and(|grid| grid.cell_at(place - only.position.xz()).least_up == 0.0),
            Store::Terrain(terrain) => !terrain.frame().is_upright(),
            Store::Tiles(tiles) => !tiles.frame().is_upright(),
        }
    }

    #[inline(always)]
    pub fn has_moving(&self) -> bool {
        self.obstacles.last().is_some_and(|placed| placed.is_moving())
    }
}

impl PlacedObstacle {
    #[inline(always)]
    pub(super) fn reaches_into(&self, min: Vec2, max: Vec2) -> bool {
        (self.bounds.mins.xz().cmple(max) & self.bounds.maxs.xz().cmpge(min)).all()
    }
}

impl Local<'_> {
    #[inline(always)]
    pub(super) fn position_after(&self, time: f32) -> Vec3 {
        self.position + self.velocity * time
    }

    #[inline(always)]
    pub(super) fn add_to(&self, column: &mut Sounding, point: Vec3, time: f32) {
        let (pieces, origin) = (&*self.pieces, self.position_after(time));
        let place = point.xz() - origin.xz();
        // A solid reaches from `bottom` up to a floor.
        let mut add = |bottom: f32, height: f32, normal: Vec3| {
            let (bottom, height) = (bottom + origin.y, height + origin.y);
            if height <= point.y {
                column.add_floor(Floor { height, normal, velocity: self.velocity });
            } else if bottom > point.y {
                column.ceiling = column.ceiling.min(bottom);
            } else {
                column.bury(height);
            }
        };
        // The nearest face of a closed part above the point tells whether that lies inside.
        let mut overhead = (f32::INFINITY, false);
        let mut add_closed = |add: &mut dyn FnMut(f32, f32, Vec3),
                              (height, normal): (f32, Vec3)| {
            if height + origin.y > point.y {
                let is_nearer = height < overhead.0 || height == overhead.0 && normal.y > 0.0;
                overhead = if is_nearer { (height, normal.y > 0.0) } else { overhead };
            } else if normal.y > 0.0 {
                add(height, height, normal);
            }
        };
        let (local, upward) =
            (at_height(place, 0.0), |normal: Vec3| if normal.y < 0.0 { -normal } else { normal });
        match &pieces.store {
            Store::Terrain(terrain) if terrain.frame().is_upright() && terrain.is_ground() => {
                let surface = terrain.surface(place);
                return surface
                    .into_iter()
                    .for_each(|(top, normal)| add(f32::NEG_INFINITY, top, normal));
            }
            Store::Terrain(terrain) => pieces.each_in_line(local, |piece| {
                if let Some((top, normal)) = piece.face_at(place) {
                    add(
                        if terrain.is_ground() { f32::NEG_INFINITY } else { top },
                        top,
                        upward(normal),
                    );
                }
            }),
            Store::Tiles(tiles) if tiles.frame().is_upright() => {
                if tiles.is_wall_at(local) {
                    let [bottom, top] = tiles.levels();
                    add(bottom, top, Vec3::Y);
                }
            }
            Store::Tiles(_) => pieces.each_in_line(local, |piece| {
                piece.face_at(place).into_iter().for_each(|face| add_closed(&mut add, face));
            }),
            Store::Listed(listed) if listed.floor.is_some() => {
                let top = if listed.is_enclosed(local, pieces.space) { f32::INFINITY } else { 0.0 };
                add(f32::NEG_INFINITY, top, Vec3::Y);
            }
            Store::Listed(listed) => {
                let Some(grid) = listed.plan_grid() else {
                    let span = listed.list[0].span(place, 1e-6 * point.xz().abs().max_element());
                    return span
                        .into_iter()
                        .for_each(|(bottom, top, normal)| add(bottom, top, normal));
                };
                let cell = grid.cell_at(place);
                for &number in grid.triangles(cell) {
                    let Some((height, normal)) = listed.list[number as usize].face_at(place) else {
                        continue;
                    };
                    if (number as usize) < listed.enclosing {
                        add_closed(&mut add, (height, normal));
                    } else {
                        add(height, height, upward(normal));
                    }
                    if cell.least_up > 0.0 {
                        break;
                    }
                }
            }
        }
        match overhead {
            (height, true) => add(f32::NEG_INFINITY, height, Vec3::Y),
            (height, false) => add(height, height, Vec3::Y),
        }
    }
}

/// The height of a triangle at `place`, if it covers that. Two triangles compute the side of their
/// shared edge alike, so no place lies between them.
#[inline(always)]
fn height_on([a, b, c]: &[Vec3; 3], place: Vec2) -> Option<f32> {
    let [p, q, r] = [a, b, c].map(|corner| corner.xz() - place);
    let (u, v, w) = (q.perp_dot(r), r.perp_dot(p), p.perp_dot(q));
    let is_inside = ((u >= 0.0) & (v >= 0.0) & (w >= 0.0)) | ((u <= 0.0) & (v <= 0.0) & (w <= 0.0));
    let whole = u + v + w;
    (is_inside & (whole != 0.0)).then(|| a.y + (v / whole * (b.y - a.y) + w / whole * (c.y - a.y)))
}

impl Piece {
    /// The height and the normal of a flat piece at `place`, if it covers that.
    #[inline(always)]
    fn face_at(&self, place: Vec2) -> Option<(f32, Vec3)> {
        match self {
            Self::Triangle { corners, normal } => Some((height_on(corners, place)?, *normal)),
            &Self::Panel { corner, sides, normal } => {
                let offset = place - corner.xz();
                let rise = -normal.xz().dot(offset) / normal.y;
                is_on_panel(at_height(offset, rise), sides).then_some((corner.y + rise, normal))
            }
            _ => None,
        }
    }

    /// The lowest and the highest point of a solid piece at `place`, and the normal at the highest. A box
    /// counts as wider by `slack`, which closes the crack that rounding leaves between two.
    #[inline]
    pub(super) fn span(&self, place: Vec2, slack: f32) -> Option<(f32, f32, Vec3)> {
        match *self {
            Self::HalfSpace { point, normal } => {
                let beyond = normal.xz().dot(place - point.xz());
                let height = point.y - beyond / normal.y;
                match normal.y {
                    ..-1e-6 => Some((height, f32::INFINITY, Vec3::Y)),
                    1e-6.. => Some((f32::NEG_INFINITY, height, normal)),
                    _ => (beyond < 0.0).then_some((f32::NEG_INFINITY, f32::INFINITY, Vec3::Y)),
                }
            }
            Self::Cuboid { center, half, rotation } => {
                let (mut bottom, mut top, mut normal) = (f32::NEG_INFINITY, f32::INFINITY, Vec3::Y);
                let axes = glam::Mat3::from_quat(rotation);
                for (axis, half) in
                    [axes.x_axis, axes.y_axis, axes.z_axis].into_iter().zip(half.to_array())
                {
                    let axis = if axis.y < 0.0 { -axis } else { axis };
                    let beyond = axis.xz().dot(place - center.xz());
                    if axis.y > 1e-5 {
                        let height = (half - beyond) / axis.y;
                        (top, normal) = if height < top { (height, axis) } else { (top, normal) };
                        bottom = bottom.max((-half - beyond) / axis.y);
                    } else if beyond.abs() > half * (1.0 + 1e-6) + slack {
                        return None;
                    }
                }
                (bottom <= top).then_some((center.y + bottom, center.y + top, normal))
            }
            Self::Capsule { start, end, radius } => {
                let [bottom, top] =
                    [(start.y.min(end.y), -1.0), (start.y.max(end.y), 1.0)].map(|(y, side)| {
                        let from = at_height(place, y + 2.0 * side * radius);
                        Some(
                            from.y
                                - side
                                    * capsule::entry(
                                        [start, end],
                                        radius,
                                        from,
                                        Vec3::NEG_Y * side,
                                    )?,
                        )
                    });
                Some((bottom?, top?, self.gap(at_height(place, top?)).normal))
            }
            Self::Triangle { .. } | Self::Panel { .. } | Self::Wall { .. } => None,
        }
    }
}
