use serde::{Deserialize, Serialize};

use crate::steering::{Behavior, priority};
use crate::wide::*;
use crate::{BoidSettings, Perception};

/// Keeps a minimum distance from all neighbors.
///
/// That distance is the rule's range, 0.4 of the perception range by default. The desire is the
/// length of the summed pushes, capped at 1. The default weight is 1, and the priority is
/// [`priority::AVOIDANCE`].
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn three_boids_match_the_case_on_paper() {
        let wish = |falloff| triangle().wish(Rule::new(Separation { falloff }).with_range(5.0));
        // (25/9 - 1) / 3 and (25/16 - 1) / 3.
        let push = Vec3::new(-16.0 / 27.0, -3.0 / 16.0, 0.0);
        assert_wish(wish(SeparationFalloff::InverseSquare), push, push.length());
        assert_wish(wish(SeparationFalloff::Linear), Vec3::new(-0.4, -0.2, 0.0), 0.2_f32.sqrt());
        assert_wish(wish(SeparationFalloff::MeanOffset), Vec3::new(-0.6, -0.8, 0.0), 1.0);
        assert_eq!(wish(SeparationFalloff::Linear).priority(), priority::AVOIDANCE);
    }

    #[test]
    fn offsets_that_cancel_are_no_opinion() {
        let places = [0.3_f32, 120.3, 240.3]
            .map(|degrees| glam::Vec2::from_angle(degrees.to_radians()).extend(0.0));
        let mut scene =
            places.into_iter().fold(Scene::new(), |scene, place| scene.other(place, Vec3::ZERO));
        assert_eq!(
            scene
                .wish(Rule::new(Separation { falloff: SeparationFalloff::MeanOffset }))
                .direction_desire(),
            0.0
        );
    }

    #[test]
    fn the_default_range_is_two_fifths_of_the_perception_range() {
        let wish =
            |gap| Scene::new().other(Vec3::X * gap, Vec3::ZERO).wish(Rule::<Separation>::default());
        assert_wish(wish(1.0), Vec3::NEG_X, 1.0);
        assert_eq!(wish(2.01).direction_desire(), 0.0);
    }

    #[test]
    fn a_range_beyond_the_perception_range_repels() {
        let mut scene = Scene::new().with(Perception::new(2.0)).other(Vec3::X * 3.0, Vec3::ZERO);
        assert_wish(
            scene.wish(Rule::<Separation>::default().with_range(5.0)),
            Vec3::NEG_X,
            16.0 / 27.0,
        );
    }
}
