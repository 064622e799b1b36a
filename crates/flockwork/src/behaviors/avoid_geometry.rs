use serde::{Deserialize, Serialize};

use super::formulas::{along_surface, ray_length, urgency};
use crate::steering::{
    Behavior, BoidView, Hit, Layers, Ray, RayBehavior, RayPattern, Rays, VelocityResult,
    WeightedSum, priority,
};
use crate::{BoidSettings, SettingError, check};

/// Looks along the direction of travel, and turns toward the normal of what it sees.
///
/// A hit's urgency runs from 0 at the end of the ray to 1 at the body. The direction is the sum of
/// the hits' urgencies times the normal plus the way along the surface, and the desire is twice the
/// highest urgency. The default weight is 1, and the priority is [`priority::OBSTACLES`].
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
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("length", self.length)
            .and(self.pattern.validate().map_err(|error| error.inside("pattern")))
    }
}

impl RayBehavior for AvoidGeometry {
    /// The way to turn, and the highest urgency.
    type Hits = (WeightedSum, f32);
    type Misses = ();

    #[inline]
    fn rays(&self, boid: &BoidView, rays: &mut Rays) {
        self.pattern.cast(boid, self.length.unwrap_or_else(|| ray_length(boid)), self.layers, rays);
    }

    fn ray_count(&self) -> usize {
        self.pattern.ray_count()
    }

    #[inline]
    fn on_hit(&self, boid: &BoidView, ray: &Ray, hit: &Hit, (way, highest): &mut Self::Hits) {
        let urgency = urgency(boid, ray, hit);
        way.add(hit.normal() + along_surface(boid, hit.normal()), urgency);
        *highest = highest.max(urgency);
    }

    #[inline]
    fn finalize(
        &self,
        _: &BoidView,
        (): &mut (),
        (way, highest): Self::Hits,
        (): (),
    ) -> VelocityResult {
        VelocityResult::toward(way.sum(), 2.0 * highest).with_priority(priority::OBSTACLES)
    }
}

#[cfg(all(test, feature = "obstacles"))]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_turn_matches_the_case_on_paper() {
        let mut scene = Scene::new();
        scene.spawn(
            Obstacle::new(Shape::plane(Vec3::X * 8.25, Vec3::new(-0.6, 0.8, 0.0)).unwrap())
                .with_layers(Layers::only([3])),
        );
        let behavior = AvoidGeometry::default().with_length(10.25);
        // The normal, plus the way along the slope, (0.8, 0.6). The urgency is 0.2.
        assert_wish(scene.wish(Rule::new(behavior.clone())), Vec3::new(0.2, 1.4, 0.0), 0.4);
        assert_eq!(
            scene.wish(Rule::new(behavior.with_layers(Layers::only([0, 2])))).direction_desire(),
            0.0
        );
    }
}
