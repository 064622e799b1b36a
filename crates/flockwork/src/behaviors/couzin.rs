use serde::{Deserialize, Serialize};

use crate::steering::Behavior;
use crate::wide::*;
use crate::{BoidSettings, Perception, SettingError, check};

/// The three-zone model of Couzin et al. (2002).
///
/// With anyone in the zone of repulsion, the boid steers away from those alone. Otherwise it adds the
/// direction of the headings in the zone of orientation to the direction toward those in the zone of
/// attraction. With no one it keeps going. The speed is the cruise speed, and both desires are 1. With
/// a response time of 0 and no limit on acceleration, this is the published model.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let fish = Motion::default().with_cruise_speed(3.0).with_max_turn_rate(40_f32.to_radians());
/// let rule = Rule::new(Couzin::zones(1.0, 2.5, 14.0).with_noise(0.05)).with_fov(270_f32.to_radians());
/// world.spawn((Flock::default(), fish, rule));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Couzin {
    /// The outer radius of the zone of repulsion. 1 by default.
    pub repulsion: f32,
    /// The outer radius of the zone of orientation. 4 by default.
    pub orientation: f32,
    /// The outer radius of the zone of attraction, which is the rule's range. 14 by default.
    pub attraction: f32,
    /// The standard deviation, in radians, of a turn about a random axis. 0 by default.
    pub noise: f32,
    /// Whether the two zones' sums are made unit vectors before they are added. True by default.
    pub normalize: bool,
}

impl Couzin {
    /// The model with these outer radii.
    pub fn zones(repulsion: f32, orientation: f32, attraction: f32) -> Self {
        Self { repulsion, orientation, attraction, noise: 0.0, normalize: true }
    }

    setters! {
        with_noise => noise: f32,
        with_normalize => normalize: bool,
    }
}

impl Default for Couzin {
    fn default() -> Self {
        Self::zones(1.0, 4.0, 14.0)
    }
}

impl Behavior for Couzin {
    const NAME: &str = "couzin";
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::not_negative("repulsion", self.repulsion)?;
        check::positive("attraction", self.attraction)?;
        check::not_below("orientation", self.orientation, "repulsion", self.repulsion)?;
        check::not_below("attraction", self.attraction, "orientation", self.orientation)?;
        check::not_negative("noise", self.noise)
    }
}

impl WideBehavior for Couzin {
    /// The sums over the three zones, from the inside out.
    type Accumulator<L: Lanes> = (WideCentroid<L>, WideVec3<L>, WideVec3<L>);
    type Other = ();

    #[inline]
    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone().with_range(self.attraction)
    }

    #[inline(always)]
    fn execute<L: Lanes>(
        &self,
        pair: &WidePair<L>,
        (too_near, headings, toward): &mut Self::Accumulator<L>,
    ) {
        let (direction, zero) = (pair.direction(), WideVec3::zero());
        let repels = pair.distance().cmplt(self.repulsion);
        let attracts = pair.distance().cmpge(self.orientation);
        too_near.add(direction, repels.select(1.0.into(), WideFloat::zero()));
        *headings += (repels | attracts).select(zero, pair.neighbor().heading().into());
        *toward += attracts.select(direction, zero);
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        (too_near, headings, toward): Self::Accumulator<L>,
    ) -> WideResult<L> {
        let social = if self.normalize {
            headings.normalize_or_zero() + toward.normalize_or_zero()
        } else {
            headings + toward
        };
        let is_repelled = too_near.weight().cmpgt(0.0);
        let mut direction =
            is_repelled.select(-too_near.sum(), social).normalize_or(boids.heading());
        if self.noise > 0.0 {
            let drawn = boids.each(|boid| {
                let mut random = boid.random();
                (random.direction(boid.space()), libm::sincosf(random.gaussian() * self.noise))
            });
            let side = WideVec3::from_fn(|lane| drawn[lane].0).reject_from_normalized(direction);
            direction = direction * WideFloat::from_fn(|lane| drawn[lane].1.1)
                + side.normalize_or_zero() * WideFloat::from_fn(|lane| drawn[lane].1.0);
        }
        WideResult::toward(direction, 1.0)
            .with_speed(boids.setting(BoidSettings::cruise_speed), 1.0)
    }
}

serve_single_pairs!(Couzin);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_zones_match_the_case_on_paper() {
        let wish = |behavior| triangle().other(Vec3::Y * 9.0, Vec3::Z).wish(Rule::new(behavior));
        assert_wish(wish(Couzin::zones(3.5, 5.0, 14.0)), Vec3::NEG_X, 1.0);
        // Headings +Y and -X, and an offset along +Y.
        assert_wish(
            wish(Couzin::zones(1.0, 5.0, 14.0).with_normalize(false)),
            Vec3::new(-1.0, 2.0, 0.0),
            1.0,
        );
        assert_wish(
            wish(Couzin::zones(1.0, 5.0, 14.0)),
            Vec3::new(-1.0, 1.0 + 2_f32.sqrt(), 0.0),
            1.0,
        );
        assert_wish(wish(Couzin::zones(1.0, 1.0, 2.0)), Vec3::X, 1.0);
    }

    /// The medians, over five seeds, of the mean polarization and angular momentum.
    fn phase(orientation: f32) -> [f32; 2] {
        let runs = [1, 2, 3, 4, 5].map(|seed| {
            let mut scene = Scene::new();
            scene.app.world_mut().resource_mut::<WorldSettings>().seed = seed;
            let rule = Rule::new(Couzin::zones(1.0, orientation, 14.0).with_noise(0.05))
                .with_fov(270_f32.to_radians());
            let motion = at_once().with_cruise_speed(3.0).with_max_turn_rate(40_f32.to_radians());
            scene.crowd((rule, motion), 100, |random| random.in_ball(Space::Xyz) * 5.0);
            let orders: Vec<_> = (0..1500).map(|_| order(&scene.advance(0.1))).collect();
            orders[1000..]
                .iter()
                .fold([0.0; 2], |sum, order| [sum[0] + order.0 / 500.0, sum[1] + order.1 / 500.0])
        });
        let medians = [0, 1]
            .map(|which| *runs.map(|run| run[which]).select_nth_unstable_by(2, f32::total_cmp).1);
        println!("orientation {orientation}: polarization and angular momentum {medians:.3?}");
        medians
    }

    #[test]
    fn a_wider_zone_of_orientation_gives_a_swarm_then_a_torus_then_a_parallel_group() {
        assert!(phase(1.0).iter().all(|&order| order < 0.3));
        assert!(phase(2.5)[1] > 0.8);
        assert!(phase(4.0)[0] > 0.85);
    }
}
