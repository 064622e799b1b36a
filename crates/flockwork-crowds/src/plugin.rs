use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use flockwork_core::checkpoint::{BUILT_IN, Marker};
use flockwork_core::runner::{TeamKind, WideKind};
use flockwork_core::{BehaviorList, BehaviorVisitor, ExtendTick, Hook, RuleState};

use crate::constraints::{ConstraintKind, Orca, Pedestrian, Together};
use crate::errands::{
    self, Arrivals, Arrive, Arrived, Coasts, Leader, Navigate, NavigateKind, Roll, Unreachable,
};
use crate::formation::Formation;
use crate::hold::{self, Halted, Hold};
use crate::solids;
use crate::surround::{self, Surround};
use crate::traffic::{self, Claims, Roles, Standing};

/// Makes solid bodies and the behaviors of this crate take effect. Add it after the
/// [`LevelPlugin`](flockwork_level::LevelPlugin).
#[derive(Clone, Copy, Debug, Default)]
pub struct CrowdsPlugin;

impl Plugin for CrowdsPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut()
            .register_component_hooks::<RuleState<Navigate>>()
            .on_remove(errands::forget_coast);
        // They read nothing that the level works out in the same place.
        let prepare = (errands::note_coasts, solids::measure).ambiguous_with(Hook::AfterRays);
        // Of the snapshot it reads only the context, which stays as it is.
        let note_progress = errands::note_progress.ambiguous_with(Hook::Moved);
        app.init_resource::<Leader>()
            .init_resource::<Coasts>()
            .init_resource::<solids::Touches>()
            .insert_resource(Arrivals([errands::arrival_of_navigator, errands::arrival_of_arriver]))
            .init_resource::<Claims>()
            .init_resource::<Roles>()
            .init_resource::<Halted>()
            .add_checkpoint_component::<Hold, Marker<_>>(&format!("{BUILT_IN}hold"))
            .add_behaviors::<Self>(BUILT_IN)
            .add_tick_message::<Arrived>()
            .add_tick_message::<Unreachable>()
            .add_hook(Hook::Gathered, (traffic::forget_roles, hold::note_halted, surround::lead))
            .add_hook(Hook::AfterRays, prepare)
            .add_lookout(solids::lookout)
            .add_review(hold::halt)
            .add_review(|world| traffic::give_way(world, ranking))
            .add_hook(Hook::Correct, solids::part)
            .add_hook(Hook::Moved, (note_progress, errands::announce).chain());
    }
}

fn ranking(world: &World) -> traffic::Ranking<'_> {
    let (roll, leader) = (Roll::of(world), world.resource::<Leader>());
    Box::new(move |boid| {
        let mut precedence = roll.call(boid).0;
        if precedence.standing != Standing::Fixed && leader.leads(boid) {
            precedence.standing = Standing::Idle;
        }
        precedence
    })
}

impl BehaviorList for CrowdsPlugin {
    fn visit(visitor: &mut impl BehaviorVisitor) {
        visitor.visit::<WideKind<Arrive>>();
        visitor.visit::<NavigateKind>();
        visitor.visit::<WideKind<Surround>>();
        visitor.visit::<TeamKind<Formation>>();
        visitor.visit::<ConstraintKind<Orca, Together>>();
        visitor.visit::<ConstraintKind<Pedestrian, Together>>();
    }
}
