use flockwork_core::maneuvers::{require_height, turning_room};
use flockwork_core::steering::{
    Behavior, BoidView, Hit, Layers, Ray, RayBehavior, RayPattern, Rays, VelocityResult, priority,
};
use flockwork_core::{BoidSettings, SettingError, check, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::shared::urgency;

/// Looks down, and climbs when the ground is near.
///
/// It steers up at 45 degrees, with a desire that runs from 0 at the end of the ray to 1 halfway. A
/// diving boid looks farther, by the room it needs to pull up. The default weight is 1, and the
/// priority is [`priority::OBSTACLES`]. It needs a Y axis.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(AvoidGround::default().with_height(10.0))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct AvoidGround {
    /// How far above the ground to keep. The perception range by default.
    pub height: Option<f32>,
    /// The layers that count as ground. All by default.
    pub layers: Layers,
}

impl AvoidGround {
    setters! {
        with_height => height: Some(f32),
        with_layers => layers: Layers,
    }
}

impl Behavior for AvoidGround {
    const NAME: &str = "avoid_ground";
    type State = ();

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        check::positive("height", self.height).and(require_height(boid))
    }
}

impl RayBehavior for AvoidGround {
    /// The urgency.
    type Hits = f32;
    type Misses = ();

    #[inline]
    fn rays(&self, boid: &BoidView, rays: &mut Rays) {
        let length =
            self.height.unwrap_or(boid.range()) + turning_room(boid) * (-boid.heading().y).max(0.0);
        RayPattern::Down.cast(boid, length, self.layers, rays);
    }

    #[inline]
    fn on_hit(&self, boid: &BoidView, ray: &Ray, hit: &Hit, highest: &mut f32) {
        *highest = urgency(boid, ray, hit);
    }

    #[inline]
    fn finalize(&self, boid: &BoidView, (): &mut (), urgency: f32, (): ()) -> VelocityResult {
        VelocityResult::toward(
            boid.heading().with_y(0.0).normalize_or(Vec3::X) + Vec3::Y,
            2.0 * urgency,
        )
        .with_priority(priority::OBSTACLES)
    }
}
