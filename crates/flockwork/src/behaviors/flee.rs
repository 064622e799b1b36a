use bevy_ecs::prelude::*;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::shared::{intercept, run_along};
use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult, priority};
use crate::{BoidSettings, SettingError, Targets, check};

/// Runs from targets, without ever stopping.
///
/// The wish is the sum of the unit vectors away from the targets in reach, each times its strength,
/// with the top speed at the same desire. The default weight is 1, and the priority is
/// [`priority::AVOIDANCE`].
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let hawk = world.spawn(Boid).id();
/// world.spawn((Boid, Rule::new(Flee::from(hawk).with_radius(20.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Flee {
    /// What to run from.
    pub target: Targets,
    /// The reach of the targets that have no radius of their own. Unlimited by default.
    pub radius: Option<f32>,
    /// Runs from where a moving target will be. False by default.
    #[serde(default)]
    pub predict: bool,
}

impl Flee {
    /// Flees `target`.
    pub fn from(target: impl Into<Targets>) -> Self {
        Self { target: target.into(), radius: None, predict: false }
    }

    setters! {
        with_radius => radius: Some(f32),
        with_predict => predict: bool,
    }
}

impl Behavior for Flee {
    const NAME: &str = "flee";
    type State = ();

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
    }

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
    }

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        self.target.validate("target").and(check::limit("radius", self.radius))
    }
}

impl SimpleBehavior for Flee {
    #[inline]
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        let speed = boid.settings().typical_speed();
        let pushes =
            self.target.in_reach(boid, self.radius.unwrap_or(f32::INFINITY)).map(|target| {
                let threat = if self.predict {
                    intercept(target.offset, target.velocity, speed)
                } else {
                    target.offset
                };
                (-threat).normalize_or(boid.heading()) * target.strength
            });
        run_along(pushes.sum::<Vec3>(), boid.settings()).with_priority(priority::AVOIDANCE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_wish_is_the_reverse_of_seeks_at_top_speed() {
        let mut scene = Scene::new();
        let target = Target::new(scene.spawn((Position(Vec3::X * 8.0), Velocity(Vec3::Y * 3.0))))
            .with_strength(0.5);
        let wish = scene.wish(Rule::new(Flee::from(target.clone())));
        assert_wish(wish, Vec3::NEG_X, 0.5);
        assert_speed(wish, 7.5, 0.5);
        assert_wish(
            scene.wish(Rule::new(Flee::from(target.clone()).with_predict(true))),
            Vec3::new(-8.0, -6.0, 0.0),
            0.5,
        );
        assert_eq!(
            scene.wish(Rule::new(Flee::from(target).with_radius(7.0))).direction_desire(),
            0.0
        );
    }

    #[test]
    fn a_boid_on_top_of_the_threat_runs_and_keeps_running() {
        let path = Scene::new().with(Rule::new(Flee::from(Vec3::ZERO))).run(500);
        assert!((path[499].length() - path[449].length() - 7.5).abs() < 1e-2);
    }
}
