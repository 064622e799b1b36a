use serde::{Deserialize, Serialize};

use super::shared::{level, require_height};
use crate::settings::degrees;
use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult, priority};
use crate::{BoidSettings, SettingError, check};

/// Resists steep climbs and dives.
///
/// It steers to the level direction. The desire grows with the sine of the pitch, from 0 at
/// `tolerance` to 1 at the vertical. The default weight is 1, and the priority is
/// [`priority::HEIGHT`]. It needs a Y axis.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(LevelFlight::default().with_tolerance(0.2))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct LevelFlight {
    /// The pitch, in radians, up to which it has no opinion. 0 by default.
    #[serde(with = "degrees")]
    #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
    pub tolerance: f32,
}

impl LevelFlight {
    setters! {
        with_tolerance => tolerance: f32,
    }
}

impl Behavior for LevelFlight {
    const NAME: &str = "level_flight";
    type State = ();

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        let tolerance = Some(self.tolerance).filter(|&tolerance| tolerance != 0.0);
        check::angle("tolerance", tolerance, std::f32::consts::FRAC_PI_2).and(require_height(boid))
    }
}

impl SimpleBehavior for LevelFlight {
    #[inline]
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        let allowed = libm::sinf(self.tolerance);
        let desire = (boid.heading().y.abs() - allowed) / (1.0 - allowed);
        VelocityResult::toward(level(boid.heading()), desire).with_priority(priority::HEIGHT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_desire_matches_the_case_on_paper() {
        let mut scene = Scene::new().with(Heading(Vec3::new(0.0, -0.8, 0.6)));
        assert_wish(scene.wish(Rule::<LevelFlight>::default()), Vec3::Z, 0.8);
        assert_wish(
            scene.wish(Rule::new(LevelFlight::default().with_tolerance(30_f32.to_radians()))),
            Vec3::Z,
            0.6,
        );
    }

    #[test]
    fn a_vertical_climb_levels_off() {
        let mut scene = Scene::new().with((
            Rule::<LevelFlight>::default(),
            Heading(Vec3::Y),
            Velocity(Vec3::Y * 5.0),
        ));
        scene.run(100);
        assert!(scene.heading().y.abs() < 0.1, "{}", scene.heading());
        assert_refused(Scene::in_space(Space::Xz), LevelFlight::default(), "needs a Y axis");
    }
}
