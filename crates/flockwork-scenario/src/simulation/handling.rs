//! What the packages for Python and the browser do to a run between its ticks.

use std::collections::BTreeMap;
use std::ops::Range;

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use flockwork::behaviors::Formula;
use flockwork::fields::Grid;
use flockwork::{BoidId, Fields, InFlock, NextBoidId, RuleState, check};
use flockwork_loader::Error;
use flockwork_loader::front_end::{Arrays, MemoryEstimate};

use super::Simulation;
use crate::sample::{FieldRecord, States};

impl Simulation {
    /// Spawns boids as an event would whose `spawn` had the keys of the inline `table`, and returns their ids. It
    /// may name the `files`, which are given by name.
    pub fn spawn(
        &mut self,
        flock: &str,
        table: &str,
        files: Vec<(String, Arrays)>,
    ) -> Result<Range<u64>, Error> {
        let (first, before) = (self.world().resource::<NextBoidId>().0, self.setup.files.clone());
        files.into_iter().for_each(|(name, arrays)| self.setup.files.give(name, arrays));
        let outcome = self.setup.spawn(flock, table, self.app.world_mut());
        // A checkpoint holds these boids, so it has no need of their files.
        let after = std::mem::replace(&mut self.setup.files, before);
        self.setup.files.checksums = after.checksums;
        self.setup.files.has_given_goals = after.has_given_goals;
        outcome.map(|()| first..self.world().resource::<NextBoidId>().0)
    }

    /// Removes the boids with these `ids`.
    ///
    /// # Errors
    /// If there is none with one of them, or one is given twice. All boids stay then.
    pub fn despawn(&mut self, ids: &[u64]) -> Result<(), Error> {
        let (world, mut found) = (self.app.world_mut(), BTreeMap::new());
        if let Some(id) = ids.iter().find(|&&id| found.insert(id, None).is_some()) {
            return Err(Error::input(format_args!("the id {id} is given twice")));
        }
        for (boid, id) in world.query_filtered::<(Entity, &BoidId), Allow<Disabled>>().iter(world) {
            found.entry(id.0).and_modify(|it| *it = Some(boid));
        }
        if let Some((id, _)) = found.iter().find(|it| it.1.is_none()) {
            return Err(Error::input(format_args!("no boid has the id {id}")));
        }
        found.into_values().flatten().for_each(|boid| _ = world.try_despawn(boid));
        Ok(())
    }

    /// The fields as they are now, in name order.
    pub fn fields(&self) -> Vec<FieldRecord> {
        FieldRecord::all(self.world(), &self.setup)
    }

    /// The cells of the field called `name`, to be read or changed.
    ///
    /// # Errors
    /// If there is none.
    pub fn field_mut(&mut self, name: &str) -> Result<&mut Grid, Error> {
        self.setup.names.field(name)?;
        let grid = self.app.world_mut().resource_mut::<Fields>().into_inner().grid_mut(name);
        grid.ok_or_else(|| Error::failure(format_args!("the field `{name}` has no cells")))
    }

    /// An estimate of the bytes that its boids and its fields take.
    pub fn memory(&mut self) -> u64 {
        let boids = MemoryEstimate::of_members(self.app.world_mut(), &self.setup.flocks).bytes();
        let fields = self.world().resource::<Fields>();
        let of_field = |name: &String| {
            Some(fields.get(name)?.bytes_per_cell() * fields.grid(name)?.lattice().count() as u64)
        };
        boids + self.setup.names.fields.keys().filter_map(of_field).sum::<u64>()
    }

    /// The full name of the state called `name`, and how many numbers it has.
    pub fn find_state(&self, name: &str) -> Result<(String, usize), Error> {
        States::of_scenario(&self.setup).named(name).map(|it| (it.name.clone(), it.place.len()))
    }

    /// Each state's full name, how many numbers it has, and those of each boid in id order. They are NaN for
    /// a boid without it.
    pub fn states(&self) -> Vec<(String, usize, Vec<f32>)> {
        let states = States::of(self.world(), &self.setup);
        let boids = std::cell::LazyCell::new(|| self.boids_by_id());
        let all = states.names.iter().map(|state| {
            let (ids, width) = (
                boids.iter().filter_map(|&boid| self.world().get::<BoidId>(boid)),
                state.place.len(),
            );
            let numbers =
                ids.flat_map(|id| states.get(id.0, state).unwrap_or(&[f32::NAN; 3][..width]));
            (state.name.clone(), width, numbers.copied().collect())
        });
        all.collect()
    }

    /// Sets a state to `numbers` that are laid out as [`states`](Self::states) gives them. A boid whose numbers
    /// are all NaN is left as it is, and so are all boids if there is an error.
    pub fn set_state(&mut self, name: &str, numbers: &[f32]) -> Result<(), Error> {
        let (name, width) = self.find_state(name)?;
        let mut formulas = self
            .setup
            .formulas()
            .filter_map(|it| Some((it, name.strip_prefix(it.name())?.strip_prefix('.')?)));
        let Some((formula, state)) = formulas.find(|it| !it.1.contains('.')) else { return Ok(()) };
        let applies = |flock: &str| {
            self.setup.root().nearest(&["flocks", flock]).get(formula.name()).is_some()
        };
        let flocks =
            Vec::from_iter(self.flocks().iter().filter(|it| applies(&it.name)).map(|it| it.entity));

        let all = self.boids_by_id().into_iter().zip(numbers.chunks_exact(width)).enumerate();
        let changes =
            Vec::from_iter(all.filter(|(_, (_, numbers))| !numbers.iter().all(|it| it.is_nan())));
        for &(row, (boid, numbers)) in &changes {
            let refuse = |problem: &dyn std::fmt::Display| {
                Error::input(problem).at(format_args!("row {row}"))
            };
            numbers
                .iter()
                .try_for_each(|&number| check::finite(&name, number))
                .map_err(|error| refuse(&error))?;
            if self.world().get::<InFlock>(boid).is_none_or(|flock| !flocks.contains(&flock.0)) {
                let problem = format!("this boid's flock does not apply `{}`", formula.name());
                return Err(refuse(&problem).with_help("give it NaN"));
            }
        }
        changes.into_iter().try_for_each(|(_, (boid, numbers))| {
            let mut boid: EntityWorldMut = self.app.world_mut().entity_mut(boid);
            let mut states = boid.entry::<RuleState<Formula>>().or_default().into_mut();
            formula.set_state_of(&mut states, state, numbers).map_err(Error::input)
        })
    }
}
