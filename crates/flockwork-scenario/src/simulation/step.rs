//! Running one tick, with the events and the measurements around it.

use std::time::Duration;

use bevy_ecs::prelude::*;
use flockwork::{Boid, BoidId, Fault, FaultKind, Gait, Heading, Orientation, TickStats};
use flockwork_loader::Error;

use super::Simulation;
use crate::expect::Expectation;
use crate::trips::Trip;

impl Simulation {
    /// Runs one tick, and then the events that are due when it ends.
    ///
    /// # Errors
    /// If the tick had to leave out a boid or a rule, which would make the results misleading, or
    /// an event could not be carried out, or the boids [have multiplied too far](Self::has_too_many_births).
    pub fn step(&mut self) -> Result<(), Error> {
        self.check_births()?;
        self.measure_expectations(Expectation::is_due_on_leaving);
        self.advance(self.dt())?;
        self.play_events_and_measure().map_err(|error| error.while_running(self.tick()))
    }

    pub(super) fn check_births(&mut self) -> Result<(), Error> {
        self.births.check(&self.setup.flocks, self.app.world_mut())
    }

    /// Whether the last step was refused, since births would have gone past the limits. The run can still be saved.
    pub fn has_too_many_births(&self) -> bool {
        self.births.are_too_many
    }

    /// The steps of journeys that the last tick has ended, in the order of the boids' ids.
    pub fn last_trips(&self) -> Vec<Trip> {
        self.trips
            .clone()
            .read(self.world().resource())
            .map(|it| Trip::of(it, self.world()))
            .collect()
    }

    pub(super) fn advance(&mut self, dt: Duration) -> Result<(), Error> {
        let tick = self.tick();
        let world = self.app.world_mut();
        self.trips.clear(world.resource());
        if self.has_orientations {
            let space = self.setup.space;
            give_to_newcomers(world, |heading| Orientation::level(heading.0, space));
        }
        if self.has_gaits {
            give_to_newcomers(world, |_| Gait::default());
        }
        let team = &self.team;
        let own = self.boids.query(world).count();
        self.crossings.count(world, &self.setup, |world| team.step(world, &self.setup.flocks, dt));
        // The tick's statistics also count the halo's copies, which have no neighbors. So the mean
        // is taken again, over the boids that each process owns.
        let stats = world.resource::<TickStats>();
        let totals = team.gather(((stats.mean_neighbors() * stats.boids() as f64).round(), own));
        let (neighbors, boids) =
            totals.into_iter().fold((0.0, 0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        self.mean_neighbors = Some(neighbors / boids.max(1) as f64);
        let (mild, grave): (Vec<_>, _) = world
            .resource_mut::<Messages<Fault>>()
            .drain()
            .partition(|it| matches!(it.kind, FaultKind::Behavior(_)));
        self.warnings.extend(mild.iter().map(|fault| format!("tick {tick}: {fault}")));
        let Some(fault) = grave.into_iter().next() else { return Ok(()) };
        let flock = self.setup.flocks.iter().find(|flock| Some(flock.entity) == fault.entity);
        let who = match (flock, fault.entity.and_then(|entity| world.get::<BoidId>(entity))) {
            (Some(flock), _) => format!(", flock `{}`", flock.name),
            (_, Some(id)) => format!(", boid {}", id.0),
            _ => String::new(),
        };
        Err(Error::failure(fault.kind).at(format_args!("tick {tick}{who}")))
    }

    pub(super) fn regroup(&mut self) -> Result<(), Error> {
        self.team.regroup(self.app.world_mut())
    }

    pub(super) fn play_events_and_measure(&mut self) -> Result<(), Error> {
        let tick = self.tick();
        self.timeline.play(tick, &mut self.setup, self.app.world_mut(), &self.team)?;
        self.regroup()?;
        self.measure_expectations(Expectation::is_due);
        Ok(())
    }

    fn measure_expectations(&mut self, is_due: fn(&Expectation, u64) -> bool) {
        let tick = self.tick();
        if self.expectations.iter().any(|expectation| is_due(expectation, tick)) {
            let sample = self.sample();
            let due = self.expectations.iter_mut().filter(|expectation| is_due(expectation, tick));
            due.for_each(|expectation| expectation.observe(&sample));
        }
    }
}

/// Gives a `C` to each boid that has none.
fn give_to_newcomers<C: Component>(world: &mut World, make: impl Fn(&Heading) -> C) {
    let mut newcomers = world.query_filtered::<(Entity, &Heading), (With<Boid>, Without<C>)>();
    let made = Vec::from_iter(newcomers.iter(world).map(|(boid, heading)| (boid, make(heading))));
    world.insert_batch(made);
}
