//! Where two lists of obstacles differ.

use glam::Vec3;

use super::pieces::Store;
use super::placed::PlacedObstacle;
use super::tiles::Tiles;

/// With more changed tiles than this, their whole obstacle counts as changed.
const MOST_TILES: usize = 1024;

/// Adds `boxes` that cover each solid obstacle that is in only one of the lists, or else the tiles in which it
/// differs from one in the other.
pub(super) fn between(
    before: &[PlacedObstacle],
    after: &[PlacedObstacle],
    boxes: &mut Vec<(Vec3, Vec3)>,
) {
    let both = before.iter().map(|it| (it, false)).chain(after.iter().map(|it| (it, true)));
    let mut solid = Vec::from_iter(both.filter(|(placed, _)| placed.is_solid));
    solid.sort_by_key(|(placed, _)| placed.fingerprint);
    let equals = solid.chunk_by(|a, b| a.0.fingerprint == b.0.fingerprint);
    let mut unmatched = Vec::from_iter(equals.filter_map(|equal| {
        let new = equal.iter().filter(|it| it.1).count();
        (2 * new != equal.len()).then(|| (equal[0].0, 2 * new > equal.len()))
    }));
    let layout = |placed: &PlacedObstacle| {
        tiles_of(placed)
            .map(|it| (it.layout_fingerprint(), placed.position.to_array().map(f32::to_bits)))
    };
    unmatched.sort_by_cached_key(|(placed, _)| layout(placed));
    for alike in unmatched.chunk_by(|a, b| layout(a.0) == layout(b.0)) {
        if let &[(one, is_new), (other, is_also_new)] = alike
            && is_new != is_also_new
            && let Some((a, b)) = tiles_of(one).zip(tiles_of(other))
            && let tiles = Vec::from_iter(a.differences(b).take(MOST_TILES + 1))
            && tiles.len() <= MOST_TILES
        {
            let shifted = |corner| Vec3::from(corner) + one.position;
            boxes.extend(tiles.into_iter().map(|(min, max)| (shifted(min), shifted(max))));
        } else {
            let whole =
                alike.iter().map(|(placed, _)| placed.pieces.bounds.translated(placed.position));
            boxes.extend(whole.map(|bounds| (bounds.mins, bounds.maxs)));
        }
    }
}

fn tiles_of(placed: &PlacedObstacle) -> Option<&Tiles> {
    match &placed.pieces.store {
        Store::Tiles(tiles) => Some(tiles),
        _ => None,
    }
}
