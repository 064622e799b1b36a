use serde::{Deserialize, Serialize};

use super::Falloff;
use crate::steering::Behavior;
use crate::wide::*;
use crate::{BoidSettings, Perception, Sees, SettingError, check};

/// Matches the mean direction and speed of the neighbors, by default those of the boid's own flock.
///
/// With f the sum of the neighbors' weights capped at 1, the desire for the direction is
/// `f |mean heading|` and that for the speed is `f / 2`. The default weight is 0.5.
///
/// ```
/// # use flockwork::prelude::*;
/// let rule = Rule::new(Alignment::default().with_look_ahead(1.0)).with_nearest(7);
/// # bevy_ecs::world::World::new().spawn((Flock::default(), rule));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Alignment {
    /// How much each neighbor counts. Quadratic by default.
    pub falloff: Falloff,
    /// If above 0, steers to the mean of the points that the neighbors will reach in this many
    /// seconds. The desire is then full once that point is as far as the boid cruises in that
    /// time. 0 by default.
    pub look_ahead: f32,
}

impl Alignment {
    setters! {
        with_falloff => falloff: Falloff,
        with_look_ahead => look_ahead: f32,
    }
}

impl Behavior for Alignment {
    const NAME: &str = "alignment";
    const WEIGHT: f32 = 0.5;
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::not_negative("look_ahead", self.look_ahead)
    }
}

impl WideBehavior for Alignment {
    /// The weighted aims, and the weighted sum of the speeds.
    type Accumulator<L: Lanes> = (WideCentroid<L>, WideFloat<L>);
    type Other = ();

    #[inline]
    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone().or_sees(Sees::Own)
    }

    #[inline(always)]
    fn execute<L: Lanes>(&self, pair: &WidePair<L>, (aims, speeds): &mut Self::Accumulator<L>) {
        let (neighbor, weight) = (pair.neighbor(), self.falloff.weight(pair));
        if self.look_ahead > 0.0 {
            aims.add(pair.offset() + neighbor.velocity() * self.look_ahead, weight);
        } else {
            aims.add(neighbor.heading(), weight);
        }
        *speeds += neighbor.speed() * weight;
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        (aims, speeds): Self::Accumulator<L>,
    ) -> WideResult<L> {
        let mut aim = aims.mean();
        if self.look_ahead > 0.0 {
            aim /= boids.setting(BoidSettings::typical_speed) * self.look_ahead;
        }
        let presence = aims.weight().min(1.0);
        // With any more say in the speed, a flock that has slowed never regains its cruise speed.
        // Without neighbors the mean speed is NaN, which is no opinion.
        WideResult::toward(aim, presence * aim.length().min(1.0))
            .with_speed(speeds / aims.weight(), 0.5 * presence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn three_boids_match_the_case_on_paper() {
        // Headings +Y and -X, at speeds 2 and 4, with weights 0.64 and 0.36.
        let wish = triangle().wish(Rule::new(Alignment::default()));
        let mean = Vec3::new(-0.36, 0.64, 0.0);
        assert_wish(wish, mean, 0.5 * mean.length());
        assert_speed(wish, 2.72, 0.25);

        let wish = triangle().wish(Rule::new(Alignment::default().with_falloff(Falloff::None)));
        assert_wish(wish, Vec3::new(-1.0, 1.0, 0.0), 0.5 * 0.5_f32.sqrt());
        assert_speed(wish, 3.0, 0.25);
    }

    #[test]
    fn look_ahead_aims_at_where_the_neighbors_will_be() {
        // After a second they are at (3, 2) and (-4, 4), and the boid cruises 5.
        let behavior = Alignment::default().with_falloff(Falloff::None).with_look_ahead(1.0);
        let aim = Vec3::new(-0.5, 3.0, 0.0);
        assert_wish(triangle().wish(Rule::new(behavior)), aim, 0.5 * aim.length() / 5.0);
    }
}
