//! The ways in which people write the names of columns.

/// The characters that open a comment, behind which a header may stand.
pub(super) const COMMENT_MARKS: [char; 3] = ['#', '%', '/'];

/// Drops letter case, spacing, a unit in brackets and spelled-out words: `V_x (m/s)` and
/// `Velocity X` are both `vx`.
pub(super) fn normalize(cell: &str) -> String {
    let name = cell.split(['(', '[']).next().unwrap_or_default();
    let name: String = name
        .chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect();
    for (word, prefix) in [("position", ""), ("pos", ""), ("velocity", "v"), ("vel", "v")] {
        if let Some(axis @ ("x" | "y" | "z")) = name.strip_prefix(word).or(name.strip_suffix(word))
        {
            return format!("{prefix}{axis}");
        }
    }
    name
}

/// Works like [`normalize`], and also drops a unit after a slash, as in `x/m`.
pub(super) fn normalize_before_slash(cell: &str) -> String {
    normalize(cell.split('/').next().unwrap_or_default())
}

/// Turns the words of a header that is parted by spaces into its names. A label such as `columns:`
/// is dropped, and a unit that stands apart, as in `x [m]` or `x / m`, joins the name before it.
pub(super) fn join_words<'a>(words: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut names = Vec::<String>::new();
    for word in words {
        let is_open = |name: &str| {
            name.ends_with('/')
                || name.matches(['(', '[']).count() > name.matches([')', ']']).count()
        };
        match names.last_mut() {
            Some(name) if word.starts_with(['(', '[', '/']) || is_open(name) => {
                name.extend([" ", word]);
            }
            None if word.ends_with(':') => {}
            _ => names.push(word.to_owned()),
        }
    }
    names
}

/// Whether a column that is not read may well be a part of a velocity.
pub(super) fn suggests_velocity(cell: &str) -> bool {
    let name = normalize_before_slash(cell);
    ["u", "v", "w", "ux", "uy", "uz", "dx", "dy", "dz"].contains(&name.as_str())
        || ["vel", "speed", "heading"].iter().any(|word| name.contains(word) && name != "level")
}
