use flockwork_core::steering::{Behavior, BoidView, Defaults};
use flockwork_core::{BoidSettings, Perception, Sees, SettingError, check, setters};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::agent::agent;
use super::constraint::{Constraint, Surroundings};

/// Walks as people do, by a collision-free speed model (after Tordeux, Chraibi and Seyfried, 2016).
///
/// It is a [`Constraint`]: it turns the desired velocity away from those who are near, and slows it to keep
/// a time gap to those in the way. The defaults are in meters and seconds. Unless its settings say
/// otherwise, the boid is an adult with a radius of 0.14 and a cruise speed of 1.34. By default it sees all
/// flocks, as far as they can matter.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(Pedestrian::default())));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Pedestrian {
    /// The seconds in which a person would close the gap to one who stands in its way. 1 by default.
    pub time_gap: f32,
    /// The share of the speed of the one ahead that a person counts on, from 0 to 1. 0.45 by default.
    pub anticipation: f32,
    /// The gap between two bodies below which they repel each other. All other lengths of the model are in
    /// proportion to it. 0.5 by default.
    pub personal_space: f32,
}

impl Default for Pedestrian {
    fn default() -> Self {
        Self { time_gap: 1.0, anticipation: 0.45, personal_space: 0.5 }
    }
}

impl Pedestrian {
    setters! {
        with_time_gap => time_gap: f32,
        with_anticipation => anticipation: f32,
        with_personal_space => personal_space: f32,
    }

    #[inline(always)]
    fn model(&self, boid: &BoidSettings) -> crate::models::Pedestrian {
        let Self { time_gap, anticipation, personal_space } = *self;
        // Two people who walk toward each other must not close their gap within one tick.
        crate::models::Pedestrian {
            time_gap: time_gap.max(2.0 * boid.dt()),
            anticipation,
            personal_space,
        }
    }
}

impl Behavior for Pedestrian {
    const NAME: &str = "pedestrian";
    type State = ();

    /// An adult, with the range whose response time the model was fitted with. Its step is high
    /// enough for steep stairs.
    fn defaults(&self) -> Defaults {
        let adult = Defaults::NONE.with_radius(0.14).with_cruise_speed(1.34);
        adult.with_range(5.0).with_step_height(0.25).with_gravity(9.81)
    }

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("time_gap", self.time_gap)
            .and(check::fraction("anticipation", self.anticipation))
            .and(check::positive("personal_space", self.personal_space))
    }
}

impl Constraint for Pedestrian {
    fn query(&self, boid: &BoidSettings) -> Perception {
        let range = 2.0 * boid.radius() + self.model(boid).sight(boid.typical_speed());
        Perception::new(range.min(check::LARGEST)).with_sees(Sees::All)
    }

    /// It reaches as far as the walls that hide a neighbor from whom the boid would turn away.
    #[inline]
    fn wall_range(&self, boid: &BoidSettings) -> f32 {
        boid.radius() + self.model(boid).sight(0.0)
    }

    #[inline]
    fn constrain(&self, boid: &BoidView, (): &mut (), around: &Surroundings) -> Vec2 {
        self.model(boid.settings()).velocity(
            &agent(boid, around),
            around.neighbors(),
            around.walls(),
        )
    }
}
