//! All that a boid at rest is steered by, as one number.

use bevy_ecs::prelude::*;
use glam::Vec3;

use super::turn::RunnerPass;
use crate::snapshot::Snapshot;

/// What decides whether the boids of one profile go on sleeping.
#[derive(Clone, Copy)]
pub(crate) struct Circumstances {
    /// It changes with their settings, their rules and their targets, and with what the features add to the roster.
    pub key: u32,
    /// How far their rules look for neighbors.
    pub range: f32,
}

impl Circumstances {
    /// Those of a `profile`, unless its boids cannot sleep. The `passes` are those of all behaviors.
    pub fn of(
        world: &World,
        snapshot: &Snapshot,
        passes: &[RunnerPass],
        profile: usize,
    ) -> Option<Self> {
        let (own, context) = (&snapshot.profiles[profile], &snapshot.context);
        let settings = &own.settings;
        let lets_sleep = settings.mover().is_none_or(|mover| mover.lets_sleep());
        (own.is_steered && own.blend_holder.is_none() && lets_sleep).then_some(())?;

        let (min, max) = context.bounds.corners().unwrap_or_default();
        let numbers = [
            settings.radius(),
            settings.cruise_speed(),
            settings.min_speed(),
            settings.max_speed(),
            settings.perception().range,
            settings.is_solid().into(),
            settings.is_grounded().into(),
        ];
        let numbers = numbers.into_iter().chain(min.to_array()).chain(max.to_array());
        let mut key =
            numbers.fold(snapshot.roster.circumstances, |key, it| mix(key, it.to_bits().into()));
        let mut range = 0.0_f32;
        for pass in passes {
            let rule = &pass.numbers.by_profile[profile];
            if rule.has_rule() {
                let numbers = u64::from(rule.weight.to_bits()) << 32
                    | u64::from(rule.sight.range().to_bits());
                key =
                    mix(mix(key, pass.runner.sleep_key(world, pass.number, rule.shared)?), numbers);
                if pass.runner.wanted(pass.number, rule.shared).is_some() {
                    range = range.max(rule.sight.range());
                }
            }
        }
        Some(Self { key: (key >> 32) as u32, range })
    }
}

/// What a boid's `goal` changes about the key of its profile.
#[inline(always)]
pub(crate) fn key_of_goal(goal: Option<Vec3>) -> u32 {
    let key =
        |goal: Vec3| goal.to_array().into_iter().fold(1, |key, it| mix(key, it.to_bits().into()));
    (goal.map_or(0, key) >> 32) as u32
}

#[inline(always)]
fn mix(key: u64, word: u64) -> u64 {
    (key.rotate_left(29) ^ word).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
