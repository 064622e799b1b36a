use flockwork_core::steering::{Behavior, BoidView, SimpleBehavior, VelocityResult};
use serde::{Deserialize, Serialize};

/// A result that a system of yours sets, such as the next step on a navmesh. It is blended like any
/// other, and stands until you change it.
///
/// ```
/// # use bevy_ecs::prelude::*;
/// # use flockwork::{steering::VelocityResult, prelude::*};
/// fn go_home(mut boids: Query<(&Position, &mut Rule<Manual>)>) {
///     for (position, mut rule) in &mut boids {
///         rule.behavior.result = VelocityResult::toward(-position.0, 0.5);
///     }
/// }
/// # bevy_ecs::system::assert_is_system(go_home);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Manual {
    /// No opinion by default.
    pub result: VelocityResult,
}

impl Manual {
    /// Starts with `result`.
    pub fn new(result: VelocityResult) -> Self {
        Self { result }
    }
}

impl Behavior for Manual {
    const NAME: &str = "manual";
    type State = ();
}

impl SimpleBehavior for Manual {
    #[inline]
    fn steer(&self, _: &BoidView, (): &mut ()) -> VelocityResult {
        self.result
    }
}
