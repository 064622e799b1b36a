//! The `journey` of a flock.

use flockwork::behaviors::Navigate;
use flockwork::plans::{Action, Queue};
use flockwork::{BoidSettings, Distribution, Journey, Rule, Step, Target, Targets};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::condition;
use crate::behaviors::Behaviors;
use crate::document::{Cursor, Value, fields_of};
use crate::error::Error;
use crate::limits;
use crate::rule::RuleKeys;
use crate::schema_builder::SchemaBuilder;

/// The key of each action, what it does, and the other keys that it takes.
const ACTIONS: [(&str, &str, &[&str]); 6] = [
    ("go", "Goes to a target or an area, until the boid has arrived.", &["shares"]),
    ("via", "Passes a target or an area without slowing down.", &["shares", "within"]),
    ("exit", "Goes to a target or an area, and is removed there.", &["shares", "within"]),
    ("wait", "Waits for so many seconds.", &[]),
    ("wait_until", "Waits until this formula is true.", &[]),
    (
        "queue",
        "Stands in line at a target, an area or the start of a path.",
        &["shares", "service", "path", "spacing"],
    ),
];

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Keys {
    /// A weight for each place, by which the boid draws one. Without them it takes the quickest, or the shortest queue.
    shares: Vec<f32>,
    /// How near a point is to be passed. By default three radii, and the room that the boid needs to turn.
    within: Option<f32>,
    /// The seconds for which each is served.
    service: Option<Distribution>,
    /// For each queue, the path along which its line stands.
    path: Vec<String>,
    /// The distance between two in a line. 4.5 radii by default.
    spacing: Option<f32>,
    /// On the last step, starts the journey over.
    repeat: bool,
}

pub(crate) fn read(
    tables: &Cursor,
    settings: &BoidSettings,
    behaviors: &Behaviors,
) -> Result<Journey, Error> {
    tables
        .context
        .share
        .require_whole("a `journey`")
        .map_err(|error| tables.place_at_key(error))?;
    let (tables, mut journey) = (tables.items(), Journey::default());
    if let Some(extra) = tables.get(limits::STEPS) {
        return Err(extra.error(format_args!("a journey may have {} steps at most", limits::STEPS)));
    }
    for (number, table) in tables.iter().enumerate() {
        let (step, repeat) = read_step(table.clone(), behaviors)?;
        table.check(step.validate(Some(settings)))?;
        let is_last = number + 1 == tables.len();
        if repeat && (!is_last || step.action == Action::Exit) {
            return Err(
                table.refuse("repeat", "can stand only on the last step, and not on an `exit`")
            );
        } else if !is_last && step.action == Action::Exit {
            return Err(table.refuse("exit", "removes the boid, so it must be the last step"));
        }
        journey.steps.push(step);
        journey.repeat = repeat;
    }
    Ok(journey)
}

/// Also tells whether the step has `repeat`.
fn read_step(mut table: Cursor, behaviors: &Behaviors) -> Result<(Step, bool), Error> {
    let Keys { shares, within, service, path, spacing, repeat } = table.take_fields()?;
    let names = ACTIONS.map(|it| it.0);
    let (name, _, own) =
        match Vec::from_iter(ACTIONS.into_iter().filter(|it| table.get(it.0).is_some()))[..] {
            [only] => only,
            [] => {
                return table
                    .allow_only(&names)
                    .and(Err(table.error("needs an action").with_choices("", names)));
            }
            [first, second, ..] => {
                let error =
                    table.refuse(second.0, format_args!("cannot stand beside `{}`", first.0));
                return Err(error.with_help("give each a step of its own"));
            }
        };
    let mut others =
        fields_of::<Keys>().iter().filter(|key| **key != "repeat" && !own.contains(key));
    if let Some(key) = others.find(|key| table.get(key).is_some()) {
        return Err(table.refuse(key, format_args!("does not go with `{name}`")));
    }
    let value = table.nearest(&[name]);
    let mut step = match name {
        "go" => Step::go(value.read::<Targets>()?),
        "via" => Step::via(value.read::<Targets>()?),
        "exit" => Step::exit(value.read::<Targets>()?),
        "wait" => Step::wait(value.read::<Distribution>()?),
        "wait_until" => Step::wait_until(condition::take(&mut table, name, Vec::new(), behaviors)?),
        _ => {
            let (desks, paths) = (desks(&value)?, &table.context.names.paths);
            let mut queue =
                Queue::new(service.ok_or_else(|| table.error("the key `service` is missing"))?);
            if !path.is_empty() && path.len() != desks.len() {
                return Err(table.refuse(
                    "path",
                    format_args!("must be {} names, one for each queue", desks.len()),
                ));
            }
            let named = table.items_under("path");
            queue.paths = named
                .iter()
                .map(|it| it.entity(paths, "path").map(Some))
                .collect::<Result<_, _>>()?;
            queue.spacing = spacing;
            Step::new(Action::Queue(queue), desks)
        }
    };
    table.allow_only(&[name])?;
    (step.shares, step.within) = (shares, within);
    Ok((step, repeat))
}

/// The places of queues, which are targets or paths.
fn desks(value: &Cursor) -> Result<Targets, Error> {
    let (names, items) = (value.context.names, value.items());
    let path = |item: &Cursor| match &item.node.value {
        Value::Text(name) if !names.targets.contains_key(name) => names.paths.get(name).copied(),
        _ => None,
    };
    if items.iter().all(|item| path(item).is_none()) {
        return value.read();
    }
    let mut all = Targets::default();
    for item in &items {
        match path(item) {
            Some(path) => all.push(Target::new(path)),
            None => item.read::<Targets>()?.iter().for_each(|it| all.push(it.clone())),
        }
    }
    Ok(all)
}

/// The rule that steers a flock on a `journey`, with the settings of its table `navigate` if it has one.
pub(crate) fn rule(journey: &Journey, navigate: Option<Cursor>) -> Result<Rule<Navigate>, Error> {
    let Some(mut table) = navigate else { return Ok(journey.rule(None)) };
    if table.get("target").is_some() {
        let error =
            table.refuse("target", "cannot stand beside a `journey`, which does the navigating");
        return Err(error.with_help("make it a step: `{ go = ... }`"));
    }
    let keys = RuleKeys::take(&mut table, fields_of::<Navigate>(), true, false)?;
    Ok(journey.rule(Some(&keys.rule(table.read()?))))
}

pub(crate) fn schema(builder: &mut SchemaBuilder) -> Json {
    let forms = ACTIONS.map(|(name, description, own)| {
        let mut form = builder.of::<Keys>();
        if let Some(keys) = form["properties"].as_object_mut() {
            keys.retain(|key, _| key == "repeat" || own.contains(&key.as_str()));
        }
        form["properties"][name] = match name {
            "wait" => builder.of::<Distribution>(),
            "wait_until" => json!({ "type": "string" }),
            _ => builder.of::<Targets>(),
        };
        form["properties"][name]["description"] = description.into();
        form["required"] = json!([name]);
        if name == "wait_until" { condition::schema(form, builder) } else { form }
    });
    SchemaBuilder::one_or_list(json!({ "anyOf": forms }))
}
