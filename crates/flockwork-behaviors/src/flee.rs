use bevy_ecs::prelude::*;
use flockwork_core::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult, priority};
use flockwork_core::{BoidSettings, SettingError, Targets, check, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::shared::{intercept, run_along};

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
