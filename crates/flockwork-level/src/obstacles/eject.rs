//! Getting out of a solid, and staying clear of them.

use flockwork_core::Space;
use flockwork_core::plane::{from_plane, plane_of};
use flockwork_core::snapshot::TickContext;
use glam::{IVec3, Vec2, Vec3};
use parry3d::bounding_volume::Aabb;

use super::Geometry;
use super::hierarchy::cube;
use super::piece::Gap;
use super::placed::PlacedObstacle;

impl Geometry {
    /// The nearest place outside the fixed solids and within the bounds, for a body at `point`.
    ///
    /// The way out of one solid may lead into or through another, as from a house into the ground.
    /// Then ever longer steps are tried in fixed directions. With no way out at all, the body stays.
    pub(super) fn eject(&self, point: Vec3, radius: f32, context: &TickContext) -> Vec3 {
        self.eject_from(|_| true, point, radius, (context.space, context))
    }

    /// The same for a walker in a wall that it cannot be lifted onto, since that has no top.
    #[inline]
    pub(crate) fn eject_sideways(&self, point: Vec3, radius: f32, context: &TickContext) -> Vec3 {
        if !self.fixed.has_topless {
            return point;
        }
        // The height plays no part, but has to lie within the bounds.
        let level = point.with_y(context.clamp(point).y);
        let is_wall = |placed: &PlacedObstacle| placed.pieces.is_topless();
        self.eject_from(is_wall, level, radius, (Space::Xz, context)).with_y(point.y)
    }

    /// Moves within `space`, out of the solids that `count`.
    fn eject_from(
        &self,
        counts: impl Fn(&PlacedObstacle) -> bool,
        point: Vec3,
        radius: f32,
        (space, context): (Space, &TickContext),
    ) -> Vec3 {
        const TRIES: usize = 96;
        let counts = |placed: &&PlacedObstacle| placed.is_solid && counts(placed);
        // Seen from above, a floor is solid only beyond its walls.
        let seen = |placed: &PlacedObstacle, at: Vec3| {
            if space == context.space { at } else { at.with_y(placed.position.y) }
        };
        let spot = cube(point, 0.0);
        let out = self
            .fixed
            .near(&spot)
            .filter(counts)
            .find_map(|it| Some((it, it.way_out(seen(it, point))?)));
        let Some((placed, out)) = out else { return point };
        let on_floor =
            placed.pieces.is_floor().then(|| beside_wall(point, out, radius, (space, placed)));
        let lattice = (0..27).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9).as_vec3() - 1.0);
        let ways = lattice.filter(|&way| space.flatten(way) == way).filter_map(Vec3::try_normalize);
        let distances =
            std::iter::successors(Some(radius - out.distance), |distance| Some(distance * 1.1));
        let places = distances.take(TRIES).flat_map(|distance| {
            [out.normal].into_iter().chain(ways.clone()).map(move |way| point + way * distance)
        });
        on_floor
            .into_iter()
            .flatten()
            .chain(places)
            .find(|&place| {
                context.surely_contains(place.into())
                    && !self
                        .fixed
                        .near(&cube(place, 0.0))
                        .filter(counts)
                        .any(|it| it.contains(seen(it, place)))
                    && (space != context.space || !self.is_walled_off(point, place))
            })
            .unwrap_or(point)
    }

    /// Whether a ball is clear of all the solid obstacles.
    pub(crate) fn has_room(&self, center: Vec3, radius: f32) -> bool {
        self.near(&cube(center, radius)).filter(|placed| placed.is_solid).all(|placed| {
            let mut is_clear = true;
            placed.gaps(center, radius, |_| is_clear = false);
            is_clear && !placed.contains(center)
        })
    }

    /// Whether the line between two points meets any solid obstacle.
    pub fn is_walled(&self, from: Vec3, to: Vec3) -> bool {
        let bounds = Aabb::new(from.min(to), from.max(to));
        self.near(&bounds).any(|placed| placed.is_solid && placed.lies_between(from, to))
    }

    /// Whether the line meets any fixed solid but those that `from` is inside.
    fn is_walled_off(&self, from: Vec3, to: Vec3) -> bool {
        self.fixed.near(&cube(from, from.distance(to))).any(|placed| {
            placed.is_solid && placed.lies_between(from, to) && !placed.contains(from)
        })
    }
}

/// Places around the nearest point of a `floor`'s walls. From afar, fixed directions would miss a small floor, and
/// the way `out` leads past a sharp corner.
fn beside_wall(
    point: Vec3,
    out: Gap,
    radius: f32,
    (space, floor): (Space, &PlacedObstacle),
) -> impl Iterator<Item = Vec3> {
    const WAYS: u16 = 256;
    let mut nearest = point - out.normal * out.distance;
    if !space.is_planar() && out.normal.y == 0.0 {
        nearest.y = nearest.y.max(floor.position.y + radius);
    }
    let around = (0..WAYS).map(move |way| {
        let (sin, cos) = libm::sincosf(std::f32::consts::TAU * f32::from(way) / f32::from(WAYS));
        from_plane(plane_of(space), Vec2::new(cos, sin))
    });
    [out.normal].into_iter().chain(around).map(move |way| nearest + way * radius)
}
