//! The schemas of the tables with which flocks apply behaviors.

use flockwork::Targets;
use flockwork::behaviors::Formula;
use flockwork::steering::Behavior;
use serde_json::{Value as Json, json};

use super::Behaviors;
use crate::rule::{BlendKeys, NeighborKeys, Switch};
use crate::schema_builder::{SchemaBuilder, number};

impl Behaviors {
    /// The schema of the table with which a flock applies each formula, by name.
    pub(crate) fn formula_schemas(&self, builder: &mut SchemaBuilder) -> Vec<(&str, Json)> {
        let schemas = self.formulas.iter().map(|(name, formula)| {
            let mut schema =
                SchemaBuilder::merge(builder.of::<BlendKeys>(), &builder.of::<Switch>());
            schema["properties"]["weight"]["default"] = number(Formula::WEIGHT);
            if formula.program().needs_neighbors() {
                schema = SchemaBuilder::merge(schema, &builder.of::<NeighborKeys>());
            }
            if formula.program().needs_target() {
                schema["properties"]["target"] = builder.of::<Targets>();
            }
            for (name, value) in formula.params() {
                let description = format!("A parameter of `{}`.", formula.name());
                schema["properties"][name] = json!({
                    "type": "number",
                    "default": number(value),
                    "description": description,
                });
            }
            (name.as_str(), schema)
        });
        schemas.collect()
    }

    /// The schema of each behavior's table, by name.
    pub(crate) fn schemas(&self, builder: &mut SchemaBuilder) -> Vec<(&'static str, Json)> {
        let schemas = self.entries.iter().map(|(&name, entry)| {
            let mut common = builder.of::<Switch>();
            if entry.access.is_none_or(|access| !access.is_constraint) {
                common = SchemaBuilder::merge(builder.of::<BlendKeys>(), &common);
                common["properties"]["weight"]["default"] = number(entry.weight);
            }
            if entry.access.is_some() {
                common = SchemaBuilder::merge(common, &builder.of::<NeighborKeys>());
            }
            let mut own = (entry.schema)(builder);
            if let Some(description) = own.get_mut("description") {
                common["description"] = description.take();
            }
            (name, SchemaBuilder::merge(common, &own))
        });
        schemas.collect()
    }
}
