//! The places at which a route may bend among walls.

use std::f32::consts::TAU;

use glam::Vec2;

use crate::chart::Waypoint;
use crate::level::{Wall, clip};
use crate::walls::{TO_STAND, Walls};

/// The corners of an octagon lie this much farther out than its sides.
const BULGE: f32 = 1.083;

impl Waypoint {
    /// Whether a walk along `offset` passes its corner, rather than heading into it or away.
    #[inline]
    pub(crate) fn is_passed_along(&self, offset: Vec2) -> bool {
        let across = self.outward.dot(offset);
        across * across <= 0.2 * offset.length_squared()
    }
}

/// The waypoints that lie in one tile, in an order that does not depend on that of the walls.
pub(crate) fn of_tile(walls: &Walls, tile: usize) -> Vec<Waypoint> {
    let (tiles, place) = (&walls.tiles, walls.tiles.place(tile));
    let plain = |place: Vec2| Waypoint { position: place.extend(0.0), outward: Vec2::ZERO };
    let center = tiles.center(place);
    let mut all = Vec::from_iter(walls.standing_place(center).map(plain));
    for wall in &walls.by_tile[tile] {
        let ([a, b], clearance) = (wall.ends, TO_STAND * walls.radius);
        let is_near =
            |end: &Vec2| end.distance(center) < tiles.size.length() + wall.radius + 2.0 * clearance;
        all.extend(
            wall.ends.into_iter().filter(is_near).flat_map(|end| around(end, wall, clearance)),
        );
        // One on each side in every tile, so that a corridor has some however narrow it is.
        let Some(along) = (b - a).try_normalize() else { continue };
        for side in [1.0, -1.0] {
            let aside = along.perp() * side * (wall.radius + clearance);
            let part =
                clip([a + aside, b + aside], center - tiles.size / 2.0, center + tiles.size / 2.0);
            let is_long = a.distance(b) > 4.0 * clearance;
            all.extend(part.filter(|_| is_long).map(|[from, to]| plain(from.midpoint(to))));
        }
    }
    all.retain(|it| {
        tiles.place_of(it.position.truncate()) == place && walls.can_stand(it.position.truncate())
    });
    let bits = |it: &Waypoint| {
        [it.position.truncate(), it.outward].map(|it| it.to_array().map(f32::to_bits))
    };
    all.sort_unstable_by_key(bits);
    all.dedup_by_key(|it| it.position);
    all
}

/// The corners of a polygon that keeps `clearance` from one `end` of a wall. It has as many as it takes
/// to bulge no farther than an octagon around a point.
fn around(end: Vec2, wall: &Wall, clearance: f32) -> impl Iterator<Item = Waypoint> + use<> {
    let inner = wall.radius + clearance;
    let half_step = libm::acosf(inner / (wall.radius + BULGE * clearance));
    let count = 4 * (TAU / 8.0 / half_step).ceil().clamp(2.0, 64.0) as u32;
    let outer = inner / libm::cosf(TAU / 2.0 / count as f32);
    (0..count).map(move |corner| {
        let (y, x) = libm::sincosf(TAU * (corner as f32 + 0.5) / count as f32);
        Waypoint { position: (end + Vec2::new(x, y) * outer).extend(0.0), outward: Vec2::new(x, y) }
    })
}
