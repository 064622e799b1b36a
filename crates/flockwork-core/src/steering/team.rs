use std::hash::Hash;

use bevy_ecs::world::World;

use super::{Behavior, BoidState, BoidView, VelocityResult};
use crate::BoidSettings;

/// A behavior that decides something for all its boids together, before each is steered. The boids whose
/// behaviors have equal keys are one *team*, whichever flocks they are in.
pub trait TeamBehavior: Behavior {
    /// What tells one team from another.
    type Key: Eq + Hash;
    /// What each member is told, and remembers in its state.
    type Role: Copy + Default + Send + Sync;
    /// What holds for the whole team in one tick.
    type Orders: Send + Sync;

    /// The team of a boid with these settings. With `()` for a key, all are one team.
    fn key(&self, boid: &BoidSettings) -> Self::Key;

    /// The role that a boid had in the last tick.
    fn role_in(state: &Self::State) -> Self::Role;

    /// Changes the roles of the `members`, which are in slot order. Without orders, they have no opinion.
    fn muster(&self, members: &mut [Member<Self::Role>], world: &World) -> Option<Self::Orders>;

    /// The wish of one member. It has to store its `role` in its `state`.
    fn steer(
        &self,
        boid: &BoidView,
        orders: &Self::Orders,
        role: Self::Role,
        state: &mut Self::State,
    ) -> VelocityResult;
}

/// One boid of a team.
pub struct Member<'a, R> {
    /// The boid.
    pub boid: &'a BoidState,
    /// Its settings.
    pub settings: &'a BoidSettings,
    /// Its role, which is at first that of the last tick.
    pub role: R,
}
