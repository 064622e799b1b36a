use std::any::Any;
use std::sync::Arc;

use super::defaults::RADII_PER_RANGE;
use super::{
    Agility, Body, Defaults, Individual, Motion, Mover, Perception, SettingError, Space,
    SpeedLimit, Vary, check,
};

/// One boid's settings for one tick, checked and with every default filled in.
#[derive(Clone, Debug)]
// A varied flock has thousands of these, so all that most ticks read lies in the first cache line.
#[repr(C, align(64))]
pub struct BoidSettings {
    dt: f32,
    radius: f32,
    cruise_speed: f32,
    typical_speed: f32,
    min_speed: f32,
    max_speed: f32,
    max_acceleration: f32,
    max_turn_rate: f32,
    turn_radius: f32,
    response_time: f32,
    /// The speed that the motion keeps the boid to. That is `max_speed`, unless its rules are [direct](Defaults::direct).
    pub(crate) speed_cap: f32,
    /// The share of the gap to the desired velocity that one tick closes.
    pub(crate) response: f32,
    unvaried_speed: f32,
    space: Space,
    is_solid: bool,
    is_carried: bool,
    is_propelled: bool,
    is_grounded: bool,
    /// How the speed is kept within its limits.
    pub speed_limit: SpeedLimit,
    /// Whether these are the settings of a boid that has to give way.
    pub(crate) is_hurried: bool,
    /// Whether its speed may lie outside its limits for as long as it takes to brake or to gain speed.
    pub(crate) is_easing: bool,
    /// Whether its flock has [`HeedsDetail`](crate::HeedsDetail).
    pub heeds_detail: bool,
    /// Whether the boid has a constraint. That is known from the stage Steer on.
    pub is_constrained: bool,
    /// Whether the boid has a cruise speed of its own, and that is 0.
    pub stands: bool,
    /// Whether `max_acceleration` is only the default.
    has_default_acceleration: bool,
    /// The same for `response_time`.
    has_default_response: bool,
    reverse_speed: f32,
    banking: f32,
    /// See [`Individual::right_of_way`].
    pub right_of_way: Option<f32>,
    mover: Option<Arc<dyn Mover>>,
    perception: Perception,
}

/// `1 - e^-x`. Every boid with settings of its own needs it on every tick, nearly always of a small `x`.
#[inline]
fn share_closed(x: f32) -> f32 {
    const TERMS: [f32; 8] = [40_320.0, -5040.0, 720.0, -120.0, 24.0, -6.0, 2.0, -1.0];
    if x > 0.5 {
        return -libm::expm1f(-x);
    }
    -TERMS.iter().fold(0.0, |sum, factorial| (sum + factorial.recip()) * x)
}

macro_rules! getters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[inline]
        pub fn $field(&self) -> $type {
            self.$field
        }
    )*};
}

impl BoidSettings {
    /// Resolves the components of a boid and the `defaults` of its rules, for a tick of `dt` seconds in `space`.
    ///
    /// # Errors
    /// Names the first setting that is out of range or contradicts another.
    #[inline(always)]
    pub fn new(
        perception: &Perception,
        motion: &Motion,
        body: &Body,
        defaults: &Defaults,
        space: Space,
        dt: f32,
    ) -> Result<Self, SettingError> {
        perception.validate(space).map_err(|error| error.inside("perception"))?;
        motion.validate().map_err(|error| error.inside("motion"))?;
        check::positive("radius", body.radius)?;

        let range = perception.range;
        let unhurried =
            motion.max_speed.map_or(defaults.cruise_speed.unwrap_or(range), |max| max / 1.5);
        let cruise_speed = motion.cruise_speed.unwrap_or(unhurried.max(motion.min_speed));
        let speeds = [cruise_speed, unhurried];
        let typical_speed =
            speeds.into_iter().find(|&speed| speed >= check::SMALLEST).unwrap_or(range);
        let crossing_time = range / typical_speed;
        let max_speed = motion.max_speed.unwrap_or(1.5 * typical_speed);
        let (response_time, max_acceleration, speed_cap) = match defaults.direct {
            true => (0.0, f32::INFINITY, check::LARGEST),
            false => (0.1 * crossing_time, 6.0 * typical_speed / crossing_time, max_speed),
        };
        let response_time = motion.response_time.unwrap_or(response_time);
        Ok(Self {
            perception: perception.clone(),
            space,
            dt,
            radius: body.radius.or(defaults.radius).unwrap_or(range / RADII_PER_RANGE),
            is_solid: body.solid,
            cruise_speed,
            typical_speed,
            unvaried_speed: typical_speed,
            min_speed: motion.min_speed,
            max_speed,
            speed_cap: motion.max_speed.unwrap_or(speed_cap),
            max_acceleration: motion.max_acceleration.unwrap_or(max_acceleration),
            max_turn_rate: motion.max_turn_rate,
            turn_radius: motion.turn_radius,
            reverse_speed: match motion.min_speed > 0.0 {
                true => 0.0,
                false => motion.reverse_speed.unwrap_or(typical_speed / 3.0).min(max_speed),
            },
            response_time,
            banking: motion.banking,
            response: if response_time > 0.0 { share_closed(dt / response_time) } else { 1.0 },
            speed_limit: motion.speed_limit,
            has_default_acceleration: motion.max_acceleration.is_none(),
            has_default_response: motion.response_time.is_none(),
            is_hurried: false,
            heeds_detail: false,
            is_easing: false,
            is_constrained: false,
            stands: false,
            right_of_way: None,
            mover: None,
            is_carried: false,
            is_propelled: false,
            is_grounded: false,
        })
    }

    /// Those of a boid in a plane that has these valid settings and no rules.
    pub(crate) fn plain(perception: &Perception, motion: &Motion, body: &Body) -> Self {
        Self::new(perception, motion, body, &Defaults::NONE, Space::Xy, 0.02)
            .expect("the settings are valid")
    }

    pub(super) fn move_by(&mut self, mover: Arc<dyn Mover>) {
        if mover.is_grounded() {
            (self.space, self.banking, self.is_grounded) = (Space::Xz, 0.0, true);
        }
        if let Some(agility) = mover.agility() {
            self.plan_with(agility);
        }
        (self.mover, self.is_carried) = (Some(mover), !self.is_propelled);
    }

    fn plan_with(&mut self, Agility { acceleration, turn_rate, response_time }: Agility) {
        self.is_propelled = true;
        self.max_turn_rate = self.max_turn_rate.min(turn_rate);
        if self.has_default_acceleration {
            self.max_acceleration = acceleration;
        }
        if self.has_default_response {
            self.response_time = response_time;
            self.response = share_closed(self.dt / response_time);
        }
    }

    /// The mover that carries the boid, if one does.
    #[inline]
    pub fn mover(&self) -> Option<&dyn Mover> {
        if self.is_carried { self.mover.as_deref() } else { None }
    }

    /// The mover that carries or propels the boid, if that is an `M`.
    #[inline]
    pub fn mover_as<M: Mover>(&self) -> Option<&M> {
        (self.is_carried | self.is_propelled).then_some(())?;
        (self.mover.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Whether a mover [propels](Mover::agility) the boid.
    #[inline]
    pub fn is_propelled(&self) -> bool {
        self.is_propelled
    }

    /// Whether the boid's mover [sets its height](Mover::is_grounded).
    #[inline]
    pub fn is_grounded(&self) -> bool {
        self.is_grounded
    }

    /// Whether other bodies stop the boid dead and do not only repel it, since it is solid or has a constraint. That is known
    /// from the stage Steer on.
    #[inline(always)]
    pub fn is_hard(&self) -> bool {
        self.is_constrained || self.is_solid
    }

    /// Whether the boid has a [turn radius](Motion::turn_radius), and so moves only along its heading.
    #[inline(always)]
    pub fn is_vehicle(&self) -> bool {
        self.turn_radius > 0.0
    }

    /// The same settings, for a boid that has to give way. If it lagged, the safe velocity would not be safe.
    pub(crate) fn hurried(&self) -> Self {
        let effort = if self.has_default_acceleration { 4.0 } else { 1.0 };
        Self {
            response: 1.0,
            max_acceleration: effort * self.max_acceleration,
            is_hurried: true,
            ..self.clone()
        }
    }

    /// Checks that a boid with these settings can have a constraint.
    ///
    /// # Errors
    /// If it is steered in three dimensions.
    pub fn require_plane(&self) -> Result<(), SettingError> {
        let problem = "works in a plane or on the ground only, so the space must be `xy` or `xz`, or the boids must `walk`";
        if self.space.is_planar() { Ok(()) } else { Err(SettingError::new("", problem)) }
    }

    fn scale_speeds(&mut self, speed: f32) {
        (self.cruise_speed, self.typical_speed) =
            (self.cruise_speed * speed, self.typical_speed * speed);
        (self.min_speed, self.max_speed) = (self.min_speed * speed, self.max_speed * speed);
        self.speed_cap *= speed;
        self.reverse_speed *= speed;
    }

    /// Makes those of a flock those of one of its variants.
    pub(crate) fn vary(&mut self, vary: &Vary, variant: usize) {
        let (factor, radius) = vary.variant_of(variant, self.typical_speed, self.radius);
        self.scale_speeds(factor);
        self.radius = radius;
        // A speed that is drawn holds even if the flock's cruise speed is 0.
        if vary.cruise_speed.as_number().is_none() {
            self.cruise_speed = self.typical_speed;
        }
    }

    /// Makes them those of a boid that is [`Easing`](crate::Easing).
    pub(crate) fn ease(&mut self) {
        (self.is_easing, self.speed_limit) = (true, SpeedLimit::Soft);
    }

    /// Takes over what a boid has of its `own`.
    pub(crate) fn adopt(&mut self, own: &Individual) -> Result<(), SettingError> {
        own.validate()?;
        if let Some(speed) = own.cruise_speed {
            // A boid that has no speed of its own to cruise at keeps the limits, and can still be pushed.
            self.stands = speed < check::SMALLEST;
            if !self.stands {
                self.scale_speeds(speed / self.typical_speed);
            }
            self.cruise_speed = speed;
        }
        self.radius = own.radius.unwrap_or(self.radius);
        self.right_of_way = own.right_of_way;
        Ok(())
    }

    /// Who counts as a neighbor, unless a rule says otherwise.
    #[inline]
    pub fn perception(&self) -> &Perception {
        &self.perception
    }

    /// The seconds it takes to cross the perception range at the typical speed.
    #[inline]
    pub fn crossing_time(&self) -> f32 {
        self.perception.range / self.typical_speed
    }

    getters! {
        /// The space that the boid is steered in. For a grounded boid, that is the plane `xz`.
        space: Space,
        /// The length of the tick, in seconds.
        dt: f32,
        /// See [`Body::radius`].
        radius: f32,
        /// See [`Body::solid`].
        is_solid: bool,
        /// See [`Motion::cruise_speed`].
        cruise_speed: f32,
        /// A speed to derive defaults from, never 0: the cruise speed, or its default if it is 0.
        typical_speed: f32,
        /// The typical speed before a [`Vary`] or an [`Individual`] changes it.
        unvaried_speed: f32,
        /// See [`Motion::min_speed`].
        min_speed: f32,
        /// See [`Motion::max_speed`].
        max_speed: f32,
        /// See [`Motion::max_acceleration`].
        max_acceleration: f32,
        /// See [`Motion::max_turn_rate`].
        max_turn_rate: f32,
        /// See [`Motion::turn_radius`].
        turn_radius: f32,
        /// See [`Motion::reverse_speed`]. It is 0 for a boid that has a minimum speed.
        reverse_speed: f32,
        /// See [`Motion::response_time`].
        response_time: f32,
        /// See [`Motion::banking`].
        banking: f32,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_series_agrees_with_the_standard_library() {
        for x in (1..2000).map(|step| 1.01_f32.powi(step - 1800)) {
            let expected = -(-f64::from(x)).exp_m1();
            assert!((f64::from(super::share_closed(x)) / expected - 1.0).abs() < 2e-7, "{x}");
        }
    }
}
