//! Finding the flock that a row names.

use std::cell::OnceCell;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::columns::name_cell;
use crate::error::{Error, excerpt};
use crate::tables::flock::FlockInfo;

/// The names of a scenario's flocks, which all of its state files share.
pub(crate) struct FlockNames<'a> {
    flocks: &'a [FlockInfo],
    /// The index of the flock for each spelling, or `None` if several flocks share the spelling.
    spellings: OnceCell<HashMap<String, Option<usize>>>,
}

impl<'a> FlockNames<'a> {
    pub fn new(flocks: &'a [FlockInfo]) -> Self {
        Self { flocks, spellings: OnceCell::new() }
    }

    pub(super) fn find(&self, cell: &str) -> Result<usize, Error> {
        let found = self.spellings.get_or_init(|| self.spell()).get(cell);
        found.copied().flatten().ok_or_else(|| {
            let error =
                Error::input(format_args!("the scenario has no flock named \"{}\"", excerpt(cell)));
            if cell.contains(char::REPLACEMENT_CHARACTER) {
                return error.with_help("save the file as UTF-8");
            }
            error.with_choices(cell, self.names())
        })
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.flocks.iter().map(|flock| flock.name.as_str())
    }

    fn spell(&self) -> HashMap<String, Option<usize>> {
        let mut all = HashMap::new();
        // Of a file in another encoding, only the ASCII letters are known. They serve if they fit just one flock.
        for (number, name) in self.names().enumerate().filter(|(_, name)| !name.is_ascii()) {
            let legible =
                name.nfc().map(|it| if it.is_ascii() { it } else { char::REPLACEMENT_CHARACTER });
            all.entry(legible.collect()).and_modify(|flock| *flock = None).or_insert(Some(number));
        }
        // An accent may be saved as a part of its letter or as a character after it. The exact name
        // is entered after those spellings, so it wins.
        let spellings: [fn(&str) -> String; 4] = [
            |name| name.nfc().collect(),
            |name| name.nfd().collect(),
            str::to_owned,
            |name| name_cell(name).into(),
        ];
        for spell in spellings {
            all.extend(self.names().map(spell).zip((0..).map(Some)));
        }
        all
    }
}
