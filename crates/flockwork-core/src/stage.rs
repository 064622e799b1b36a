//! The system sets that a game orders its own systems against.

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::InternedScheduleLabel;

/// The system sets of a tick, which run in this order.
///
/// Put systems that spawn boids or change settings before `Gather`, and those that read the
/// outcome after `Integrate`.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Copies the boids into packed arrays, so that no behavior sees a half-moved world.
    Gather,
    /// Rebuilds the k-d tree or the grid.
    Index,
    /// Casts the rays that behaviors ask for, and answers them. See [`SenseSystems`].
    Sense,
    /// Finds neighbors, runs the rules and blends their results, a block of boids at a time.
    Steer,
    /// Moves each boid within its limits and writes its components.
    Integrate,
}

/// The whole tick: the set that every [`Stage`] is in. Give it a run condition to stop the boids in
/// a menu, say.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickSystems;

impl Stage {
    /// All the stages, in order.
    pub const ALL: &[Self] =
        &[Self::Gather, Self::Index, Self::Sense, Self::Steer, Self::Integrate];

    /// The stage's name, in lower case.
    pub fn name(self) -> &'static str {
        ["gather", "index", "sense", "steer", "integrate"][self as usize]
    }
}

/// The parts of [`Stage::Sense`], which run in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SenseSystems {
    /// Fills the [`RayBuffer`](crate::RayBuffer), and lets the features answer its rays.
    Cast,
    /// For your systems that answer rays, such as from a physics engine.
    Answer,
}

/// The places inside the [`Stage`]s at which the systems of features run, in order.
///
/// Systems in one hook have no order among them, so they must not depend on each other's results.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Hook {
    /// At the start of Gather. Boids and flocks may get or lose components.
    Started,
    /// In Gather, before the settings are resolved.
    Settings,
    /// At the end of Gather. The snapshot has its context and its profiles.
    Gathered,
    /// At the start of Sense. The boids are in slot order.
    BeforeRays,
    /// In Sense, when the behaviors have cast their rays and before a game answers them.
    AfterRays,
    /// At the start of Integrate. A system turns the [desires](crate::snapshot::Snapshot::desire) of the boids that it
    /// [propels](crate::Mover::agility) into their velocities.
    Propel,
    /// In Integrate. A system takes the [`Moves`](crate::moves::Moves) that are its business to where they end.
    Carry,
    /// In Integrate. A system corrects where moves have ended.
    Correct,
    /// In Integrate, when the components are written and before the clock advances.
    Moved,
    /// In Integrate, when all has moved. The mover of a boid that is [grounded](crate::Mover::is_grounded) or
    /// [propelled](crate::Mover::agility) turns its [`Orientation`](crate::Orientation).
    Orient,
    /// At the end of Integrate, when the clock has advanced. Boids may come, go or change their flock.
    Ended,
}

/// The schedule that the plugin ticks in.
#[derive(Resource)]
pub struct TickSchedule(pub InternedScheduleLabel);
