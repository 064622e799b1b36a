//! The JSON Schema of scenario files, put together from the types that read them.

use serde_json::{Value as Json, json};

use crate::behaviors::Behaviors;
use crate::schema_builder::SchemaBuilder;
use crate::tables::root::FORMAT;
use crate::tables::{despawn, event, expect, flock, formula, obstacle, scenery, spawn, world};

impl Behaviors {
    /// The JSON Schema of scenario files that use these behaviors, for editors.
    pub fn schema(&self) -> String {
        let mut schema = scenario(self);
        // A flock can have other keys than these only in a file that defines behaviors.
        let flock = &mut schema["properties"]["flocks"]["additionalProperties"];
        let keys: Json =
            flock["properties"].as_object().into_iter().flatten().map(|it| it.0.as_str()).collect();
        flock["additionalProperties"] = true.into();
        schema["if"] = json!({ "required": ["behaviors"] });
        schema["else"] = json!({ "properties": { "flocks": { "additionalProperties": { "propertyNames": { "enum": keys } } } } });
        format!("{schema:#}\n")
    }
}

pub(super) fn scenario(behaviors: &Behaviors) -> Json {
    let builder = &mut SchemaBuilder::new();
    let named = |table: Json| json!({ "type": "object", "additionalProperties": table });

    let placement = builder.of::<scenery::PlacementKeys>();
    let pose = SchemaBuilder::merge(placement.clone(), &builder.of::<obstacle::PoseKeys>());
    let shapes = builder.tables_of::<obstacle::ShapeKeys>("shape");
    let obstacles: Json =
        shapes.into_iter().map(|shape| SchemaBuilder::merge(shape, &pose)).collect();

    let mut flock = builder.of::<flock::Keys>();
    flock["properties"]["spawn"] = spawns(builder, &json!({}));
    for (name, rule) in
        behaviors.schemas(builder).into_iter().chain(behaviors.formula_schemas(builder))
    {
        flock["properties"][name] = SchemaBuilder::one_or_list(rule);
    }

    let mut event = builder.of::<event::Keys>();
    let in_flock =
        json!({ "properties": { "flock": { "type": "string" } }, "required": ["flock"] });
    let actions = &mut event["properties"];
    actions["set"] =
        json!({ "type": "object", "description": "Dotted keys and their new values." });
    actions["ramp"] = json!({
        "type": "object",
        "description": "Dotted keys, each with its last value or with `{ from, to }`.",
    });
    actions["spawn"] = spawns(builder, &in_flock);
    actions["despawn"] = SchemaBuilder::one_or_list(builder.of::<despawn::Keys>());

    let mut world = builder.of::<world::Keys>();
    world["default"] = json!({});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Flockwork scenario",
        "type": "object",
        "properties": {
            "format": { "type": "integer", "minimum": 1, "maximum": FORMAT, "default": FORMAT },
            "world": world,
            "behaviors": named(builder.of::<formula::Keys>()),
            "flocks": named(flock),
            "targets": named(placement),
            "paths": named(builder.of::<scenery::PathKeys>()),
            "obstacles": named(json!({ "anyOf": obstacles })),
            "events": SchemaBuilder::one_or_list(event),
            "expect": SchemaBuilder::one_or_list(builder.of::<expect::Keys>()),
        },
        "required": ["flocks"],
        "additionalProperties": false,
        "definitions": builder.definitions(),
    })
}

/// Returns the schema of one spawn or a list of them, where each also has the keys of `more`.
fn spawns(builder: &mut SchemaBuilder, more: &Json) -> Json {
    let file = builder.of::<spawn::FileKeys>();
    let either = [builder.of::<spawn::Keys>(), file].map(|spawn| SchemaBuilder::merge(spawn, more));
    SchemaBuilder::one_or_list(json!({ "anyOf": either }))
}
