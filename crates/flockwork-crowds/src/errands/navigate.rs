use bevy_ecs::prelude::*;
use flockwork_core::maneuvers::require_stopping;
use flockwork_core::steering::{Behavior, SleepKey};
use flockwork_core::{BoidSettings, RuleState, SettingError, Targets, check, setters, sleep_key};
use serde::{Deserialize, Serialize};

use super::entering::AreaTargets;
use super::navigate_state::NavigateState;
use super::state::ArriveState;

/// Walks or flies around the solid obstacles to the target that is nearest by that way, and stops there.
///
/// It goes at the cruise speed, straight where the target is in sight, and follows as obstacles and
/// targets move. It ends as [`Arrive`](super::Arrive) does, with one [`Arrived`](super::Arrived)
/// message. If there is no way, it sends one [`Unreachable`](super::Unreachable) message, and goes as
/// near as it can. While none of its targets exists, the boid stands. The default weight is 1. It cannot be used with a
/// minimum speed.
///
/// It does not work over MPI, since a rank knows only its own part of the crowd.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// let player = world.spawn(Position(glam::Vec3::ZERO)).id();
/// world.spawn((Flock::default(), Rule::new(Navigate::to(player))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Navigate {
    /// Where to go. A flock with a journey has none of its own.
    #[serde(default)]
    pub target: Targets,
    /// How near counts as there. A hundredth of the perception range by default.
    pub stop_radius: Option<f32>,
    /// How much dearer a jam makes the ground, so that a crowd spreads over its ways. 1 by default, and
    /// 0 switches it off.
    #[serde(default = "default_crowding")]
    pub crowding: f32,
    /// The width of the map's tiles near walls, in world units. Wider tiles are fewer and see jams less sharply, but
    /// miss no gap. 16 bodies by default. In the air, the finest cubes are a sixteenth of it.
    pub cell: Option<f32>,
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(super) areas: AreaTargets,
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(super) is_directed: bool,
}

fn default_crowding() -> f32 {
    1.0
}

impl Navigate {
    /// Navigates to `target`.
    pub fn to(target: impl Into<Targets>) -> Self {
        let (target, crowding) = (target.into(), default_crowding());
        Self {
            target,
            stop_radius: None,
            crowding,
            cell: None,
            areas: AreaTargets::default(),
            is_directed: false,
        }
    }

    /// The same settings, with which each boid goes where its [`Directions`](super::Directions) say, among these `targets`.
    #[must_use]
    pub fn directed(self, targets: Targets) -> Self {
        Self { target: targets, is_directed: true, ..self }
    }

    /// Whether it is [`directed`](Self::directed).
    pub fn is_directed(&self) -> bool {
        self.is_directed
    }

    /// Whether there is no area whose borders all boids have to watch for in each tick.
    pub(super) fn lets_coast(&self) -> bool {
        !self.areas.any_speed
    }

    setters! {
        with_stop_radius => stop_radius: Some(f32),
        with_crowding => crowding: f32,
        with_cell => cell: Some(f32),
    }
}

impl Behavior for Navigate {
    const NAME: &str = "navigate";
    const SLEEP_KEY: Option<SleepKey<Self>> = Some(sleep_key);
    const SEES_ALL: bool = true;
    type State = NavigateState;

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
    }

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
        self.areas = AreaTargets::among(&self.target, world);
    }

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        if !self.is_directed {
            require_stopping(boid)?;
        }
        self.target.validate("target")?;
        check::positive("stop_radius", self.stop_radius)
            .and(check::not_negative("crowding", self.crowding))
            .and(check::positive("cell", self.cell))
    }
}

pub(crate) fn arrival_of_navigator(world: &World, boid: Entity) -> Option<&ArriveState> {
    Some(&world.get::<RuleState<Navigate>>(boid)?.iter().next()?.arrival)
}

/// Whether any boid has a state of [`Navigate`].
pub(crate) fn any_navigator(world: &World) -> bool {
    let state = world.component_id::<RuleState<Navigate>>();
    let archetypes = state.and_then(|state| world.archetypes().component_index().get(&state));
    archetypes.is_some_and(|all| all.keys().any(|&id| !world.archetypes()[id].is_empty()))
}
