//! Ground that a walker can cross with no look at anything but its height.

use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use parry3d::bounding_volume::Aabb;

use super::geometry::Geometry;
use super::grid::Grid;
use super::piece::Piece;
use super::pieces::Store;
use super::placed::PlacedObstacle;
use super::terrain::Terrain;
use crate::stature::at_height;

/// A part of one fixed surface that is gentle all over, with no other obstacle above or below.
#[derive(Clone, Copy)]
pub(crate) struct Lawn<'a>(Surface<'a>);

#[derive(Clone, Copy)]
enum Surface<'a> {
    Level(f32),
    /// A terrain, and its position.
    Rolling(&'a Terrain, Vec3),
}

impl Geometry {
    /// The lawn that covers the square from `min` to `max`, if there is one that is nowhere steeper than `climb`.
    #[inline(always)]
    pub(crate) fn lawn(&self, [min, max]: [Vec2; 2], climb: f32) -> Option<Lawn<'_>> {
        let placed = match (&self.fixed.placed[..], &self.moving.placed[..]) {
            ([only], []) => Some(only).filter(|it| it.is_solid)?,
            _ => {
                self.only_solid_in(&Aabb::new(at_height(min, f32::MIN), at_height(max, f32::MAX)))?
            }
        };
        (!placed.is_moving()).then_some(())?;
        let [min, max] = [min, max].map(|it| it - placed.position.xz());
        let level = |top: f32| Some(Lawn(Surface::Level(top + placed.position.y)));
        match &placed.pieces.store {
            Store::Terrain(terrain) => terrain
                .is_lawn([min, max], climb)
                .then_some(Lawn(Surface::Rolling(terrain, placed.position))),
            Store::Listed(listed) => match listed.list[..] {
                [Piece::HalfSpace { point, normal: Vec3::Y }] => level(point.y),
                [Piece::Cuboid { center, half, rotation }] if rotation == Quat::IDENTITY => {
                    let is_inside =
                        min.cmpgt((center - half).xz()) & max.cmplt((center + half).xz());
                    level(center.y + half.y).filter(|_| is_inside.all())
                }
                _ => None,
            },
            Store::Tiles(_) => None,
        }
    }

    #[inline(never)]
    fn only_solid_in<'a>(&'a self, bounds: &Aabb) -> Option<&'a PlacedObstacle> {
        let (mut last, mut count) = (None, 0);
        self.each_solid_in(bounds, |placed| (last, count) = (Some(placed), count + 1));
        last.filter(|_| count == 1)
    }

    /// A quick test for whether the solid obstacles may have more than one surface anywhere.
    pub(crate) fn may_be_layered(&self) -> bool {
        let mut solid = self.solids();
        match (solid.next().map(|it| &it.pieces.store), solid.next()) {
            (Some(Store::Terrain(terrain)), None) => !terrain.frame().is_upright(),
            (first, _) => first.is_some(),
        }
    }
}

impl Lawn<'_> {
    /// The height and the gradient at a `place` that it covers.
    #[inline(always)]
    pub fn slope(self, place: Vec2) -> Option<(f32, Vec2)> {
        match self.0 {
            Surface::Level(height) => Some((height, Vec2::ZERO)),
            Surface::Rolling(terrain, origin) => terrain
                .slope(place - origin.xz())
                .map(|(height, gradient)| (height + origin.y, gradient.xz())),
        }
    }
}
