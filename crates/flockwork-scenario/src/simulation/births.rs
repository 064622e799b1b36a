//! Ending a run whose boids multiply, before they fill the memory.

use bevy_ecs::prelude::*;
use flockwork::{Boid, Change, Clock, Sources, Transitions};
use flockwork_loader::front_end::MemoryEstimate;
use flockwork_loader::{Error, FlockInfo};

#[derive(Default)]
pub(super) struct Births {
    /// The memory is checked when there are more boids than this.
    checked: Option<usize>,
    pub are_too_many: bool,
}

impl Births {
    /// Fails if the next tick could bring more boids than there is room for.
    pub fn check(&mut self, flocks: &[FlockInfo], world: &mut World) -> Result<(), Error> {
        let bears =
            |all: &Transitions| all.0.iter().any(|it| matches!(it.change, Change::Spawn(_)));
        let grows = |flock: &FlockInfo| {
            world.get::<Sources>(flock.entity).is_some()
                || world.get(flock.entity).is_some_and(bears)
        };
        self.are_too_many = false;
        if !flocks.iter().any(grows) {
            return Ok(());
        }
        let count = world.query_filtered::<(), With<Boid>>().query(world).count();
        if count > *self.checked.get_or_insert(count) {
            MemoryEstimate::of_members(world, flocks).check_doubled().map_err(|error| {
                self.are_too_many = true;
                let tick = world.resource::<Clock>().tick();
                Error::failure(format_args!(
                    "births have made {count} boids at tick {tick}, \
                     which could double in the next, but {error}"
                ))
            })?;
            self.checked = Some(count + count / 8);
        }
        Ok(())
    }
}
