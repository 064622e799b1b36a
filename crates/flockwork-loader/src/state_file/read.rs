//! Reading the rows of a state file.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use csv::StringRecord;
use flockwork::Space;
use glam::Vec3;
use unicode_normalization::UnicodeNormalization;

use super::columns::{COLUMNS, name_cell};
use super::header::{self, FLOCK, Header, ID, POSITION, VELOCITY};
use super::location::{Piece, RowLocation};
use super::numbers::Numbers;
use crate::error::{Error, excerpt};
use crate::limits;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub id: Option<u64>,
    /// The index of the row's flock among the scenario's flocks.
    pub flock: Option<usize>,
    pub position: Vec3,
    pub velocity: Vec3,
}

/// Reads a file a piece at a time, so that it is never all in memory.
pub(crate) struct Reader<'a, F> {
    name: String,
    space: Space,
    names: &'a [&'a str],
    /// The parser is made from the header, when the first piece is read.
    parser: Option<Parser<'a>>,
    /// The last row so far, which may continue in the next piece. `lines` counts the lines before
    /// it.
    rest: String,
    lines: usize,
    take: F,
}

impl<'a, F: FnMut(Row) -> Result<(), Error>> Reader<'a, F> {
    /// Makes a reader that calls `take` with each row. The file's flocks must be among `names`.
    pub fn new(path: &Path, space: Space, names: &'a [&'a str], take: F) -> Self {
        Self {
            name: path.to_string_lossy().into(),
            space,
            names,
            parser: None,
            rest: String::new(),
            lines: 0,
            take,
        }
    }

    /// Reads the next piece of the file, which must end at the end of a line.
    pub fn read(&mut self, text: &str, is_last: bool) -> Result<(), Error> {
        // No row is this long, unless a quote has swallowed all that follows.
        let is_last = is_last || self.rest.len() > limits::LINE_BYTES;
        let text = std::mem::take(&mut self.rest) + text;
        let piece = Rc::new(Piece { name: self.name.clone(), text, lines_before: self.lines });
        let (text, mut is_header) = (&piece.text, self.parser.is_none());
        let parser = match &mut self.parser {
            Some(parser) => parser,
            none => none.insert(Parser::new(
                Header::find(&self.name, text, self.space)?,
                self.space,
                self.names,
            )),
        };
        let first = if is_header { parser.header.start } else { 0 };
        let (mut reader, mut cells) =
            (header::reader(&text[first..], parser.header.delimiter), StringRecord::new());
        let mut place = RowLocation(piece.clone(), first);
        while reader.read_record(&mut cells).map_err(|error| place.mark(Error::input(error)))? {
            let end = first + reader.position().byte() as usize;
            if end == text.len() && !is_last && !is_header {
                break;
            } else if has_open_quote(&text[place.1..end]) {
                return Err(place.mark(Error::input("a quote opens here and never closes")));
            }
            if !std::mem::take(&mut is_header) && cells.iter().any(|cell| !cell.is_empty()) {
                parser
                    .row(&cells, &place)
                    .and_then(&mut self.take)
                    .map_err(|error| place.mark(error))?;
            }
            place.1 = end;
        }
        self.lines += text[..place.1].matches('\n').count();
        self.rest = text[place.1..].to_owned();
        Ok(())
    }

    pub fn finish(self) -> Result<(), Error> {
        self.parser.map_or(Ok(()), |parser| parser.numbers.check(parser.header.delimiter))
    }
}

/// Whether `row` has a quote that never closes, and so has swallowed every row after it.
fn has_open_quote(row: &str) -> bool {
    row.trim_matches('\n').contains('\n') && row.matches('"').count() % 2 == 1
}

struct Parser<'a> {
    header: Header,
    space: Space,
    names: &'a [&'a str],
    flocks: HashMap<String, usize>,
    numbers: Numbers,
}

impl<'a> Parser<'a> {
    fn new(header: Header, space: Space, names: &'a [&'a str]) -> Self {
        // An accent may be saved as a part of its letter or as a character after it. The exact name
        // is entered after those spellings, so it wins.
        let spellings: [fn(&str) -> String; 4] = [
            |name| name.nfc().collect(),
            |name| name.nfd().collect(),
            str::to_owned,
            |name| name_cell(name).into(),
        ];
        let flocks =
            spellings.iter().flat_map(|spell| names.iter().map(|name| spell(name)).zip(0..));
        Self { header, space, names, flocks: flocks.collect(), numbers: Numbers::default() }
    }

    fn row(&mut self, cells: &StringRecord, start: &RowLocation) -> Result<Row, Error> {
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

    fn id(&self, cell: &str) -> Result<u64, Error> {
        // Data frames write the id 7 as `7.0`. Three zeros could be a group of thousands, so they
        // are refused.
        let digits = [".0", ",0", ".00", ",00"]
            .iter()
            .find_map(|zeros| cell.strip_suffix(zeros))
            .unwrap_or(cell);
        match digits.parse::<i64>().ok().and_then(|id| u64::try_from(id).ok()) {
            Some(id) => Ok(id),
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
