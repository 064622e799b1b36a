use flockwork_core::snapshot::{LaneVectors, lanes_of};
use flockwork_core::steering::{Behavior, priority};
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, Random, SettingError, check, setters};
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
        let middle = ((1 << BITS) - 1) as f32 / 2.0;
        // A uniform draw from -1 to 1 has a variance of a third.
        let drift = (draw(boids.singly()).load() - Vec3::splat(middle))
            * middle.recip()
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

/// The bits of one draw serve all three axes.
const BITS: u32 = u64::BITS / 3;

/// For each boid, a vector whose coordinates are whole numbers of [`BITS`] random bits.
#[inline(never)]
fn draw(boids: Boids) -> LaneVectors {
    let shared =
        Random::keyed([boids.context.seed, boids.stream, boids.context.clock.tick()]).bits();
    let mut steps = LaneVectors::default();
    for lane in lanes_of(boids.lanes) {
        let bits = Random::keyed([shared ^ boids.states[lane].id().0]).bits();
        let step = |axis: u32| ((bits >> (axis * BITS)) as u32 % (1 << BITS)) as f32;
        steps.set(lane, Vec3::new(step(0), step(1), step(2)));
    }
    steps
}
