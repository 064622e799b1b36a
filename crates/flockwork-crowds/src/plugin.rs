use bevy_app::{App, Plugin};
use flockwork_core::checkpoint::BUILT_IN;
use flockwork_core::runner::{SimpleKind, TeamKind, WideKind};
use flockwork_core::{BehaviorList, BehaviorVisitor, ExtendTick, Hook};

use crate::constraints::{self, ConstraintKind, Orca, Pedestrian, Resting};
use crate::errands::{self, Arrivals, Arrive, Arrived, Navigate, Unreachable};
use crate::formation::Formation;
use crate::solids;
use crate::surround::Surround;

/// Makes solid bodies and the behaviors of this crate take effect. Add it after the
/// [`LevelPlugin`](flockwork_level::LevelPlugin).
#[derive(Clone, Copy, Debug, Default)]
pub struct CrowdsPlugin;

impl Plugin for CrowdsPlugin {
    fn build(&self, app: &mut App) {
        let mut arrivals = app.world_mut().get_resource_or_init::<Arrivals>();
        arrivals.add(errands::arrival_of_navigator);
        arrivals.add(errands::arrival_of_arriver);
        app.init_resource::<Resting>()
            .add_behaviors::<Self>(BUILT_IN)
            .add_tick_message::<Arrived>()
            .add_tick_message::<Unreachable>()
            .add_hook(Hook::Gathered, constraints::forget_resting)
            .add_hook(Hook::Correct, solids::part)
            .add_hook(Hook::Moved, errands::announce);
    }
}

impl BehaviorList for CrowdsPlugin {
    fn visit(visitor: &mut impl BehaviorVisitor) {
        visitor.visit::<WideKind<Arrive>>();
        visitor.visit::<SimpleKind<Navigate>>();
        visitor.visit::<WideKind<Surround>>();
        visitor.visit::<TeamKind<Formation>>();
        visitor.visit::<ConstraintKind<Orca>>();
        visitor.visit::<ConstraintKind<Pedestrian>>();
    }
}
