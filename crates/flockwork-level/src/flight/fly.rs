use std::f32::consts::FRAC_PI_3;

use bevy_ecs::prelude::*;
use flockwork_core::{
    Agility, BoidSettings, Defaults, Mover, MoverSettings, MovesBy, SettingError, check, degrees,
    setters,
};
use serde::{Deserialize, Serialize};

/// Makes a boid in 3D fly as a bird does. Put it on a flock, or on a boid to replace the flock's.
///
/// A bird turns by banking, sinks as it banks, trades height for speed, and keeps above its stall speed. When its rules
/// ask for less than half of that speed, as `arrive` does at the end, it flares and flutters to rest, and sits level.
///
/// Defaults derive from the perception range R and the cruise speed c.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Fly::default().with_gravity(9.81), classic_rules()));
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default)]
#[require(MovesBy)]
#[non_exhaustive]
pub struct Fly {
    /// The acceleration g of a fall, in units per second squared. The greater it is, the tighter the turns. 0.7 c²/R by default.
    pub gravity: Option<f32>,
    /// The least speed at which the wings carry, in units per second. 0.6 c by default.
    pub stall_speed: Option<f32>,
    /// The steepest bank, in radians. 60 degrees by default, and at most 85.
    #[serde(with = "degrees")]
    #[cfg_attr(feature = "schema", schemars(with = "degrees::Degrees"))]
    pub max_bank: f32,
    /// The time constant with which it rolls into a bank, in seconds. 0.1 c/g by default.
    pub roll_time: Option<f32>,
    /// The share of the lift lost in a bank that it does not make up for. 1 by default, and with 0 it turns level.
    pub sink: f32,
}

impl Default for Fly {
    fn default() -> Self {
        Self { gravity: None, stall_speed: None, max_bank: FRAC_PI_3, roll_time: None, sink: 1.0 }
    }
}

impl Fly {
    setters! {
        with_gravity => gravity: Some(f32),
        with_stall_speed => stall_speed: Some(f32),
        with_max_bank => max_bank: f32,
        with_roll_time => roll_time: Some(f32),
        with_sink => sink: f32,
    }

    fn airframe(&self, boid: &BoidSettings) -> Result<Airframe, SettingError> {
        check::positive("gravity", self.gravity)?;
        check::positive("stall_speed", self.stall_speed)?;
        check::angle("max_bank", self.max_bank, 85.0001_f32.to_radians())?;
        check::not_negative("roll_time", self.roll_time)?;
        if !(0.0..=1.0).contains(&self.sink) {
            return Err(SettingError::new("sink", "must be from 0 to 1"));
        }
        let cruise = boid.typical_speed();
        let stall = self.stall_speed.unwrap_or(0.6 * cruise);
        if stall >= cruise {
            let problem = format!("must be below the cruise speed, which is {cruise}");
            return Err(SettingError::new("stall_speed", problem));
        }
        let gravity = self.gravity.unwrap_or(0.7 * cruise / boid.crossing_time());
        let (sin, cos) = libm::sincosf(self.max_bank);
        let agility = Agility {
            acceleration: gravity * (sin / cos).min(1.0),
            // The turn is quickest at the least speed at which the steepest bank still carries.
            turn_rate: gravity * (sin / cos) * cos.sqrt() / stall,
            response_time: 0.25 * cruise / gravity,
        };
        Ok(Airframe {
            gravity,
            stall_share: stall / cruise,
            steepest: sin / cos,
            roll_time: self.roll_time.unwrap_or(0.1 * cruise / gravity),
            sink: self.sink,
            agility,
        })
    }
}

impl MoverSettings for Fly {
    type Mover = Airframe;

    fn resolve(&self, boid: &BoidSettings, _: &Defaults) -> Result<Airframe, SettingError> {
        if boid.space().is_planar() {
            return Err(SettingError::new(
                "fly",
                "needs air to bank in, so the space must be `3d`",
            ));
        } else if boid.is_vehicle() {
            let problem = "turns by banking, so `motion.turn_radius` must be 0";
            return Err(SettingError::new("fly", problem));
        }
        self.airframe(boid).map_err(|error| error.inside("fly"))
    }
}

/// A [`Fly`] that is checked, with every default filled in.
#[derive(Clone, Copy, Debug)]
pub struct Airframe {
    /// The acceleration of a fall.
    pub gravity: f32,
    /// The stall speed as a share of the cruise speed, so that it varies with that.
    pub stall_share: f32,
    /// The tangent of the steepest bank.
    pub(super) steepest: f32,
    /// The time constant of a roll, in seconds.
    pub roll_time: f32,
    pub(super) sink: f32,
    agility: Agility,
}

impl Mover for Airframe {
    fn agility(&self) -> Option<Agility> {
        Some(self.agility)
    }

    fn is_grounded(&self) -> bool {
        false
    }

    fn lets_sleep(&self) -> bool {
        true
    }
}
