//! The settings that a sweep varies.

use flockwork_loader::Error;
use flockwork_loader::front_end::{Key, Quotes, excerpt};

use crate::limits;

/// One dimension of a sweep: a key with its values, and any keys that change together with it.
#[derive(Clone, Debug)]
pub struct Axis {
    /// Each key with its values. All keys have the same number of values.
    pub(super) columns: Vec<(String, Vec<String>)>,
}

impl Axis {
    /// Parses `KEY=A,B,C`. A value is TOML, a bare word, or `FIRST:LAST:STEP` for a range of
    /// numbers.
    ///
    /// # Errors
    /// If the text is malformed.
    pub fn new(text: &str) -> Result<Self, Error> {
        Ok(Self { columns: vec![column(text)?] })
    }

    /// Adds a `KEY=A,B,C` whose values go with those of the first key, one for one.
    ///
    /// # Errors
    /// If the text is malformed, or has another number of values.
    pub fn tie(&mut self, text: &str) -> Result<(), Error> {
        let (key, values) = column(text)?;
        if values.len() != self.len() {
            let (first, count) = (&self.columns[0].0, self.len());
            return Err(Error::input(format_args!(
                "`{key}` has {} values, but `{first}`, which it goes with, has {count}",
                values.len()
            )));
        }
        self.columns.push((key, values));
        Ok(())
    }

    pub(super) fn len(&self) -> usize {
        self.columns[0].1.len()
    }

    /// Each key with its value at `step`.
    pub(super) fn at(&self, step: usize) -> impl Iterator<Item = (&str, &str)> {
        self.columns.iter().map(move |(key, values)| (key.as_str(), values[step].as_str()))
    }
}

fn column(text: &str) -> Result<(String, Vec<String>), Error> {
    let refuse = |problem: &str| {
        Error::input(format_args!("`{}` {problem}", excerpt(text)))
            .with_help("write KEY=A,B,C or KEY=FIRST:LAST:STEP")
    };
    let (key, list) = Key::split_assignment(text).ok_or_else(|| refuse("has no `=`"))?;
    let mut values = Vec::new();
    for item in split(list) {
        let ends: Vec<&str> = item.split(':').map(str::trim).collect();
        match ends[..] {
            [""] => return Err(refuse("has an empty value")),
            [first, last, step] if first.parse::<f64>().is_ok() => {
                values.extend(range(first, last, step).map_err(refuse)?);
            }
            [first, _] if first.parse::<f64>().is_ok() => return Err(refuse("lacks a step")),
            _ => values.push(item.trim().to_owned()),
        }
        if values.len() as u64 > limits::SWEEP_RUNS {
            return Err(refuse(TOO_MANY));
        }
    }
    Ok((Key::parse(key)?.to_string(), values))
}

const TOO_MANY: &str = "has more values than a sweep may have runs";

/// Splits at the commas that are outside brackets and quotes.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quotes) = (0_usize, Quotes::new(true));
    list.split(move |letter| {
        let is_outside = quotes.is_outside(letter);
        match letter {
            '[' | '{' if is_outside => depth += 1,
            ']' | '}' if is_outside => depth = depth.saturating_sub(1),
            _ => {}
        }
        letter == ',' && depth == 0 && is_outside
    })
}

/// Lists the numbers from `first` to `last`. The step may have either sign, since the ends give the
/// direction.
fn range(first: &str, last: &str, step: &str) -> Result<Vec<String>, &'static str> {
    let number = |text: &str| {
        text.parse()
            .ok()
            .filter(|value: &f64| value.is_finite())
            .ok_or("has a range that is not three numbers")
    };
    let (first, last, step) = (number(first)?, number(last)?, number(step)?.abs());
    let steps = ((last - first).abs() / step + 1e-9).floor();
    if step == 0.0 {
        return Err("has a step of 0");
    } else if steps > limits::SWEEP_RUNS as f64 {
        return Err(TOO_MANY);
    }
    // Each value has no more decimals than the numbers that were typed, so 0.1 + 0.2 is 0.3.
    let decimals =
        |value: f64| value.to_string().split_once('.').map_or(0, |(_, after)| after.len());
    let decimals = decimals(first).max(decimals(step));
    let values = (0..=steps as u32).map(|count| {
        let value = first + f64::from(count) * step.copysign(last - first);
        format!("{value:.decimals$}")
            .parse()
            .map_or(value, |rounded: f64| rounded + 0.0)
            .to_string()
    });
    Ok(values.collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_lists_and_ranges() {
        let values = |text: &str| column(text).unwrap().1.join(" | ");
        assert_eq!(values("a=0:0.3:0.1, 7"), "0 | 0.1 | 0.2 | 0.3 | 7");
        assert_eq!(values("a=0.3:-0.15:0.1"), "0.3 | 0.2 | 0.1 | 0 | -0.1");
        assert_eq!(
            values("a=[1, 2],{ b = 'x,]', c = 1 },grid"),
            "[1, 2] | { b = 'x,]', c = 1 } | grid"
        );
        for bad in ["a", "a=", "a=1,,2", "a=1:2", "a=1:2:0", "a=1:inf:1", "a=0:1:1e-30", "=1"] {
            assert!(column(bad).is_err(), "{bad}");
        }
    }
}
