use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Falloff;
use crate::steering::{Behavior, BoidView, Centroid, NeighborBehavior, Pair, VelocityResult};
use crate::{BoidSettings, Perception, Sees, SettingError, check};

/// Steers to the centroid of the neighbors, by default those of the boid's own flock.
///
/// With m the mean offset, R the range and f the sum of the neighbors' weights capped at 1, the
/// desire is `f min(1, 2 |m| / R)`. The default weight is 0.3.
///
/// ```
/// # use flockwork::prelude::*;
/// let rule = Rule::new(Cohesion::default().with_smooth_time(0.5)).with_weight(0.4);
/// # bevy_ecs::world::World::new().spawn((Flock::default(), rule));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Cohesion {
    /// How much each neighbor counts. Quadratic by default.
    pub falloff: Falloff,
    /// Eases the pull with a critically damped spring that lags by this many seconds. 0 by
    /// default, which is no easing.
    pub smooth_time: f32,
}

impl Cohesion {
    setters! {
        with_falloff => falloff: Falloff,
        with_smooth_time => smooth_time: f32,
    }
}

/// The spring of a [`Cohesion`] with a `smooth_time`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CohesionState {
    pull: Vec3,
    /// The pull's rate of change, in the spring's own unit of time.
    rate: Vec3,
}

impl CohesionState {
    /// The exact motion of the spring, so that any tick length is stable.
    fn ease(&mut self, goal: Vec3, smooth_time: f32, dt: f32) -> Vec3 {
        let time = (2.0 * dt / smooth_time).min(100.0);
        let decay = libm::expf(-time);
        let gap = self.pull - goal;
        let drift = (self.rate + gap) * time;
        self.pull = goal + (gap + drift) * decay;
        self.rate = (self.rate - drift) * decay;
        self.pull
    }
}

impl Behavior for Cohesion {
    const NAME: &str = "cohesion";
    const WEIGHT: f32 = 0.3;
    type State = CohesionState;

    fn keeps_state(&self) -> bool {
        self.smooth_time > 0.0
    }

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::not_negative("smooth_time", self.smooth_time)
    }
}

impl NeighborBehavior for Cohesion {
    type Accumulator = Centroid;
    type Other = ();

    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone().or_sees(Sees::Own)
    }

    #[inline]
    fn execute(&self, pair: &Pair, centroid: &mut Centroid) {
        centroid.add(pair.offset(), self.falloff.weight(pair));
    }

    #[inline]
    fn finalize(
        &self,
        boid: &BoidView,
        spring: &mut CohesionState,
        centroid: Centroid,
    ) -> VelocityResult {
        let mean = centroid.mean().unwrap_or_default();
        let desire = centroid.weight().min(1.0) * (2.0 * mean.length() / boid.range()).min(1.0);
        let result = VelocityResult::toward(mean, desire);
        if self.smooth_time > 0.0 {
            let pull = result.direction() * result.direction_desire();
            return VelocityResult::along(spring.ease(pull, self.smooth_time, boid.dt()));
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn three_boids_match_the_case_on_paper() {
        // Weights 1 - 9/25 = 0.64 and 1 - 16/25 = 0.36, so the mean is (1.92, 1.44), of length 2.4.
        let wish = triangle().wish(Rule::new(Cohesion::default()));
        assert_wish(wish, Vec3::new(0.8, 0.6, 0.0), 0.3 * 0.96);
        // The plain mean is (1.5, 2), of length 2.5.
        let wish = triangle().wish(Rule::new(Cohesion::default().with_falloff(Falloff::None)));
        assert_wish(wish, Vec3::new(0.6, 0.8, 0.0), 0.3);
    }

    #[test]
    fn smoothing_follows_a_critically_damped_spring() {
        // A step response of 1 - (1 + t) exp(-t), where t = 2 seconds / smooth_time.
        let mut scene = triangle();
        let rule = Rule::new(Cohesion::default().with_smooth_time(0.2)).with_weight(1.0);
        for tick in 1..=10 {
            let t = 2.0 * tick as f32 * DT / 0.2;
            let expected = 0.96 * (1.0 - (1.0 + t) * (-t).exp());
            assert_wish(scene.wish(rule.clone()), Vec3::new(0.8, 0.6, 0.0), expected);
        }
    }
}
