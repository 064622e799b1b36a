//! A `[links.NAME]` table.

use bevy_ecs::prelude::*;
use flockwork::Link;
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::document::Cursor;
use crate::error::Error;
use crate::schema_builder::Vector;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// One end. For a walker it lies on the floor below this point.
    #[schemars(with = "Vector")]
    from: Vec3,
    /// The other end.
    #[schemars(with = "Vector")]
    to: Vec3,
    /// Makes it lead only from `from` to `to`.
    #[serde(default)]
    one_way: bool,
    /// How long the crossing takes. By default as long as the straight line would at the cruise speed.
    seconds: Option<f32>,
    /// The flocks that cannot use it.
    #[expect(
        dead_code,
        reason = "the names are looked up in the table, so that an error has a place"
    )]
    closed_to: Option<Vec<String>>,
    /// Leaves the crossing to the game that hosts the scenario. Without a game, boids are carried across.
    #[serde(default)]
    played_by_game: bool,
}

/// Makes `entity` the link that `table` describes. Unless the world `has_game`, nobody could play a
/// crossing, so the link carries its boids itself.
pub(crate) fn apply(
    table: &Cursor,
    mut entity: EntityWorldMut,
    has_game: bool,
) -> Result<(), Error> {
    let (keys, space): (Keys, _) = (table.read()?, table.context.space);
    table.require_whole("a link")?;
    let mut link = Link::new(space.flatten(keys.from), space.flatten(keys.to))
        .with_one_way(keys.one_way)
        .with_closed_to(table.flocks_under("closed_to")?)
        .with_played_by_game(keys.played_by_game && has_game);
    link.seconds = keys.seconds;
    table.check(link.validate())?;
    // Writing the component would have the routes searched anew.
    if entity.get::<Link>() != Some(&link) {
        entity.insert(link);
    }
    Ok(())
}

/// Returns a note for each link that waits for a game to play it, for a run that has none.
pub(crate) fn notes_without_game(root: &Cursor) -> impl Iterator<Item = String> {
    let links = root.get("links").and_then(|all| all.entries().ok()).unwrap_or_default();
    let played =
        links.into_iter().filter(|(_, link)| link.read().is_ok_and(|it: Keys| it.played_by_game));
    played.map(|(_, link)| {
        format!("`{}` is `played_by_game`; without a game, boids are carried across", link.key())
    })
}
