use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

use super::{SettingError, check, degrees};

/// How a boid can move. Put it on a flock, or on a boid to replace the flock's.
///
/// Speeds are in units per second. Defaults derive from the perception range R and the cruise
/// speed c, so a flock looks the same at any scale. A boid whose rule is a whole model, such as
/// Vicsek's, has by default no response time, and no limit on acceleration or speed.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[non_exhaustive]
pub struct Motion {
    /// The speed kept when no rule asks for another. By default two thirds of `max_speed` if that
    /// is given, otherwise R per second or what a rule [brings](crate::Defaults), and never below `min_speed`.
    pub cruise_speed: Option<f32>,
    /// 0 by default. Above 0, the boid cannot stop and has to fly a curve to turn around.
    pub min_speed: f32,
    /// 1.5 c by default.
    pub max_speed: Option<f32>,
    /// In units per second squared, or infinite for no limit. 6 c²/R by default.
    pub max_acceleration: Option<f32>,
    /// In radians per second. Infinite by default, which is no limit.
    #[serde(with = "degrees")]
    #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
    pub max_turn_rate: f32,
    /// Above 0, the boid is a vehicle: it moves only along its heading, and drives no circle with a smaller radius than
    /// this. 0 by default.
    ///
    /// A wall or another body may shove a vehicle sideways, and the edge of a world that bounces mirrors its heading.
    pub turn_radius: f32,
    /// How fast a vehicle backs up. A third of c by default, and with 0 it does not.
    pub reverse_speed: Option<f32>,
    /// The time constant, in seconds, with which the velocity approaches the desired one. 0 is at
    /// once. 0.1 R/c by default.
    pub response_time: Option<f32>,
    /// How the speed is kept between `min_speed` and `max_speed`. Hard by default.
    pub speed_limit: SpeedLimit,
    /// How far the [`Orientation`](crate::Orientation) leans into turns. 1 by default; 0 is level.
    pub banking: f32,
}

impl Motion {
    pub(crate) const DEFAULT: Self = Self {
        cruise_speed: None,
        min_speed: 0.0,
        max_speed: None,
        max_acceleration: None,
        max_turn_rate: f32::INFINITY,
        turn_radius: 0.0,
        reverse_speed: None,
        response_time: None,
        speed_limit: SpeedLimit::Hard,
        banking: 1.0,
    };

    setters! {
        with_cruise_speed => cruise_speed: Some(f32),
        with_min_speed => min_speed: f32,
        with_max_speed => max_speed: Some(f32),
        with_max_acceleration => max_acceleration: Some(f32),
        with_max_turn_rate => max_turn_rate: f32,
        with_turn_radius => turn_radius: f32,
        with_reverse_speed => reverse_speed: Some(f32),
        with_response_time => response_time: Some(f32),
        with_speed_limit => speed_limit: SpeedLimit,
        with_banking => banking: f32,
    }

    #[inline(always)]
    pub(super) fn validate(&self) -> Result<(), SettingError> {
        check::not_negative("cruise_speed", self.cruise_speed)?;
        check::not_negative("min_speed", self.min_speed)?;
        check::not_negative("max_speed", self.max_speed)?;
        check::limit("max_acceleration", self.max_acceleration)?;
        check::limit("max_turn_rate", self.max_turn_rate.to_degrees())?;
        check::not_negative("turn_radius", self.turn_radius)?;
        check::not_negative("reverse_speed", self.reverse_speed)?;
        check::not_negative("response_time", self.response_time)?;
        check::not_negative("banking", self.banking)?;
        if let Some(cruise) = self.cruise_speed {
            check::not_below("cruise_speed", cruise, "min_speed", self.min_speed)?;
        }
        match (self.max_speed, self.cruise_speed) {
            (Some(max), Some(cruise)) => check::not_below("max_speed", max, "cruise_speed", cruise),
            (Some(max), None) => check::not_below("max_speed", max, "min_speed", self.min_speed),
            (None, _) => Ok(()),
        }
    }
}

impl Default for Motion {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// What happens to a speed outside the band from `min_speed` to `max_speed`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SpeedLimit {
    /// It is clamped at once.
    #[default]
    Hard,
    /// It eases back with the response time, so a push can carry a boid past its top speed.
    Soft,
}
