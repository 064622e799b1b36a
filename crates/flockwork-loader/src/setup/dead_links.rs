//! Finds the links that no boid can use, since there is no room at one of their ends.

use bevy_ecs::prelude::*;
use flockwork::level::Ways;
use flockwork::prelude::Link;

use super::Setup;

/// Returns a note for each such end. That is no error, since the level may yet change.
pub(crate) fn notes_on_links(setup: &Setup, world: &World) -> Vec<String> {
    let (ways, mut notes) = (Ways::of(world), Vec::new());
    for (name, &link) in &setup.names.links {
        let Some(link) = world.get::<Link>(link) else { continue };
        let users = setup.flocks.iter().filter(|it| !link.closed_to.contains(&it.entity));
        let users = Vec::from_iter(
            users.filter_map(|it| Some((it.traveler(world)?, Link::REACH * it.largest_radius()))),
        );
        for (key, end) in [("from", link.from), ("to", link.to)] {
            let mut places = users.iter().map(|(it, reach)| ways.nearest_walkable(it, end, *reach));
            if !users.is_empty() && places.all(|it| it.is_none()) {
                let place = setup.root().nearest(&["links", name, key]);
                let problem = place.error("has no room for a body, so no boid can use this link");
                notes.push(format!("{problem}, as the level is at the start"));
            }
        }
    }
    notes
}
