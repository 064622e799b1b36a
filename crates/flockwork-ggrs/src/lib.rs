//! Rolls Flockwork's boids back under `bevy_ggrs`.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_ggrs::prelude::*;
//! use flockwork::prelude::*;
//! use flockwork_ggrs::FlockworkGgrsPlugin;
//!
//! App::new()
//!     .add_plugins((DefaultPlugins, GgrsPlugin::<GgrsConfig<u8>>::default()))
//!     .add_plugins((FlockworkPlugin::default().in_schedule(GgrsSchedule), FlockworkGgrsPlugin::default()))
//!     .run();
//! ```

use std::collections::HashMap;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleLabel;
use bevy_ggrs::{
    AdvanceWorld, AdvanceWorldSystems, ChecksumPart, GgrsSchedule, GgrsSnapshots, LoadWorld,
    LoadWorldSystems, RollbackFrameCount, RollbackId, SaveWorld, SaveWorldSystems,
};
use flockwork::{Boid, BoidId, Checkpoint, InFlock, TickSchedule, place_newcomers, state_hash};

/// Takes a [`Checkpoint`] whenever GGRS saves a frame, restores it when GGRS loads that frame, and adds the
/// [`state_hash`] to the checksum.
///
/// So none of Flockwork's components on a boid has to be registered for rollback. A boid needs `Rollback` only
/// if you roll back components of your own on it. What a checkpoint does not hold is yours to register, if the
/// game changes it: the settings of a flock, an `Obstacle`, and the `Transform` of one that has no `Velocity`.
///
/// # Panics
/// When it is added, unless a `FlockworkPlugin` that ticks in `GgrsSchedule` has been added before it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FlockworkGgrsPlugin {}

struct Frame {
    checkpoint: Checkpoint,
    /// The boids that GGRS spawns again by itself, as bare entities.
    tracked: Vec<(RollbackId, BoidId, Option<InFlock>)>,
}

/// There is no frame for a world of which no checkpoint could be taken.
type Frames = GgrsSnapshots<FlockworkGgrsPlugin, Option<Frame>>;

#[derive(Component)]
struct BoidChecksum;

impl Plugin for FlockworkGgrsPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            app.world()
                .get_resource::<TickSchedule>()
                .is_some_and(|it| it.0 == GgrsSchedule.intern()),
            "add `FlockworkPlugin::default().in_schedule(GgrsSchedule)` before `FlockworkGgrsPlugin`",
        );
        let saving = (Frames::sync_depth, Frames::discard_old_snapshots, save).chain();
        app.init_resource::<Frames>()
            // `PostUpdate` does this too, but not after a frame that is run again.
            .add_systems(AdvanceWorld, place_newcomers.in_set(AdvanceWorldSystems::Last))
            .add_systems(
                SaveWorld,
                (
                    add_checksum.in_set(SaveWorldSystems::Checksum),
                    saving.in_set(SaveWorldSystems::Snapshot),
                ),
            )
            .add_systems(
                LoadWorld,
                (
                    revive.after(LoadWorldSystems::EntityFlush).before(LoadWorldSystems::Data),
                    load.after(LoadWorldSystems::Mapping),
                ),
            );
    }
}

fn add_checksum(world: &mut World, parts: &mut QueryState<Entity, With<BoidChecksum>>) {
    let entity = parts.iter(world).next().unwrap_or_else(|| world.spawn(BoidChecksum).id());
    let part = ChecksumPart(state_hash(world).into());
    world.entity_mut(entity).insert(part);
}

fn save(
    world: &mut World,
    boids: &mut QueryState<(&RollbackId, &BoidId, Option<&InFlock>)>,
) -> Result {
    let tracked =
        boids.iter(world).map(|(&rollback, &id, flock)| (rollback, id, flock.copied())).collect();
    let (frame, outcome) = match Checkpoint::of(world) {
        Ok(checkpoint) => (Some(Frame { checkpoint, tracked }), Ok(())),
        Err(error) => (None, Err(error.into())),
    };
    let number = world.resource::<RollbackFrameCount>().0;
    world.resource_mut::<Frames>().push(number, frame);
    outcome
}

/// Gives the bare entities their ids, by which the checkpoint knows them. What the game's observers add to such a
/// boid, GGRS then overwrites with what it has saved.
fn revive(
    (frames, number): (Res<Frames>, Res<RollbackFrameCount>),
    bare: Query<(&RollbackId, Entity), Without<Boid>>,
    mut commands: Commands,
) {
    let bare: HashMap<_, _> = bare.iter().collect();
    for (rollback, id, flock) in
        frames.peek(number.0).into_iter().flatten().flat_map(|frame| &frame.tracked)
    {
        match (bare.get(rollback), flock) {
            (Some(&boid), Some(flock)) => _ = commands.entity(boid).insert((Boid, *id, *flock)),
            (Some(&boid), None) => _ = commands.entity(boid).insert((Boid, *id)),
            (None, _) => {}
        }
    }
}

fn load(world: &mut World) -> Result {
    world.resource_scope(|world, mut frames: Mut<Frames>| {
        if let Some(frame) = frames.rollback(world.resource::<RollbackFrameCount>().0).get() {
            frame.checkpoint.restore(world)?;
        }
        Ok(())
    })
}
