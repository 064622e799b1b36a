//! A place in a document, for reading what is there and for pointing at it in errors.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;

use bevy_ecs::entity::Entity;
use flockwork::{SettingError, Space};

use super::key::Key;
use super::names::{Names, find};
use super::tree::{Document, Node, Origin, Value};
use crate::error::{Error, excerpt};
use crate::share::Share;

/// Everything besides a value itself that its meaning depends on.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub document: &'a Document,
    pub space: Space,
    pub names: &'a Names,
    pub share: Share,
}

impl Context<'_> {
    /// The entity of the target, or of the flock or the area that serves as one, called `name`.
    pub fn target(&self, name: &str) -> Result<Entity, Error> {
        if self.names.flocks.contains_key(name) {
            let feature = format!("a world with a boid of \"{name}\" as a target or leader");
            self.share.require_whole(&feature)?;
        }
        find(&self.names.targets, "target", name)
    }
}

/// A value in a document, with the key that leads to it, so that an error can point at it.
#[derive(Clone)]
pub struct Cursor<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) node: &'a Node,
    key: Key,
    /// The keys of this table that have been read separately, and that later reads skip.
    pub(super) taken: Vec<&'a str>,
}

impl<'a> Cursor<'a> {
    pub(crate) fn root(
        document: &'a Document,
        space: Space,
        names: &'a Names,
        share: Share,
    ) -> Self {
        let context = Context { document, space, names, share };
        Self { context, node: &document.root, key: Key::default(), taken: Vec::new() }
    }

    fn child(&self, key: impl Display, node: &'a Node) -> Self {
        Self { context: self.context, node, key: self.key.child(key), taken: Vec::new() }
    }

    pub(crate) fn key(&self) -> Key {
        self.key.clone()
    }

    /// Returns a cursor for a `node` that is not in the document yet, but will be put at `key`.
    pub(crate) fn detached<'b>(&self, node: &'b Node, key: &Key) -> Cursor<'b>
    where
        'a: 'b,
    {
        Cursor { context: self.context, node, key: key.clone(), taken: Vec::new() }
    }

    /// Returns the cursor at the path `parts` below this one. If a key is missing, errors point at
    /// the table that lacks it.
    pub fn nearest(&self, parts: &[impl AsRef<str>]) -> Self {
        parts.iter().map(AsRef::as_ref).fold(self.clone(), |place, part| {
            place.get(part).unwrap_or_else(|| place.child(part, place.node))
        })
    }

    /// Returns the value under a key of this table, or at an index of this list.
    pub fn get(&self, key: &str) -> Option<Self> {
        Some(self.child(key, self.node.get(&[key])?))
    }

    /// Works like [`get`](Self::get), and also hides the key from whatever reads this table later.
    pub(crate) fn take(&mut self, key: &'a str) -> Option<Self> {
        self.taken.push(key);
        self.get(key)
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

    /// The [`items`](Self::items) under a `key` of this table, or none if it lacks that key.
    pub fn items_under(&self, key: &str) -> Vec<Self> {
        self.get(key).map_or(Vec::new(), |value| value.items())
    }

    /// Refuses any key that has not been taken and is not `known`.
    pub(crate) fn allow_only(&self, known: &[&str]) -> Result<(), Error> {
        match self.entries()?.into_iter().find(|(key, _)| !known.contains(key)) {
            Some((key, entry)) => {
                let error =
                    Error::input("unknown key").with_choices(key, self.taken.iter().chain(known));
                Err(entry.place_at_key(error))
            }
            None => Ok(()),
        }
    }

    /// The entity that this name stands for among `names`, which are of the given `kind`.
    pub fn entity(&self, names: &BTreeMap<String, Entity>, kind: &str) -> Result<Entity, Error> {
        let Value::Text(name) = &self.node.value else {
            let article = if kind.starts_with('a') { "an" } else { "a" };
            return Err(self.expected(format_args!("the name of {article} {kind}")));
        };
        find(names, kind, name).map_err(|error| self.place(error))
    }

    /// The flocks that this table names under `key`, if it has that key.
    pub(crate) fn flocks_under(&self, key: &str) -> Result<Vec<Entity>, Error> {
        let names = self.items_under(key);
        names.iter().map(|name| name.entity(&self.context.names.flocks, "flock")).collect()
    }

    /// The target that this name stands for.
    pub(crate) fn target(&self) -> Result<Entity, Error> {
        let Value::Text(name) = &self.node.value else {
            return Err(self.expected("the name of a target"));
        };
        self.context.target(name).map_err(|error| self.place(error))
    }

    pub(crate) fn error(&self, message: impl Display) -> Error {
        self.place(Error::input(message))
    }

    pub(crate) fn expected(&self, what: impl Display) -> Error {
        self.error(format_args!("expected {what}, found {}", self.node.value.describe()))
    }

    /// Makes an error about the dotted `key` below this cursor, which points as near to that key as
    /// the file allows.
    pub fn refuse(&self, key: &str, problem: impl Display) -> Error {
        let parts: Vec<&str> = key.split('.').filter(|part| !part.is_empty()).collect();
        self.nearest(&parts).error(problem)
    }

    /// Turns the outcome of checking a setting below this place into an error that points at it.
    pub(crate) fn check<T>(&self, outcome: Result<T, SettingError>) -> Result<T, Error> {
        outcome.map_err(|error| self.refuse(error.key(), error.problem()))
    }

    /// Refuses the `feature` that this value asks for, unless the world gets all the boids.
    pub(crate) fn require_whole(&self, feature: &str) -> Result<(), Error> {
        self.context.share.require_whole(feature).map_err(|error| self.place(error))
    }

    /// Makes `error` point at this value, unless it already has a location.
    pub fn place(&self, error: Error) -> Error {
        self.place_with(error, false)
    }

    /// Works like [`place`](Self::place), but points at the key rather than the value.
    pub(crate) fn place_at_key(&self, error: Error) -> Error {
        self.place_with(error, true)
    }

    /// Places an error at the bytes `span` of the string that is here.
    pub(crate) fn place_in_text(&self, error: Error, span: Range<usize>) -> Error {
        let Value::Text(text) = &self.node.value else { return self.place(error) };
        let before =
            text[..text.floor_char_boundary(span.start)].rsplit('\n').next().unwrap_or_default();
        let error = error.about(format_args!("column {}", before.chars().count() + 1));
        let mut node = self.node.clone();
        // A string with escapes does not stand in the file as it is, and is marked as a whole.
        if let Origin::File { value, .. } = &mut node.origin
            && let Some(start) = self.context.document.text[value.clone()].rfind(text.as_str())
        {
            *value = value.start + start + span.start..value.start + start + span.end;
        }
        self.detached(&node, &self.key).place(error)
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
            Origin::Assignment(words) => error.at(words),
        }
    }
}
