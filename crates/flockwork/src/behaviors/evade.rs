use serde::{Deserialize, Serialize};

use crate::BoidSettings;
use crate::steering::{Behavior, priority};
use crate::wide::*;

/// Runs from all the boids that it sees, and speeds up.
///
/// A threat at distance d in the range R counts `1 - d / R`. The direction is the sum of those weights
/// times the way from each, and the desire for it and for the top speed is twice the sum of the
/// weights. The default weight is 1, and the priority is [`priority::AVOIDANCE`]. Name the threats
/// with the rule's `sees`.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let hawks = world.spawn(Flock::default()).id();
/// world.spawn((Flock::default(), Rule::new(Evade::default()).with_sees(Sees::flocks([hawks])).with_range(20.0)));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Evade {}

impl Behavior for Evade {
    const NAME: &str = "evade";
    type State = ();
}

impl WideBehavior for Evade {
    type Accumulator<L: Lanes> = WideCentroid<L>;
    type Other = ();

    #[inline(always)]
    fn execute<L: Lanes>(&self, pair: &WidePair<L>, threats: &mut WideCentroid<L>) {
        threats.add(pair.direction(), 1.0 - pair.distance() / pair.boids().range());
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        threats: WideCentroid<L>,
    ) -> WideResult<L> {
        // Between threats that cancel, it runs straight on.
        let away = -threats.mean();
        let direction = away.length().cmpgt(1e-4).select(away, boids.heading());
        let desire = 2.0 * threats.weight();
        let escape = WideResult::toward(direction, desire)
            .with_speed(boids.setting(BoidSettings::max_speed), desire)
            .with_priority(priority::AVOIDANCE);
        desire.cmpgt(0.0).select(escape, WideResult::none())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn nearer_threats_count_more() {
        // Weights 1 - 3/4.5 = 1/3 and 1 - 4/4.5 = 1/9.
        let wish = triangle().wish(Rule::<Evade>::default().with_range(4.5));
        assert_wish(wish, Vec3::new(-3.0, -1.0, 0.0), 8.0 / 9.0);
        assert_speed(wish, 7.5, 8.0 / 9.0);
    }

    #[test]
    fn it_outruns_a_hunter_that_is_faster_than_its_cruise() {
        let mut scene = Scene::new().with(Rule::<Evade>::default().with_range(10.0));
        let hunter =
            (Rule::<Chase>::default().with_range(100.0), Motion::default().with_max_speed(6.5));
        let hunter = scene.spawn((Boid, Position(Vec3::X * 15.0), hunter));
        assert!((0..1500).all(|_| scene.run(1)[0].distance(scene.position_of(hunter)) > 3.0));
    }
}
