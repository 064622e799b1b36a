//! The parameters and the named formulas that a behavior or a condition is built from.

use std::collections::BTreeMap;

use flockwork_formulas::language::{Definition, Mistake};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::document::Cursor;
use crate::error::Error;

type Formulas = BTreeMap<String, String>;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Terms {
    /// Named numbers. Those of a behavior are defaults, which a flock can set.
    pub params: BTreeMap<String, f32>,
    /// Formulas that are added up over the neighbors, by name.
    sum: Formulas,
    /// Formulas whose mean over the neighbors is taken, by name.
    mean: Formulas,
    /// Formulas whose least value among the neighbors is taken, by name.
    min: Formulas,
    /// Formulas whose greatest value among the neighbors is taken, by name.
    max: Formulas,
    /// Formulas whose value for the nearest neighbor is taken, by name.
    nearest: Formulas,
    /// Steps that are worked out once for each boid, by name.
    #[serde(rename = "let")]
    steps: Formulas,
}

impl Terms {
    /// The definition that has these terms of a `table`, and its `results` by their dotted keys.
    pub fn definition(
        self,
        results: impl Iterator<Item = (String, String)>,
        table: &Cursor,
    ) -> Result<Definition, Error> {
        let Self { params, sum, mean, min, max, nearest, steps } = self;
        let tables = [
            ("sum", sum),
            ("mean", mean),
            ("min", min),
            ("max", max),
            ("nearest", nearest),
            ("let", steps),
        ];
        let named = tables.into_iter().flat_map(|(key, all)| {
            all.into_iter().map(move |(name, text)| (format!("{key}.{name}"), text))
        });
        definition_of(table, params, named.chain(results).collect())
    }
}

/// Checks the `params` of a `table`, and joins them with its `formulas` and the scenario's fields.
pub(crate) fn definition_of(
    table: &Cursor,
    params: BTreeMap<String, f32>,
    formulas: Formulas,
) -> Result<Definition, Error> {
    for (name, &value) in &params {
        table.check(flockwork::check::finite(name, value).map_err(|it| it.inside("params")))?;
    }
    Ok(Definition { params, formulas, fields: table.context.names.fields.clone() })
}

/// Points at a mistake in the formulas of a `table`.
pub(crate) fn placed(Mistake { key, span, problem, help }: Mistake, table: &Cursor) -> Error {
    let place = table.nearest(&Vec::from_iter(key.split_terminator('.')));
    let error = help.into_iter().fold(Error::input(problem), Error::with_help);
    match span {
        Some(span) => place.place_in_text(error, span),
        None => place.place(error),
    }
}
