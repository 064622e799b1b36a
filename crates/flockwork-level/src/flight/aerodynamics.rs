//! One tick of flight, with one bird in each lane.
//!
//! On its wings a bird is the point mass of Hildenbrandt, Carere and Hemelrijk (2010): it rolls toward the side that it
//! wants to go to, and its tilted lift turns it. Too slow for that, it flutters, and can go any way.
//!
//! A level turn at the bank β and the speed v has the rate g tan β / v, and the boid's `Orientation` shows that bank.

use flockwork_core::math::Turn;
use flockwork_core::{BoidSettings, Space};
use flockwork_spatial::{Lanes, WideFloat, WideVec3};
use glam::Vec3;

use super::fly::Airframe;

/// A wish for less than this share of the stall speed is one to land.
const LANDING: f32 = 0.5;
/// A bird that stays on its wings aims for at least this many times its stall speed, which leaves it lift to turn with.
const MARGIN: f32 = 1.15;
/// It makes up for lost speed in this many times the time in which gravity takes its cruise speed. With the default stall
/// speed it can then keep up a climb of about 40 degrees.
const THRUST_TIME: f32 = 0.6;
/// It spreads its wings to brake once it wants less than this share of its speed.
const BRAKING: f32 = 0.8;
/// Wings right themselves from a climb or a dive with this share of gravity, and drop the nose in a stall with as much.
const STABILITY: f32 = 0.5;
/// It pulls up, pushes over, brakes and flutters with this many times the acceleration that behaviors plan with.
const RESERVE: f32 = 2.0;
/// Fluttering, it turns its body by this many radians in the time in which gravity takes its cruise speed.
const PIVOT: f32 = 6.0;

/// The measures of a bird.
#[derive(Clone, Copy)]
pub(super) struct Build<L: Lanes> {
    gravity: WideFloat<L>,
    steepest: WideFloat<L>,
    roll_time: WideFloat<L>,
    sink: WideFloat<L>,
    stall_speed: WideFloat<L>,
    min_speed: WideFloat<L>,
    cruise_speed: WideFloat<L>,
    max_speed: WideFloat<L>,
    strength: WideFloat<L>,
    turn_rate: WideFloat<L>,
    /// The response time and one tick, so that no length of a tick makes it overshoot.
    lag: WideFloat<L>,
    /// The factor on the speed of those in the bird's area.
    pub pace: WideFloat<L>,
}

/// The numbers of a [`Build`] for one bird.
pub(super) type Measures = [[f32; 4]; 3];

#[inline(always)]
pub(super) fn measures(frame: &Airframe, boid: &BoidSettings, pace: f32) -> Measures {
    let (cruise, lag) = (boid.typical_speed(), boid.response_time() + boid.dt());
    [
        [frame.gravity, frame.steepest, frame.roll_time, frame.sink],
        [frame.stall_share * cruise, boid.min_speed(), cruise, boid.max_speed()],
        [RESERVE * boid.max_acceleration(), boid.max_turn_rate(), lag, pace],
    ]
}

impl<L: Lanes> Build<L> {
    #[inline(always)]
    pub fn load(all: &[Measures]) -> Self {
        let [gravity, steepest, roll_time, sink] = WideFloat::four_from_fn(|lane| all[lane][0]);
        let [stall_speed, min_speed, cruise_speed, max_speed] =
            WideFloat::four_from_fn(|lane| all[lane][1]);
        let [strength, turn_rate, lag, pace] = WideFloat::four_from_fn(|lane| all[lane][2]);
        Self {
            gravity,
            steepest,
            roll_time,
            sink,
            stall_speed,
            min_speed,
            cruise_speed,
            max_speed,
            strength,
            turn_rate,
            lag,
            pace,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bird<L: Lanes> {
    pub velocity: WideVec3<L>,
    pub heading: WideVec3<L>,
    /// The tangent of the bank, which is positive to the left.
    pub bank: WideFloat<L>,
    /// From 0 to 1.
    pub flare: WideFloat<L>,
}

impl<L: Lanes> Bird<L> {
    /// The bird after `dt` seconds in which it tries for the `desired` velocity.
    #[inline(always)]
    pub fn pursue(self, desired: WideVec3<L>, build: &Build<L>, dt: f32) -> Self {
        let (speed, wish) = (self.velocity.length(), desired.length().max(build.min_speed));
        let aim = desired.normalize_or(self.heading);
        let roll = WideFloat::splat(dt) / (build.roll_time + dt);
        let soaring = self.soar(speed, (aim, wish), build, (dt, roll));
        let flutters =
            speed.cmplt(0.999 * build.stall_speed) | wish.cmplt(LANDING * build.stall_speed);
        if !flutters.any() {
            return soaring;
        }
        let fluttering = self.flutter(speed, aim * wish, build, (dt, roll));
        Self {
            velocity: flutters.select(fluttering.velocity, soaring.velocity),
            heading: flutters.select(fluttering.heading, soaring.heading),
            bank: flutters.select(fluttering.bank, soaring.bank),
            flare: flutters.select(fluttering.flare, soaring.flare),
        }
    }

    /// `roll` is the share of the way to the wanted bank that it gets in this tick.
    #[inline(always)]
    fn soar(
        self,
        speed: WideFloat<L>,
        (aim, wish): (WideVec3<L>, WideFloat<L>),
        build: &Build<L>,
        (dt, roll): (f32, WideFloat<L>),
    ) -> Self {
        let (ahead, gravity) = (self.velocity * speed.recip(), build.gravity);
        let left = WideVec3::new(ahead.z, WideFloat::zero(), -ahead.x).normalize_or(Vec3::X);
        let up = ahead.cross(left);

        let target = wish.max(MARGIN * build.stall_speed);
        let thrust = (target - speed) / (THRUST_TIME * build.cruise_speed / gravity + dt)
            + (target - BRAKING * speed).min(0.0) / build.lag;
        let thrust = thrust.clamp(-build.strength, build.strength);
        let free = speed + (thrust - gravity * ahead.y) * dt;
        let least = build.stall_speed.max(build.min_speed.min(speed));
        let next_speed = free.min(build.max_speed.max(speed - build.strength * dt)).max(least);

        // It turns around in a level curve, and never in a loop.
        let (aside, aim_level) = (aim.dot(left), (aim.x * aim.x + aim.z * aim.z).sqrt());
        let is_behind = (aim.x * ahead.x + aim.z * ahead.z).cmplt(0.0);
        let aside = is_behind.select(aim_level.copysign(aside + 0.0), aside);
        let (gain, steepest) =
            (speed / build.lag, build.steepest.min(speed * build.turn_rate / gravity));
        let wanted = (aside * gain / gravity).clamp(-steepest, steepest);
        let bank = settled(self.bank + (wanted - self.bank) * roll);

        // The lift grows with the square of the speed, and just bears the weight at the stall speed.
        let upright = (1.0 + bank * bank).sqrt().recip();
        let most_lift = (speed / build.stall_speed) * (speed / build.stall_speed) * upright;
        let pull = (aim.y * up.y - aim_level * ahead.y) * gain - STABILITY * gravity * ahead.y;
        let pull = pull.clamp(-build.strength, build.strength);
        let pull = free.cmplt(least).select(pull.min(-STABILITY * gravity * ahead.y), pull);
        let rise =
            (pull - build.sink * gravity * (1.0 - upright)).min(gravity * (most_lift - up.y));
        let swerve = gravity * bank * most_lift.min(1.0);

        let heading = (self.velocity + (left * swerve + up * rise) * dt).normalize_or(self.heading);
        Self {
            velocity: heading * next_speed,
            heading,
            bank,
            flare: settled(self.flare * (1.0 - roll)),
        }
    }

    #[inline(always)]
    fn flutter(
        self,
        speed: WideFloat<L>,
        desired: WideVec3<L>,
        build: &Build<L>,
        (dt, roll): (f32, WideFloat<L>),
    ) -> Self {
        let change = (desired - self.velocity) * (WideFloat::splat(dt) / build.lag);
        let velocity = self.velocity + change * (build.strength * dt / change.length()).min(1.0);
        let next_speed = velocity.length();
        let has_stopped = desired.is_zero() & next_speed.cmplt(1e-3 * build.cruise_speed);

        // The slower it is, the more level its body. Where it hardly moves sideways, it faces as it did.
        let level = WideVec3 { y: WideFloat::zero(), ..self.heading }.normalize_or(Vec3::X);
        let pitch = (next_speed / build.stall_speed).min(1.0);
        let course = WideVec3 { y: velocity.y * pitch * pitch, ..velocity };
        let sideways = (velocity.x * velocity.x + velocity.z * velocity.z).sqrt();
        let aim = sideways.cmpgt(0.05 * build.cruise_speed).select(course, level);
        let turn = Turn::new(self.heading, aim, Space::Xyz);
        let most = PIVOT * dt * build.gravity / build.cruise_speed;
        let heading = turn.by(turn.angle().min(most)).normalize();

        let braking = ((speed - next_speed) / (build.gravity * dt)).clamp(0.0, 1.0);
        Self {
            velocity: has_stopped.select(WideVec3::zero(), velocity),
            heading: has_stopped.select(level, heading),
            bank: settled(self.bank * (1.0 - roll)).or_zero_unless(!has_stopped),
            flare: settled(self.flare + (braking - self.flare) * roll).or_zero_unless(!has_stopped),
        }
    }
}

/// What only ever nears zero would end among the denormal numbers, which are slow.
#[inline(always)]
fn settled<L: Lanes>(value: WideFloat<L>) -> WideFloat<L> {
    value.or_zero_unless(value.abs().cmpgt(1e-9))
}
