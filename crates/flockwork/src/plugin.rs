//! Wiring the tick into an app.

use std::time::Duration;

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_time::Time;

use crate::fault::{self, Faults};
use crate::steering::rule::number_attached_rules;
use crate::steering::{NeighborBehavior, RayBehavior, SimpleBehavior};
use crate::targets::move_travelers;
use crate::tick::steer::{self, Jobs};
use crate::tick::{self, Snapshot, gather, index, integrate, sense};
use crate::transform::{
    self, Pacing, any_transform, finish_tick, interpolates, link_newcomers, place_obstacles,
    read_driven, read_leading, write_transforms,
};
use crate::{
    Clock, Fault, RayBuffer, SenseSystems, Stage, TickStats, TickSystems, WorldSettings, behaviors,
    boid,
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
            .init_resource::<Jobs>()
            .init_resource::<Faults>()
            .init_resource::<RayBuffer>()
            .add_message::<Fault>()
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
                        link_newcomers.run_if(any_transform),
                        (number_attached_rules, boid::control::recover, move_travelers).chain(),
                        (read_driven, read_leading, place_obstacles).chain().run_if(any_transform),
                        gather::gather,
                    )
                        .chain()
                        .in_set(Stage::Gather),
                    index::rebuild.in_set(Stage::Index),
                    sense::cast_rays.in_set(SenseSystems::Cast),
                    steer::steer.in_set(Stage::Steer),
                    (
                        integrate::integrate,
                        behaviors::announce_arrivals,
                        tick::advance,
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
        app.init_resource::<crate::Geometry>().init_resource::<sense::Clearances>().add_systems(
            self.schedule,
            (
                crate::obstacles::update_geometry.after(gather::gather).in_set(Stage::Gather),
                sense::survey.after(sense::cast_rays).in_set(SenseSystems::Cast),
            ),
        );
        boid::number_waiting_boids(app.world_mut());
        behaviors::register(app);
        transform::register(app, self.schedule);
        #[cfg(feature = "reflect")]
        crate::reflect::register(app);
    }
}

#[derive(Resource)]
struct TickSchedule(InternedScheduleLabel);

/// Runs the plugin's schedule once, as a tick of length `dt`, in an app that has no frame loop.
/// Does nothing in a world without the plugin.
pub fn step(world: &mut World, dt: Duration) {
    let Some(&TickSchedule(schedule)) = world.get_resource() else { return };
    world.resource_mut::<Time>().advance_by(dt);
    let is_fixed = std::mem::take(&mut world.resource_mut::<Pacing>().is_fixed);
    world.run_schedule(schedule);
    world.resource_mut::<Pacing>().is_fixed = is_fixed;
    // What a frame would do. Without it, the records of arrivals and removals grow forever.
    world.resource_mut::<Messages<behaviors::Arrived>>().update();
    world.clear_trackers();
    world.check_change_ticks();
}

/// Registers your own behaviors. Registering one twice is harmless, and so is registering it before
/// the plugin is added.
pub trait AddBehavior: sealed::Sealed {
    /// Makes `Rule<B>` take effect.
    fn add_neighbor_behavior<B: NeighborBehavior>(&mut self) -> &mut Self;

    /// Makes `Rule<B>` take effect.
    fn add_ray_behavior<B: RayBehavior>(&mut self) -> &mut Self;

    /// Makes `Rule<B>` take effect.
    fn add_simple_behavior<B: SimpleBehavior>(&mut self) -> &mut Self;
}

impl AddBehavior for App {
    fn add_neighbor_behavior<B: NeighborBehavior>(&mut self) -> &mut Self {
        steer::register::<steer::Neighborly<B>>(self.world_mut());
        self
    }

    fn add_ray_behavior<B: RayBehavior>(&mut self) -> &mut Self {
        steer::register::<steer::Feeling<B>>(self.world_mut());
        self
    }

    fn add_simple_behavior<B: SimpleBehavior>(&mut self) -> &mut Self {
        steer::register::<steer::Simple<B>>(self.world_mut());
        self
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for bevy_app::App {}
}
