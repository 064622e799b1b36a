//! Reading a text file, however it was saved.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::Error;

/// About so many bytes are decoded at a time.
const PIECE: u64 = 1 << 20;

/// The text of a file of at most `limit` bytes, with `\n` for every line ending.
pub(crate) fn read(path: &Path, limit: u64) -> Result<String, Error> {
    let mut text = String::new();
    read_pieces(path, limit, |piece| append(&mut text, &piece, path)).map(|()| text)
}

/// Like [`read`], but gives `take` the text in one or more pieces. Each ends with a line, outside
/// any double quotes.
pub(crate) fn read_pieces(
    path: &Path,
    limit: u64,
    mut take: impl FnMut(String) -> Result<(), Error>,
) -> Result<(), Error> {
    let too_large = || {
        Error::input(format_args!("the file is larger than the limit of {} MiB", limit >> 20))
            .in_file(path)
    };
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    if file.metadata().map_err(|error| unreadable(path, error))?.len() > limit {
        return Err(too_large());
    }
    let (mut bytes, mut piece, mut known, mut total, mut quotes) =
        (Vec::new(), String::new(), None, 0, 0);
    loop {
        let count =
            (&file).take(PIECE).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?
                as u64;
        // A pipe or a device claims to be empty, and may never end.
        total += count;
        if total > limit {
            return Err(too_large());
        }
        let encoding = match known {
            Some(encoding) => encoding,
            None => *known.insert(take_mark(&mut bytes).map_err(|error| error.in_file(path))?),
        };
        let is_last = count < PIECE;
        let whole =
            if is_last { bytes.len() } else { end_of_lines(&bytes, encoding, count as usize) };
        let lines = decode(bytes.drain(..whole).as_slice(), encoding)
            .map_err(|error| error.in_file(path))?;
        quotes += lines.matches('"').count();
        append(&mut piece, &lines, path)?;
        if is_last {
            return take(piece);
        } else if quotes % 2 == 0 && !piece.is_empty() {
            take(std::mem::take(&mut piece))?;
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

/// Where the last line feed among the `fresh` bytes ends, or 0. A NUL counts too, so that an
/// endless stream of them is refused at once.
fn end_of_lines(bytes: &[u8], encoding: Option<&Encoding>, fresh: usize) -> usize {
    let feed: &[u8] = match encoding {
        Some(encoding) if encoding == UTF_16LE => b"\n\0",
        Some(encoding) if encoding == UTF_16BE => b"\0\n",
        _ => b"\n",
    };
    let units = bytes.chunks_exact(feed.len()).enumerate().rev().take(fresh);
    let mut ends = units.filter(|(_, unit)| *unit == feed || unit.iter().all(|&byte| byte == 0));
    ends.next().map_or(0, |(number, _)| (number + 1) * feed.len())
}

/// The encoding that the start of a file shows, if any. Removes its byte-order mark.
fn take_mark(bytes: &mut Vec<u8>) -> Result<Option<&'static Encoding>, Error> {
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
        // What is not UTF-8 was most likely saved by Windows. Only names and comments can differ.
        None => str::from_utf8(bytes)
            .map_or_else(|_| WINDOWS_1252.decode_without_bom_handling(bytes).0, Into::into),
    };
    if text.contains('\0') {
        return Err(Error::input("the file holds NUL bytes, so it is not text")
            .with_help(format_args!("save it as {} or UTF-16", UTF_8.name())));
    }
    Ok(unify_line_endings(text.into_owned()))
}

/// Each line, with the byte at which it starts.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

fn unify_line_endings(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}
