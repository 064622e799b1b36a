//! A place in a document, for reading what is there and for pointing at it in errors.

use std::collections::BTreeMap;
use std::fmt::Display;

use bevy_ecs::entity::Entity;
use flockwork::{SettingError, Space};
use serde::de::DeserializeOwned;

use super::{Document, Node, Origin, Value};
use crate::Error;
use crate::error::excerpt;

/// The entities that names in the file stand for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub flocks: BTreeMap<String, Entity>,
    pub paths: BTreeMap<String, Entity>,
    pub obstacles: BTreeMap<String, Entity>,
    /// Flocks too, each of which stands for its first boid.
    pub targets: BTreeMap<String, Entity>,
}

/// What the meaning of a value depends on.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub document: &'a Document,
    pub space: Space,
    pub names: &'a Names,
}

impl<'a> Context<'a> {
    pub fn root(self) -> Cursor<'a> {
        Cursor { context: self, node: &self.document.root, path: String::new(), taken: Vec::new() }
    }
}

#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    pub context: Context<'a>,
    pub node: &'a Node,
    path: String,
    /// Keys of this table that have been read apart from the rest.
    pub(super) taken: Vec<&'a str>,
}

impl<'a> Cursor<'a> {
    fn child(&self, key: impl Display, node: &'a Node) -> Self {
        let key = excerpt(&key.to_string());
        let path = if self.path.is_empty() { key } else { format!("{}.{key}", self.path) };
        Self { context: self.context, node, path, taken: Vec::new() }
    }

    /// The value under a key of this table, or under a number of this list.
    pub fn get(&self, key: &str) -> Option<Self> {
        let node = match &self.node.value {
            Value::Table(table) => table.get(key),
            Value::List(items) => items.get(key.parse::<usize>().ok()?),
            _ => None,
        };
        Some(self.child(key, node?))
    }

    /// Like [`get`](Self::get), and leaves the key out of whatever reads this table later.
    pub fn take(&mut self, key: &'a str) -> Option<Self> {
        self.taken.push(key);
        self.get(key)
    }

    /// Takes a key and reads its value.
    pub fn take_value<T: DeserializeOwned>(&mut self, key: &'a str) -> Result<Option<T>, Error> {
        self.take(key).map(|value| value.read()).transpose()
    }

    /// The entries of this table that have not been taken, in key order.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, Error> {
        let Value::Table(table) = &self.node.value else {
            return Err(self.expected("a table").with_help("write `{}` for a table of defaults"));
        };
        let entries = table.iter().filter(|(key, _)| !self.taken.contains(&key.as_str()));
        Ok(entries.map(|(key, node)| (key.as_str(), self.child(key, node))).collect())
    }

    /// The items of this list. Any other value counts as a list of one.
    pub fn items(&self) -> Vec<Self> {
        match &self.node.value {
            Value::List(items) => {
                items.iter().enumerate().map(|(index, item)| self.child(index, item)).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// Refuses any key that has not been taken and is not `known`.
    pub fn allow_only(&self, known: &[&str]) -> Result<(), Error> {
        match self.entries()?.into_iter().find(|(key, _)| !known.contains(key)) {
            Some((key, entry)) => {
                let error =
                    Error::input("unknown key").with_choices(key, self.taken.iter().chain(known));
                Err(entry.place_with(error, true))
            }
            None => Ok(()),
        }
    }

    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        T::deserialize(self.clone()).map_err(|error| self.place(error))
    }

    /// The entity that this name stands for among `names`, which are of the given `kind`.
    pub fn entity(&self, names: &BTreeMap<String, Entity>, kind: &str) -> Result<Entity, Error> {
        let Value::Text(name) = &self.node.value else {
            return Err(self.expected(format_args!("the name of a {kind}")));
        };
        names.get(name).copied().ok_or_else(|| {
            self.error(format_args!("there is no {kind} named \"{}\"", excerpt(name)))
                .with_choices(name, names.keys())
        })
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.place(Error::input(message))
    }

    pub fn expected(&self, what: impl Display) -> Error {
        self.error(format_args!("expected {what}, found {}", self.node.value.describe()))
    }

    /// An error about the dotted `key` below this place, pointing as near to it as the file allows.
    pub fn refuse(&self, key: &str, problem: impl Display) -> Error {
        let mut place = self.clone();
        for key in key.split('.').filter(|key| !key.is_empty()) {
            place = place.get(key).unwrap_or_else(|| place.child(key, place.node));
        }
        place.error(problem)
    }

    /// Turns the outcome of checking a setting below this place into an error that points at it.
    pub fn check<T>(&self, outcome: Result<T, SettingError>) -> Result<T, Error> {
        outcome.map_err(|error| self.refuse(error.key(), error.problem()))
    }

    /// Says that `error` lies here, unless it has a place already.
    pub fn place(&self, error: Error) -> Error {
        self.place_with(error, false)
    }

    fn place_with(&self, error: Error, at_key: bool) -> Error {
        let document = self.context.document;
        if error.has_place() {
            return error;
        } else if self.path.is_empty() {
            return error.at(&document.name);
        }
        let error = error.about(format_args!("`{}`", self.path));
        match &self.node.origin {
            Origin::File { key, value } => error.in_text(
                &document.name,
                &document.text,
                if at_key { key } else { value }.clone(),
            ),
            Origin::Words(words) => error.at(words),
        }
    }
}
