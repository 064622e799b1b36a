//! The frame around a checkpoint's content.
//!
//! ```text
//! "FLOCKWRK"  format: u32  checksum
//! length: u64  checksum  CBOR of that length  checksum      (the header, then each batch of boids)
//! 0: u64  checksum
//! ```
//!
//! Numbers are little-endian. Each checksum is a CRC-32 of all the bytes before it but the other
//! checksums, so a length is checked before it is trusted, and no section can be dropped or moved.

use std::io::{self, Read, Write};

use crc32fast::Hasher;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::error::{CheckpointError, FORMAT};

const MAGIC: &[u8; 8] = b"FLOCKWRK";

pub(super) struct SectionWriter<W> {
    writer: W,
    checksum: Hasher,
}

impl<W: Write> SectionWriter<W> {
    pub fn new(writer: W) -> io::Result<Self> {
        let mut sections = Self { writer, checksum: Hasher::new() };
        sections.write_checked(&[&MAGIC[..], &FORMAT.to_le_bytes()].concat())?;
        Ok(sections)
    }

    pub fn push(&mut self, content: &impl Serialize) -> Result<(), CheckpointError> {
        let mut bytes = Vec::new();
        ciborium::into_writer(content, &mut bytes).map_err(|error| {
            // Only a user's state can fail, and its message starts with its name.
            let text = if let ciborium::ser::Error::Value(text) = error {
                text
            } else {
                error.to_string()
            };
            let (behavior, problem) = text.split_once('\n').unwrap_or(("", &text));
            CheckpointError::State { behavior: behavior.into(), problem: problem.into() }
        })?;
        self.write_checked(&(bytes.len() as u64).to_le_bytes())?;
        Ok(self.write_checked(&bytes)?)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.write_checked(&0_u64.to_le_bytes())?;
        self.writer.flush()
    }

    fn write_checked(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.checksum.update(bytes);
        self.writer.write_all(bytes)?;
        self.writer.write_all(&self.checksum.clone().finalize().to_le_bytes())
    }
}

pub(super) struct SectionReader<R> {
    reader: R,
    checksum: Hasher,
}

impl<R: Read> SectionReader<R> {
    pub fn new(mut reader: R) -> Result<Self, CheckpointError> {
        let mut start = Vec::new();
        reader.by_ref().take(MAGIC.len() as u64).read_to_end(&mut start)?;
        if !MAGIC.starts_with(&start) {
            return Err(CheckpointError::NotACheckpoint);
        }
        let mut sections = Self { reader, checksum: Hasher::new() };
        sections.checksum.update(&start);
        // Nothing is known about what follows the number of a newer format.
        let format = u32::from_le_bytes(sections.read_array()?);
        if format > FORMAT {
            return Err(CheckpointError::Newer(format));
        }
        sections.verify(&format.to_le_bytes())?;
        Ok(sections)
    }

    /// The next section, or `None` at the end.
    pub fn next(&mut self) -> Result<Option<Section>, CheckpointError> {
        let length = self.read_array()?;
        self.verify(&length)?;
        let length = u64::from_le_bytes(length);
        if length == 0 {
            return Ok(None);
        }
        // The buffer grows with the bytes that are really there, whatever the length claims.
        let mut bytes = Vec::new();
        self.reader.by_ref().take(length).read_to_end(&mut bytes)?;
        self.verify(&bytes)?;
        Ok(Some(Section(bytes)))
    }

    fn read_array<const N: usize>(&mut self) -> Result<[u8; N], CheckpointError> {
        let mut bytes = [0; N];
        match self.reader.read_exact(&mut bytes) {
            Ok(()) => Ok(bytes),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(CheckpointError::Truncated)
            }
            Err(error) => Err(error.into()),
        }
    }

    /// Reads the checksum that follows `bytes`.
    fn verify(&mut self, bytes: &[u8]) -> Result<(), CheckpointError> {
        self.checksum.update(bytes);
        if u32::from_le_bytes(self.read_array()?) == self.checksum.clone().finalize() {
            return Ok(());
        }
        Err(CheckpointError::Corrupt("a checksum does not match".into()))
    }
}

/// A section whose checksum is right.
pub(super) struct Section(Vec<u8>);

impl Section {
    pub fn parse<T: DeserializeOwned>(self) -> Result<T, CheckpointError> {
        ciborium::from_reader(&self.0[..])
            .map_err(|error| CheckpointError::Corrupt(format!("a section is malformed ({error})")))
    }
}
