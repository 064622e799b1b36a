//! The rays with which walkers ask a game for the ground, and what its answers say.

use std::f32::consts::TAU;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use flockwork_core::snapshot::BoidState;
use flockwork_core::steering::{Ray, RayCast};
use flockwork_routes::Wall;
use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::stature::{Barrier, Floor, Sounding, Stature, at_height};

/// One ray is under the walker, one is where it is about to be, and this many stand around it.
const RING: usize = 6;
const RAYS: usize = 2 + RING;

#[derive(Resource, Default)]
pub(crate) struct GroundRays {
    firsts: EntityHashMap<usize>,
}

impl GroundRays {
    pub fn clear(&mut self) {
        self.firsts.clear();
    }

    /// Adds the rays of a walker that may go as far as `reach` in a tick of `dt` seconds.
    pub fn add(
        &mut self,
        boid: &BoidState,
        stature: &Stature,
        reach: f32,
        dt: f32,
        casts: &mut Vec<RayCast>,
    ) {
        self.firsts.insert(boid.entity(), casts.len());
        let (step, reach) = (boid.velocity() * dt, reach.max(stature.radius));
        let above = stature.height.max(stature.step + reach * stature.climb.min(2.0));
        let top = boid.position().y - stature.radius + above;
        let length = 2.0 * above + 2.0 * (-step.y).max(0.0);
        let ahead = boid.heading().xz().normalize_or(Vec2::X) * reach;
        let ring = (0..RING).map(|number| {
            let (sin, cos) = libm::sincosf(TAU * number as f32 / RING as f32);
            ahead.rotate(Vec2::new(cos, sin))
        });
        for offset in [Vec2::ZERO, step.xz()].into_iter().chain(ring) {
            let ray = Ray::new(at_height(boid.position().xz() + offset, top), Vec3::NEG_Y, length);
            casts.push(RayCast::unfiltered(ray, boid.entity()));
        }
    }

    #[inline]
    pub fn of<'a>(&self, boid: Entity, casts: &'a [RayCast]) -> Option<Reports<'a>> {
        Some(Reports(casts.get(*self.firsts.get(&boid)?..)?.first_chunk()?))
    }
}

/// The answered rays of one walker.
#[derive(Clone, Copy)]
pub(crate) struct Reports<'a>(&'a [RayCast; RAYS]);

impl Reports<'_> {
    /// Adds the plane of the hit that is nearest to `place`, of the two in the middle.
    pub(super) fn add_to(self, column: &mut Sounding, place: Vec2, top: f32) {
        let offset = |cast: &RayCast| place - cast.ray().origin().xz();
        let [here, ahead, ..] = self.0;
        let cast = if offset(ahead).length_squared() < offset(here).length_squared() {
            ahead
        } else {
            here
        };
        let Some(floor) = floor_of(cast) else { return };
        match floor.height + floor.rise(offset(cast)) {
            height if height <= top => column.add_floor(Floor { height, ..floor }),
            height => column.bury(height),
        }
    }

    /// Calls `visit` with a post at each ray of the ring that has found no floor to step to `from` the
    /// present one. A walker that `may_fall` is not kept from a drop. `other` gives what else is there.
    pub(super) fn barriers(
        self,
        stature: &Stature,
        (from, may_fall): (&Floor, bool),
        other: impl Fn(Vec2, f32) -> Option<Floor>,
        mut visit: impl FnMut(Barrier),
    ) {
        let center = self.0[0].ray().origin().xz();
        for cast in &self.0[RAYS - RING..] {
            let (place, top) = (cast.ray().origin().xz(), cast.ray().origin().y);
            let floors = floor_of(cast).into_iter().chain(other(place, top));
            let is_open =
                floors.max_by(|a, b| a.height.total_cmp(&b.height)).map_or(may_fall, |to| {
                    let is_level = stature.step_too_high(from, &to, place - center).is_none();
                    is_level && stature.stands_on(&to) || may_fall && to.height < from.height
                });
            if !is_open {
                let wall =
                    Wall { ends: [place; 2], radius: place.distance(center) - stature.radius };
                visit(Barrier { wall, velocity: Vec2::ZERO });
            }
        }
    }
}

fn floor_of(cast: &RayCast) -> Option<Floor> {
    let hit = cast.hit()?;
    let normal = if hit.normal().y < 0.0 { -hit.normal() } else { hit.normal() };
    Some(Floor { height: cast.ray().origin().y - hit.distance(), normal, velocity: Vec3::ZERO })
}
