use flockwork_core::steering::{
    Behavior, BoidView, Hit, Layers, Ray, RayBehavior, RayPattern, Rays, VelocityResult, priority,
};
use flockwork_core::{BoidSettings, SettingError, check, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::shared::{ray_length, urgency};
use super::wall_following::{FollowedWall, WallHits};

/// Looks along the direction of travel, and turns toward the normal of what it sees.
///
/// A hit's urgency runs from 0 at the end of the ray to 1 at the body. The direction is the sum of
/// the hits' urgencies times the normal plus the way along the surface, and the desire is twice the
/// highest urgency. It keeps to one side of a wall until it is past, and backs out of a corner in
/// which it has stalled. The default weight is 1, and the priority is [`priority::OBSTACLES`].
///
/// ```
/// # use flockwork::{steering::RayPattern, prelude::*};
/// # let mut world = bevy_ecs::world::World::new();
/// let cone = RayPattern::cone(5, 0.3);
/// world.spawn((Flock::default(), Rule::new(AvoidGeometry::default().with_pattern(cone))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct AvoidGeometry {
    /// The length of the rays. By default the body radius plus twice the room needed to stop or
    /// turn, or plus the perception range if that is more.
    pub length: Option<f32>,
    /// One ray ahead by default, which can miss what the body would graze.
    pub pattern: RayPattern,
    /// The layers to avoid. All by default.
    pub layers: Layers,
}

impl AvoidGeometry {
    setters! {
        with_length => length: Some(f32),
        with_pattern => pattern: RayPattern,
        with_layers => layers: Layers,
    }
}

impl Behavior for AvoidGeometry {
    const NAME: &str = "avoid_geometry";
    type State = FollowedWall;

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("length", self.length)
            .and(self.pattern.validate().map_err(|error| error.inside("pattern")))
    }
}

impl RayBehavior for AvoidGeometry {
    type Hits = WallHits;
    type Misses = ();

    #[inline]
    fn rays(&self, boid: &BoidView, rays: &mut Rays) {
        self.pattern.cast(boid, self.length.unwrap_or_else(|| ray_length(boid)), self.layers, rays);
    }

    fn ray_count(&self) -> usize {
        self.pattern.ray_count()
    }

    #[inline]
    fn on_hit(&self, _: &BoidView, ray: &Ray, hit: &Hit, hits: &mut WallHits) {
        hits.0.push((*ray, *hit));
    }

    #[inline]
    fn finalize(
        &self,
        boid: &BoidView,
        wall: &mut FollowedWall,
        WallHits(hits): WallHits,
        (): (),
    ) -> VelocityResult {
        let nearest = hits.iter().min_by(|a, b| a.1.distance().total_cmp(&b.1.distance()));
        wall.update(boid, nearest.map(|(_, hit)| hit.normal()), &hits);
        // A slow boid that only turned while its ray hit would get nowhere against a rule that pulls it back.
        let is_slow = boid.speed() < 0.6 * boid.settings().typical_speed();
        if let Some(way) = wall.way_past_end(boid).filter(|_| hits.is_empty() && is_slow) {
            return VelocityResult::toward(way, 0.7).with_priority(priority::OBSTACLES);
        }
        let (mut way, mut highest) = (Vec3::ZERO, 0.0_f32);
        for (ray, hit) in &hits {
            let urgency = urgency(boid, ray, hit);
            way += (hit.normal() + wall.way_along(boid, hit.normal())) * urgency;
            highest = highest.max(urgency);
        }
        VelocityResult::toward(way, 2.0 * highest).with_priority(priority::OBSTACLES)
    }
}
