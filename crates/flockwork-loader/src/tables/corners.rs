//! The checks that a `spawn` and a `despawn` share, of the keys that give a place.

use flockwork::check;
use glam::Vec3;

use crate::document::Cursor;
use crate::error::Error;

/// Checks each of the `vectors` that a `table` has, by its key.
pub(super) fn check_vectors(table: &Cursor, vectors: &[(&str, Option<Vec3>)]) -> Result<(), Error> {
    let mut given = vectors.iter().filter_map(|&(key, vector)| Some((key, vector?)));
    given.try_for_each(|(key, vector)| table.check(check::vector(key, vector)))
}

/// Checks that a `table`'s `min` and `max` are in order. In a plane the third coordinates play no part.
pub(super) fn check_order(table: &Cursor, min: Vec3, max: Vec3) -> Result<(), Error> {
    if (max.cmplt(min) & table.context.space.axes()).any() {
        return Err(table.refuse("max", "must not lie below `min` on any axis"));
    }
    Ok(())
}
