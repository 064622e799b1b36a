use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};

/// The room that a boid takes up. Put it on a flock, or on a boid to replace the flock's.
#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[serde(default)]
#[non_exhaustive]
pub struct Body {
    /// In world units. By default a twentieth of the perception range, unless a rule brings [another](crate::Defaults).
    pub radius: Option<f32>,
    /// Keeps the body from overlapping other solid boids, as a constraint after each move rather
    /// than a force. False by default.
    pub solid: bool,
}

impl Body {
    pub(crate) const DEFAULT: Self = Self { radius: None, solid: false };

    /// A body of this radius.
    pub fn new(radius: f32) -> Self {
        Self { radius: Some(radius), solid: false }
    }

    setters! {
        with_solid => solid: bool,
    }
}
