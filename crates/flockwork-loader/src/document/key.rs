//! Dotted keys, such as `flocks.boids.cohesion.weight`.

use std::fmt::{self, Display};

use crate::error::{Error, excerpt};
use crate::limits;

/// The path to a value in a document, as a list of table keys and list indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Key(pub Vec<String>);

impl Key {
    /// Splits `key` at its dots, except for those inside quotes.
    pub fn parse(key: &str) -> Result<Self, Error> {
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
        if quote.is_some() || parts.len() > limits::NESTING || parts.iter().any(String::is_empty) {
            return Err(Error::input(format_args!("`{}` is not a dotted key", excerpt(key)))
                .with_help("a key looks like `flocks.boids.cohesion.weight`"));
        }
        Ok(Self(parts))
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

impl Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let parts = self.0.iter().map(|part| match part {
            _ if part.contains('"') => format!("'{part}'"),
            _ if part.contains(['.', '\'', '=']) => format!("\"{part}\""),
            _ => part.clone(),
        });
        formatter.write_str(&parts.collect::<Vec<_>>().join("."))
    }
}
