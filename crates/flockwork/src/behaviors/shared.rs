//! The small steps that several behaviors share.

use flockwork_crowds::Agent;
use flockwork_spatial::{Lanes, OneLane, WideFloat, WideVec3};
use glam::{Vec2, Vec3};

use crate::steering::{BoidView, Hit, Ray, Surroundings, VelocityResult};
use crate::{BoidSettings, Random, SettingError, Space, Targets};

/// The offset to where a pursuer at `speed` meets something that is now at `offset` and keeps its
/// `velocity`. What cannot be caught is led by the time it takes to reach its present place.
#[inline(always)]
pub(super) fn intercept_wide<L: Lanes>(
    offset: WideVec3<L>,
    velocity: WideVec3<L>,
    speed: WideFloat<L>,
) -> WideVec3<L> {
    let closing = -offset.dot(velocity);
    let spare = speed * speed - velocity.length_squared();
    let time = offset.length_squared()
        / (closing + (closing * closing + spare * offset.length_squared()).sqrt());
    let time = (time.cmpge(0.0) & time.is_finite()).select(time, offset.length() / speed);
    time.is_finite().select(offset + velocity * time, offset)
}

/// [`intercept_wide`] for one boid.
#[inline]
pub(super) fn intercept(offset: Vec3, velocity: Vec3, speed: f32) -> Vec3 {
    intercept_wide::<OneLane>(offset.into(), velocity.into(), speed.into()).lane(0)
}

/// A boid as the models of crowds see it.
#[inline(always)]
pub(super) fn agent(boid: &BoidView, around: &Surroundings) -> Agent {
    /// A whim lasts as long as it takes to walk this many radii.
    const RADII_PER_WHIM: f32 = 4.5;
    let settings = boid.settings();
    let ticks = (RADII_PER_WHIM * boid.radius() / (settings.typical_speed() * boid.dt())) as u32;
    let turn =
        boid.tick().wrapping_add(boid.id().0.wrapping_mul(0x9e37_79b9)) as u32 / ticks.max(1);
    let mut random = Random::keyed([boid.seed(), boid.id().0, turn.into()]);
    Agent {
        velocity: around.velocity(),
        desired: around.desired(),
        radius: boid.radius(),
        typical_speed: settings.typical_speed(),
        max_speed: settings.max_speed(),
        dt: boid.dt(),
        whim: Vec2::new(random.signed(), random.signed()),
        handedness: if boid.space() == Space::Xz { -1.0 } else { 1.0 },
    }
}

/// The time between wanting a velocity and having it.
#[inline]
pub(super) fn lag(settings: &BoidSettings) -> f32 {
    settings.response_time() + settings.dt()
}

/// The highest speed from which a boid that now moves at `speed` stops within `distance`.
///
/// The textbook `sqrt(2 a d)` overshoots, as the boid lags behind its wish. So the lag comes off
/// the distance, and a fifth of the braking is kept in reserve.
#[inline]
pub(super) fn braking_speed(distance: f32, speed: f32, settings: &BoidSettings) -> f32 {
    let room = (distance - lag(settings) * speed).max(0.0);
    (room / lag(settings))
        .min((1.6 * settings.max_acceleration() * room).sqrt())
        .min(settings.max_speed())
}

/// The velocity that brings a boid to rest at a point that lies at `offset` and has `velocity`.
#[inline]
pub(super) fn approach(boid: &BoidView, offset: Vec3, velocity: Vec3) -> Vec3 {
    let speed = braking_speed(offset.length(), boid.velocity().distance(velocity), boid.settings());
    velocity + offset.normalize_or_zero() * speed.min(turning_speed(boid, offset, velocity))
}

/// The highest speed at which a boid's turn limit lets it reach a point that lies at `offset` and has
/// `velocity`. Any faster, the point would lie inside its turning circle, and it would orbit. Half of
/// the turn rate is kept in reserve.
#[inline]
pub(super) fn turning_speed(boid: &BoidView, offset: Vec3, velocity: Vec3) -> f32 {
    let rate = boid.settings().max_turn_rate();
    if rate == f32::INFINITY {
        return rate;
    }
    // The limit is on a solid boid's heading. Its course is whatever the crowd makes of it.
    let own =
        if boid.settings().is_solid() { boid.heading() * boid.speed() } else { boid.velocity() };
    let course = (own - velocity).normalize_or(boid.heading());
    let (way, distance) = offset.normalize_and_length();
    let sine = if way.dot(course) > 0.0 { way.cross(course).length() } else { 1.0 };
    0.25 * rate * distance / sine.max(1e-6)
}

/// `heading` made level. One that is straight up or down gets a fixed direction.
#[inline]
pub(super) fn level(heading: Vec3) -> Vec3 {
    heading.with_y(0.0).normalize_or(Vec3::X)
}

/// A wish to run along `force`, at top speed, as strong as the force is long.
#[inline]
pub(super) fn run_along(force: Vec3, settings: &BoidSettings) -> VelocityResult {
    VelocityResult::along(force).with_speed(settings.max_speed(), force.length())
}

/// The distance that a boid covers before it has stopped, or turned through a right angle.
#[inline]
pub(super) fn turning_room(boid: &BoidView) -> f32 {
    let settings = boid.settings();
    let speed = boid.speed().max(settings.cruise_speed());
    speed
        * (lag(settings)
            + (speed / settings.max_acceleration()).max(settings.max_turn_rate().recip()))
}

/// The default length of a ray ahead.
#[inline]
pub(super) fn ray_length(boid: &BoidView) -> f32 {
    boid.radius() + (2.0 * turning_room(boid)).max(boid.range())
}

/// From 0 for a hit at the end of its ray, to 1 for one at the boid's body.
#[inline]
pub(super) fn urgency(boid: &BoidView, ray: &Ray, hit: &Hit) -> f32 {
    ((ray.length() - hit.distance()) / (ray.length() - boid.radius()).max(f32::MIN_POSITIVE))
        .min(1.0)
}

/// The unit vector along a surface that is nearest to the heading. Square on, it is to the left.
#[inline]
pub(super) fn along_surface(boid: &BoidView, normal: Vec3) -> Vec3 {
    let along = boid.heading().reject_from_normalized(normal);
    if along.length_squared() > 1e-6 { along.normalize() } else { boid.space().left_of(-normal) }
}

/// The wish of a behavior that would stop at one of its `targets`, when none is in reach. If none even exists, the
/// boid has nowhere to go, and stands unless another rule asks for a speed.
pub(super) fn idle(boid: &BoidView, targets: &Targets) -> VelocityResult {
    if targets.any_exists(boid) {
        return VelocityResult::NONE;
    }
    VelocityResult::velocity(Vec3::ZERO, 1.0).with_priority(0)
}

pub(super) fn require_stopping(settings: &BoidSettings) -> Result<(), SettingError> {
    if settings.min_speed() > 0.0 {
        return Err(SettingError::new("", "has to stop, so `motion.min_speed` must be 0"));
    }
    Ok(())
}

pub(super) fn require_height(settings: &BoidSettings) -> Result<(), SettingError> {
    if settings.walks() {
        return Err(SettingError::new(
            "",
            "steers up and down, which a boid that has `walk` cannot",
        ));
    } else if settings.space() == Space::Xz {
        return Err(SettingError::new("", "needs a Y axis, which the space `xz` lacks"));
    }
    Ok(())
}
