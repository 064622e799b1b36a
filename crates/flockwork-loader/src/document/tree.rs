//! A scenario as a tree of values, each of which remembers where it came from.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use serde_json::{Number, Value as Json};

use crate::error::excerpt;

/// A value, and where it came from.
#[derive(Clone, Debug)]
pub struct Node {
    pub(crate) value: Value,
    pub(super) origin: Origin,
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    /// The entries are sorted by key, so that their order in the file never matters.
    Table(BTreeMap<String, Node>),
}

#[derive(Clone, Debug)]
pub(super) enum Origin {
    File {
        key: Range<usize>,
        value: Range<usize>,
    },
    /// The text of the `KEY=VALUE` assignment that set the value.
    Assignment(Arc<str>),
}

/// A scenario file as a tree of values, which assignments and events can change.
#[derive(Clone, Debug)]
pub struct Document {
    pub(crate) name: String,
    /// The file as it was read, without any later change.
    pub text: Arc<str>,
    /// The top-level table.
    pub root: Node,
}

impl Node {
    /// Whether it is this fixed `word`, in any letter case.
    pub(crate) fn is_word(&self, word: &str) -> bool {
        matches!(&self.value, Value::Text(text) if text.eq_ignore_ascii_case(word))
    }

    /// Returns a node that holds `value`, and whose errors point where this node's do.
    pub(crate) fn with_value(&self, value: Value) -> Self {
        Self { value, origin: self.origin.clone() }
    }

    /// Works like [`with_value`](Self::with_value), but returns `None` if `json` has a null or an
    /// object in it.
    pub(crate) fn with_json(&self, json: &Json) -> Option<Self> {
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

    /// Converts the value to JSON. A number that JSON cannot hold, such as infinity, becomes a
    /// string.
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
