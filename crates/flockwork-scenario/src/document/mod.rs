//! A scenario as a tree of values, each of which remembers where it came from.

mod assignment;
mod cursor;
mod deserializer;
mod key;
mod writer;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::{Number, Value as Json};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(crate) use self::assignment::Assignment;
pub(crate) use self::cursor::{Cursor, Names, find};
pub(crate) use self::deserializer::fields_of;
pub(crate) use self::key::Key;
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
    pub text: Arc<str>,
    pub root: Node,
}

impl Document {
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let placed = |(error, span): Unplaced| error.in_text(name, text, span);
        let table = DeTable::parse(text).map_err(|error| placed(syntax_error(&error, text)))?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let root = convert(root, 0..0, None, 0).map_err(placed)?;
        Ok(Self { name: name.to_owned(), text: text.into(), root })
    }
}

impl Node {
    /// Another value that errors place where this one is.
    pub fn with_value(&self, value: Value) -> Self {
        Self { value, origin: self.origin.clone() }
    }

    /// Like [`with_value`](Self::with_value), unless there is a null or a table in it.
    pub fn with_json(&self, json: &Json) -> Option<Self> {
        Some(self.with_value(match json {
            Json::Bool(value) => Value::Bool(*value),
            Json::Number(number) => {
                number.as_i128().map(Value::Integer).or(number.as_f64().map(Value::Float))?
            }
            Json::String(text) => Value::Text(text.clone()),
            Json::Array(items) => {
                Value::List(items.iter().map(|item| self.with_json(item)).collect::<Option<_>>()?)
            }
            Json::Null | Json::Object(_) => return None,
        }))
    }

    /// A number that JSON cannot hold, such as infinity, becomes a text.
    pub fn to_json(&self) -> Json {
        match &self.value {
            Value::Bool(value) => (*value).into(),
            Value::Integer(value) => {
                Number::from_i128(*value).map_or_else(|| value.to_string().into(), Json::Number)
            }
            Value::Float(value) => {
                Number::from_f64(*value).map_or_else(|| value.to_string().into(), Json::Number)
            }
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Table(table) => {
                table.iter().map(|(key, node)| (key.clone(), node.to_json())).collect()
            }
        }
    }
}

impl Value {
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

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

type Unplaced = (Error, Range<usize>);

fn syntax_error(error: &toml::de::Error, text: &str) -> Unplaced {
    let span = error.span().unwrap_or(0..0);
    let error = Error::input(format_args!("not valid TOML: {}", error.message()));
    let (before, rest) = text.split_at(text.floor_char_boundary(span.start));
    let line = rest.lines().next().unwrap_or_default();
    let line_start = before.rsplit('\n').next().unwrap_or_default();
    let error = if line.contains(['“', '”', '‘', '’']) {
        error.with_help("use straight quotes (\"), not curly ones")
    } else if line.starts_with('\u{a0}') || before.ends_with('\u{a0}') {
        error.with_help("the line holds a no-break space; use a plain one")
    } else if line_start.contains(":\\") {
        error.with_help("write a Windows path with `/`, or in single quotes")
    } else if line_start
        .rsplit_once(',')
        .is_some_and(|(whole, _)| whole.ends_with(char::is_numeric))
        || line.strip_prefix(',').is_some_and(|fraction| fraction.starts_with(char::is_numeric))
    {
        error.with_help("if that is a decimal comma, use a point")
    } else {
        error
    };
    (error, span)
}

fn convert(
    parsed: Spanned<DeValue>,
    key: Range<usize>,
    origin: Option<&Origin>,
    depth: usize,
) -> Result<Node, Unplaced> {
    let span = parsed.span();
    let refuse = |message: &str| (Error::input(message), span.clone());
    if depth > limits::NESTING {
        return Err(refuse(&format!("values are nested more than {} deep", limits::NESTING)));
    }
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
                .map(|item| convert(item, key.clone(), origin, depth + 1))
                .collect::<Result<_, _>>()?,
        ),
        DeValue::Table(table) => Value::Table(
            table
                .into_iter()
                .map(|(key, item)| {
                    Ok((key.get_ref().to_string(), convert(item, key.span(), origin, depth + 1)?))
                })
                .collect::<Result<_, _>>()?,
        ),
    };
    Ok(Node { value, origin: origin.cloned().unwrap_or(Origin::File { key, value: span }) })
}
