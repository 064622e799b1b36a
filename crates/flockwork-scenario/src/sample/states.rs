//! The states that formulas keep for the boids.

use std::ops::Range;

use bevy_ecs::prelude::*;
use flockwork::behaviors::Formula;
use flockwork::{BoidId, RuleState};
use flockwork_loader::Error;
use flockwork_loader::front_end::{Setup, excerpt};

/// One state of one behavior.
#[derive(Clone, Debug)]
pub(crate) struct StateName {
    /// `BEHAVIOR.STATE`
    pub name: String,
    /// Where its one or three numbers lie among those of a boid.
    pub place: Range<usize>,
    /// Whether it is a place or a direction, and not just three numbers.
    pub is_spatial: bool,
}

#[derive(Debug, Default)]
pub(crate) struct States {
    pub names: Vec<StateName>,
    /// The ids of the boids that have any, in order.
    ids: Vec<u64>,
    /// Those of each of these boids. The numbers of a state that it lacks are NaN.
    numbers: Vec<f32>,
}

impl States {
    /// The names alone.
    pub fn of_scenario(setup: &Setup) -> Self {
        let all = setup
            .formulas()
            .flat_map(|formula| formula.program().states.iter().map(move |it| (formula, it)));
        let names = all.scan(0, |end, (formula, state)| {
            let place = std::mem::replace(end, *end + state.next.len())..*end;
            Some(StateName {
                name: format!("{}.{}", formula.name(), state.name),
                place,
                is_spatial: state.is_spatial,
            })
        });
        Self { names: names.collect(), ..Self::default() }
    }

    pub fn of(world: &World, setup: &Setup) -> Self {
        let mut states = Self::of_scenario(setup);
        let boids =
            (!states.names.is_empty()).then(|| world.try_query::<(&BoidId, &RuleState<Formula>)>());
        let Some(mut boids) = boids.flatten() else { return states };
        for (id, kept) in boids.iter(world).sort::<&BoidId>() {
            states.ids.push(id.0);
            for (formula, state) in setup
                .formulas()
                .flat_map(|it| it.program().states.iter().map(move |state| (it, state)))
            {
                states.numbers.extend(
                    formula
                        .state_of(kept, &state.name)
                        .unwrap_or(&[f32::NAN; 3][..state.next.len()]),
                );
            }
        }
        states
    }

    /// The same names, with the numbers of other boids, which have to come in id order.
    pub fn with_boids<'a>(&self, boids: impl Iterator<Item = (u64, &'a [f32])>) -> Self {
        let (ids, numbers): (_, Vec<_>) = boids.filter(|it| !it.1.is_empty()).unzip();
        Self { names: self.names.clone(), ids, numbers: numbers.concat() }
    }

    /// How many numbers a boid has.
    pub fn width(&self) -> usize {
        self.names.last().map_or(0, |it| it.place.end)
    }

    /// All the numbers of the boid with this `id`, or none.
    pub fn of_boid(&self, id: u64) -> &[f32] {
        self.ids
            .binary_search(&id)
            .map_or(&[], |row| &self.numbers[row * self.width()..][..self.width()])
    }

    /// The numbers of one `state` of the boid with this `id`, if it has that.
    pub fn get(&self, id: u64, state: &StateName) -> Option<&[f32]> {
        self.of_boid(id).get(state.place.clone()).filter(|it| !it[0].is_nan())
    }

    /// The state called `name`, with or without that of its behavior.
    pub fn named(&self, name: &str) -> Result<&StateName, Error> {
        let fits = |it: &&StateName| it.name == name || it.name.rsplit('.').next() == Some(name);
        match Vec::from_iter(self.names.iter().filter(fits))[..] {
            [only] => Ok(only),
            [] => Err(Error::input(format_args!("no formula has a state `{}`", excerpt(name)))
                .with_choices(name, self.names.iter().map(|it| &it.name))),
            [first, ..] => {
                Err(Error::input(format_args!("several formulas have a state `{name}`"))
                    .with_help(format_args!("name one, such as `{}`", first.name)))
            }
        }
    }

    /// The name of a column for each number.
    pub fn columns(&self) -> Vec<String> {
        let columns = self.names.iter().flat_map(|it| {
            let axes: &[&str] = if it.place.len() == 1 { &[""] } else { &[".x", ".y", ".z"] };
            axes.iter().map(move |axis| format!("{}{axis}", it.name))
        });
        columns.collect()
    }
}
