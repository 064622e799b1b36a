//! Reading a text file, however it was saved.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::source::FileSource;
use crate::error::Error;
use crate::limits;

/// The number of bytes that are read and decoded at a time.
const PIECE: u64 = 1 << 20;

/// Reads the text of a file of at most `limit` bytes, and turns every line ending into `\n`.
pub(crate) fn read(source: &dyn FileSource, path: &Path, limit: u64) -> Result<String, Error> {
    let mut text = String::new();
    read_pieces(source, path, limit, |piece, _| append(&mut text, &piece, path)).map(|()| text)
}

/// Works like [`read`], but gives `take` the text in one or more pieces. Each piece ends at the end
/// of a line, and `take` is told which piece is the last.
pub(crate) fn read_pieces(
    source: &dyn FileSource,
    path: &Path,
    limit: u64,
    mut take: impl FnMut(String, bool) -> Result<(), Error>,
) -> Result<(), Error> {
    let too_large = || {
        Error::input(format_args!("the file is larger than the limit of {} MiB", limit >> 20))
            .in_file(path)
    };
    let mut file = source.open(path).map_err(|error| unreadable(path, error))?;
    if source.size(path).is_some_and(|size| size > limit) {
        return Err(too_large());
    }
    let (mut bytes, mut known, mut total) = (Vec::new(), None, 0);
    loop {
        bytes.try_reserve(PIECE as usize).map_err(|error| unreadable(path, error.into()))?;
        let count = (&mut file)
            .take(PIECE)
            .read_to_end(&mut bytes)
            .map_err(|error| unreadable(path, error))? as u64;
        // The bytes are counted too, because a pipe or a device claims to be empty and may never
        // end.
        total += count;
        if total > limit {
            return Err(too_large());
        }
        if bytes.len() > limits::LINE_BYTES {
            let problem =
                format_args!("a line is longer than the limit of {} MiB", limits::LINE_BYTES >> 20);
            return Err(Error::input(problem).in_file(path));
        }
        let encoding = match known {
            Some(encoding) => encoding,
            None => {
                *known.insert(detect_encoding(&mut bytes).map_err(|error| error.in_file(path))?)
            }
        };
        let is_last = count < PIECE;
        let whole =
            if is_last { bytes.len() } else { end_of_lines(&bytes, encoding, count as usize) };
        let lines = decode(bytes.drain(..whole).as_slice(), encoding)
            .map_err(|error| error.in_file(path))?;
        if is_last {
            return take(lines, true);
        } else if whole > 0 {
            take(lines, false)?;
        }
    }
}

fn unreadable(path: &Path, error: io::Error) -> Error {
    Error::input(format_args!("cannot read {}: {error}", path.display()))
}

fn append(text: &mut String, more: &str, path: &Path) -> Result<(), Error> {
    text.try_reserve(more.len()).map_err(|error| unreadable(path, error.into()))?;
    text.push_str(more);
    Ok(())
}

/// Returns where the last complete line among the `fresh` bytes ends, or 0 if none does. A NUL
/// counts as a line ending, so that an endless stream of NULs is refused at once.
fn end_of_lines(bytes: &[u8], encoding: Option<&Encoding>, fresh: usize) -> usize {
    let width = if encoding.is_some_and(|encoding| encoding != UTF_8) { 2 } else { 1 };
    let code = |unit: &[u8]| match *unit {
        [high, low] if encoding == Some(UTF_16BE) => u16::from_be_bytes([high, low]),
        [low, high] => u16::from_le_bytes([low, high]),
        _ => unit[0].into(),
    };
    // A carriage return at the very end may have its line feed yet to come.
    let units = bytes.chunks_exact(width).map(code).enumerate().rev().take(fresh).enumerate();
    let mut ends =
        units.filter(|&(back, (_, code))| matches!(code, 0 | 10) || code == 13 && back > 0);
    ends.next().map_or(0, |(_, (number, _))| (number + 1) * width)
}

/// Returns the encoding that the start of a file shows, if any, and removes its byte-order mark.
fn detect_encoding(bytes: &mut Vec<u8>) -> Result<Option<&'static Encoding>, Error> {
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(Error::input("this is a spreadsheet or an archive, not text")
            .with_help("save it as plain text or CSV"));
    }
    if bytes.starts_with(b"FLOCKWRK") {
        return Err(Error::input("this is a checkpoint, not text")
            .with_help("`flockwork run --resume FILE` goes on from it"));
    }
    let marked = Encoding::for_bom(bytes).or(match bytes[..] {
        [1..=255, 0, _, 0, ..] => Some((UTF_16LE, 0)),
        [0, 1..=255, 0, _, ..] => Some((UTF_16BE, 0)),
        _ => None,
    });
    bytes.drain(..marked.map_or(0, |(_, mark)| mark));
    Ok(marked.map(|(encoding, _)| encoding))
}

fn decode(bytes: &[u8], encoding: Option<&'static Encoding>) -> Result<String, Error> {
    let text = match encoding {
        Some(encoding) => encoding
            .decode_without_bom_handling_and_without_replacement(bytes)
            .ok_or_else(|| {
                Error::input(format_args!(
                    "the file starts as {} but is not valid",
                    encoding.name()
                ))
            })?,
        // Text that is not UTF-8 was most likely saved by Windows. A wrong guess can only affect
        // names and comments.
        None => str::from_utf8(bytes)
            .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Into::into),
    };
    if text.contains('\0') {
        return Err(Error::input("the file holds NUL bytes, so it is not text")
            .with_help(format_args!("save it as {} or UTF-16", UTF_8.name())));
    }
    Ok(unify_line_endings(text.into_owned()))
}

/// Returns each line of `text`, with the byte offset at which it starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

fn unify_line_endings(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
