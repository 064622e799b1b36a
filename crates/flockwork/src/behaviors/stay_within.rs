use bevy_ecs::prelude::*;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use crate::{BoidSettings, SettingError, Targets, check};

/// Stays in a ball around a center or the nearest target.
///
/// It has no opinion in the inner four fifths of the radius. From there its desire to turn to the
/// center grows as a square, to 1 at the edge. The default weight is 1.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(StayWithin::around(glam::Vec3::ZERO, 80.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StayWithin {
    /// The ball's radius.
    pub radius: f32,
    /// The ball's center, if there is no target. The origin by default.
    #[cfg_attr(feature = "schema", schemars(with = "Option<[f32; 3]>"))]
    pub center: Option<Vec3>,
    /// What to stay near, in place of a center.
    #[serde(default)]
    pub target: Targets,
}

impl StayWithin {
    /// Stays within `radius` of `target`.
    pub fn around(target: impl Into<Targets>, radius: f32) -> Self {
        Self { radius, center: None, target: target.into() }
    }
}

impl Behavior for StayWithin {
    const NAME: &str = "stay_within";
    type State = ();

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
    }

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
    }

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        if self.center.is_some() && !self.target.is_empty() {
            return Err(SettingError::new("center", "cannot stand beside `target`"));
        }
        check::positive("radius", self.radius)
            .and(check::vector("center", self.center.unwrap_or_default()))
            .and(self.target.validate("target"))
    }
}

impl SimpleBehavior for StayWithin {
    #[inline]
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        const FREE: f32 = 0.8;
        let (offset, strength) = match self.target.nearest(boid) {
            Some(target) => (target.offset, target.strength),
            None if self.target.is_empty() => {
                (boid.offset_to(self.center.unwrap_or_default()), 1.0)
            }
            None => return VelocityResult::NONE,
        };
        let beyond = ((offset.length() / self.radius - FREE) / (1.0 - FREE)).clamp(0.0, 1.0);
        VelocityResult::toward(offset, strength * beyond * beyond)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_desire_matches_the_case_on_paper() {
        let wish =
            |distance| Scene::new().wish(Rule::new(StayWithin::around(Vec3::Z * distance, 10.0)));
        assert_eq!(wish(7.9).direction_desire(), 0.0);
        assert_wish(wish(9.0), Vec3::Z, 0.25);
        assert_wish(wish(500.0), Vec3::Z, 1.0);
    }

    #[test]
    fn a_wandering_boid_roams_the_ball_and_does_not_leave() {
        let path = Scene::new()
            .with((Rule::new(StayWithin::around(Vec3::ZERO, 20.0)), Rule::<Wander>::default()))
            .run(5000);
        let farthest = path.iter().map(|point| point.length()).fold(0.0, f32::max);
        assert!((16.0..21.0).contains(&farthest), "{farthest}");
    }
}
