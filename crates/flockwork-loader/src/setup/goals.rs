//! Rules, journeys and formulas that steer by each boid's own goal.

use crate::document::{Cursor, Value};

/// The keys of a rule, a condition or a step that name places.
const PLACES: [&str; 5] = ["target", "go", "via", "exit", "queue"];

/// Whether anything in the scenario asks for a boid's goal.
pub(super) fn are_needed(root: &Cursor) -> bool {
    let mut formulas = flocks(root).chain(root.get("behaviors"));
    uses(root).next().is_some() || formulas.any(|it| reads_goal(&it))
}

/// The places that are `"goal"`.
fn uses<'a>(root: &Cursor<'a>) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
    let keys = flocks(root).flat_map(|flock| flock.entries().unwrap_or_default());
    let tables = keys.flat_map(|(_, tables)| tables.items());
    let places = tables.flat_map(|table| PLACES.map(|key| table.items_under(key))).flatten();
    places.map(|place| place.get("name").unwrap_or(place)).filter(Cursor::is_own_goal)
}

/// Whether a formula anywhere in `value` names a boid's goal.
fn reads_goal(value: &Cursor) -> bool {
    match &value.node.value {
        Value::Text(text) => text.contains("self.goal") || text.contains("other.goal"),
        Value::List(_) => value.items().iter().any(reads_goal),
        _ => value.entries().unwrap_or_default().iter().any(|(_, it)| reads_goal(it)),
    }
}

/// Returns a note for each place that is `"goal"`, if no spawn gives goals and no state file
/// `has_given` any. That is no error, since a program that runs the scenario may give its boids their goals.
pub(super) fn notes(root: &Cursor, has_given: bool) -> Vec<String> {
    let mut spawns =
        flocks(root).chain(root.items_under("events")).flat_map(|it| it.items_under("spawn"));
    let gives = |spawn: Cursor| {
        spawn.get("goal").is_some()
            || spawn.items_under("read").iter().any(|it| it.node.is_word("goal"))
    };
    if has_given || spawns.any(gives) {
        return Vec::new();
    }
    let help =
        "give a spawn a `file` with the columns `goal_x` and so on, and name them in any `read`";
    uses(root)
        .map(|it| format!("`{}` is each boid's own goal, but no boid has one; {help}", it.key()))
        .collect()
}

fn flocks<'a>(root: &Cursor<'a>) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
    let all = root.get("flocks").and_then(|all| all.entries().ok()).unwrap_or_default();
    all.into_iter().map(|(_, flock)| flock)
}
