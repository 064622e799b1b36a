use bevy_ecs::world::World;
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::formulas::{lag, require_stopping};
use crate::steering::{Behavior, BoidView, NeighborBehavior, Pair, VelocityResult, WeightedSum};
use crate::{BoidSettings, Perception, SettingError, Sighting, Targets, check};

/// The horde: closes in on the nearest target, flows around those ahead, and encloses it.
///
/// A boid that is blocked moves sideways. If that gets it no nearer it loses patience and waits, until
/// a gap opens. The behavior includes its own separation, at a quarter more than the bodies' width,
/// and is meant for [solid](crate::Body::solid) boids. The desires are the target's strength, and the
/// default weight is 1. It cannot be used with a minimum speed.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let player = world.spawn(Position(glam::Vec3::ZERO)).id();
/// world.spawn((Flock::default(), Body::new(0.5).with_solid(true), Rule::new(Surround::new(player).with_ring(2.5))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Surround {
    /// What to enclose.
    pub target: Targets,
    /// How far from it the front row stands, from center to center. Five body radii by default.
    pub ring: Option<f32>,
    /// How many seconds a boid tries to get around the crowd before it starts to slow, and how many
    /// more until it stands. 2 by default.
    #[serde(default = "default_patience")]
    pub patience: f32,
}

fn default_patience() -> f32 {
    2.0
}

/// Neighbors start to count at this multiple of the distance at which they touch.
const ELBOW_ROOM: f32 = 1.25;

impl Surround {
    /// Surrounds `target`.
    pub fn new(target: impl Into<Targets>) -> Self {
        Self { target: target.into(), ring: None, patience: default_patience() }
    }

    setters! {
        with_ring => ring: Some(f32),
        with_patience => patience: f32,
    }
}

/// What [`Surround`] remembers.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SurroundState {
    /// The axis that the boid circles the target about, so that it keeps to one side.
    axis: Vec3,
    /// The distance to the target when it last changed much, and the seconds since.
    distance: f32,
    wait: f32,
}

impl Behavior for Surround {
    const NAME: &str = "surround";
    type State = SurroundState;

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
    }

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        self.target.validate("target")?;
        check::not_negative("ring", self.ring)
            .and(check::positive("patience", self.patience))
            .and(require_stopping(boid))
    }
}

impl NeighborBehavior for Surround {
    /// The target and the unit vector to it, the push from the neighbors, and how much they block.
    type Accumulator = (Option<(Sighting, Vec3)>, WeightedSum, f32);
    type Other = ();

    fn query(&self, boid: &BoidSettings) -> Perception {
        let mut touch = Perception::new(ELBOW_ROOM * 2.0 * boid.radius());
        touch.sees.clone_from(&boid.perception().sees);
        touch
    }

    #[inline]
    fn init(&self, boid: &BoidView) -> Self::Accumulator {
        let target = self
            .target
            .nearest(boid)
            .map(|target| (target, target.offset.normalize_or(boid.heading())));
        (target, WeightedSum::default(), 0.0)
    }

    #[inline]
    fn execute(&self, pair: &Pair, (target, push, blocked): &mut Self::Accumulator) {
        let width = pair.boid().radius() + pair.neighbor().radius();
        let nearness =
            ((ELBOW_ROOM - pair.distance() / width) / (ELBOW_ROOM - 1.0)).clamp(0.0, 1.0);
        push.add(-pair.direction(), nearness);
        // This is not taken from the push, which cancels inside a crowd.
        *blocked += nearness * target.map_or(0.0, |(_, goal)| pair.direction().dot(goal).max(0.0));
    }

    fn finalize(
        &self,
        boid: &BoidView,
        state: &mut SurroundState,
        (target, push, blocked): Self::Accumulator,
    ) -> VelocityResult {
        let Some((target, goal)) = target else { return VelocityResult::NONE };
        let (settings, push, blocked) = (boid.settings(), push.sum(), blocked.min(1.0));
        let beyond = target.distance - self.ring.unwrap_or(5.0 * boid.radius());
        // A softer pull leaves gaps in the front row, and lets the crowd press it into the ring.
        let softness = if beyond > 0.0 { 1.0 } else { 0.5 };
        let pull = (beyond / (softness * settings.max_speed() * lag(settings))).clamp(-1.0, 1.0);

        state.wait += boid.dt();
        if (target.distance - state.distance).abs() > boid.radius() {
            (state.distance, state.wait) = (target.distance, 0.0);
        }
        let patience = (2.0 - state.wait / self.patience).clamp(0.0, 1.0);
        let side = if beyond < boid.radius() { Vec3::ZERO } else { state.side(boid, goal, push) };

        let unblocked = if pull > 0.0 { 1.0 - blocked } else { 1.0 };
        let mut step = goal * (unblocked * pull) + side * (blocked * patience) + push;
        // The rows behind must not push the front row into the ring.
        step -= goal * (step.dot(goal) - pull).max(0.0);
        // Without a dead zone, the crowd never rests.
        let effort = ((step.length() - 0.1) / 0.9).clamp(0.0, 1.0);
        VelocityResult::velocity(
            step.normalize_or_zero() * (effort * settings.max_speed()) + target.velocity,
            target.strength,
        )
    }
}

impl SurroundState {
    /// The unit tangent to move along. It changes only when the crowd clearly pushes another way.
    fn side(&mut self, boid: &BoidView, goal: Vec3, push: Vec3) -> Vec3 {
        let across = push.reject_from_normalized(goal);
        if across.length() > 0.3 {
            self.axis = goal.cross(across);
        } else if self.axis == Vec3::ZERO {
            self.axis = goal.cross(boid.random().direction(boid.space()));
        }
        self.axis.cross(goal).normalize_or_zero()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::*;

    #[test]
    fn the_step_matches_the_case_on_paper() {
        let scene = || {
            Scene::new().with((
                Body::new(0.5),
                Motion::default().with_max_speed(4.0).with_response_time(0.23),
            ))
        };
        let rule = |distance| Rule::new(Surround::new(Vec3::X * distance).with_ring(2.5));
        // Alone, it goes straight in. The pull is 0.55 / (4 × 0.25) = 0.55, half of full effort.
        let wish = scene().wish(rule(3.05));
        assert_wish(wish, Vec3::X, 1.0);
        assert_speed(wish, 2.0, 1.0);

        // Nearness 0.5 along (0.6, 0.8): it blocks by 0.3, pushes by (-0.3, -0.4) and picks the side.
        let mut crowded = scene();
        crowded.spawn((Boid, Body::new(0.5), Position(Vec3::new(0.6, 0.8, 0.0) * 1.125)));
        let step = Vec3::new(0.7 - 0.3, -0.3 - 0.4, 0.0);
        let wish = crowded.wish(rule(50.0));
        assert_wish(wish, step, 1.0);
        assert_speed(wish, 4.0 * (step.length() - 0.1) / 0.9, 1.0);
    }
}
