use flockwork_core::steering::{Behavior, priority};
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, SettingError, check, setters};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::shared::or_usual;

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
    #[serde(with = "flockwork_core::degrees::optional")]
    #[cfg_attr(feature = "schema", schemars(with = "Option<flockwork_core::degrees::Degrees>"))]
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

impl WideBehavior for Wander {
    const SEES_NEIGHBORS: bool = false;
    type Accumulator<L: Lanes> = ();
    type Other = ();

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        states: &mut [WanderState],
        (): (),
    ) -> WideResult<L> {
        let usual = (boids.range() / boids.setting(BoidSettings::typical_speed)).recip().sqrt();
        let draws = boids.each(|boid| {
            let mut random = boid.random();
            Vec3::new(random.signed(), random.signed(), random.signed())
        });
        // A uniform draw from -1 to 1 has a variance of a third.
        let drift = WideVec3::from_fn(|lane| draws[lane])
            * or_usual(self.jitter, usual)
            * (3.0 * boids.dt()).sqrt();
        let (heading, last) = (boids.heading(), WideVec3::from_fn(|lane| states[lane].point));
        let last = last.is_zero().select(heading, last);
        let point = boids.flatten(last + drift.reject_from_normalized(last)).normalize_or(heading);
        for (lane, state) in states.iter_mut().enumerate() {
            state.point = point.lane(lane);
        }

        let distance = or_usual(self.distance, boids.range() / 2.0);
        let aim = heading * distance + point * or_usual(self.radius, distance / 2.0);
        WideResult::toward(aim, 1.0).with_priority(priority::NOISE)
    }
}
