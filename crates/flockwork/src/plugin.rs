//! Wiring the tick into an app.

use std::time::Duration;

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::Time;

use crate::checkpoint::Kinds;
use crate::contacts::{self, ContactEnded, ContactStarted, Contacts};
use crate::fault::{self, Faults};
use crate::finder::{self, HasFinder};
use crate::formula::FormulaKind;
use crate::navigation::Navigation;
use crate::runner::{
    self, BehaviorKind, ConstraintKind, NeighborKind, RayKind, Runners, SimpleKind, TeamKind,
    WideKind,
};
use crate::snapshot::Snapshot;
use crate::steering::rule::{number_attached_rules, report_unregistered};
use crate::steering::{Constraint, NeighborBehavior, RayBehavior, SimpleBehavior};
use crate::targets::move_travelers;
use crate::tick::{gather, index, integrate, sense, steer};
use crate::transform::{
    self, TickTiming, any_transform, finish_tick, interpolates, place_obstacles, read_driven,
    read_leading, sync_newcomers, write_transforms,
};
use crate::wide::WideBehavior;
use crate::{
    Clock, Fault, RayBuffer, SenseSystems, Stage, TickStats, TickSystems, WorldSettings, behaviors,
    boid, clock,
};

/// Runs the flocking tick, with every built-in behavior registered.
///
/// ```
/// # use bevy_app::{App, Update};
/// # use flockwork::prelude::*;
/// let flat = WorldSettings::default().with_space(Space::Xy).with_seed(7);
/// App::new().add_plugins(FlockworkPlugin::new(flat).in_schedule(Update));
/// ```
#[derive(Clone, Debug)]
pub struct FlockworkPlugin {
    settings: WorldSettings,
    schedule: InternedScheduleLabel,
}

impl FlockworkPlugin {
    /// Starts from `settings`, which become a resource that can change on any tick.
    pub fn new(settings: WorldSettings) -> Self {
        Self { settings, schedule: FixedUpdate.intern() }
    }

    /// Ticks in `schedule` instead of `FixedUpdate`. A tick lasts as long as [`Time`]'s delta, so
    /// only a fixed schedule gives repeatable results.
    #[must_use]
    pub fn in_schedule(mut self, schedule: impl ScheduleLabel) -> Self {
        self.schedule = schedule.intern();
        self
    }
}

impl Default for FlockworkPlugin {
    fn default() -> Self {
        Self::new(WorldSettings::default())
    }
}

impl Plugin for FlockworkPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.settings.clone())
            .insert_resource(TickSchedule(self.schedule))
            .init_resource::<Time>()
            .init_resource::<Clock>()
            .init_resource::<TickStats>()
            .init_resource::<Snapshot>()
            .init_resource::<Runners>()
            .init_resource::<runner::RuleDefaults>()
            .init_resource::<Faults>()
            .init_resource::<RayBuffer>()
            .init_resource::<Navigation>()
            .init_resource::<Contacts>()
            .add_message::<Fault>()
            .add_message::<ContactStarted>()
            .add_message::<ContactEnded>()
            .configure_sets(
                self.schedule,
                (SenseSystems::Cast, SenseSystems::Answer).chain().in_set(Stage::Sense),
            )
            .configure_sets(
                self.schedule,
                (Stage::Gather, Stage::Index, Stage::Sense, Stage::Steer, Stage::Integrate)
                    .chain()
                    .in_set(TickSystems)
                    .run_if(|time: Res<Time>| !time.delta().is_zero()),
            )
            .add_systems(
                self.schedule,
                (
                    (
                        sync_newcomers::<()>.run_if(any_transform),
                        (
                            report_unregistered,
                            number_attached_rules,
                            boid::control::recover,
                            move_travelers,
                        )
                            .chain(),
                        (read_driven, read_leading::<()>, place_obstacles)
                            .chain()
                            .run_if(any_transform),
                        runner::find_defaults,
                        gather::gather,
                    )
                        .chain()
                        .in_set(Stage::Gather),
                    (index::rebuild, behaviors::begin_navigation).chain().in_set(Stage::Index),
                    sense::cast_rays.in_set(SenseSystems::Cast),
                    steer::steer.in_set(Stage::Steer),
                    (
                        integrate::integrate,
                        finder::note_positions
                            .run_if(resource_exists::<HasFinder>.or_else(contacts::any_contacts)),
                        contacts::announce.run_if(contacts::any_contacts),
                        behaviors::announce,
                        clock::advance,
                        move_travelers,
                        finish_tick.run_if(any_transform),
                        integrate::orient,
                        (write_transforms::<Without<ChildOf>>, write_transforms::<With<ChildOf>>)
                            .chain()
                            .run_if(any_transform.and_then(not(interpolates))),
                        fault::announce,
                    )
                        .chain()
                        .in_set(Stage::Integrate),
                ),
            );
        #[cfg(feature = "obstacles")]
        app.init_resource::<crate::Geometry>()
            .init_resource::<crate::obstacles::Clearances>()
            .add_systems(
                self.schedule,
                (
                    crate::obstacles::update_geometry.after(gather::gather).in_set(Stage::Gather),
                    sense::find_clearances.after(sense::cast_rays).in_set(SenseSystems::Cast),
                ),
            );
        // A query that is made before the first tick may ask for it.
        app.world_mut().register_component::<crate::Individual>();
        boid::number_waiting_boids(app.world_mut());
        add_built_in_behaviors(app);
        transform::register(app, self.schedule);
        #[cfg(feature = "reflect")]
        crate::reflect::register(app);
    }
}

fn add_built_in_behaviors(app: &mut App) {
    macro_rules! add {
        (wide $behavior:ident) => {
            app.add_wide_behavior::<behaviors::$behavior>()
        };
        (ray $behavior:ident) => {
            app.add_ray_behavior::<behaviors::$behavior>()
        };
        (constraint $behavior:ident) => {
            app.add_constraint::<behaviors::$behavior>()
        };
        (team $behavior:ident) => {
            register::<TeamKind<behaviors::$behavior>>(app.world_mut())
        };
        (simple $behavior:ident) => {
            app.add_simple_behavior::<behaviors::$behavior>()
        };
    }
    crate::__built_in_behaviors!(add);
    app.add_simple_behavior::<behaviors::Manual>();
    register::<FormulaKind>(app.world_mut());
    app.init_resource::<behaviors::ArrivalReader>();
    app.add_message::<behaviors::Arrived>().add_message::<behaviors::Unreachable>();
}

/// The schedule that the plugin ticks in.
#[derive(Resource)]
pub struct TickSchedule(pub InternedScheduleLabel);

/// Runs the plugin's schedule once, as a tick of length `dt`, in an app that has no frame loop.
/// Does nothing in a world without the plugin.
pub fn step(world: &mut World, dt: Duration) {
    let Some(&TickSchedule(schedule)) = world.get_resource() else { return };
    world.resource_mut::<Time>().advance_by(dt);
    let is_fixed = std::mem::take(&mut world.resource_mut::<TickTiming>().is_fixed);
    world.run_schedule(schedule);
    world.resource_mut::<TickTiming>().is_fixed = is_fixed;
    // A frame would do this. Without it, the records of arrivals and removals grow forever.
    world.resource_mut::<Messages<behaviors::Arrived>>().update();
    world.resource_mut::<Messages<behaviors::Unreachable>>().update();
    world.resource_mut::<Messages<ContactStarted>>().update();
    world.resource_mut::<Messages<ContactEnded>>().update();
    world.clear_trackers();
    world.check_change_ticks();
}

/// Registers your own behaviors. Registering one twice is harmless, and so is registering it before
/// the plugin is added.
pub trait AddBehavior: sealed::Sealed {
    /// Makes `Rule<B>` take effect.
    fn add_neighbor_behavior<B: NeighborBehavior>(&mut self) -> &mut Self;

    /// Makes `Rule<B>` take effect.
    fn add_wide_behavior<B: WideBehavior>(&mut self) -> &mut Self;

    /// Makes `Rule<B>` take effect.
    fn add_ray_behavior<B: RayBehavior>(&mut self) -> &mut Self;

    /// Makes `Rule<B>` take effect.
    fn add_simple_behavior<B: SimpleBehavior>(&mut self) -> &mut Self;

    /// Makes `Rule<B>` take effect.
    fn add_constraint<B: Constraint>(&mut self) -> &mut Self;
}

impl AddBehavior for App {
    fn add_neighbor_behavior<B: NeighborBehavior>(&mut self) -> &mut Self {
        register::<NeighborKind<B>>(self.world_mut());
        self
    }

    fn add_wide_behavior<B: WideBehavior>(&mut self) -> &mut Self {
        register::<WideKind<B>>(self.world_mut());
        self
    }

    fn add_ray_behavior<B: RayBehavior>(&mut self) -> &mut Self {
        register::<RayKind<B>>(self.world_mut());
        self
    }

    fn add_simple_behavior<B: SimpleBehavior>(&mut self) -> &mut Self {
        register::<SimpleKind<B>>(self.world_mut());
        self
    }

    fn add_constraint<B: Constraint>(&mut self) -> &mut Self {
        register::<ConstraintKind<B>>(self.world_mut());
        self
    }
}

fn register<K: BehaviorKind>(world: &mut World) {
    if runner::register::<K>(world) {
        world.get_resource_or_init::<Kinds>().register::<K::Behavior>();
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_app::App {}
}
