use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::shared::{level, require_height};
use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult, priority};
use crate::{BoidSettings, SettingError, check};

/// Returns to a band of heights.
///
/// Outside the band it steers back at 45 degrees, with a desire that reaches 1 at `margin` beyond the
/// edge. The default weight is 1, and the priority is [`priority::HEIGHT`]. It needs a Y axis.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(KeepHeight::between(10.0, 40.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct KeepHeight {
    /// The lowest Y, if there is one.
    pub min: Option<f32>,
    /// The highest Y, if there is one.
    pub max: Option<f32>,
    /// How far outside the band the desire is full. The perception range by default.
    pub margin: Option<f32>,
}

impl KeepHeight {
    /// Keeps between two heights, either of which may be `None`.
    pub fn between(min: impl Into<Option<f32>>, max: impl Into<Option<f32>>) -> Self {
        Self { min: min.into(), max: max.into(), margin: None }
    }

    setters! {
        with_margin => margin: Some(f32),
    }
}

impl Behavior for KeepHeight {
    const NAME: &str = "keep_height";
    type State = ();

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        check::finite("min", self.min)
            .and(check::finite("max", self.max))
            .and(check::positive("margin", self.margin))?;
        match (self.min, self.max) {
            (Some(min), Some(max)) => check::not_below("max", max, "min", min)?,
            (None, None) => return Err(SettingError::new("", "needs `min`, `max` or both")),
            _ => {}
        }
        require_height(boid)
    }
}

impl SimpleBehavior for KeepHeight {
    #[inline]
    fn steer(&self, boid: &BoidView, (): &mut ()) -> VelocityResult {
        let height = boid.position().y;
        let climb =
            height.max(self.min.unwrap_or(height)).min(self.max.unwrap_or(f32::INFINITY)) - height;
        let desire = climb.abs() / self.margin.unwrap_or(boid.range());
        VelocityResult::toward(level(boid.heading()) + Vec3::Y * climb.signum(), desire)
            .with_priority(priority::HEIGHT)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_desire_matches_the_case_on_paper() {
        let wish = |behavior| Scene::new().wish(Rule::new(behavior));
        assert_wish(wish(KeepHeight::between(2.0, None)), Vec3::new(1.0, 1.0, 0.0), 0.4);
        assert_wish(
            wish(KeepHeight::between(-9.0, -1.0).with_margin(4.0)),
            Vec3::new(1.0, -1.0, 0.0),
            0.25,
        );
        assert_eq!(wish(KeepHeight::between(-1.0, 1.0)).direction_desire(), 0.0);
    }

    #[test]
    fn a_diving_boid_returns_to_the_band_and_stays_near_it() {
        let dive = (Heading(Vec3::NEG_Y), Velocity(Vec3::Y * -5.0));
        let path = Scene::new().with((Rule::new(KeepHeight::between(10.0, 20.0)), dive)).run(2000);
        assert!(path[300..].iter().all(|point| (7.0..23.0).contains(&point.y)));
    }
}
