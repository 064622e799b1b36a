//! The table with which a flock applies a behavior.

use flockwork::behaviors::Formula;
use flockwork::steering::Behavior;
use flockwork::{PerceptionKind, Rule, Sees};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::document::Cursor;
use crate::error::Error;
use crate::limits;

#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct BlendKeys {
    /// Multiplies the behavior's desires.
    weight: Option<f32>,
    /// Higher priorities are served first. By default the behavior's own.
    priority: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Switch {
    /// Switches the rule on or off.
    #[schemars(extend("default" = true))]
    enabled: Option<bool>,
}

#[derive(Default, Deserialize, JsonSchema)]
pub(crate) struct NeighborKeys {
    /// How far this rule sees. By default it follows from the flock's perception.
    pub range: Option<f32>,
    /// This rule's full angle of view, in degrees.
    pub fov: Option<f64>,
    /// Keeps only this many neighbors, the nearest.
    pub nearest: Option<u32>,
    /// The flocks that this rule sees.
    pub sees: Option<Sees>,
    /// Which of the boids in range can be this rule's neighbors.
    pub kind: Option<PerceptionKind>,
}

impl NeighborKeys {
    /// Takes them out of a `table`, apart from those that are its `own`.
    pub fn take(table: &mut Cursor, own: &[&str]) -> Result<Self, Error> {
        let keys: Self = table.take_fields_but(own)?;
        check_kind(keys.kind.unwrap_or_default(), table).map(|()| keys)
    }
}

/// Checks the `kind` of neighbors that a `table` asks for.
pub(crate) fn check_kind(kind: PerceptionKind, table: &Cursor) -> Result<(), Error> {
    table.check(kind.validate(table.context.space))?;
    if kind == PerceptionKind::Voronoi {
        // Whether two Voronoi cells touch can depend on a boid beyond any range, which a rank's halo lacks.
        table.nearest(&["kind"]).require_whole("`voronoi`")?;
    }
    Ok(())
}

/// The tables of the rules that a flock has under one key.
pub(crate) fn rules_in(tables: Option<Cursor>) -> Result<Vec<Cursor>, Error> {
    let rules = tables.map_or(Vec::new(), |rules| rules.items());
    match rules.get(limits::RULES) {
        Some(extra) => Err(extra
            .error(format_args!("a flock may apply a behavior {} times at most", limits::RULES))),
        None => Ok(rules),
    }
}

/// The keys that a rule has besides those of its behavior.
pub(crate) struct RuleKeys(BlendKeys, Switch, NeighborKeys);

impl RuleKeys {
    /// A behavior's `own` keys are left in the table.
    pub fn take(
        table: &mut Cursor,
        own: &[&str],
        is_blended: bool,
        has_neighbors: bool,
    ) -> Result<Self, Error> {
        let blend = if is_blended { table.take_fields_but(own)? } else { BlendKeys::default() };
        let switch = table.take_fields_but(own)?;
        Ok(Self(
            blend,
            switch,
            if has_neighbors { NeighborKeys::take(table, own)? } else { NeighborKeys::default() },
        ))
    }

    pub fn rule<B: Behavior>(self, behavior: B) -> Rule<B> {
        let Self(
            BlendKeys { weight, priority },
            Switch { enabled },
            NeighborKeys { range, fov, nearest, sees, kind },
        ) = self;
        let mut rule = Rule::new(behavior).with_weight(weight.unwrap_or(B::WEIGHT));
        (rule.priority, rule.enabled) = (priority, enabled.unwrap_or(true));
        (rule.range, rule.nearest, rule.sees, rule.kind) = (range, nearest, sees, kind);
        rule.fov = fov.map(|degrees| degrees.to_radians() as f32);
        rule
    }
}

pub(crate) fn read_formula_rule(
    mut table: Cursor,
    formula: &Formula,
) -> Result<Rule<Formula>, Error> {
    let (program, params) = (formula.program(), Vec::from_iter(formula.params().map(|it| it.0)));
    if program.reads_other_states() {
        table.require_whole("a formula that reads a state of its neighbors")?;
    }
    let mut rule =
        RuleKeys::take(&mut table, &params, true, program.needs_neighbors())?.rule(formula.clone());
    if let Some(target) = program.needs_target().then(|| table.take("target")).flatten() {
        rule.behavior.target = target.read()?;
    }
    table.allow_only(&params)?;
    for (name, value) in table.entries()? {
        table.check(rule.behavior.set_param(name, value.read()?))?;
    }
    Ok(rule)
}
