use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult, priority};
use crate::{BoidSettings, SettingError, check};

/// Meanders, by steering to a point that drifts around a circle held ahead, or a sphere in 3D.
///
/// The point's drift scales with the square root of the tick's length, so the meander does not depend
/// on it. The desire is 1, the default weight 0.3, and the priority [`priority::NOISE`].
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Boid, Rule::new(Wander::default().with_jitter(2.0))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Wander {
    /// How far ahead the circle's center is held. Half the perception range by default.
    pub distance: Option<f32>,
    /// The circle's radius. Half of `distance` by default.
    pub radius: Option<f32>,
    /// How far the point drifts in one second: the standard deviation, in radians. By default one
    /// radian in the time it takes to cross the perception range.
    #[serde(with = "crate::settings::degrees::optional")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::settings::degrees::Degrees>"))]
    pub jitter: Option<f32>,
}

impl Wander {
    setters! {
        with_distance => distance: Some(f32),
        with_radius => radius: Some(f32),
        with_jitter => jitter: Some(f32),
    }

    /// The circle's distance and radius, for a boid with this perception `range`.
    #[inline]
    #[doc(hidden)]
    pub fn circle(&self, range: f32) -> (f32, f32) {
        let distance = self.distance.unwrap_or(range / 2.0);
        (distance, self.radius.unwrap_or(distance / 2.0))
    }
}

/// What [`Wander`] remembers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct WanderState {
    point: Vec3,
}

impl WanderState {
    /// The unit vector from the circle's center to the point.
    pub fn point(&self) -> Vec3 {
        self.point
    }
}

impl Behavior for Wander {
    const NAME: &str = "wander";
    const WEIGHT: f32 = 0.3;
    type State = WanderState;

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("distance", self.distance)
            .and(check::positive("radius", self.radius))
            .and(check::not_negative("jitter", self.jitter.map(f32::to_degrees)))
    }
}

impl SimpleBehavior for Wander {
    #[inline]
    fn steer(&self, boid: &BoidView, state: &mut WanderState) -> VelocityResult {
        let jitter = self.jitter.unwrap_or(boid.settings().crossing_time().recip().sqrt());
        let mut random = boid.random();
        // A uniform draw from -1 to 1 has a variance of a third.
        let drift = Vec3::new(random.signed(), random.signed(), random.signed())
            * jitter
            * (3.0 * boid.dt()).sqrt();
        let point = if state.point == Vec3::ZERO { boid.heading() } else { state.point };
        state.point = boid
            .space()
            .flatten(point + drift.reject_from_normalized(point))
            .normalize_or(boid.heading());

        let (distance, radius) = self.circle(boid.range());
        let aim = boid.heading() * distance + state.point * radius;
        VelocityResult::toward(aim, 1.0).with_priority(priority::NOISE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn it_aims_at_the_point_on_the_circle() {
        let rule =
            Rule::new(Wander::default().with_distance(4.0).with_radius(3.0).with_jitter(0.0));
        let mut scene = Scene::new().with(Heading(Vec3::Y));
        assert_wish(scene.wish(rule.clone()), Vec3::Y, 0.3);
        assert_wish(scene.with(Heading(Vec3::X)).wish(rule), Vec3::new(4.0, 3.0, 0.0), 0.3);
    }

    #[test]
    fn it_spreads_as_much_per_second_when_the_tick_is_halved() {
        // The mean cosine of a diffusing angle is exp(-jitter² t / 2) for each way it can turn.
        for (space, expected) in [(Space::Xy, (-0.5_f32).exp()), (Space::Xyz, (-1.0_f32).exp())] {
            let [long, short] = [40, 20].map(|milliseconds| {
                let mut scene = Scene::in_space(space);
                let flock =
                    scene.spawn((Flock::default(), Rule::new(Wander::default().with_jitter(0.5))));
                let world = scene.app.world_mut();
                world.spawn_batch(
                    (0..3000).map(|_| (Boid, InFlock(flock), Velocity(Vec3::X * 5.0))),
                );
                (0..4000 / milliseconds).for_each(|_| {
                    crate::step(world, std::time::Duration::from_millis(milliseconds))
                });
                let mut boids = world.query::<(&Heading, &crate::RuleState<Wander>)>();
                let (headings, points) = boids.iter(world).fold((0.0, 0.0), |sum, (h, state)| {
                    (sum.0 + h.x, sum.1 + state.get().point().x)
                });
                assert!(
                    (points / 3000.0 - expected).abs() < 0.03,
                    "{space:?}: {}",
                    points / 3000.0
                );
                headings / 3000.0
            });
            assert!(
                long < 0.85 && (long - short).abs() < 0.03,
                "{space:?}: {long} against {short}"
            );
        }
    }
}
