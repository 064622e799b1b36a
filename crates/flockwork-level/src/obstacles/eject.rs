//! Getting out of a solid, and staying clear of them.

use flockwork_core::snapshot::TickContext;
use glam::{IVec3, Vec3};
use parry3d::bounding_volume::Aabb;

use super::Geometry;
use super::geometry::cube;
use super::piece::Gap;

impl Geometry {
    /// The way out of the fixed solid that `point` is inside, if there is one.
    pub(super) fn way_out(&self, point: Vec3) -> Option<Gap> {
        self.fixed
            .near(&cube(point, 0.0))
            .filter(|placed| placed.is_solid)
            .find_map(|placed| placed.way_out(point))
    }

    /// The nearest place outside the fixed solids and within the bounds, for a body at `point`.
    ///
    /// The way out of one solid may lead into or through another, as from a house into the ground.
    /// Then ever longer steps are tried in fixed directions. With no way out at all, the body stays.
    pub(super) fn eject(&self, point: Vec3, radius: f32, context: &TickContext) -> Vec3 {
        const TRIES: usize = 96;
        let Some(out) = self.way_out(point) else { return point };
        let lattice = (0..27).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9).as_vec3() - 1.0);
        let ways = lattice
            .filter(|&way| context.space.flatten(way) == way)
            .filter_map(Vec3::try_normalize);
        let distances =
            std::iter::successors(Some(radius - out.distance), |distance| Some(distance * 1.1));
        let mut places = distances.take(TRIES).flat_map(|distance| {
            [out.normal].into_iter().chain(ways.clone()).map(move |way| point + way * distance)
        });
        places
            .find(|&place| {
                context.surely_contains(place.into())
                    && self.way_out(place).is_none()
                    && !self.is_walled_off(point, place)
            })
            .unwrap_or(point)
    }

    /// Whether a ball is clear of all the solid obstacles.
    pub(crate) fn has_room(&self, center: Vec3, radius: f32) -> bool {
        self.near(&cube(center, radius)).filter(|placed| placed.is_solid).all(|placed| {
            let mut is_clear = true;
            placed.gaps(center, radius, |_| is_clear = false);
            is_clear && placed.way_out(center).is_none()
        })
    }

    /// Whether the line between two points meets any solid obstacle.
    pub(crate) fn is_walled(&self, from: Vec3, to: Vec3) -> bool {
        let bounds = Aabb::new(from.min(to), from.max(to));
        self.near(&bounds).any(|placed| placed.is_solid && placed.lies_between(from, to))
    }

    /// Whether the line meets any fixed solid but those that `from` is inside.
    fn is_walled_off(&self, from: Vec3, to: Vec3) -> bool {
        self.fixed.near(&cube(from, from.distance(to))).any(|placed| {
            placed.is_solid && placed.lies_between(from, to) && placed.way_out(from).is_none()
        })
    }
}
