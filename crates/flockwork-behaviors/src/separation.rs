use flockwork_core::steering::{Behavior, SleepKey, priority};
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, Perception, setters, sleep_key};
use serde::{Deserialize, Serialize};

/// Keeps a minimum distance from all neighbors.
///
/// That distance is the rule's range, 0.4 of the perception range by default. The desire is the
/// length of the summed pushes, capped at 1. The default weight is 1, and the priority is
/// [`priority::AVOIDANCE`].
///
/// Boids at one point part in a direction drawn from their ids.
///
/// ```
/// # use flockwork::prelude::*;
/// let rule = Rule::new(Separation::default().with_falloff(SeparationFalloff::Linear)).with_range(1.0);
/// # bevy_ecs::world::World::new().spawn((Flock::default(), rule));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Separation {
    /// How hard each neighbor pushes. Inverse-square by default.
    pub falloff: SeparationFalloff,
}

/// The push of a neighbor at distance d, within the range s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SeparationFalloff {
    /// `((s / d)² - 1) / 3`, which reaches 1 at half the range.
    #[default]
    InverseSquare,
    /// `1 - d / s`.
    Linear,
    /// The direction is the plain mean of the offsets away from the neighbors, at full desire.
    MeanOffset,
}

impl Separation {
    setters! {
        with_falloff => falloff: SeparationFalloff,
    }
}

impl Behavior for Separation {
    const NAME: &str = "separation";
    const SLEEP_KEY: Option<SleepKey<Self>> = Some(sleep_key);
    const KEEPS_APART: bool = true;
    type State = ();
}

impl WideBehavior for Separation {
    type Accumulator<L: Lanes> = WideCentroid<L>;
    type Other = ();

    #[inline]
    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone().with_range(0.4 * boid.perception().range)
    }

    #[inline(always)]
    fn execute<L: Lanes>(&self, pair: &WidePair<L>, toward: &mut WideCentroid<L>) {
        // The ceiling keeps the push finite, and above zero, for boids at one point.
        let crowding = (pair.boids().range() * pair.distance().recip()).min(1e4);
        let push = match self.falloff {
            SeparationFalloff::InverseSquare => (crowding * crowding - 1.0) * (1.0 / 3.0),
            SeparationFalloff::Linear => 1.0 - crowding.recip(),
            SeparationFalloff::MeanOffset => crowding.recip(),
        };
        toward.add(pair.direction(), push);
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        _: &WideView<L>,
        _: &mut [()],
        toward: WideCentroid<L>,
    ) -> WideResult<L> {
        let away = -toward.sum();
        let result = if self.falloff == SeparationFalloff::MeanOffset {
            // What is left of offsets that cancel is rounding error, not a direction.
            let is_noise = away.length().cmplt(1e-5 * toward.weight());
            is_noise.select(WideResult::none(), WideResult::toward(away, 1.0))
        } else {
            WideResult::along(away)
        };
        result.with_priority(priority::AVOIDANCE)
    }
}
