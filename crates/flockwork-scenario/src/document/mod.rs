//! A scenario as a tree of values, each of which remembers where it came from.

mod cursor;
mod deserializer;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) use self::cursor::{Context, Cursor, Names};
use crate::error::excerpt;
use crate::{Error, limits};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub value: Value,
    origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    /// In key order, so that the order in the file never matters.
    Table(BTreeMap<String, Node>),
}

#[derive(Clone, Debug)]
enum Origin {
    File {
        key: Range<usize>,
        value: Range<usize>,
    },
    /// The command-line words that set it.
    Words(Arc<str>),
}

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub name: String,
    text: Arc<str>,
    pub root: Node,
}

impl Document {
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let placed = |(error, span): Unplaced| error.in_text(name, text, span);
        let table = DeTable::parse(text).map_err(|error| placed(syntax_error(&error, text)))?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let root = convert(root, 0..0, None).map_err(placed)?;
        Ok(Self { name: name.to_owned(), text: text.into(), root })
    }

    /// Sets a dotted `key` to a TOML value or a bare word. Errors about it will quote `words`.
    pub fn set(&mut self, key: &str, value: &str, words: &str) -> Result<(), Error> {
        let origin = Origin::Words(excerpt(words).into());
        let at = |error: Error| error.at(excerpt(words));
        let node = match DeValue::parse(value) {
            Ok(parsed) => convert(parsed, 0..0, Some(&origin)).map_err(|(error, _)| at(error))?,
            Err(error) if value.is_empty() || value.starts_with(['[', '{', '"', '\'']) => {
                return Err(at(syntax_error(&error, value).0));
            }
            Err(_) => Node { value: Value::Text(value.to_owned()), origin: origin.clone() },
        };
        self.check_named(key).and_then(|()| self.root.set(key, node)).map_err(at)
    }

    /// A misspelled name would quietly make a new flock. To add one, set it or its spawn whole.
    fn check_named(&self, key: &str) -> Result<(), Error> {
        let [section, name, setting @ ..] = &split_key(key)?[..] else { return Ok(()) };
        let Value::Table(sections) = &self.root.value else { return Ok(()) };
        match sections.get("flocks").map(|flocks| &flocks.value) {
            Some(Value::Table(flocks))
                if section == "flocks"
                    && !setting.is_empty()
                    && setting != ["spawn"]
                    && !flocks.contains_key(name) =>
            {
                Err(Error::input(format_args!("there is no flock named \"{}\"", excerpt(name)))
                    .with_choices(name, flocks.keys()))
            }
            _ => Ok(()),
        }
    }
}

impl Node {
    /// Puts `node` at a dotted `key` below this one, making tables on the way.
    pub fn set(&mut self, key: &str, node: Node) -> Result<(), Error> {
        let mut place = self;
        for part in split_key(key)? {
            let index = part.parse::<usize>().ok();
            // A single table also counts as a list of one.
            match index.filter(|_| place.is_single_item(&part)) {
                Some(0) => continue,
                Some(index) => {
                    return Err(Error::input(format_args!(
                        "there is no item {index}, only one table, which is item 0"
                    )));
                }
                None => {}
            }
            place = match &mut place.value {
                Value::Table(table) => table.entry(part).or_insert_with(|| Node {
                    value: Value::Table(BTreeMap::new()),
                    origin: node.origin.clone(),
                }),
                Value::List(items) => {
                    let count = items.len();
                    index.and_then(|index| items.get_mut(index)).ok_or_else(|| {
                        Error::input(format_args!(
                            "`{}` picks from a list of {count}",
                            excerpt(&part)
                        ))
                        .with_help("give the number of an item, counting from 0")
                    })?
                }
                other => {
                    return Err(Error::input(format_args!(
                        "{} has no key `{}`",
                        other.describe(),
                        excerpt(&part)
                    )));
                }
            };
        }
        *place = node;
        Ok(())
    }

    /// Whether this is a table of settings, as opposed to one of named tables, that lacks `key`.
    fn is_single_item(&self, key: &str) -> bool {
        let Value::Table(table) = &self.value else { return false };
        let of_tables =
            !table.is_empty() && table.values().all(|node| matches!(node.value, Value::Table(_)));
        !of_tables && !table.contains_key(key)
    }
}

impl Value {
    pub fn describe(&self) -> String {
        match self {
            Self::Bool(value) => format!("`{value}`"),
            Self::Integer(value) => format!("the number {value}"),
            Self::Float(value) => format!("the number {value:?}"),
            Self::Text(text) => format!("the text \"{}\"", excerpt(text)),
            Self::List(items) => format!("a list of {}", items.len()),
            Self::Table(_) => "a table".to_owned(),
        }
    }
}

/// Splits at dots, except inside quotes.
fn split_key(key: &str) -> Result<Vec<String>, Error> {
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
    if quote.is_some() || parts.len() > limits::KEY_DEPTH || parts.iter().any(String::is_empty) {
        return Err(Error::input(format_args!("`{}` is not a dotted key", excerpt(key)))
            .with_help("a key looks like `flocks.boids.cohesion.weight`"));
    }
    Ok(parts)
}

type Unplaced = (Error, Range<usize>);

fn syntax_error(error: &toml::de::Error, text: &str) -> Unplaced {
    let span = error.span().unwrap_or(0..0);
    let error = Error::input(format_args!("not valid TOML: {}", error.message()));
    let (before, rest) = text.split_at(text.floor_char_boundary(span.start));
    let line = rest.lines().next().unwrap_or_default();
    let error = if line.contains(['“', '”', '‘', '’']) {
        error.with_help("use straight quotes (\"), not curly ones")
    } else if line.starts_with('\u{a0}') || before.ends_with('\u{a0}') {
        error.with_help("the line holds a no-break space; use a plain one")
    } else {
        error
    };
    (error, span)
}

fn convert(
    parsed: Spanned<DeValue>,
    key: Range<usize>,
    origin: Option<&Origin>,
) -> Result<Node, Unplaced> {
    let span = parsed.span();
    let refuse = |message: &str| (Error::input(message), span.clone());
    let value = match parsed.into_inner() {
        DeValue::Boolean(value) => Value::Bool(value),
        DeValue::String(text) => Value::Text(text.into_owned()),
        DeValue::Integer(number) => Value::Integer(
            i128::from_str_radix(number.as_str(), number.radix())
                .map_err(|_| refuse("the number is too large"))?,
        ),
        DeValue::Float(number) => match number.as_str().parse::<f64>() {
            Ok(value) if !value.is_infinite() || number.as_str().ends_with("inf") => {
                Value::Float(value)
            }
            _ => return Err(refuse("the number is too large")),
        },
        DeValue::Datetime(_) => return Err(refuse("no setting is a date or a time of day")),
        DeValue::Array(items) => Value::List(
            items
                .into_iter()
                .map(|item| convert(item, key.clone(), origin))
                .collect::<Result<_, _>>()?,
        ),
        DeValue::Table(table) => Value::Table(
            table
                .into_iter()
                .map(|(key, item)| {
                    Ok((key.get_ref().to_string(), convert(item, key.span(), origin)?))
                })
                .collect::<Result<_, _>>()?,
        ),
    };
    Ok(Node { value, origin: origin.cloned().unwrap_or(Origin::File { key, value: span }) })
}
