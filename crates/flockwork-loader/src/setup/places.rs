//! Notes on the places in a scenario that lie outside a wrapped world, and so count as others.

use flockwork::Bounds;
use glam::Vec3;

use super::part::Part;
use crate::document::{Cursor, Value};

/// Returns the notes on the places that one `part` of the document at `root` gives. Obstacles, areas
/// and links have none, since they do not wrap.
pub(super) fn of_part(root: &Cursor, part: &Part, bounds: Bounds) -> Vec<String> {
    if !matches!(bounds, Bounds::Wrap { .. }) {
        return Vec::new();
    }
    let under = |section: &str, name: &str, key: &str| root.get(section)?.get(name)?.get(key);
    let mut groups: Vec<Vec<Cursor>> = Vec::new();
    match part {
        Part::Path(name) => groups.extend(under("paths", name, "points").map(|all| all.items())),
        Part::Target(name) => {
            groups.extend(under("targets", name, "position").map(|position| vec![position]));
            let frames = under("targets", name, "keyframes").map_or(Vec::new(), |all| all.items());
            groups.push(frames.iter().filter_map(|frame| frame.get("position")).collect());
        }
        Part::Flock(name) => {
            let entries = root.nearest(&["flocks", name]).entries().unwrap_or_default();
            for (key, tables) in entries {
                for table in tables.items() {
                    let center = table.get("center").filter(|_| key == "stay_within");
                    let spawn = (key == "spawn").then(|| table.clone());
                    let targets = table.get("target").map_or(Vec::new(), targets);
                    groups.extend(
                        center.into_iter().chain(spawn).chain(targets).map(|one| vec![one]),
                    );
                }
            }
        }
        Part::Obstacle(_)
        | Part::Pose(_)
        | Part::Area(_)
        | Part::Link(_)
        | Part::Field(_)
        | Part::World => {}
    }
    groups.iter().filter_map(|places| note(places, bounds)).collect()
}

/// Returns the notes on the spawns and despawns of an `event`. The box of a despawn does not wrap.
pub(super) fn of_event(event: &Cursor, bounds: Bounds) -> Vec<String> {
    let centers =
        event.items_under("despawn").into_iter().filter_map(|despawn| despawn.get("center"));
    let places = event.items_under("spawn").into_iter().chain(centers);
    places.filter_map(|place| note(&[place], bounds)).collect()
}

/// Lists the targets under a rule's `target`, where a list of numbers is one point.
fn targets(value: Cursor) -> Vec<Cursor> {
    let items = value.items();
    if items.first().is_some_and(|item| item.node.value.as_number().is_some()) {
        return vec![value];
    }
    items.into_iter().map(|item| item.get("position").unwrap_or(item)).collect()
}

/// The point that `place` gives, which for a spawn's table is its middle.
fn point(place: &Cursor) -> Option<Vec3> {
    let read = |key: &str| place.get(key)?.read::<Vec3>().ok();
    match place.node.value {
        Value::List(_) => place.read().ok(),
        Value::Table(_) => read("center").or_else(|| Some(read("min")?.midpoint(read("max")?))),
        _ => None,
    }
}

/// Says where the first of `places` that is outside counts as lying, and how many more there are. A
/// place on the seam is not outside.
fn note(places: &[Cursor], bounds: Bounds) -> Option<String> {
    let (Bounds::Wrap { min, max, .. }, Some(first)) = (bounds, places.first()) else {
        return None;
    };
    let space = first.context.space;
    let is_outside = |point: &Vec3| ((point.cmplt(min) | point.cmpgt(max)) & space.axes()).any();
    let mut outside =
        places.iter().filter_map(|place| Some((place, point(place).filter(is_outside)?)));
    let (place, given) = outside.next()?;
    let [given, image] = [given, bounds.wrapped(space, given)].map(|point| {
        let axes = (0..3).filter(|&axis| space.axes().test(axis));
        Vec::from_iter(axes.map(|axis| point[axis].to_string())).join(", ")
    });
    let more = match outside.count() {
        0 => String::new(),
        more => format!("; the same goes for {more} more of these points"),
    };
    Some(format!(
        "`{}` at ({given}) is outside the wrapped world, and counts as lying at ({image}){more}",
        place.key()
    ))
}
