use std::f32::consts::TAU;

use flockwork_core::steering::{Behavior, Defaults};
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, Perception, SettingError, check, degrees, setters};
use serde::{Deserialize, Serialize};

/// The three-zone model of Couzin et al. (2002).
///
/// With anyone in the zone of repulsion, the boid steers away from those alone. Otherwise it adds the
/// direction of the headings in the zone of orientation to the direction toward those in the zone of
/// attraction. With no one it keeps going. The speed is the cruise speed, and both desires are 1. By
/// default only the turn rate holds the boid back from that velocity, as in the paper.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let fish = Motion::default().with_cruise_speed(3.0).with_max_turn_rate(40_f32.to_radians());
/// let rule = Rule::new(Couzin::zones(1.0, 2.5, 14.0).with_noise(0.05).with_blind_angle(90_f32.to_radians()));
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
    /// The full angle, in radians, of the cone behind the boid in which it neither follows nor is drawn
    /// to others. As in the paper, repulsion has no blind angle, whereas a rule's `fov` blinds all
    /// three zones. 0 by default.
    #[serde(with = "degrees")]
    #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
    #[cfg_attr(feature = "reflect", reflect(default))]
    pub blind_angle: f32,
}

impl Couzin {
    /// The model with these outer radii.
    pub fn zones(repulsion: f32, orientation: f32, attraction: f32) -> Self {
        Self { repulsion, orientation, attraction, noise: 0.0, normalize: true, blind_angle: 0.0 }
    }

    setters! {
        with_noise => noise: f32,
        with_normalize => normalize: bool,
        with_blind_angle => blind_angle: f32,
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

    fn defaults(&self) -> Defaults {
        // Its zones have their own default sizes, whatever the size of the body.
        Defaults::NONE.with_direct(true).with_range(Perception::DEFAULT.range)
    }

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::not_negative("repulsion", self.repulsion)?;
        check::positive("attraction", self.attraction)?;
        check::not_below("orientation", self.orientation, "repulsion", self.repulsion)?;
        check::not_below("attraction", self.attraction, "orientation", self.orientation)?;
        check::angle("blind_angle", Some(self.blind_angle).filter(|&angle| angle != 0.0), TAU)?;
        check::not_negative("noise", self.noise)
    }
}

impl WideBehavior for Couzin {
    /// The sums over the three zones, from the inside out, and the cosine at which the blind cone begins.
    type Accumulator<L: Lanes> = (WideCentroid<L>, WideVec3<L>, WideVec3<L>, WideFloat<L>);
    type Other = ();

    #[inline]
    fn query(&self, boid: &BoidSettings) -> Perception {
        boid.perception().clone().with_range(self.attraction)
    }

    #[inline(always)]
    fn init<L: Lanes>(&self, _: &WideView<L>) -> Self::Accumulator<L> {
        let blind = if self.blind_angle > 0.0 { -libm::cosf(self.blind_angle / 2.0) } else { -2.0 };
        (WideAccumulator::init(), WideVec3::zero(), WideVec3::zero(), blind.into())
    }

    #[inline(always)]
    fn execute<L: Lanes>(
        &self,
        pair: &WidePair<L>,
        (too_near, headings, toward, blind): &mut Self::Accumulator<L>,
    ) {
        let (direction, zero) = (pair.direction(), WideVec3::zero());
        let repels = pair.distance().cmplt(self.repulsion);
        let attracts = pair.distance().cmpge(self.orientation);
        too_near.add(direction, repels.select(1.0.into(), WideFloat::zero()));
        let is_hidden = direction.dot(pair.boids().heading()).cmplt(*blind);
        *headings += (repels | attracts | is_hidden).select(zero, pair.neighbor().heading().into());
        *toward += (attracts & !is_hidden).select(direction, zero);
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        (too_near, headings, toward, _): Self::Accumulator<L>,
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
