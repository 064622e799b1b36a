//! Taking one frame from a file that holds a trajectory.

use std::collections::HashSet;

use crate::error::{Error, excerpt};

/// Follows the `frame` column of a file for which no frame was chosen, to tell a trajectory from a
/// list of different boids.
#[derive(Default)]
pub(super) struct Unchosen {
    first: Option<f64>,
    /// The first value that differs from `first`.
    other: Option<f64>,
    ids: HashSet<u64>,
}

impl Unchosen {
    /// Takes in a row. Once there are several frames, only an id of its own shows that a row is not
    /// an earlier boid over again.
    pub fn admit(&mut self, column: &str, cell: &str, id: Option<u64>) -> Result<(), Error> {
        if let Some(value) = cell.replace(',', ".").parse().ok().filter(|n: &f64| n.is_finite())
            && *self.first.get_or_insert(value) != value
        {
            self.other.get_or_insert(value);
        }
        if id.is_some_and(|id| self.ids.insert(id)) {
            return Ok(());
        }
        match self.remark(column) {
            Some((problem, help)) => Err(Error::input(problem).with_help(help)),
            None => Ok(()),
        }
    }

    /// If there are several frames, says so, and how to choose one.
    pub fn remark(&self, column: &str) -> Option<(String, String)> {
        let (first, other) = self.first.zip(self.other)?;
        let column = excerpt(column);
        Some((
            format!("the column `{column}` holds several values, such as {first} and {other}"),
            format!("to start from one frame, add `frame = {first}` to the spawn, beside `file`"),
        ))
    }
}

/// The frame that a spawn asks for, and what the file has had so far.
pub(super) struct Chosen {
    frame: i64,
    is_found: bool,
    /// The nearest frames below and above it.
    below: Option<i64>,
    above: Option<i64>,
}

impl Chosen {
    pub fn new(frame: i64) -> Self {
        Self { frame, is_found: false, below: None, above: None }
    }

    /// Whether a row of this `frame` is wanted.
    pub fn takes(&mut self, frame: i64) -> bool {
        match frame.cmp(&self.frame) {
            std::cmp::Ordering::Less => self.below = self.below.max(Some(frame)),
            std::cmp::Ordering::Equal => self.is_found = true,
            std::cmp::Ordering::Greater => {
                self.above = Some(self.above.unwrap_or(frame).min(frame))
            }
        }
        frame == self.frame
    }

    /// Fails if no row was of the frame.
    pub fn check(&self, column: &str) -> Result<(), Error> {
        if self.is_found {
            return Ok(());
        }
        let (frame, column) = (self.frame, excerpt(column));
        let error = Error::input(format_args!("no row has {frame} in the column `{column}`"));
        Err(error.with_help(match (self.below, self.above) {
            (Some(below), Some(above)) => format!("the nearest are {below} and {above}"),
            (Some(last), None) => format!("the last is {last}"),
            (None, Some(first)) => format!("the first is {first}"),
            (None, None) => "the file has no rows".to_owned(),
        }))
    }
}
