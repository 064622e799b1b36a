//! Giving a flock the rules that its table names.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use flockwork::behaviors::Formula;
use flockwork::steering::{Behavior, Defaults};
use flockwork::{BoidSettings, Rule, RuleOf};

use super::Behaviors;
use super::entry::{AddStates, bytes_of_state, running, states};
use crate::document::Cursor;
use crate::error::Error;
use crate::files::Files;
use crate::rule::{read_formula_rule, rules_in};

/// What all the rules of a flock need together.
#[derive(Default)]
pub(crate) struct RuleNeeds {
    /// The farthest distance at which any rule looks for neighbors.
    pub reach: f32,
    /// The bytes that the rules keep for each boid.
    pub bytes: u64,
    pub states: Vec<AddStates>,
}

impl Behaviors {
    /// The defaults that the rules in a flock's `table` bring. Their mistakes are left for `apply` to name.
    pub(crate) fn defaults(&self, table: &Cursor) -> Defaults {
        let rules = table.entries().unwrap_or_default().into_iter().flat_map(|(name, tables)| {
            rules_in(Some(tables)).unwrap_or_default().into_iter().map(move |rule| (name, rule))
        });
        let all = rules.filter_map(|(name, rule)| match self.formulas.get(name) {
            Some(formula) => {
                let rule = read_formula_rule(rule, formula).ok()?;
                let sees = formula.program().needs_neighbors();
                Some(rule.defaults(|_, boid| sees.then(|| boid.perception().clone())))
            }
            None => self.entries.get(name).and_then(|it| (it.defaults)(rule, it.access).ok()),
        });
        all.fold(Defaults::NONE, Defaults::or)
    }

    /// Gives `flock` the rules in `table`, among them those of its `formulas`. The first rule of each behavior goes on the flock's own
    /// entity, and any further ones on entities attached to it.
    pub(crate) fn apply(
        &self,
        table: &Cursor,
        (world, files): (&mut World, &mut Files),
        flock: Entity,
        settings: &BoidSettings,
        formulas: &[Formula],
    ) -> Result<RuleNeeds, Error> {
        let mut needs = RuleNeeds::default();
        let mut tables: BTreeMap<&str, Cursor> = table.entries()?.into_iter().collect();
        for (name, entry) in &self.entries {
            let rules =
                rules_in(tables.remove(name).filter(|_| !self.formulas.contains_key(*name)))?;
            if rules.is_empty() {
                (entry.remove)(&mut world.entity_mut(flock));
            }
            for (number, rule) in rules.into_iter().enumerate() {
                let holder =
                    if number == 0 { world.entity_mut(flock) } else { world.spawn(RuleOf(flock)) };
                if entry.access.is_some_and(|access| access.reads_component) {
                    rule.require_whole("a behavior that reads a component of its neighbors")?;
                }
                if entry.sees_all {
                    rule.require_whole(&format!("`{name}`"))?;
                }
                let entity = holder.id();
                (entry.insert)(rule, entry.access, settings, (holder, files))?;
                let range =
                    entry.access.and_then(|access| (entry.range)(world, entity, access, settings));
                needs.reach = needs.reach.max(range.unwrap_or(0.0));
                needs.bytes += (entry.bytes)(world, entity) as u64;
                needs.states.extend((entry.states)(world, entity));
            }
        }
        Self::apply_formulas(formulas, table, world, flock, settings, &mut needs)?;
        Ok(needs)
    }

    /// All formulas are of one type, so only the first rule of all goes on the flock's own entity.
    fn apply_formulas(
        formulas: &[Formula],
        table: &Cursor,
        world: &mut World,
        flock: Entity,
        settings: &BoidSettings,
        needs: &mut RuleNeeds,
    ) -> Result<(), Error> {
        world.entity_mut(flock).remove::<Rule<Formula>>();
        for formula in formulas {
            let tables = rules_in(table.get(formula.name()))?;
            if let Some(second) = tables.get(1).filter(|_| formula.keeps_state()) {
                return Err(second.error("a flock can apply a behavior with states only once"));
            }
            for table in tables {
                let rule = read_formula_rule(table.clone(), formula)?;
                table.check(rule.validate(world, settings))?;
                if rule.enabled && formula.program().needs_neighbors() {
                    needs.reach =
                        needs.reach.max(rule.range.unwrap_or(settings.perception().range));
                }
                let is_first = !world.entity(flock).contains::<Rule<Formula>>();
                let holder = if is_first { flock } else { world.spawn(RuleOf(flock)).id() };
                world.entity_mut(holder).insert(rule);
                needs.bytes += (running(world, holder)
                    .map_or(0, |it: &Rule<Formula>| bytes_of_state(&it.behavior))
                    + 16 * formula.program().state_width()) as u64;
                needs.states.extend(states::<Formula>(world, holder));
            }
        }
        Ok(())
    }
}
