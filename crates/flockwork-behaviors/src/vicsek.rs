use flockwork_core::steering::{Behavior, Defaults};
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, SettingError, check, setters};
use serde::{Deserialize, Serialize};

/// The model of Vicsek et al. (1995), for a plane.
///
/// The new direction is that of the sum of the headings in range, the boid's own included, turned by
/// a uniform random angle. The speed is the cruise speed, and both desires are 1. By default the boid
/// takes that velocity at once, as in the paper.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(Vicsek::default().with_noise(2.0))));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Vicsek {
    /// The model's eta, in radians: the turn lies within half of it to either side. 0 by default.
    pub noise: f32,
}

impl Vicsek {
    setters! {
        with_noise => noise: f32,
    }
}

impl Behavior for Vicsek {
    const NAME: &str = "vicsek";
    type State = ();

    fn defaults(&self) -> Defaults {
        Defaults::NONE.with_direct(true)
    }

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        if !boid.space().is_planar() {
            return Err(SettingError::new("", "needs the space to be a plane, `xy` or `xz`"));
        }
        check::not_negative("noise", self.noise)
    }
}

impl WideBehavior for Vicsek {
    type Accumulator<L: Lanes> = WideVec3<L>;
    type Other = ();

    #[inline(always)]
    fn execute<L: Lanes>(&self, pair: &WidePair<L>, headings: &mut WideVec3<L>) {
        *headings += pair.neighbor().heading();
    }

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        _: &mut [()],
        headings: WideVec3<L>,
    ) -> WideResult<L> {
        let mean = (headings + boids.heading()).normalize_or(boids.heading());
        let turns = boids.each(|boid| libm::sincosf(boid.random().signed() * self.noise / 2.0));
        let (sin, cos) =
            (WideFloat::from_fn(|lane| turns[lane].0), WideFloat::from_fn(|lane| turns[lane].1));
        WideResult::toward(mean * cos + WideVec3::splat(boids.space().up()).cross(mean) * sin, 1.0)
            .with_speed(boids.setting(BoidSettings::cruise_speed), 1.0)
    }
}
