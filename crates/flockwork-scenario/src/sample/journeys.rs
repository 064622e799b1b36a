//! How far the journeys have got at one tick.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use flockwork::plans::{Lines, Tallies, Tally};
use flockwork_loader::front_end::Setup;

#[derive(Clone, Debug)]
pub(crate) struct Journeys {
    /// The tally of each flock whose boids have ended a journey, with the number of the flock.
    pub tallies: Vec<(usize, Tally)>,
    /// The ids of the boids in line at each place that has any.
    pub lines: Arc<BTreeMap<String, Vec<u64>>>,
}

impl Journeys {
    pub fn of(world: &World, Setup { names, flocks, .. }: &Setup) -> Self {
        let (tallies, lines) = (world.resource::<Tallies>(), world.resource::<Lines>());
        let tallies = flocks.iter().map(|flock| tallies.of(flock.entity)).enumerate();
        let lines = names.paths.iter().chain(&names.targets).filter_map(|(name, &place)| {
            let ids = Vec::from_iter(lines.at(place).map(|id| id.0));
            (!ids.is_empty()).then(|| (name.clone(), ids))
        });
        Self {
            tallies: tallies.filter(|it| it.1 != Tally::default()).collect(),
            lines: Arc::new(lines.collect()),
        }
    }

    /// The same with the tally of one `flock` alone, or of none.
    pub fn narrowed_to(&self, flock: Option<usize>) -> Self {
        Self {
            tallies: self.tallies.iter().copied().filter(|it| Some(it.0) == flock).collect(),
            lines: self.lines.clone(),
        }
    }

    pub fn total(&self, of: fn(&Tally) -> f64) -> f64 {
        self.tallies.iter().fold(0.0, |sum, it| sum + of(&it.1))
    }
}
