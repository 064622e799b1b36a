use bevy_ecs::prelude::*;
use flockwork_spatial::{Lanes, OneLane, WideFloat, WideVec3};
use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::wide_result::WideResult;
use super::wishes::ABSENT;
use super::{BoidView, VelocityResult};
use crate::math::{Turn, at_most};
use crate::snapshot::Profile;
use crate::{BoidSettings, SettingError, Space, check};

/// How a boid's results become one desired velocity. Put it on a flock, or on a boid to replace the
/// flock's.
#[derive(Component, Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Blend {
    /// Direction and speed each have a budget of 1, which the priorities draw on from high to low.
    /// What is left over keeps the present heading and the cruise speed, so a weak wish makes a
    /// gentle turn. See [`Blend::by_priority`].
    #[default]
    Priority,
    /// Ignores priority. The velocity is `drive` times the sum of direction times desire, capped at
    /// the desire-weighted mean of the speeds asked for, or else at the top speed.
    #[non_exhaustive]
    Weighted {
        /// In units per second. In a scenario file, 10 by default.
        #[serde(default = "default_drive")]
        drive: f32,
    },
    /// Your own: see [`Blend::custom`].
    #[serde(skip)]
    Custom(CustomBlend),
}

/// The function of a [`Blend::Custom`].
#[derive(Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(opaque, Clone))]
pub struct CustomBlend(fn(&BoidView, &[VelocityResult]) -> Vec3);

fn default_drive() -> f32 {
    10.0
}

impl Blend {
    /// The blend of the boids with this profile, unless it is the default one.
    #[inline]
    pub(crate) fn of<'w>(profile: &Profile, world: &'w World) -> Option<&'w Self> {
        world.get(profile.blend_holder?)
    }

    /// The [weighted](Self::Weighted) blend, with its `drive` in units per second.
    pub const fn weighted(drive: f32) -> Self {
        Self::Weighted { drive }
    }

    /// Your own, given the weighted results in the order of their behaviors' names. If it returns
    /// something that is not finite, the boid keeps its velocity.
    pub fn custom(blend: fn(&BoidView, &[VelocityResult]) -> Vec3) -> Self {
        Self::Custom(CustomBlend(blend))
    }

    /// Checks the blend's own settings.
    ///
    /// # Errors
    /// Names the one that is out of range.
    #[inline]
    pub fn validate(&self) -> Result<(), SettingError> {
        match *self {
            Self::Weighted { drive } => check::not_negative("drive", drive),
            Self::Priority | Self::Custom(_) => Ok(()),
        }
    }

    #[inline(never)]
    pub(crate) fn combine(&self, boid: &BoidView, results: &[VelocityResult]) -> Vec3 {
        match *self {
            Self::Priority => Self::by_priority(results, boid.heading(), boid.settings()),
            Self::Weighted { drive } => weighted(results, drive, boid.settings()),
            Self::Custom(CustomBlend(blend)) => {
                let desired = boid.space().flatten(blend(boid, results));
                if desired.length_squared().is_finite() { desired } else { boid.velocity() }
            }
        }
    }

    /// The default blend, for a custom one to build on.
    ///
    /// Each priority takes the sum of its desires from the budget, or what is left if that is less,
    /// and its results share that in proportion. With D the sum of share times direction and L the
    /// budget left over, the unit `heading` turns toward D by `|D| / (|D| + L)` of the angle
    /// between them. The speed is the sum of share times speed, plus L times the cruise speed.
    #[inline]
    pub fn by_priority(results: &[VelocityResult], heading: Vec3, settings: &BoidSettings) -> Vec3 {
        let (heading, cruise_speed) = (heading.into(), settings.cruise_speed().into());
        let load = |&result: &VelocityResult| WideResult::<OneLane>::splat(result);
        by_priority(results, load, heading, cruise_speed, (settings.space(), 1.0.into())).lane(0)
    }
}

/// [`Blend::by_priority`] for the boid in each lane. `load` puts one of the `results` into lanes.
/// `vertical` is 0 for a grounded boid, and 1 for any other.
#[inline(always)]
pub(crate) fn by_priority<L: Lanes, R>(
    results: &[R],
    load: impl Fn(&R) -> WideResult<L>,
    heading: WideVec3<L>,
    cruise_speed: WideFloat<L>,
    (space, vertical): (Space, WideFloat<L>),
) -> WideVec3<L> {
    let (zero, absent) = (WideFloat::zero(), WideFloat::splat(ABSENT));
    let (mut direction, mut speed) = (WideVec3::zero(), zero);
    let (mut direction_budget, mut speed_budget) = (1.0.into(), 1.0.into());
    let mut level = absent;
    for result in results {
        level = load(result).priority.max(level);
    }
    // Each lane goes down through its own priorities. One that has run out asks for nothing.
    while level.cmpgt(absent).any() {
        let (mut directions, mut direction_desires) = (WideVec3::zero(), zero);
        let (mut speeds, mut speed_desires, mut next_level) = (zero, zero, absent);
        for result in results {
            let result = load(result);
            next_level =
                result.priority.cmplt(level).select(result.priority, absent).max(next_level);
            let counts = result.priority.cmpeq(level) & level.cmpgt(absent);
            if !counts.any() {
                continue;
            }
            let desire = result.direction_desire.or_zero_unless(counts);
            directions += result.direction * desire;
            direction_desires += desire;
            let desire = result.speed_desire.or_zero_unless(counts);
            speeds += result.speed * desire;
            speed_desires += desire;
        }
        direction += directions * draw(&mut direction_budget, direction_desires);
        speed += speeds * draw(&mut speed_budget, speed_desires);
        level = next_level;
    }

    // Below this, what remains of wishes that cancel is rounding error, not a direction.
    const NOISE: f32 = 1e-6;
    let (WideVec3 { x, y, z }, in_space) = (direction, space.flatten(Vec3::ONE));
    let direction = WideVec3::new(x * in_space.x, y * in_space.y * vertical, z * in_space.z);
    let (pull, turn) = (direction.length(), Turn::new(heading, direction, space));
    let share = pull / (pull + direction_budget).max(NOISE);
    let share = pull.cmpgt(NOISE * (1.0 - direction_budget)).select(share, zero);
    turn.by(turn.angle() * share) * (speed + speed_budget * cruise_speed)
}

/// Draws `desire` from `budget`, and returns the part of it that could be met.
#[inline(always)]
pub(crate) fn draw<L: Lanes>(budget: &mut WideFloat<L>, desire: WideFloat<L>) -> WideFloat<L> {
    let granted = desire.min(*budget);
    *budget -= granted;
    granted / desire.max(f32::MIN_POSITIVE)
}

fn weighted(results: &[VelocityResult], drive: f32, settings: &BoidSettings) -> Vec3 {
    let (mut sum, mut speeds, mut speed_desire) = (Vec3::ZERO, 0.0, 0.0);
    for result in results {
        sum += result.direction() * result.direction_desire();
        speeds += result.speed() * result.speed_desire();
        speed_desire += result.speed_desire();
    }
    let cap = if speed_desire > 0.0 { speeds / speed_desire } else { settings.max_speed() };
    let (direction, length) = settings.space().flatten(sum).normalize_and_length();
    direction * at_most(length * drive, cap)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Body, Motion, Perception};

    fn cruising_at_four() -> BoidSettings {
        let motion = Motion::default().with_cruise_speed(4.0);
        BoidSettings::plain(&Perception::default(), &motion, &Body::default())
    }

    fn three_wishes() -> [VelocityResult; 3] {
        [
            VelocityResult::toward(Vec3::NEG_X, 0.5).with_speed(2.0, 0.5).with_priority(0),
            VelocityResult::toward(Vec3::X, 0.6).with_priority(2),
            VelocityResult::toward(Vec3::Y, 0.8).with_speed(5.0, 0.3).with_priority(1),
        ]
    }

    #[test]
    fn priorities_draw_on_the_budget_from_high_to_low() {
        let desired = Blend::by_priority(&three_wishes(), Vec3::NEG_Y, &cruising_at_four());
        assert!(desired.distance(Vec3::new(0.83205, 0.55470, 0.0) * 3.3) < 1e-4, "{desired}");
    }

    #[test]
    fn one_priority_shares_in_proportion_even_above_one() {
        let wish = |direction, weight| VelocityResult::toward(direction, 1.0).weighted(weight);
        let desired = Blend::by_priority(
            &[wish(Vec3::X, 3.0), wish(Vec3::Y, 4.0)],
            Vec3::X,
            &cruising_at_four(),
        );
        assert!(desired.distance(Vec3::new(2.4, 3.2, 0.0)) < 1e-4, "{desired}");
    }

    #[test]
    fn a_weak_wish_from_straight_behind_turns_gently() {
        let wish = VelocityResult::toward(Vec3::NEG_X, 0.1);
        let desired = Blend::by_priority(&[wish], Vec3::X, &cruising_at_four());
        let expected = glam::Vec2::from_angle(18_f32.to_radians()).extend(0.0) * 4.0;
        assert!(desired.distance(expected) < 1e-4, "{desired}");
    }

    #[test]
    fn no_wishes_or_wishes_that_cancel_keep_the_heading() {
        let heading = Vec3::new(0.6, 0.8, 0.0);
        let opposed = [Vec3::X, Vec3::NEG_X].map(|way| VelocityResult::toward(way, 1.0));
        for results in [&[][..], &opposed] {
            assert_eq!(Blend::by_priority(results, heading, &cruising_at_four()), heading * 4.0);
        }
    }

    #[test]
    fn the_weighted_blend_sums_and_caps() {
        // The sum is (0.1, 0.8), and the mean speed is (1 + 1.5) / 0.8.
        let (wishes, settings) = (three_wishes(), cruising_at_four());
        let sum = Vec3::new(0.1, 0.8, 0.0);
        assert!(weighted(&wishes, 2.0, &settings).distance(sum * 2.0) < 1e-5);
        assert!(weighted(&wishes, 10.0, &settings).distance(sum.normalize() * 3.125) < 1e-5);
        assert_eq!(weighted(&wishes[1..2], 20.0, &settings), Vec3::X * 6.0);
        assert_eq!(weighted(&[], 10.0, &settings), Vec3::ZERO);
    }
}
