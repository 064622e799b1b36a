use bevy_ecs::prelude::*;
use flockwork_core::maneuvers::{require_stopping, standing};
use flockwork_core::snapshot::lanes_of;
use flockwork_core::steering::{Behavior, SleepKey};
use flockwork_core::wide::*;
use flockwork_core::{BoidSettings, RuleState, SettingError, Targets, check, setters, sleep_key};
use serde::{Deserialize, Serialize};

use super::arrival::stop_radii;
use super::ends::Ends;
use super::entering::AreaTargets;
use super::state::ArriveState;

/// Goes to the nearest target, brakes in time and stops there, or keeps pace if it moves.
///
/// With d the distance, T the response time plus one tick, a the acceleration limit and
/// `x = max(0, d - T speed)`, it asks for the speed `min(max_speed, sqrt(1.6 a x), x / T)`, or
/// less if its turn limit would make it orbit. A boid that takes up room, and is held up by those that have arrived
/// at its target, has arrived too. It sends one [`Arrived`](super::Arrived) message. While none of its
/// targets exists, the boid stands. The default weight is 1. It cannot be used with a minimum speed.
///
/// ```
/// # use flockwork::prelude::*;
/// # let mut world = bevy_ecs::world::World::new();
/// world.spawn((Boid, Rule::new(Arrive::at(glam::Vec3::X * 20.0))));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Arrive {
    /// Where to go.
    pub target: Targets,
    /// How near counts as there. A hundredth of the perception range by default.
    pub stop_radius: Option<f32>,
    #[serde(skip)]
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    areas: AreaTargets,
}

impl Arrive {
    /// Arrives at `target`.
    pub fn at(target: impl Into<Targets>) -> Self {
        Self { target: target.into(), stop_radius: None, areas: AreaTargets::default() }
    }

    setters! {
        with_stop_radius => stop_radius: Some(f32),
    }
}

impl Behavior for Arrive {
    const NAME: &str = "arrive";
    const SLEEP_KEY: Option<SleepKey<Self>> = Some(sleep_key);
    const IS_BLANK: Option<fn(&ArriveState) -> bool> =
        Some(|state| *state == ArriveState::default());
    type State = ArriveState;

    fn visit_entities(&mut self, visit: &mut dyn FnMut(&mut Entity)) {
        self.target.visit_entities(visit);
    }

    fn prepare(&mut self, world: &World) {
        self.target.locate(world);
        self.areas = AreaTargets::among(&self.target, world);
    }

    fn validate(&self, boid: &BoidSettings) -> Result<(), SettingError> {
        self.target
            .validate("target")
            .and(check::positive("stop_radius", self.stop_radius))
            .and(require_stopping(boid))
    }
}

impl WideBehavior for Arrive {
    const SEES_NEIGHBORS: bool = false;
    type Accumulator<L: Lanes> = ();
    type Other = ();

    #[inline(always)]
    fn finalize<L: Lanes>(
        &self,
        boids: &WideView<L>,
        states: &mut [ArriveState],
        (): (),
    ) -> WideResult<L> {
        let target = self.target.nearest_to_all(boids);
        let stop_radius = stop_radii(self.stop_radius, boids);
        let ends = Ends { offset: target.offset, velocity: target.velocity, stop_radius };
        let wish = WideResult::velocity(
            ends.pursue(boids, (target.is_seen, &self.areas), states),
            target.strength,
        );
        let lost = boids.lanes() & !target.is_seen;
        if !lost.any() {
            return wish;
        }
        let stand = self.give_up(boids.singly(), lost.to_bits(), states);
        let idle =
            WideBool::from_bits(stand).select(WideResult::splat(standing()), WideResult::none());
        lost.select(idle, wish)
    }
}

impl Arrive {
    /// Resets the `states` of the `lost` lanes, and returns those of them for which no target even exists.
    #[inline(never)]
    fn give_up(&self, boids: Boids, lost: u32, states: &mut [ArriveState]) -> u32 {
        lanes_of(lost).for_each(|lane| states[lane] = ArriveState::default());
        let without = lanes_of(lost).filter(|&lane| !self.target.any_exists(&boids.view(lane)));
        without.fold(0, |lanes, lane| lanes | 1 << lane)
    }
}

pub(crate) fn arrival_of_arriver(world: &World, boid: Entity) -> Option<&ArriveState> {
    world.get::<RuleState<Arrive>>(boid)?.iter().next()
}
