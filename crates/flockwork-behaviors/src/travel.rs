use flockwork_core::steering::Behavior;
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, SettingError, check};
use glam::Vec3;
use serde::{Deserialize, Serialize};

/// Goes one way, at the cruise speed. The desire is 1, and so is the default weight.
///
/// ```
/// # use flockwork::{behaviors::Travel, prelude::*};
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Flock::default(), Rule::new(Travel::along(glam::Vec3::X))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Travel {
    /// The way to go. Its length does not matter.
    #[cfg_attr(feature = "schema", schemars(with = "[f32; 3]"))]
    pub direction: Vec3,
}

impl Travel {
    /// Travels along `direction`.
    pub fn along(direction: Vec3) -> Self {
        Self { direction }
    }
}

impl Behavior for Travel {
    const NAME: &str = "travel";
    type State = ();

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        check::vector("direction", self.direction)?;
        if boid.space().flatten(self.direction).length() < check::SMALLEST {
            return Err(SettingError::new("direction", "must point somewhere within the space"));
        }
        Ok(())
    }
}

impl WideBehavior for Travel {
    const SEES_NEIGHBORS: bool = false;
    type Accumulator<L: Lanes> = ();
    type Other = ();

    #[inline(always)]
    fn finalize<L: Lanes>(&self, boids: &WideView<L>, _: &mut [()], (): ()) -> WideResult<L> {
        WideResult::toward(boids.flatten(self.direction.into()), 1.0)
    }
}
