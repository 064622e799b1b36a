//! Numbers with a decimal point or a decimal comma.
//!
//! `1,234` is either a fraction or a thousand and more, so one cell cannot be judged alone. The
//! whole file must use one mark, and something must show that it is a decimal one.

use std::borrow::Cow;

use flockwork::check;

use super::location::RowLocation;
use crate::error::{Error, excerpt};

/// The text of a cell and the location of its row, for quoting in an error.
type QuotedCell = (String, RowLocation);

#[derive(Default)]
struct DecimalMark {
    first: Option<QuotedCell>,
    is_surely_decimal: bool,
}

#[derive(Default)]
pub(super) struct Numbers {
    point: DecimalMark,
    comma: DecimalMark,
}

impl Numbers {
    pub fn read(&mut self, cell: &str, row: &RowLocation) -> Result<f32, Error> {
        let mut text = Cow::from(cell);
        if cell.contains([',', '−']) {
            text = cell.replace(',', ".").replace('−', "-").into();
        }
        let refuse = |problem: &str| Error::input(format_args!("\"{}\" {problem}", excerpt(cell)));
        let number: f32 = match text.parse() {
            Ok(number) => number,
            Err(_) if cell.is_empty() => return Err(Error::input("the cell is empty")),
            Err(_) if text.matches('.').count() > 1 => {
                return Err(refuse("is not a number")
                    .with_help("write numbers without thousands separators"));
            }
            Err(_) => return Err(refuse("is not a number")),
        };
        if check::finite("", number).is_err() {
            return Err(refuse("is not a finite number from -1e12 to 1e12"));
        }
        if let Some((whole, fraction)) = text.split_once('.') {
            let mark = if cell.contains(',') { &mut self.comma } else { &mut self.point };
            mark.first.get_or_insert_with(|| (cell.to_owned(), row.clone()));
            let whole = whole.trim_start_matches(['+', '-']);
            let could_group = (1..=3).contains(&whole.len())
                && !whole.starts_with('0')
                && fraction.len() == 3
                && fraction.bytes().all(|byte| byte.is_ascii_digit());
            mark.is_surely_decimal |= !could_group;
        }
        Ok(number)
    }

    /// Checks that the numbers read can only have one meaning. A file with commas between its cells
    /// usually has decimal points, and one with semicolons usually has decimal commas.
    pub fn check(self, delimiter: u8) -> Result<(), Error> {
        let (unusual, other) =
            if delimiter == b';' { (self.point, self.comma) } else { (self.comma, self.point) };
        match (unusual.first, other.first) {
            (Some((cell, row)), Some((other, _))) => Err(row.mark(
                Error::input(format_args!("\"{cell}\" and \"{other}\" have different decimal marks"))
                    .with_help("use one decimal mark in the whole file, and no thousands separators"),
            )),
            (Some((cell, row)), None) if !unusual.is_surely_decimal => Err(row.mark(
                Error::input(format_args!("\"{cell}\" could have a decimal mark or a thousands separator"))
                    .with_help("save the file with commas between the cells, decimal points and no thousands separators"),
            )),
            _ => Ok(()),
        }
    }
}
