//! The JSON Schema of scenario files, put together from the types that read them.

use serde_json::{Value as Json, json};

use crate::behaviors::Behaviors;
use crate::document::Names;
use crate::schema_builder::{SchemaBuilder, any_of, object};
use crate::tables::root::FORMAT;
use crate::tables::{
    area, despawn, event, expect, field, flock, formula, journey, link, obstacle, scenery, spawn,
    terms, transition, vary, world,
};

impl Behaviors {
    /// The JSON Schema of scenario files that use these behaviors, for editors.
    pub fn schema(&self) -> String {
        let mut schema = scenario(self, None);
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

/// The schema of any scenario, or of one that has these `names`.
pub(super) fn scenario(behaviors: &Behaviors, names: Option<&Names>) -> Json {
    let builder = &mut SchemaBuilder::new();
    let named = |table: Json| object([("type", "object".into()), ("additionalProperties", table)]);

    let placement = builder.of::<scenery::PlacementKeys>();
    let pose = SchemaBuilder::merge(placement.clone(), &builder.of::<obstacle::PoseKeys>());
    let shapes = builder.tables_of::<obstacle::ShapeKeys>("shape");
    let obstacles = any_of(shapes.into_iter().map(|shape| SchemaBuilder::merge(shape, &pose)));

    let mut flock = builder.of::<flock::Keys>();
    flock["properties"]["spawn"] = spawns(builder, &json!({}));
    flock["properties"]["motion"]["properties"]["drift"] = json!({
        "description": "The name of a field of vectors that carries the boids along, or `[]` for none.",
        "anyOf": [{ "type": "string" }, { "type": "array", "maxItems": 0 }],
    });
    flock["properties"]["journey"] = journey::schema(builder);
    flock["properties"]["transitions"] = transition::schema(builder);
    vary::widen_schema(&mut flock["properties"]["vary"], builder);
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
    let formula =
        SchemaBuilder::merge(builder.of::<terms::Terms>(), &builder.of::<formula::Keys>());
    let target = SchemaBuilder::merge(placement, &builder.of::<scenery::TargetKeys>());
    let properties = object([
        (
            "format",
            json!({ "type": "integer", "minimum": 1, "maximum": FORMAT, "default": FORMAT }),
        ),
        ("world", world),
        ("behaviors", named(formula)),
        ("flocks", named(flock)),
        ("targets", named(target)),
        ("paths", named(builder.of::<scenery::PathKeys>())),
        ("obstacles", named(obstacles)),
        ("areas", named(areas(builder, names))),
        ("links", named(builder.of::<link::Keys>())),
        ("fields", named(field::schema(builder))),
        ("events", SchemaBuilder::one_or_list(event)),
        ("expect", SchemaBuilder::one_or_list(builder.of::<expect::Keys>())),
    ]);
    object([
        ("$schema", "http://json-schema.org/draft-07/schema#".into()),
        ("title", "Flockwork scenario".into()),
        ("type", "object".into()),
        ("properties", properties),
        ("required", json!(["flocks"])),
        ("additionalProperties", false.into()),
        ("definitions", builder.definitions().into()),
    ])
}

/// Returns the schema of an area, with an alternative for each form of its region.
fn areas(builder: &mut SchemaBuilder, names: Option<&Names>) -> Json {
    let mut area = builder.of::<area::Keys>();
    if let Some(names) = names {
        // Each flock's cost is then a setting, whether or not the file gives it.
        let cost =
            json!({ "type": "number", "description": "This flock's cost, in place of `cost`." });
        let costs = Json::from_iter(names.flocks.keys().map(|name| (name, cost.clone())));
        area["properties"]["cost_for"] =
            json!({ "type": "object", "default": {}, "properties": costs });
    }
    let forms = area::FORMS.map(|own| {
        let mut form = area.clone();
        let is_foreign = |key: &str| area::FORMS.concat().contains(&key) && !own.contains(&key);
        if let Some(keys) = form["properties"].as_object_mut() {
            keys.retain(|key, _| !is_foreign(key));
        }
        form["required"] = own.into();
        form
    });
    any_of(forms)
}

/// Returns the schema of one spawn or a list of them, where each also has the keys of `more`.
fn spawns(builder: &mut SchemaBuilder, more: &Json) -> Json {
    let file = builder.of::<spawn::FileKeys>();
    let source =
        SchemaBuilder::merge(builder.of::<spawn::Keys>(), &builder.of::<spawn::SourceKeys>());
    let [by_count, by_density] = [json!(["count"]), json!(["area", "density"])].map(|keys| {
        SchemaBuilder::merge(builder.of::<spawn::Keys>(), &json!({ "required": keys }))
    });
    let forms = [source, by_count, by_density, file].map(|spawn| SchemaBuilder::merge(spawn, more));
    SchemaBuilder::one_or_list(any_of(forms))
}
