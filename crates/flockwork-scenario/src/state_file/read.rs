//! Reading the rows of a state file.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use csv::StringRecord;
use flockwork::Space;
use glam::Vec3;

use super::header::{self, FLOCK, Header, ID, POSITION, VELOCITY};
use super::numbers::Numbers;
use super::{COLUMNS, name_cell};
use crate::Error;
use crate::error::excerpt;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub id: Option<u64>,
    /// The flock's place among the names.
    pub flock: Option<usize>,
    pub position: Vec3,
    pub velocity: Vec3,
}

/// Reads the boids in a file, whose flocks must be among `names`. Their ids join `taken_ids`.
pub(crate) fn read(
    path: &Path,
    text: &str,
    space: Space,
    names: &[&str],
    taken_ids: &mut HashSet<u64>,
) -> Result<Vec<Row>, Error> {
    let name = path.to_string_lossy();
    let header = Header::find(&name, text, space)?;
    let at_row = |error: Error, start: usize| {
        // The reader counts the blank lines before a row as part of it.
        let start =
            text.len() - text[text.floor_char_boundary(start)..].trim_start_matches('\n').len();
        error.in_text(&name, text, start..text.len())
    };

    let plain = names.iter().map(|name| name.to_string()).zip(0..);
    let flocks =
        plain.chain(names.iter().map(|name| name_cell(name).into_owned()).zip(0..)).collect();
    let mut parser =
        Parser { header: &header, space, names, flocks, taken_ids, numbers: Numbers::default() };
    let mut reader = header::reader(&text[header.start..], header.delimiter);
    let (mut rows, mut cells, mut is_header) = (Vec::new(), StringRecord::new(), true);
    loop {
        let start = header.start + reader.position().byte() as usize;
        if !reader.read_record(&mut cells).map_err(|error| at_row(Error::input(error), start))? {
            break;
        }
        let end = header.start + reader.position().byte() as usize;
        if has_open_quote(&text[start..end]) {
            return Err(at_row(Error::input("a quote opens here and never closes"), start));
        }
        if !std::mem::take(&mut is_header) && cells.iter().any(|cell| !cell.is_empty()) {
            rows.push(parser.row(&cells, start).map_err(|error| at_row(error, start))?);
        }
    }
    parser.numbers.check(header.delimiter).map_err(|(error, start)| at_row(error, start))?;
    Ok(rows)
}

/// Such a quote swallows every row after it.
fn has_open_quote(row: &str) -> bool {
    row.trim_matches('\n').contains('\n') && row.matches('"').count() % 2 == 1
}

struct Parser<'a> {
    header: &'a Header,
    space: Space,
    names: &'a [&'a str],
    flocks: HashMap<String, usize>,
    taken_ids: &'a mut HashSet<u64>,
    numbers: Numbers,
}

impl Parser<'_> {
    fn row(&mut self, cells: &StringRecord, start: usize) -> Result<Row, Error> {
        if cells.iter().skip(self.header.width).any(|cell| !cell.is_empty()) {
            return Err(Error::input(format_args!(
                "the row has {} cells, but the header has {}",
                cells.len(),
                self.header.width
            ))
            .with_help(
                "in a file parted by commas, a decimal comma needs quotes around its number",
            ));
        }
        let places = self.header.places;
        let cell = |column: usize| places[column].map(|place| cells.get(place).unwrap_or_default());
        let about = |column: usize| {
            move |error: Error| error.about(format_args!("column `{}`", COLUMNS[column]))
        };
        let mut vectors = [Vec3::ZERO; 2];
        for (vector, first) in vectors.iter_mut().zip([POSITION, VELOCITY]) {
            for axis in 0..3 {
                let is_needed = self.space.axes().test(axis);
                if let Some(cell) = cell(first + axis).filter(|cell| is_needed || !cell.is_empty())
                {
                    vector[axis] = self.numbers.read(cell, start).map_err(about(first + axis))?;
                }
            }
        }
        Ok(Row {
            id: cell(ID).map(|cell| self.id(cell)).transpose().map_err(about(ID))?,
            flock: cell(FLOCK).map(|cell| self.flock(cell)).transpose().map_err(about(FLOCK))?,
            position: vectors[0],
            velocity: vectors[1],
        })
    }

    fn id(&mut self, cell: &str) -> Result<u64, Error> {
        // Data frames write `7.0`. Three zeros could be a thousands group, and are refused.
        let digits = [".0", ",0", ".00", ",00"]
            .iter()
            .find_map(|zeros| cell.strip_suffix(zeros))
            .unwrap_or(cell);
        match digits.parse::<i64>().ok().and_then(|id| u64::try_from(id).ok()) {
            Some(id) if self.taken_ids.insert(id) => Ok(id),
            Some(id) => Err(Error::input(format_args!("another boid has the id {id} already"))),
            None => Err(Error::input(format_args!(
                "\"{}\" is not a whole number from 0 to {}",
                excerpt(cell),
                i64::MAX
            ))),
        }
    }

    fn flock(&self, cell: &str) -> Result<usize, Error> {
        self.flocks.get(cell).copied().ok_or_else(|| {
            Error::input(format_args!("the scenario has no flock named \"{}\"", excerpt(cell)))
                .with_choices(cell, self.names)
        })
    }
}
