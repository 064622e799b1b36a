//! Reading a text file, however it was saved.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::Error;

/// The text of a file of at most `limit` bytes, with `\n` for every line ending.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String, Error> {
    let bytes = read_bytes(path, limit)?;
    decode(bytes).map(unify_line_endings).map_err(|error| error.in_file(path))
}

pub(crate) fn read_bytes(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    let unreadable =
        |error: io::Error| Error::input(format_args!("cannot read {}: {error}", path.display()));
    let too_large = || {
        Error::input(format_args!("the file is larger than the limit of {} MiB", limit >> 20))
            .in_file(path)
    };
    let file = File::open(path).map_err(unreadable)?;
    let size = file.metadata().map_err(unreadable)?.len();
    if size > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|error| unreadable(error.into()))?;
    // A pipe or a device claims to be empty, and may never end.
    file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

fn decode(bytes: Vec<u8>) -> Result<String, Error> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error::input("this is a spreadsheet or an archive, not text")
            .with_help("save it as plain text or CSV"));
    }
    if bytes.starts_with(b"FLOCKWRK") {
        return Err(Error::input("this is a checkpoint, not text")
            .with_help("`flockwork run --resume FILE` goes on from it"));
    }
    let marked = Encoding::for_bom(&bytes).or(match bytes[..] {
        [1..=255, 0, _, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=255, 0, _, ..] => Some((UTF_16BE, 0)),
        _ => None,
    });
    let text = match marked {
        Some((encoding, mark)) => encoding
            .decode_without_bom_handling_and_without_replacement(&bytes[mark..])
            .ok_or_else(|| {
                Error::input(format_args!(
                    "the file starts as {} but is not valid",
                    encoding.name()
                ))
            })?
            .into_owned(),
        // What is not UTF-8 was most likely saved by Windows. Only names and comments can differ.
        None => String::from_utf8(bytes).unwrap_or_else(|error| {
            WINDOWS_1252.decode_without_bom_handling(error.as_bytes()).0.into_owned()
        }),
    };
    if text.contains('\0') {
        return Err(Error::input("the file holds NUL bytes, so it is not text")
            .with_help(format_args!("save it as {} or UTF-16", UTF_8.name())));
    }
    Ok(text)
}

/// Each line, with the byte at which it starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

fn unify_line_endings(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
