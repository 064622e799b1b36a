//! Dotted keys, such as `flocks.boids.cohesion.weight`.

use std::fmt::{self, Display};

use crate::error::{Error, excerpt};
use crate::limits;

/// The path to a value in a document, as a list of table keys and list indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Key(pub Vec<String>);

impl Key {
    /// Reads a dotted key as TOML does. A part that TOML would need quotes for may also go without,
    /// unless it has a dot, a quote or `=`.
    pub fn parse(key: &str) -> Result<Self, Error> {
        let parts = toml_parts(key).or_else(|| loose_parts(key));
        parts.filter(|parts| parts.len() <= limits::NESTING).map(Self).ok_or_else(|| {
            Error::input(format_args!("`{}` is not a dotted key", excerpt(key)))
                .with_help("a key looks like `flocks.boids.cohesion.weight`")
        })
    }

    /// Splits `KEY=VALUE` at the first `=` that is not inside the key's quotes.
    pub fn split_assignment(text: &str) -> Option<(&str, &str)> {
        let split = |has_escapes: bool| {
            let mut quotes = Quotes::new(has_escapes);
            text.split_once(|letter| quotes.is_outside(letter) && letter == '=')
        };
        let as_toml = split(true).filter(|(key, _)| toml_parts(key).is_some());
        // With a quote that never closes, the error is best made about the key.
        as_toml.or_else(|| split(false)).or_else(|| text.split_once('='))
    }

    /// Returns the parts as string slices, which a `match` can take.
    pub fn parts(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    pub(crate) fn child(&self, part: impl Display) -> Self {
        Self(self.0.iter().cloned().chain([part.to_string()]).collect())
    }

    /// Whether the two keys are the same, or one names a value inside the other.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a == b)
    }
}

fn toml_parts(key: &str) -> Option<Vec<String>> {
    let parts = toml_edit::Key::parse(key.trim()).ok()?;
    Some(parts.iter().map(|part| part.get().to_owned()).collect())
}

/// Splits `key` at its dots, except for those inside quotes. A backslash stands for itself.
fn loose_parts(key: &str) -> Option<Vec<String>> {
    let mut parts = Vec::new();
    let (mut part, mut quote) = (String::new(), None);
    for letter in key.trim().chars().chain(['.']) {
        match (letter, quote) {
            ('"' | '\'', None) => quote = Some(letter),
            (_, Some(open)) if letter == open => quote = None,
            ('.', None) => parts.push(std::mem::take(&mut part)),
            _ => part.push(letter),
        }
    }
    (quote.is_none() && !parts.iter().any(String::is_empty)).then_some(parts)
}

/// Follows the quotes in a line of TOML, one character at a time.
pub struct Quotes {
    has_escapes: bool,
    open: Option<char>,
    is_escaped: bool,
}

impl Quotes {
    /// Starts outside any quotes. If the text `has_escapes`, a backslash in double quotes keeps the
    /// next character from closing them.
    pub fn new(has_escapes: bool) -> Self {
        Self { has_escapes, open: None, is_escaped: false }
    }

    /// Takes the next character, and tells whether it is neither a quote nor inside any.
    pub fn is_outside(&mut self, letter: char) -> bool {
        match (letter, self.open) {
            _ if self.is_escaped => self.is_escaped = false,
            ('\\', Some('"')) => self.is_escaped = self.has_escapes,
            (_, Some(open)) => self.open = self.open.filter(|_| letter != open),
            ('"' | '\'', None) => self.open = Some(letter),
            (_, None) => return true,
        }
        false
    }
}

/// Writes the key so that it [parses](Key::parse) as itself, with as few quotes as will do.
impl Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let needs_escapes = self.0.iter().any(|part| {
            part.is_empty()
                || part.trim() != part
                || part.contains('\'') && part.contains(['"', '\\'])
        });
        let parts = self.0.iter().map(|part| match part {
            _ if needs_escapes => toml_edit::Key::new(part.as_str()).to_string(),
            _ if part.contains('"') => format!("'{part}'"),
            _ if !part.contains(['.', '\'', '=']) => part.clone(),
            _ if part.contains('\\') => format!("'{part}'"),
            _ => format!("\"{part}\""),
        });
        formatter.write_str(&parts.collect::<Vec<_>>().join("."))
    }
}
