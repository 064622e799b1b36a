//! Keeping each scenario in step with its root, its file and the clock.

use std::sync::Arc;

use bevy_asset::Assets;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use flockwork::{BoidId, Clock, NextBoidId, Unsteered};
use flockwork_loader::front_end::{HostedScenario, Scope};
use flockwork_loader::{Behaviors, Error, Scenario};

use crate::asset::{ScenarioAsset, message};
use crate::root::{ScenarioInstance, ScenarioReady, ScenarioRoot};

/// They are kept apart from their entities, so that observers of what they spawn can see those whole.
#[derive(Resource)]
pub(crate) struct Scenarios {
    behaviors: Behaviors,
    /// In the order in which they began.
    all: Vec<Entry>,
}

struct Entry {
    entity: Entity,
    /// The root and the version of its file that were last tried, with success or not.
    tried: (ScenarioRoot, Arc<Scenario>),
    run: Option<Run>,
}

struct Run {
    scenario: HostedScenario,
    /// The clock's time when it began.
    start: f64,
    /// The clock when it last played its events.
    clock: Clock,
    /// An event on an entity that the game has despawned may fail in every tick, and is logged only once.
    has_failed: bool,
}

impl Scenarios {
    pub fn new(behaviors: Behaviors) -> Self {
        Self { behaviors, all: Vec::new() }
    }

    /// Sets up or reloads the scenario of `entity`. Returns whether it has been set up just now.
    fn update(
        &mut self,
        entity: Entity,
        tried: (ScenarioRoot, Arc<Scenario>),
        world: &mut World,
    ) -> Result<bool, Error> {
        let is_alone = self.all.iter().all(|entry| entry.run.is_none());
        let (scenario, hosting) = (tried.1.clone(), tried.0.hosting.clone());
        let place = self.all.iter().position(|entry| entry.entity == entity).unwrap_or_else(|| {
            self.all.push(Entry { entity, tried: tried.clone(), run: None });
            self.all.len() - 1
        });
        let entry = &mut self.all[place];
        entry.tried = tried;
        let is_new = entry.run.is_none();
        let run = match &mut entry.run {
            Some(run) => {
                run.clock = *world.resource();
                run.scenario.reload(&scenario, hosting, run.clock.time() - run.start, world)?;
                run
            }
            None => {
                let counters = (*world.resource::<Clock>(), *world.resource::<NextBoidId>());
                if is_alone && hosting.scope != Scope::Flocks {
                    start_afresh(world);
                }
                let scenario = HostedScenario::new(&scenario, &self.behaviors, hosting, world)
                    .inspect_err(|_| {
                        world.insert_resource(counters.0);
                        world.insert_resource(counters.1);
                    })?;
                let clock: Clock = *world.resource();
                entry.run.insert(Run {
                    scenario,
                    start: entry.tried.0.start.unwrap_or(clock.time()),
                    clock,
                    has_failed: false,
                })
            }
        };
        let setup = run.scenario.setup();
        setup.notes(world).iter().for_each(|note| log::warn!("{}: {note}", scenario.name()));
        if let Ok(mut root) = world.get_entity_mut(entity) {
            root.insert(ScenarioInstance {
                names: setup.names.clone(),
                timing: setup.timing,
                start: run.start,
            });
        }
        Ok(is_new)
    }
}

/// Resets the clock and the ids, as far as no boid depends on them. Ticks have gone by while the file loaded.
fn start_afresh(world: &mut World) {
    let mut boids = world.query_filtered::<(&BoidId, Has<Unsteered>), Allow<Disabled>>();
    if boids.iter(world).all(|(_, is_unsteered)| is_unsteered) {
        let next = boids.iter(world).map(|(id, _)| id.0.saturating_add(1)).max().unwrap_or(0);
        world.insert_resource(Clock::default());
        world.insert_resource(NextBoidId(next));
    }
}

/// Sets up the scenarios that have loaded, and reloads those whose file or root has changed.
pub(crate) fn follow_files(world: &mut World, roots: &mut QueryState<(Entity, &ScenarioRoot)>) {
    remove_orphans(world);
    let (assets, scenarios) =
        (world.resource::<Assets<ScenarioAsset>>(), world.resource::<Scenarios>());
    let changed = Vec::from_iter(roots.iter(world).filter_map(|(entity, root)| {
        let ScenarioAsset(scenario) = assets.get(&root.handle)?;
        let is_tried = |it: &Entry| {
            it.entity == entity && it.tried.0 == *root && Arc::ptr_eq(&it.tried.1, scenario)
        };
        (!scenarios.all.iter().any(is_tried)).then(|| (entity, (root.clone(), scenario.clone())))
    }));
    for (entity, tried) in changed {
        match world.resource_scope(|world, mut scenarios: Mut<Scenarios>| {
            scenarios.update(entity, tried, world)
        }) {
            Ok(true) => world.trigger(ScenarioReady { entity }),
            Ok(false) => {}
            Err(error) => log::error!("{}", message(&error)),
        }
        world.flush();
    }
}

/// Takes away the scenarios whose root is gone, or has another handle now.
pub(crate) fn remove_orphans(world: &mut World) {
    world.try_resource_scope(|world, mut scenarios: Mut<Scenarios>| {
        scenarios.all.retain(|Entry { entity, tried, run }| {
            let stays = world
                .get::<ScenarioRoot>(*entity)
                .is_some_and(|root| root.handle == tried.0.handle);
            if let Some(run) = run.as_ref().filter(|_| !stays) {
                run.scenario.remove(world);
                world
                    .get_entity_mut(*entity)
                    .into_iter()
                    .for_each(|mut root| _ = root.remove::<ScenarioInstance>());
            }
            stays
        });
    });
}

/// Before a tick, a clock that has changed has been restored from a checkpoint.
pub(crate) fn follow_jumps(world: &mut World) {
    keep_up(world, HostedScenario::jump_to);
}

pub(crate) fn play_events(world: &mut World) {
    keep_up(world, HostedScenario::play_until);
}

fn keep_up(
    world: &mut World,
    method: fn(&mut HostedScenario, f64, &mut World) -> Result<(), Error>,
) {
    let clock: Clock = *world.resource();
    world.resource_scope(|world, mut scenarios: Mut<Scenarios>| {
        for run in scenarios.all.iter_mut().filter_map(|entry| entry.run.as_mut()) {
            if std::mem::replace(&mut run.clock, clock) != clock
                && let Err(error) = method(&mut run.scenario, clock.time() - run.start, world)
                && !std::mem::replace(&mut run.has_failed, true)
            {
                log::error!("{}", message(&error));
            }
        }
    });
}
