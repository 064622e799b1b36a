//! Finds the links that no boid can use, since there is no room at one of their ends.

use bevy_ecs::prelude::*;
use flockwork::level::{Traveler, Ways, read_level};
use flockwork::prelude::{Journey, Link, Navigate, Rule};

use super::Setup;

/// A body steps onto a link from less than this many radii away.
const WITHIN: f32 = 2.0;

/// Returns a note for each such end. That is no error, since the level may yet change.
pub(crate) fn notes_on_links(setup: &Setup, world: &mut World) -> Vec<String> {
    if setup.names.links.is_empty() {
        return Vec::new();
    }
    read_level(world);
    let navigates = |flock: Entity| {
        world.get::<Rule<Navigate>>(flock).is_some() || world.get::<Journey>(flock).is_some()
    };
    let travelers = setup.flocks.iter().filter(|it| navigates(it.entity)).filter_map(|flock| {
        let radius = flock.largest_radius();
        Some((Traveler::new(Some(flock.entity), &flock.settings, radius, None)?, radius))
    });
    let (travelers, ways, mut notes) = (Vec::from_iter(travelers), Ways::of(world), Vec::new());
    for (name, &link) in &setup.names.links {
        let Some(link) = world.get::<Link>(link) else { continue };
        for (key, end) in [("from", link.from), ("to", link.to)] {
            let has_room = |(traveler, radius): &(Traveler, f32)| {
                ways.nearest_walkable(traveler, end, WITHIN * radius).is_some()
            };
            if !travelers.is_empty() && !travelers.iter().any(has_room) {
                let place = setup.root().nearest(&["links", name, key]);
                let problem = place.error("has no room for a body, so no boid can use this link");
                notes.push(format!("{problem}, as the level is at the start"));
            }
        }
    }
    notes
}
