//! Rays, what they hit, and the behaviors that cast them.

use bevy_ecs::entity::Entity;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::{Accumulator, Behavior, BoidView, VelocityResult};
use crate::Space;
use crate::math::{at_least, at_most};

/// A behavior that feels its way with rays.
///
/// Per boid, the tick calls [`rays`](Self::rays) in the Sense stage. In the Steer stage it calls
/// [`on_hit`](Self::on_hit) or [`on_miss`](Self::on_miss) for each ray in turn, then
/// [`finalize`](Self::finalize).
pub trait RayBehavior: Behavior {
    /// What is gathered from the rays that hit.
    type Hits: Accumulator;

    /// What is gathered from the rays that miss.
    type Misses: Accumulator;

    /// Asks for this tick's rays, perhaps through a [`RayPattern`](super::RayPattern).
    fn rays(&self, boid: &BoidView, rays: &mut Rays);

    /// About how many rays a boid asks for, so that a scenario can tell if they will fit in memory.
    fn ray_count(&self) -> usize {
        1
    }

    /// Takes in a ray that hit.
    fn on_hit(&self, boid: &BoidView, ray: &Ray, hit: &Hit, hits: &mut Self::Hits);

    /// Takes in a ray that missed. By default it is ignored.
    #[inline]
    fn on_miss(&self, boid: &BoidView, ray: &Ray, misses: &mut Self::Misses) {
        let _ = (boid, ray, misses);
    }

    /// Turns what was gathered into a wish.
    fn finalize(
        &self,
        boid: &BoidView,
        state: &mut Self::State,
        hits: Self::Hits,
        misses: Self::Misses,
    ) -> VelocityResult;
}

/// A set of the 32 layers that the things which rays hit can be on. The default is all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(try_from = "LayerList", into = "LayerList")]
pub struct Layers(u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);

    /// These layers, numbered from 0 to 31. Higher numbers name none.
    pub fn only(layers: impl IntoIterator<Item = u8>) -> Self {
        Self(
            layers
                .into_iter()
                .filter_map(|layer| 1_u32.checked_shl(layer.into()))
                .fold(0, |bits, bit| bits | bit),
        )
    }

    /// One bit per layer, as physics engines take them.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Whether the two share a layer.
    #[inline]
    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Layers {
    fn default() -> Self {
        Self::ALL
    }
}

/// Layers in the form that a file gives them.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct LayerList(Vec<u8>);

impl TryFrom<LayerList> for Layers {
    type Error = &'static str;

    fn try_from(LayerList(layers): LayerList) -> Result<Self, Self::Error> {
        if layers.iter().all(|&layer| layer < 32) {
            Ok(Self::only(layers))
        } else {
            Err("layers are numbered from 0 to 31")
        }
    }
}

impl From<Layers> for LayerList {
    fn from(layers: Layers) -> Self {
        Self((0..32).filter(|layer| layers.0 >> layer & 1 != 0).collect())
    }
}

/// A straight look at the level.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: Vec3,
    direction: Vec3,
    length: f32,
    layers: Layers,
}

impl Ray {
    /// A ray that sees every layer. `direction` may have any length. A ray with no direction, or
    /// with a part that is not finite, gets no length and hits nothing.
    #[inline]
    pub fn new(origin: Vec3, direction: Vec3, length: f32) -> Self {
        match direction.try_normalize() {
            Some(direction) if origin.is_finite() => {
                Self::along_unit(origin, direction, length, Layers::ALL)
            }
            _ => Self::along_unit(Vec3::ZERO, Vec3::X, 0.0, Layers::ALL),
        }
    }

    #[inline(always)]
    pub(crate) fn along_unit(origin: Vec3, direction: Vec3, length: f32, layers: Layers) -> Self {
        let length = at_most(at_least(length, 0.0), crate::check::LARGEST);
        Self { origin, direction, length, layers: if length > 0.0 { layers } else { Layers(0) } }
    }

    /// Sees only `layers`.
    #[inline]
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self::along_unit(self.origin, self.direction, self.length, layers)
    }

    /// A stretch of a parallel ray.
    #[inline]
    #[must_use]
    pub fn with_span(self, origin: Vec3, length: f32) -> Self {
        Self { origin, length, ..self }
    }

    /// The corners of the box around it.
    #[inline(always)]
    pub fn bounds(&self) -> (glam::Vec3A, glam::Vec3A) {
        let start = glam::Vec3A::from(self.origin);
        let end = start + glam::Vec3A::from(self.direction) * self.length;
        (start.min(end), start.max(end))
    }

    /// Where it starts.
    #[inline]
    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    /// The unit vector that it points along.
    #[inline]
    pub fn direction(&self) -> Vec3 {
        self.direction
    }

    /// How far it looks.
    #[inline]
    pub fn length(&self) -> f32 {
        self.length
    }

    /// What it sees.
    #[inline]
    pub fn layers(&self) -> Layers {
        self.layers
    }
}

/// Where a ray met a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    distance: f32,
    normal: Vec3,
    entity: Option<Entity>,
    /// Whether it is known that a boid could pass through what was hit.
    is_passable: bool,
}

impl Hit {
    /// A hit `distance` along the ray, on a surface with this normal.
    #[inline]
    pub fn new(distance: f32, normal: Vec3) -> Self {
        Self { distance, normal, entity: None, is_passable: false }
    }

    /// The same hit, at another `distance`.
    #[inline]
    #[must_use]
    pub fn with_distance(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// The same hit, on something that boids can pass through or not.
    #[inline]
    #[must_use]
    pub fn with_passable(self, is_passable: bool) -> Self {
        Self { is_passable, ..self }
    }

    /// Whether boids can pass through what was hit.
    #[inline]
    pub fn is_passable(&self) -> bool {
        self.is_passable
    }

    /// Names what was hit.
    #[inline]
    #[must_use]
    pub fn with_entity(self, entity: Entity) -> Self {
        Self { entity: Some(entity), ..self }
    }

    /// How far the hit lies from the ray's origin.
    #[inline]
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// The unit vector out of the surface. In a planar space, it lies in the plane.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.normal
    }

    /// What was hit, if that is known.
    #[inline]
    pub fn entity(&self) -> Option<Entity> {
        self.entity
    }
}

/// One boid's ray, and its nearest hit so far.
#[derive(Clone, Debug)]
pub struct RayCast {
    ray: Ray,
    hit: Option<Hit>,
    boid: Entity,
    space: Space,
    /// For a grounded boid's level ray, a surface whose normal points up this much is ground, and is not hit.
    least_up: f32,
}

impl RayCast {
    /// Drops the hit that has been reported.
    #[inline]
    pub fn forget_hit(&mut self) {
        self.hit = None;
    }

    /// A ray in three dimensions that keeps any hit.
    pub fn unfiltered(ray: Ray, boid: Entity) -> Self {
        Self { ray, hit: None, boid, space: Space::Xyz, least_up: f32::INFINITY }
    }

    /// Whether it is a level ray that ignores the ground, as the boid's [mover](crate::Mover::least_up) asks.
    #[inline]
    pub fn follows_ground(&self) -> bool {
        self.least_up.is_finite()
    }

    /// The ray. In a planar space its third coordinates are zero.
    #[inline]
    pub fn ray(&self) -> &Ray {
        &self.ray
    }

    /// The boid that cast it.
    #[inline]
    pub fn boid(&self) -> Entity {
        self.boid
    }

    /// The nearest hit so far.
    #[inline]
    pub fn hit(&self) -> Option<&Hit> {
        self.hit.as_ref()
    }

    /// Keeps `hit` if it lies on the ray and is the nearest so far. A grounded boid's level ray passes ground
    /// that the boid can stand on.
    #[inline]
    pub fn report(&mut self, hit: Hit) {
        let is_ground =
            self.least_up.is_finite() && hit.normal.y > self.least_up * hit.normal.length();
        if (0.0..=self.ray.length).contains(&hit.distance)
            && !is_ground
            && self.hit.is_none_or(|best| hit.distance < best.distance)
        {
            self.hit = Some(Hit {
                normal: self.space.flatten(hit.normal).normalize_or(-self.ray.direction),
                ..hit
            });
        }
    }
}

/// Takes the rays that one boid asks for.
pub struct Rays<'a> {
    pub(crate) casts: &'a mut Vec<RayCast>,
    pub(crate) boid: Entity,
    /// The space of the world.
    pub(crate) space: Space,
    pub(crate) least_up: Option<f32>,
}

impl Rays<'_> {
    /// Adds a ray. In a planar space, it is laid flat. A grounded boid's level ray follows the ground, and
    /// hits a ledge as it would a wall.
    #[inline(always)]
    pub fn cast(&mut self, mut ray: Ray) {
        if self.space.is_planar() {
            ray = Ray::new(
                self.space.flatten(ray.origin),
                self.space.flatten(ray.direction),
                ray.length,
            )
            .with_layers(ray.layers);
        }
        let (space, least_up) = match self.least_up {
            Some(least_up) if ray.direction.y == 0.0 => (Space::Xz, least_up),
            _ => (self.space, f32::INFINITY),
        };
        self.casts.push(RayCast { ray, hit: None, boid: self.boid, space, least_up });
    }
}
