//! The files that a scenario names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Error, limits, text};

/// A generous figure for the memory that a byte of a kept file takes while it is parsed.
const BYTES_PER_BYTE: u64 = 8;

/// What is known about the files, by the names that the scenario gives them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Files {
    /// What the names are relative to.
    #[serde(skip)]
    pub directory: PathBuf,
    /// The files that may be needed after tick 0, and so travel in a checkpoint.
    kept: BTreeMap<String, Arc<str>>,
    /// The CRC-32 of each text that has been read.
    pub checksums: BTreeMap<String, u32>,
}

impl Files {
    pub fn in_directory(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), ..Self::default() }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.join(name)
    }

    /// Of the files that have been read.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.checksums.keys().map(|name| self.path(name))
    }

    /// Whether `path` is a state file that only tick 0 needs.
    pub fn is_start(&self, path: &Path) -> bool {
        self.checksums.keys().any(|name| self.path(name) == path && !self.kept.contains_key(name))
    }

    /// Gives `take` the text a piece at a time, each with whether it is the last.
    pub fn stream(
        &mut self,
        name: &str,
        mut take: impl FnMut(String, bool) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut checksum = crc32fast::Hasher::new();
        text::read_pieces(&self.path(name), limits::DATA_BYTES, |piece, is_last| {
            checksum.update(piece.as_bytes());
            take(piece, is_last)
        })?;
        self.checksums.insert(name.to_owned(), checksum.finalize());
        Ok(())
    }

    pub fn read_and_keep(&mut self, name: &str) -> Result<Arc<str>, Error> {
        if !self.kept.contains_key(name) {
            let path = self.path(name);
            let size = path.metadata().map_or(0, |file| file.len());
            if size <= limits::DATA_BYTES {
                limits::check_memory(path.display(), size * BYTES_PER_BYTE)?;
            }
            let text = text::read(&path, limits::DATA_BYTES)?;
            self.checksums.insert(name.to_owned(), crc32fast::hash(text.as_bytes()));
            self.kept.insert(name.to_owned(), text.into());
        }
        Ok(self.kept[name].clone())
    }
}
