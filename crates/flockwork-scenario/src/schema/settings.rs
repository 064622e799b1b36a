//! The settings of a document, one by one, whether it gives them or leaves them at their defaults.

use serde_json::Value as Json;

use super::number;
use crate::document::{Key, Node, Value};
use crate::setup::{Setup, flock};

pub(crate) struct Setting {
    pub key: Key,
    pub schema: Json,
    /// `None` if it is off, or has a default that only its behavior can work out.
    pub value: Option<Json>,
    pub is_given: bool,
    /// Whether its value is a default that follows from other settings.
    pub is_derived: bool,
}

/// All but those of events and expectations.
pub(crate) fn settings(setup: &Setup) -> Vec<Setting> {
    let mut found = Vec::new();
    visit(
        &super::scenario(&setup.behaviors),
        Some(&setup.document.root),
        &Key::default(),
        &mut found,
    );
    for setting in found.iter_mut().filter(|setting| setting.value.is_none()) {
        setting.value = derived(setup, &setting.key).map(number);
        setting.is_derived = setting.value.is_some();
    }
    found
}

pub(crate) fn setting(setup: &Setup, key: &Key) -> Option<Setting> {
    settings(setup).into_iter().find(|setting| setting.key == *key)
}

fn visit(schema: &Json, node: Option<&Node>, key: &Key, found: &mut Vec<Setting>) {
    if matches!(key.parts()[..], ["events" | "expect"]) {
        return;
    }
    let forms = forms_of(schema);
    match node.map(|node| &node.value) {
        Some(Value::List(items))
            if items.iter().any(|item| matches!(item.value, Value::Table(_))) =>
        {
            let Some(item) = forms.iter().rev().find_map(|form| form.get("items")) else { return };
            for (number, node) in items.iter().enumerate() {
                visit(item, Some(node), &key.child(number), found);
            }
        }
        Some(Value::Table(table)) => {
            let fits = |form: &&&Json| {
                let mut required = form["required"].as_array().into_iter().flatten();
                form["type"] == "object"
                    && required.all(|key| {
                        let key = key.as_str().unwrap_or_default();
                        let tag = form["properties"][key].get("const");
                        table
                            .get(key)
                            .is_some_and(|node| tag.is_none_or(|tag| node.to_json() == *tag))
                    })
            };
            let Some(form) = forms.iter().find(fits) else { return };
            visit_keys(form, node, key, found);
            if let Some(named) = form.get("additionalProperties").filter(|named| named.is_object())
            {
                table
                    .iter()
                    .for_each(|(name, node)| visit(named, Some(node), &key.child(name), found));
            }
        }
        None if schema["default"].is_object() => visit_keys(schema, None, key, found),
        _ => found.push(Setting {
            key: key.clone(),
            schema: schema.clone(),
            value: node.map(Node::to_json).or(schema.get("default").cloned()),
            is_given: node.is_some(),
            is_derived: false,
        }),
    }
}

fn visit_keys(table: &Json, node: Option<&Node>, key: &Key, found: &mut Vec<Setting>) {
    for (name, schema) in table["properties"].as_object().into_iter().flatten() {
        visit(schema, node.and_then(|node| node.get(&[name])), &key.child(name), found);
    }
}

/// The alternatives of a schema, however deeply they are nested.
fn forms_of(schema: &Json) -> Vec<&Json> {
    schema["anyOf"]
        .as_array()
        .map_or(vec![schema], |forms| forms.iter().flat_map(forms_of).collect())
}

fn derived(setup: &Setup, key: &Key) -> Option<f32> {
    let ["flocks", _, rest @ ..] = &key.parts()[..] else { return None };
    let value: fn(&flockwork::BoidSettings) -> f32 = match rest {
        ["radius"] => |boid| boid.radius(),
        ["motion", "cruise_speed"] => |boid| boid.cruise_speed(),
        ["motion", "max_speed"] => |boid| boid.max_speed(),
        ["motion", "max_acceleration"] => |boid| boid.max_acceleration(),
        ["motion", "response_time"] => |boid| boid.response_time(),
        _ => return None,
    };
    let mut table = setup.root().nearest(&key.0[..2]);
    let keys: flock::Keys = table.take_fields().ok()?;
    keys.settings(&table, setup.timing.dt).ok().as_ref().map(value)
}
