//! Rules that steer by each boid's own goal.

use crate::document::Cursor;

/// The places at which a rule has the target `"goal"`.
pub(super) fn uses<'a>(root: &Cursor<'a>) -> impl Iterator<Item = Cursor<'a>> + use<'a> {
    let rules = flocks(root).flat_map(|flock| flock.entries().unwrap_or_default());
    let targets =
        rules.flat_map(|(_, tables)| tables.items()).flat_map(|it| it.items_under("target"));
    targets.map(|target| target.get("name").unwrap_or(target)).filter(Cursor::is_own_goal)
}

/// Returns a note for each rule whose target is `"goal"`, if no spawn gives goals and no state file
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
