//! Laying the states of formulas out by slot, so that neighbors can read them.

use bevy_ecs::prelude::*;
use flockwork_formulas::Memory;

use super::behavior::Formula;
use super::source::{Selves, StateTable};
use crate::RuleState;
use crate::runner::Pass;
use crate::snapshot::{LaneSettings, Snapshot};
use crate::steering::Behavior;
use crate::tasks::CHUNK;
use crate::wide::Boids;

/// Makes `tables` those of the formulas with states among the `passes`. A boid that has none yet gets the first values.
pub(super) fn gather(
    tables: &mut Vec<StateTable>,
    passes: &[Pass<Formula>],
    world: &World,
    snapshot: &Snapshot,
) {
    let rules = |profile: usize| {
        let numbers = passes.iter().map(move |pass| (pass, pass.by_profile[profile]));
        let all = numbers.filter_map(|(pass, numbers)| {
            Some((&pass.shared(numbers.shared)?.behavior, numbers.sight.range()))
        });
        all.filter(|it| it.0.keeps_state())
    };
    let all = (0..snapshot.profiles.len()).flat_map(rules);
    let layouts = std::collections::BTreeMap::from_iter(
        all.map(|(it, _)| (it.compiled.key, it.program().state_width())),
    );
    tables.resize_with(layouts.len(), StateTable::default);
    let (context, none) = (&snapshot.context, StateTable::default());
    for (table, (key, width)) in tables.iter_mut().zip(layouts) {
        (table.key, table.width) = (key, width);
        table.numbers.resize(snapshot.boids.len() * width, 0.0);
        table.are_present.resize(snapshot.boids.len(), false);
        let outputs =
            table.numbers.chunks_mut(CHUNK * width).zip(table.are_present.chunks_mut(CHUNK));
        let tasks = snapshot.boids.chunks(CHUNK).zip(outputs);
        context.threads.for_size(snapshot.boids.len()).for_each(
            tasks,
            |(boids, (numbers, are_present))| {
                let mut memory = Memory::default();
                for ((boid, numbers), is_present) in
                    boids.iter().zip(numbers.chunks_mut(width)).zip(are_present)
                {
                    let rule = rules(boid.profile as usize).find(|it| it.0.compiled.key == key);
                    *is_present = rule.is_some();
                    let Some((formula, range)) = rule else { continue };
                    if let Some(stored) = world
                        .get::<RuleState<Formula>>(boid.entity())
                        .and_then(|it| formula.numbers_of(it))
                    {
                        numbers.copy_from_slice(stored);
                        continue;
                    }
                    let (states, settings) = (
                        std::slice::from_ref(boid),
                        LaneSettings::Same(snapshot.settings(boid.profile as usize)),
                    );
                    let boids = Boids {
                        states,
                        lanes: 1,
                        settings,
                        ranges: &[range],
                        context,
                        world,
                        stream: 0,
                    };
                    formula.program().start(
                        &mut Selves { formula, boids, first: 0, states: &none },
                        &mut memory,
                        context.level,
                    );
                    let starts = formula
                        .program()
                        .states
                        .iter()
                        .flat_map(|it| it.start.iter().map(|&row| (&it.name, row)));
                    for (number, (name, row)) in numbers.iter_mut().zip(starts) {
                        *number = Some(memory.row(row)[0])
                            .filter(|it| it.is_finite())
                            .unwrap_or_else(|| {
                                formula.report(format_args!("state.{name}.start"), world);
                                0.0
                            });
                    }
                }
            },
        );
    }
}
