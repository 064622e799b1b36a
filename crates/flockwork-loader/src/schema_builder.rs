//! Rewrites a derived schema to the conventions by which scenario files are deserialized.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value as Json, json};

/// A stand-in for `Vec3`, which has no schema of its own.
pub(crate) type Vector = [f32; 3];

/// Converts `value` to JSON with the fewest digits that read back exactly. JSON has no infinity, so
/// that becomes a string.
pub(crate) fn number(value: f32) -> Json {
    let text = value.to_string();
    text.parse().ok().and_then(serde_json::Number::from_f64).map_or(text.into(), Json::Number)
}

/// An object of these `entries`. `json!` would copy each value, and some schemas are large.
pub(crate) fn object<const N: usize>(entries: [(&str, Json); N]) -> Json {
    Json::from_iter(entries)
}

pub(crate) fn any_of(forms: impl IntoIterator<Item = Json>) -> Json {
    object([("anyOf", Json::from_iter(forms))])
}

/// Derives the schemas of Rust types, in the form that scenario files give them.
pub(crate) struct SchemaBuilder(SchemaGenerator);

impl SchemaBuilder {
    pub fn new() -> Self {
        Self(SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into())
    }

    /// The schema of a `T` as a file gives it.
    pub fn of<T: JsonSchema>(&mut self) -> Json {
        rewrite(self.0.subschema_for::<T>().to_value())
    }

    /// Returns the schema of a table for each variant of the enum `T`. In each, the key `tag` names
    /// the variant.
    pub fn tables_of<T: JsonSchema>(&mut self, tag: &str) -> Vec<Json> {
        variant_tables(&self.0.subschema_for::<T>().to_value()["oneOf"], tag)
    }

    /// Returns the schemas of recursive types, which could not be written out in place.
    pub fn definitions(&mut self) -> Map<String, Json> {
        let definitions = self.0.take_definitions(false).into_iter();
        definitions.map(|(name, schema)| (name, rewrite(schema))).collect()
    }

    /// Returns the schema of a table that has the keys of both `table` and `other`.
    pub fn merge(mut table: Json, other: &Json) -> Json {
        for (key, schema) in other["properties"].as_object().into_iter().flatten() {
            table["properties"][key] = schema.clone();
        }
        let required = [&table, other].map(|table| table["required"].as_array());
        table["required"] = required.into_iter().flatten().flatten().cloned().collect();
        table
    }

    pub fn one_or_list(item: Json) -> Json {
        let list = object([("type", "array".into()), ("items", item.clone())]);
        any_of([item, list])
    }
}

fn rewrite(schema: Json) -> Json {
    let Json::Object(mut schema) = schema else { return schema };
    // TOML has no null: an optional key is just left out.
    for list in ["type", "enum", "anyOf"] {
        if let Some(Json::Array(items)) = schema.get_mut(list) {
            items.retain(|item| !(item.is_null() || item == "null" || item["type"] == "null"));
        }
    }
    if let Some([only]) = schema.get("type").and_then(Json::as_array).map(Vec::as_slice) {
        schema["type"] = only.clone();
    }
    if let Some([Json::Object(only)]) =
        schema.get("anyOf").and_then(Json::as_array).map(Vec::as_slice)
    {
        let mut inner = only.clone();
        schema.remove("anyOf");
        inner.extend(schema);
        return rewrite(inner.into());
    }
    adapt_annotations(&mut schema);

    if let Some(Json::Array(forms)) = schema.get_mut("anyOf") {
        forms.iter_mut().for_each(|form| *form = rewrite(form.take()));
    } else if let Some(variants) = schema.remove("oneOf") {
        let tables = variant_tables(&variants, "kind");
        let bare = tables.iter().filter(|table| table["required"][1].is_null());
        let names: Json = bare.map(|table| table["properties"]["kind"]["const"].clone()).collect();
        schema
            .insert("anyOf".into(), [json!({ "enum": names })].into_iter().chain(tables).collect());
    } else if let Some(Json::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(|property| *property = rewrite(property.take()));
        schema.insert("additionalProperties".into(), false.into());
    } else if let Some(named) = schema.get_mut("additionalProperties") {
        *named = rewrite(named.take());
    } else if let Some(item) = schema.get_mut("items") {
        *item = rewrite(item.take());
        let item = item.clone();
        if schema.get("minItems").is_some_and(|least| least == 3) && item["type"] == "number" {
            schema["minItems"] = 2.into();
        } else if !schema.contains_key("minItems") {
            schema.retain(|key, _| key != "type" && key != "items");
            schema.insert("anyOf".into(), SchemaBuilder::one_or_list(item)["anyOf"].take());
        }
    }
    schema.into()
}

/// Adapts a description and a default, which were written for Rust, to scenario files.
fn adapt_annotations(schema: &mut Map<String, Json>) {
    let is_in_degrees = schema.remove("format").is_some_and(|format| format == "degrees");
    if let Some(Json::String(text)) = schema.get_mut("description") {
        let summary = text.split("\n\n").next().unwrap_or_default().replace('\n', " ");
        let mut pieces = summary.split("`](");
        let start = pieces.next().unwrap_or_default().to_owned();
        let unlinked = pieces.fold(start, |text, piece| {
            text + "`" + piece.split_once(')').map_or(piece, |(_, rest)| rest)
        });
        *text = unlinked.replace("[`", "`").replace("`]", "`");
        if is_in_degrees {
            *text = text.replace("radians", "degrees");
        }
    }
    match schema.get_mut("default") {
        Some(Json::Null) => drop(schema.remove("default")),
        Some(Json::Array(items)) if items.is_empty() => drop(schema.remove("default")),
        // A table's default is left empty, because each of its keys has a default of its own.
        Some(Json::Object(table)) => table.clear(),
        Some(default) if default.is_f64() => {
            *default = number(default.as_f64().unwrap_or_default() as f32);
        }
        _ => {}
    }
}

/// Makes a table schema for each variant of an enum. `variants` is in serde's form, where a variant
/// is either its name or a table under its name.
fn variant_tables(variants: &Json, tag: &str) -> Vec<Json> {
    let mut tables = Vec::new();
    for variant in variants.as_array().into_iter().flatten() {
        let units = variant["enum"].as_array().into_iter().flatten().chain(variant.get("const"));
        let with_fields = variant["properties"].as_object().into_iter().flatten();
        let contents = (units.map(|name| (name.clone(), Json::Null)))
            .chain(with_fields.map(|(name, fields)| (json!(name), rewrite(fields.clone()))));
        for (name, fields) in contents {
            let table = rewrite(json!({
                "type": "object",
                "description": variant.get("description").unwrap_or(&name),
                "properties": { tag: { "const": name } },
                "required": [tag],
            }));
            tables.push(SchemaBuilder::merge(table, &fields));
        }
    }
    tables
}
