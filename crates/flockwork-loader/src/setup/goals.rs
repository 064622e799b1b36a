//! The note on rules that steer by goals which the scenario gives to no boid.

use crate::document::Cursor;

/// Returns a note for each rule whose target is `"goal"`, if no spawn gives goals. That is no error,
/// since a program that runs the scenario may give its boids their goals.
pub(super) fn notes(root: &Cursor) -> Vec<String> {
    let flocks = root.get("flocks").and_then(|all| all.entries().ok()).unwrap_or_default();
    let is_goal = |item: &Cursor| item.read::<String>().is_ok_and(|text| text == "goal");
    let owners = flocks.iter().map(|(_, flock)| flock.clone()).chain(listed(root, "events"));
    let mut spawns = owners.flat_map(|owner| listed(&owner, "spawn"));
    if root.context.names.targets.contains_key("goal")
        || spawns
            .any(|spawn| spawn.get("goal").is_some() || listed(&spawn, "read").iter().any(is_goal))
    {
        return Vec::new();
    }
    let rules = flocks.iter().flat_map(|(_, flock)| flock.entries().unwrap_or_default());
    let targets = rules.flat_map(|(_, tables)| tables.items()).flat_map(|it| listed(&it, "target"));
    let goals = targets.map(|target| target.get("name").unwrap_or(target)).filter(is_goal);
    let help = "give a spawn a `file` and `read = [\"goal\"]`";
    goals
        .map(|it| format!("`{}` is each boid's own goal, but no boid has one; {help}", it.key()))
        .collect()
}

fn listed<'a>(table: &Cursor<'a>, key: &str) -> Vec<Cursor<'a>> {
    table.get(key).map_or(Vec::new(), |value| value.items())
}
