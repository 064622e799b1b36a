//! The JSON Schema of scenario files, put together from the types that read them.

use serde_json::{Value as Json, json};

use crate::behaviors::Behaviors;
use crate::schema_builder::Forms;
use crate::tables::root::FORMAT;
use crate::tables::{despawn, event, expect, flock, obstacle, scenery, spawn, world};

impl Behaviors {
    /// The JSON Schema of scenario files that use these behaviors, for editors.
    pub fn schema(&self) -> String {
        format!("{:#}\n", scenario(self))
    }
}

pub(super) fn scenario(behaviors: &Behaviors) -> Json {
    let forms = &mut Forms::new();
    let named = |table: Json| json!({ "type": "object", "additionalProperties": table });

    let travel = forms.of::<scenery::TravelKeys>();
    let pose = Forms::merge(travel.clone(), &forms.of::<obstacle::PoseKeys>());
    let shapes = forms.tables_of::<obstacle::ShapeKeys>("shape");
    let obstacles: Json = shapes.into_iter().map(|shape| Forms::merge(shape, &pose)).collect();

    let mut flock = forms.of::<flock::Keys>();
    flock["properties"]["spawn"] = spawns(forms, &json!({}));
    for (name, rule) in behaviors.schemas(forms) {
        flock["properties"][name] = Forms::one_or_list(rule);
    }

    let mut event = forms.of::<event::Keys>();
    let in_flock =
        json!({ "properties": { "flock": { "type": "string" } }, "required": ["flock"] });
    let actions = &mut event["properties"];
    actions["set"] =
        json!({ "type": "object", "description": "Dotted keys and their new values." });
    actions["ramp"] = json!({
        "type": "object",
        "description": "Dotted keys, each with its last value or with `{ from, to }`.",
    });
    actions["spawn"] = spawns(forms, &in_flock);
    actions["despawn"] = Forms::one_or_list(forms.of::<despawn::Keys>());

    let mut world = forms.of::<world::Keys>();
    world["default"] = json!({});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Flockwork scenario",
        "type": "object",
        "properties": {
            "format": { "type": "integer", "minimum": 1, "maximum": FORMAT, "default": FORMAT },
            "world": world,
            "flocks": named(flock),
            "targets": named(travel),
            "paths": named(forms.of::<scenery::PathKeys>()),
            "obstacles": named(json!({ "anyOf": obstacles })),
            "events": Forms::one_or_list(event),
            "expect": Forms::one_or_list(forms.of::<expect::Keys>()),
        },
        "required": ["flocks"],
        "additionalProperties": false,
        "definitions": forms.definitions(),
    })
}

/// Returns the schema of one spawn or a list of them, where each also has the keys of `more`.
fn spawns(forms: &mut Forms, more: &Json) -> Json {
    let file = json!({
        "type": "object",
        "properties": { "file": { "type": "string", "description": "The path of a state file." } },
        "required": ["file"],
        "additionalProperties": false,
    });
    let either = [forms.of::<spawn::Keys>(), file].map(|spawn| Forms::merge(spawn, more));
    Forms::one_or_list(json!({ "anyOf": either }))
}
