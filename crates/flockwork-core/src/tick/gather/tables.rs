//! The columns of the ECS that boids are read from.

use std::ops::Range;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;

use crate::snapshot::StateColumns;
use crate::steering::rule::HasRules;
use crate::{
    Blend, Body, Boid, BoidId, Heading, InFlock, Individual, Motion, MovesBy, Perception, Position,
    Unsteered, Velocity,
};

pub(super) type Settings<'a> = (
    Option<&'a Perception>,
    Option<&'a Motion>,
    Option<&'a Body>,
    Option<&'a Blend>,
    Option<&'a MovesBy>,
);
pub(super) type BoidData<'a> = (
    (Entity, &'a BoidId),
    (&'a Position, &'a Velocity, &'a Heading),
    Option<&'a InFlock>,
    (Settings<'a>, Option<&'a Individual>),
    (Has<HasRules>, Has<Unsteered>),
);

type OwnColumns<'a> = (
    Option<&'a [Perception]>,
    Option<&'a [Motion]>,
    Option<&'a [Body]>,
    Option<&'a [Blend]>,
    Option<&'a [MovesBy]>,
);

/// The columns of the boids that have one set of components.
pub(super) struct Table<'a> {
    pub who: (&'a [Entity], &'a [BoidId]),
    pub state: StateColumns<'a>,
    flocks: Option<&'a [InFlock]>,
    own: OwnColumns<'a>,
    pub individuals: Option<&'a [Individual]>,
    pub has_rules: bool,
    pub is_unsteered: bool,
    /// The numbers of its boids among those of all the tables.
    pub numbers: Range<usize>,
    /// If its boids have profiles of their own, the number of such boids in the tables before it.
    pub first_individual: Option<usize>,
}

impl<'a> Table<'a> {
    /// The result is `None` if a filter on a sparse component cuts across the tables.
    pub fn all(
        boids: &'a Query<BoidData<'static>, With<Boid>>,
        any_varied: bool,
    ) -> Option<Vec<Self>> {
        let (mut count, mut profiles, columns) = (0, 0, boids.contiguous_iter().ok()?);
        let tables =
            columns.map(|(who, state, flocks, (own, individuals), (has_rules, is_unsteered))| {
                let numbers = count..count + who.0.len();
                // The variants of a flock are for its steered boids.
                let is_individual = has_rules
                    || individuals.is_some()
                    || is_unsteered && any_varied
                    || !matches!(own, (None, None, None, None, None));
                let first_individual = is_individual.then_some(profiles);
                count = numbers.end;
                profiles += numbers.len() * usize::from(is_individual);
                Self {
                    who,
                    state,
                    flocks,
                    own,
                    individuals,
                    has_rules,
                    is_unsteered,
                    numbers,
                    first_individual,
                }
            });
        Some(tables.collect())
    }

    /// The settings that the boid in `row` has of its own.
    #[inline(always)]
    pub fn own(&self, row: usize) -> Settings<'a> {
        let (perception, motion, body, blend, mover) = self.own;
        (
            perception.map(|column| &column[row]),
            motion.map(|column| &column[row]),
            body.map(|column| &column[row]),
            blend.map(|column| &column[row]),
            mover.map(|column| &column[row]),
        )
    }

    pub fn has_blends(&self) -> bool {
        self.own.3.is_some()
    }

    pub fn has_movers(&self) -> bool {
        self.own.4.is_some()
    }

    /// Cuts `rows` into runs of one flock, and gives the group of each.
    #[inline(always)]
    pub fn runs(
        &self,
        mut rows: Range<usize>,
        groups: &EntityHashMap<u32>,
    ) -> impl Iterator<Item = (Range<usize>, u32)> {
        std::iter::from_fn(move || {
            let (start, flocks) =
                (rows.clone().next()?, self.flocks.map(|flocks| &flocks[rows.clone()]));
            let Some(flocks) = flocks else { return Some((std::mem::take(&mut rows), 0)) };
            rows.start += flocks.iter().take_while(|flock| flock.0 == flocks[0].0).count();
            Some((start..rows.start, groups.get(&flocks[0].0).copied().unwrap_or(0)))
        })
    }
}
