use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use flockwork_core::checkpoint::{BUILT_IN, Marker};
use flockwork_core::runner::RayKind;
use flockwork_core::{BehaviorList, BehaviorVisitor, ExtendTick, Hook, note_positions};

use crate::avoid::{AvoidGeometry, AvoidGround, AvoidWalls};
use crate::contacts::{
    self, ContactEnded, ContactStarted, Contacts, ReportContacts, SavedContacts,
};
use crate::ground::GroundRays;
use crate::map::Navigation;
use crate::walk::{StoredWalk, Walk};
use crate::{carry, sense};

/// Makes obstacles, walking, contacts and the behaviors with rays take effect.
#[derive(Clone, Copy, Debug, Default)]
pub struct LevelPlugin;

impl Plugin for LevelPlugin {
    fn build(&self, app: &mut App) {
        let announce = (note_positions, contacts::announce).chain().run_if(contacts::any_contacts);
        app.init_resource::<Navigation>()
            .init_resource::<GroundRays>()
            .init_resource::<Contacts>()
            .add_behaviors::<Self>(BUILT_IN)
            .add_mover::<Walk>()
            .add_tick_message::<ContactStarted>()
            .add_tick_message::<ContactEnded>()
            .add_checkpoint_component::<Walk, StoredWalk>(&format!("{BUILT_IN}walk"))
            .add_checkpoint_component::<ReportContacts, Marker<_>>(&format!("{BUILT_IN}contacts"))
            .add_checkpoint_part::<SavedContacts>()
            .add_hook(Hook::Settings, |mut maps: ResMut<Navigation>| maps.begin_tick())
            .add_hook(Hook::BeforeRays, sense::prepare_walkers.run_if(sense::any_mover))
            .add_hook(Hook::Carry, carry::carry)
            .add_hook(Hook::Moved, announce)
            .add_hook(Hook::Orient, carry::orient_walkers.run_if(sense::any_mover));
        #[cfg(feature = "obstacles")]
        app.init_resource::<crate::obstacles::Geometry>()
            .init_resource::<crate::obstacles::Clearances>()
            .add_hook(Hook::Gathered, crate::obstacles::update_geometry)
            .add_hook(Hook::AfterRays, (sense::answer_rays, sense::find_clearances).chain());
    }
}

impl BehaviorList for LevelPlugin {
    fn visit(visitor: &mut impl BehaviorVisitor) {
        visitor.visit::<RayKind<AvoidGeometry>>();
        visitor.visit::<RayKind<AvoidGround>>();
        visitor.visit::<RayKind<AvoidWalls>>();
    }
}
