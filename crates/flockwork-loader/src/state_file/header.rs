//! Finding a state file's header, its delimiter and its columns.

use flockwork::Space;

use super::columns::COLUMNS;
use crate::error::{Error, excerpt};
use crate::files::text;

pub(super) const ID: usize = 0;
pub(super) const FLOCK: usize = 1;
pub(super) const POSITION: usize = 2;
pub(super) const VELOCITY: usize = 5;

/// How many lines of titles and notes may stand above the header.
const MOST_LINES_ABOVE: usize = 100;

pub(super) struct Header {
    pub delimiter: u8,
    /// The byte offset at which the header's line starts.
    pub start: usize,
    /// For each of [`COLUMNS`], the index of its cell in a row.
    pub places: [Option<usize>; COLUMNS.len()],
    /// The number of cells up to the last that has a name.
    pub width: usize,
    names: Vec<String>,
}

pub(super) fn reader(text: &str, delimiter: u8) -> csv::Reader<&[u8]> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    builder.from_reader(text.as_bytes())
}

impl Header {
    /// Finds the header, which is the line that names the most columns. Of several such lines, the
    /// first wins.
    pub fn find(name: &str, text: &str, space: Space) -> Result<Self, Error> {
        let starts = text::lines(text);
        let mut best: Option<Self> = None;
        for (start, line) in
            starts.filter(|(_, line)| !line.trim().is_empty()).take(MOST_LINES_ABOVE)
        {
            for delimiter in *b",;\t|" {
                let header = Self::parse(line, start, delimiter);
                if header.known() > best.as_ref().map_or(0, Self::known) {
                    best = Some(header);
                }
            }
        }
        let Some(header) = best else {
            let problem = if text.trim().is_empty() {
                "the file is empty"
            } else {
                "no line is a header that names the columns"
            };
            return Err(Error::input(problem).at(name).with_help(format_args!(
                "a state file starts with `{}`, of which only the position is required",
                COLUMNS.join(",")
            )));
        };
        header.check(space).map_err(|error| error.in_text(name, text, header.start..text.len()))?;
        Ok(header)
    }

    fn parse(line: &str, start: usize, delimiter: u8) -> Self {
        let cells =
            reader(line, delimiter).records().next().and_then(Result::ok).unwrap_or_default();
        let names: Vec<String> = cells.iter().map(normalize).collect();
        let places = COLUMNS.map(|column| names.iter().position(|name| name == column));
        let width = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        Self { delimiter, start, places, width, names }
    }

    fn known(&self) -> usize {
        self.places.iter().flatten().count()
    }

    fn check(&self, space: Space) -> Result<(), Error> {
        if let Some(twice) = COLUMNS
            .iter()
            .find(|column| self.names.iter().filter(|name| name == column).count() > 1)
        {
            return Err(Error::input(format_args!("two columns are named `{twice}`")));
        }
        let has_velocity = self.places[VELOCITY..].iter().any(Option::is_some);
        if !has_velocity && let Some(near) = self.names.iter().find(|name| name.starts_with("vx")) {
            return Err(Error::input(format_args!(
                "the column `{}` looks like a velocity",
                excerpt(near)
            ))
            .with_help(
                "name the velocity columns `vx`, `vy` and `vz`, with any unit in brackets",
            ));
        }
        let groups = [POSITION].into_iter().chain(has_velocity.then_some(VELOCITY));
        let axes = (0..3).filter(|&axis| space.axes().test(axis));
        let mut needed = groups.flat_map(|first| axes.clone().map(move |axis| first + axis));
        match needed.find(|&column| self.places[column].is_none()) {
            Some(missing) => {
                Err(Error::input(format_args!("the column `{}` is missing", COLUMNS[missing]))
                    .with_help(format_args!(
                        "the header has {}; check the names, and `space` in `[world]`",
                        excerpt(&self.names.join(", "))
                    )))
            }
            None => Ok(()),
        }
    }
}

/// Drops letter case, spacing, a unit in brackets and spelled-out words: `V_x (m/s)` and
/// `Velocity X` are both `vx`.
fn normalize(cell: &str) -> String {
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
