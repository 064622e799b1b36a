//! The units that a file gives for its columns. They are never converted, so they have to agree.

use crate::error::Error;

/// The spellings of each unit of length. Those of a speed, such as `mph`, stand for the length in it.
const LENGTHS: [&str; 14] = [
    "m meter metre mps",
    "km kilometer kilometre kph kmh",
    "dm decimeter decimetre",
    "cm centimeter centimetre",
    "mm millimeter millimetre",
    "µm μm um micrometer micrometre micron",
    "nm nanometer nanometre",
    "å angstrom",
    "in inch inche",
    "ft foot feet",
    "yd yard",
    "mi mile mph",
    "px pix pixel",
    "bl bodylength",
];

/// Words that can stand for the unit of a position, but tell no length.
const VAGUE: [&str; 8] = ["au", "a.u.", "unit", "units", "°", "deg", "degree", "degrees"];

/// The usual spelling of the length that is called `word`, in the singular or the plural.
fn length_called(word: &str) -> Option<&'static str> {
    let singular = word.strip_suffix('s').filter(|singular| singular.chars().count() > 2);
    let all =
        LENGTHS.iter().find(|all| all.split(' ').any(|it| it == word || Some(it) == singular));
    all?.split(' ').next()
}

/// Whether `cell` is the unit of a position. Any other word, such as `NA`, may stand for a boid
/// whose position is missing, and must not be passed over.
pub(super) fn is_unit(cell: &str) -> bool {
    let word = cell.to_lowercase();
    let is_bracketed = word.starts_with(['(', '[']) && word.ends_with([')', ']']);
    !word.contains(|letter: char| letter.is_ascii_digit())
        && (is_bracketed || length_called(&word).is_some() || VAGUE.contains(&&word[..]))
}

/// What follows the name in a header's cell, such as `x (mm)` or `vx/m/s`.
pub(super) fn after_name(cell: &str) -> &str {
    cell.find(['(', '[', '/']).map_or("", |start| &cell[start..])
}

/// Checks that the `units` of lengths and speeds have one length. What is no known length is passed over.
pub(super) fn check_agree<'a>(units: impl Iterator<Item = &'a str>) -> Result<(), Error> {
    let mut lengths = units.filter_map(|unit| {
        let text = unit.to_lowercase();
        let words =
            Vec::from_iter(text.split(|it: char| !it.is_alphabetic()).filter(|it| !it.is_empty()));
        let word = match words[..] {
            ["in", word, ..] if !text.contains("in/") => word,
            _ => words.first()?,
        };
        length_called(word)
    });
    let Some(first) = lengths.next() else { return Ok(()) };
    match lengths.find(|&other| other != first) {
        None => Ok(()),
        Some(other) => Err(Error::input(format_args!(
            "its columns give lengths both in `{first}` and in `{other}`"
        ))
        .with_help("units are not converted, so bring all the columns to one")),
    }
}
