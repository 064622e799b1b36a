use serde::{Deserialize, Serialize};

use super::shared::intercept_wide;
use crate::steering::Behavior;
use crate::wide::*;
use crate::{BoidSettings, Perception};

/// Hunts the nearest boid that it sees, at top speed, aiming where the two will meet.
///
/// The desires are 1 and the default weight is 1. Name the prey with the rule's `sees`.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let sparrows = world.spawn(Flock::default()).id();
/// world.spawn((Boid, Rule::new(Chase::default()).with_sees(Sees::flocks([sparrows])).with_range(40.0)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Chase {}

impl Behavior for Chase {
    const NAME: &str = "chase";
    type State = ();
}

impl WideBehavior for Chase {
    /// The offset and the velocity of the nearest.
    type Accumulator<L: Lanes> = WideMinBy<L, (WideVec3<L>, WideVec3<L>)>;
    type Other = ();

    #[inline]
    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone().with_nearest(1)
    }

    #[inline(always)]
    fn execute<L: Lanes>(&self, pair: &WidePair<L>, nearest: &mut Self::Accumulator<L>) {
        nearest.add(pair.distance_squared(), (pair.offset(), pair.neighbor().velocity().into()));
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        nearest: Self::Accumulator<L>,
    ) -> WideResult<L> {
        let (any, _, (offset, velocity)) = nearest.best();
        let speed = boids.setting(BoidSettings::max_speed);
        let way = intercept_wide(offset, velocity, speed).normalize_or_zero();
        any.select(WideResult::along(way).with_speed(speed, way.length()), WideResult::none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn it_aims_at_where_it_will_meet_the_nearest() {
        // At speeds 7.5 and 4.5 they meet after two thirds of a second, at (4, 3).
        let mut scene =
            Scene::new().other(Vec3::X * 4.0, Vec3::Y * 4.5).other(Vec3::Z * 4.1, Vec3::ZERO);
        let wish = scene.wish(Rule::<Chase>::default());
        assert_wish(wish, Vec3::new(4.0, 3.0, 0.0), 1.0);
        assert_speed(wish, 7.5, 1.0);
    }

    #[test]
    fn it_catches_crossing_prey_by_the_short_way() {
        let mut scene = Scene::new().with(Rule::<Chase>::default().with_range(100.0));
        let prey = scene.spawn((Boid, Position(Vec3::X * 30.0), Velocity(Vec3::Y * 5.0)));
        // The straight line takes 5.4 seconds, and chasing its tail would take 7.2.
        assert!((0..290).any(|_| scene.run(1)[0].distance(scene.position_of(prey)) < 0.2));
    }
}
