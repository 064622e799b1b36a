//! Turning TOML into a tree of values.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::tree::{Document, Node, Origin, Value};
use crate::error::Error;
use crate::limits;

impl Document {
    /// Parses `text`, which errors will call `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        let placed = |(error, span): Unplaced| error.in_text(name, text, span);
        let table = DeTable::parse(text).map_err(|error| placed(syntax_error(&error, text)))?;
        let root = Spanned::new(0..0, DeValue::Table(table.into_inner()));
        let root = convert(root, 0..0, None, 0).map_err(placed)?;
        Ok(Self { name: name.to_owned(), text: text.into(), root })
    }
}

/// An error with its byte range, before the name of the file is added to it.
type Unplaced = (Error, Range<usize>);

pub(super) fn syntax_error(error: &toml::de::Error, text: &str) -> Unplaced {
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

pub(super) fn convert(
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
