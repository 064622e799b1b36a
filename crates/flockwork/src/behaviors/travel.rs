use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use crate::{BoidSettings, SettingError, check};

/// Goes one way, at the cruise speed. The desire is 1, and so is the default weight.
///
/// ```
/// # use flockwork::{behaviors::Travel, prelude::*};
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(Travel::along(glam::Vec3::X))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Travel {
    /// The way to go. Its length does not matter.
    #[cfg_attr(feature = "schema", schemars(with = "[f32; 3]"))]
    pub direction: Vec3,
}

impl Travel {
    /// Travels along `direction`.
    pub fn along(direction: Vec3) -> Self {
        Self { direction }
    }
}

impl Behavior for Travel {
    const NAME: &str = "travel";
    type State = ();

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        check::vector("direction", self.direction)?;
        if boid.space().flatten(self.direction).length() < check::SMALLEST {
            return Err(SettingError::new("direction", "must point somewhere within the space"));
        }
        Ok(())
    }
}

impl SimpleBehavior for Travel {
    #[inline]
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        VelocityResult::toward(boid.space().flatten(self.direction), 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn it_goes_its_way_within_the_space_at_the_cruise_speed() {
        let rule = Rule::new(Travel::along(Vec3::new(-0.3, 0.4, 7.0)));
        let mut scene = Scene::in_space(Space::Xy).with(rule);
        scene.run(200);
        assert!(scene.velocity().distance(Vec3::new(-3.0, 4.0, 0.0)) < 1e-4);
        assert_refused(Scene::in_space(Space::Xy), Travel::along(Vec3::Z), "must point somewhere");
    }
}
