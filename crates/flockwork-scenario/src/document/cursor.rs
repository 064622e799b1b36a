//! A place in a document, for reading what is there and for pointing at it in errors.

use std::collections::BTreeMap;
use std::fmt::Display;

use bevy_ecs::entity::Entity;
use flockwork::{SettingError, Space};
use serde::de::DeserializeOwned;

use super::deserializer::fields_of;
use super::{Document, Key, Node, Origin, Value};
use crate::Error;
use crate::error::excerpt;
use crate::team::Team;
use crate::team::not_across_ranks;

/// The entities that names in the file stand for.
#[derive(Clone, Debug, Default)]
pub(crate) struct Names {
    pub flocks: BTreeMap<String, Entity>,
    pub paths: BTreeMap<String, Entity>,
    pub obstacles: BTreeMap<String, Entity>,
    /// Flocks too, each of which stands for its first boid.
    pub targets: BTreeMap<String, Entity>,
    /// Those who share the world, which limits what it can have.
    pub team: Team,
}

impl Names {
    pub fn target(&self, name: &str) -> Result<Entity, Error> {
        if self.team.is_split() && self.flocks.contains_key(name) {
            return Err(not_across_ranks(format_args!(
                "a world with a boid of \"{name}\" as a target or leader"
            )));
        }
        find(&self.targets, "target", name)
    }

    pub fn flock(&self, name: &str) -> Result<Entity, Error> {
        find(&self.flocks, "flock", name)
    }
}

/// The entity called `name` among `names`, which are of the given `kind`.
pub(crate) fn find(
    names: &BTreeMap<String, Entity>,
    kind: &str,
    name: &str,
) -> Result<Entity, Error> {
    names.get(name).copied().ok_or_else(|| no_such(kind, name, names.keys()))
}

pub(super) fn no_such<'a>(
    kind: &str,
    name: &str,
    names: impl Iterator<Item = &'a String>,
) -> Error {
    Error::input(format_args!("there is no {kind} named \"{}\"", excerpt(name)))
        .with_choices(name, names)
}

/// What the meaning of a value depends on.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub document: &'a Document,
    pub space: Space,
    pub names: &'a Names,
}

#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    pub context: Context<'a>,
    pub node: &'a Node,
    key: Key,
    /// Keys of this table that have been read apart from the rest.
    pub(super) taken: Vec<&'a str>,
}

impl<'a> Cursor<'a> {
    pub fn root(document: &'a Document, space: Space, names: &'a Names) -> Self {
        let context = Context { document, space, names };
        Self { context, node: &document.root, key: Key::default(), taken: Vec::new() }
    }

    fn child(&self, key: impl Display, node: &'a Node) -> Self {
        Self { context: self.context, node, key: self.key.child(key), taken: Vec::new() }
    }

    pub fn key(&self) -> Key {
        self.key.clone()
    }

    /// A place for a `node` that is bound for `key`.
    pub fn quoting<'b>(&self, node: &'b Node, key: &Key) -> Cursor<'b>
    where
        'a: 'b,
    {
        Cursor { context: self.context, node, key: key.clone(), taken: Vec::new() }
    }

    /// The place at `parts` below this one. What is missing points at the table that lacks it.
    pub fn nearest(&self, parts: &[impl AsRef<str>]) -> Self {
        parts.iter().map(AsRef::as_ref).fold(self.clone(), |place, part| {
            place.get(part).unwrap_or_else(|| place.child(part, place.node))
        })
    }

    /// The value under a key of this table, or under a number of this list.
    pub fn get(&self, key: &str) -> Option<Self> {
        Some(self.child(key, self.node.get(&[key])?))
    }

    /// Like [`get`](Self::get), and leaves the key out of whatever reads this table later.
    pub fn take(&mut self, key: &'a str) -> Option<Self> {
        self.taken.push(key);
        self.get(key)
    }

    /// Takes the keys that are fields of the struct `T`, and reads them as one.
    pub fn take_fields<T: DeserializeOwned>(&mut self) -> Result<T, Error> {
        self.take_fields_but(&[])
    }

    /// Leaves the keys `spared`, which a user's behavior has a use of its own for.
    pub fn take_fields_but<T: DeserializeOwned>(&mut self, spared: &[&str]) -> Result<T, Error> {
        let fields = fields_of::<T>().iter().copied().filter(|field| !spared.contains(field));
        let (fields, mut only) = (Vec::from_iter(fields), self.clone());
        let keys = self.entries()?.into_iter().map(|(key, _)| key);
        only.taken.extend(keys.filter(|key| !fields.contains(key)));
        self.taken.extend(fields);
        only.read()
    }

    /// The entries of this table that have not been taken, in key order.
    pub fn entries(&self) -> Result<Vec<(&'a str, Self)>, Error> {
        let Value::Table(table) = &self.node.value else {
            return Err(self
                .expected("a table")
                .with_help("write `{ key = value }`, or `{}` for the defaults"));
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
                Err(entry.place_at_key(error))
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
        find(names, kind, name).map_err(|error| self.place(error))
    }

    /// The target that this name stands for.
    pub fn target(&self) -> Result<Entity, Error> {
        let Value::Text(name) = &self.node.value else {
            return Err(self.expected("the name of a target"));
        };
        self.context.names.target(name).map_err(|error| self.place(error))
    }

    pub fn error(&self, message: impl Display) -> Error {
        self.place(Error::input(message))
    }

    pub fn expected(&self, what: impl Display) -> Error {
        self.error(format_args!("expected {what}, found {}", self.node.value.describe()))
    }

    /// An error about the dotted `key` below this place, pointing as near to it as the file allows.
    pub fn refuse(&self, key: &str, problem: impl Display) -> Error {
        let parts: Vec<&str> = key.split('.').filter(|part| !part.is_empty()).collect();
        self.nearest(&parts).error(problem)
    }

    /// Turns the outcome of checking a setting below this place into an error that points at it.
    pub fn check<T>(&self, outcome: Result<T, SettingError>) -> Result<T, Error> {
        outcome.map_err(|error| self.refuse(error.key(), error.problem()))
    }

    /// Says that `error` lies here, unless it has a place already.
    pub fn place(&self, error: Error) -> Error {
        self.place_with(error, false)
    }

    /// Like [`place`](Self::place), but points at the key rather than the value.
    pub fn place_at_key(&self, error: Error) -> Error {
        self.place_with(error, true)
    }

    fn place_with(&self, error: Error, at_key: bool) -> Error {
        let document = self.context.document;
        if error.has_place() {
            return error;
        } else if self.key.0.is_empty() {
            return error.at(&document.name);
        }
        let parts: Vec<String> = self.key.0.iter().map(|part| excerpt(part)).collect();
        let error = error.about(format_args!("`{}`", parts.join(".")));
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
