//! What the reader and the writers of state files must agree on.

use std::borrow::Cow;

/// The names of the columns, in the order in which they are written.
pub const COLUMNS: [&str; 8] = ["id", "flock", "x", "y", "z", "vx", "vy", "vz"];

/// Turns a name into a CSV cell. A name that a spreadsheet would run as a formula gets a leading
/// apostrophe.
pub fn name_cell(name: &str) -> Cow<'_, str> {
    if name.starts_with(['=', '+', '-', '@', '\'']) {
        format!("'{name}").into()
    } else {
        name.into()
    }
}
