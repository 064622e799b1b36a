use bevy_ecs::prelude::*;
use flockwork_core::{BoidId, Random};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Fliers beat up to this share faster or slower than each other, or all that glide together would go on in step.
const TEMPO: f32 = 0.1;

/// How a boid moves, for choosing and playing its animations. Put it on each boid that needs it, and the tick keeps it up
/// to date. It never affects steering.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use flockwork::prelude::*;
/// # World::new().spawn((Boid, Gait::default().with_stride(1.4)));
/// fn flap(birds: Query<&Gait>) {
///     for gait in &birds {
///         let wing_angle = (gait.phase * std::f32::consts::TAU).sin();
///     }
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(default)]
pub struct Gait {
    /// In units per second.
    pub speed: f32,
    /// In radians per second, and positive to the left.
    pub turn_rate: f32,
    /// How fast the speed grows, in units per second squared.
    pub acceleration: f32,
    /// Whether it stands on something: a walker unless it falls or leaps, a boid in a plane always, and any other while it rests.
    pub is_grounded: bool,
    /// How far it is through a cycle of its legs or wings, from 0 to 1. It starts at a place that follows from the boid's id.
    ///
    /// On the ground it advances with the distance, and in the air with the effort. A flier that sinks ends its beat, and
    /// glides at 0.
    pub phase: f32,
    /// The distance that one cycle covers, which for a flier holds in level flight at its cruise speed. Six radii by default.
    pub stride: Option<f32>,
    /// The heading after the last tick, or zero before the first.
    pub(super) heading: Vec3,
    /// The factor on a flier's beat.
    pub(super) tempo: f32,
}

impl Gait {
    flockwork_core::setters! {
        with_stride => stride: Some(f32),
    }

    /// The gait with which the boid that has this `id` starts in a world with this `seed`. The tick does that by itself.
    #[must_use]
    pub fn started(self, seed: u64, id: BoidId) -> Self {
        let mut random = Random::keyed([seed, id.0, u64::from_le_bytes(*b"the gait")]);
        Self { phase: random.unit(), tempo: 1.0 + TEMPO * (2.0 * random.unit() - 1.0), ..self }
    }
}
