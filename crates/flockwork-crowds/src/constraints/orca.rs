use flockwork_core::steering::{Behavior, BoidView, SleepKey};
use flockwork_core::{BoidSettings, Perception, Sees, SettingError, check, setters, sleep_key};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::constraint::{Constraint, Surroundings};
use super::solver::Model;
use crate::models::{self, Agents, Flat, Neighbors, Walls};
use flockwork_core::wide::{Boids, Lanes, WideFloat};

/// Keeps clear of other boids and of walls by optimal reciprocal collision avoidance (van den Berg, Guy, Lin
/// and Manocha, 2011).
///
/// It is a [`Constraint`]: of the velocities that hit nothing within the horizon if the others do their
/// share, it takes the one nearest to what the behaviors desire. If there is none, it takes the least unsafe.
/// By default it sees the 10 nearest boids of all flocks, in all directions, within four radii plus the way
/// that it can go within the horizon.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(Orca::default().with_horizon(2.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Orca {
    /// The seconds for which a velocity must stay clear of the neighbors. By default the time that it takes
    /// to walk 10 radii and to brake.
    pub horizon: Option<f32>,
    /// The same for walls. Half of the horizon by default.
    pub obstacle_horizon: Option<f32>,
    /// How far a boid that is held up turns to its right, which makes a roundabout of a symmetric meeting. 1 by
    /// default.
    /// With 0 it does not, and bodies press into each other as deeply as in the published method.
    ///
    /// Above 0, bodies in a jam resist pressing into each other by more than 3% of their radii.
    pub nudge: f32,
    /// Two boids share the effort in inverse proportion to this. 1 by default.
    pub right_of_way: f32,
}

impl Default for Orca {
    fn default() -> Self {
        Self { horizon: None, obstacle_horizon: None, nudge: 1.0, right_of_way: 1.0 }
    }
}

impl Orca {
    setters! {
        with_horizon => horizon: Some(f32),
        with_obstacle_horizon => obstacle_horizon: Some(f32),
        with_nudge => nudge: f32,
        with_right_of_way => right_of_way: f32,
    }

    /// The horizons for neighbors and for walls, of bodies with this `radius` and `speed`.
    #[inline(always)]
    fn horizons<L: Lanes>(
        &self,
        radius: WideFloat<L>,
        speed: WideFloat<L>,
        stopping_time: WideFloat<L>,
        dt: f32,
    ) -> [WideFloat<L>; 2] {
        let horizon = match self.horizon {
            Some(horizon) => horizon.into(),
            None => (10.0 * radius / speed + stopping_time).max(2.0 * dt),
        };
        [
            horizon,
            match self.obstacle_horizon {
                Some(horizon) => horizon.into(),
                None => 0.5 * horizon,
            },
        ]
    }

    #[inline(always)]
    fn horizons_of(&self, boid: &BoidSettings) -> [f32; 2] {
        let speed = boid.typical_speed();
        let stopping_time = speed / boid.max_acceleration().max(check::SMALLEST);
        self.horizons::<flockwork_spatial::OneLane>(
            boid.radius().into(),
            speed.into(),
            stopping_time.into(),
            boid.dt(),
        )
        .map(|it| it.lane(0))
    }
}

impl Behavior for Orca {
    const NAME: &str = "orca";
    const SLEEP_KEY: Option<SleepKey<Self>> = Some(sleep_key);
    type State = ();

    fn validate(&self, _: &BoidSettings) -> Result<(), SettingError> {
        check::positive("horizon", self.horizon)
            .and(check::positive("obstacle_horizon", self.obstacle_horizon))
            .and(check::not_negative("nudge", self.nudge))
            .and(check::not_negative("right_of_way", self.right_of_way))
    }
}

impl Constraint for Orca {
    fn query(&self, boid: &BoidSettings) -> Perception {
        let range = 4.0 * boid.radius() + self.horizons_of(boid)[0] * boid.max_speed();
        Perception::new(range.min(check::LARGEST)).with_nearest(10).with_sees(Sees::All)
    }

    #[inline]
    fn wall_range(&self, boid: &BoidSettings) -> f32 {
        let horizon = self.horizons_of(boid)[1].max(boid.dt());
        (boid.radius() + horizon * boid.max_speed()).min(check::LARGEST)
    }

    fn right_of_way(&self, _: &BoidSettings) -> f32 {
        self.right_of_way
    }

    fn constrain(&self, boid: &BoidView, (): &mut (), around: &Surroundings) -> Vec2 {
        self.velocity(boid, around)
    }
}

impl Model for Orca {
    #[inline(always)]
    fn velocities<L: Lanes>(
        &self,
        _: Boids,
        agents: &Agents<L>,
        neighbors: &[Neighbors<L>],
        walls: &[Walls<L>],
    ) -> Flat<L> {
        let [horizon, obstacle_horizon] =
            self.horizons(agents.radius, agents.typical_speed, agents.stopping_time, agents.dt);
        models::Orca { horizon, obstacle_horizon, nudge: self.nudge }
            .velocities(agents, neighbors, walls)
    }
}
