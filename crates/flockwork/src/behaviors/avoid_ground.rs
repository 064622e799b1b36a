use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::shared::{level, require_height, turning_room, urgency};
use crate::steering::{
    Behavior, BoidView, Hit, Layers, Ray, RayBehavior, RayPattern, Rays, VelocityResult, priority,
};
use crate::{BoidSettings, SettingError, check};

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
        VelocityResult::toward(level(boid.heading()) + Vec3::Y, 2.0 * urgency)
            .with_priority(priority::OBSTACLES)
    }
}

#[cfg(all(test, feature = "obstacles"))]
mod tests {
    use super::*;
    use crate::testing::*;

    fn above(height: f32) -> Scene {
        let mut scene = Scene::new();
        scene.spawn(
            Obstacle::new(Shape::plane(Vec3::Y * -height, Vec3::Y).unwrap()).with_solid(false),
        );
        scene
    }

    #[test]
    fn the_climb_matches_the_case_on_paper() {
        assert_wish(
            above(9.25).wish(Rule::new(AvoidGround::default().with_height(10.25))),
            Vec3::new(1.0, 1.0, 0.0),
            0.2,
        );
    }

    #[test]
    fn a_vertical_dive_pulls_up_in_time() {
        let path = above(30.0)
            .with((Rule::<AvoidGround>::default(), Heading(Vec3::NEG_Y), Velocity(Vec3::Y * -5.0)))
            .run(600);
        let lowest = path.iter().map(|point| point.y).fold(0.0, f32::min);
        assert!((-28.0..-23.0).contains(&lowest), "{lowest}");
    }
}
