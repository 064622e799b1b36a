//! The pieces of a world that can be set up anew while it runs.

use super::obstacle::POSE_KEYS;
use crate::Error;
use crate::document::{Key, Names, find};
use crate::error::excerpt;

/// In the order to apply them, since each may depend on those before it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Path(String),
    Target(String),
    Obstacle(String),
    /// All of an obstacle but its shape, which may be slow to read.
    Pose(String),
    Flock(String),
    World,
}

impl Part {
    /// The part that `key` belongs to, if the key can change during a run.
    pub fn of(key: &Key, names: &Names) -> Result<Self, Error> {
        let known = |kind, name: &str, names| find(names, kind, name).map(|_| name.to_owned());
        let fixed = || {
            Error::input(format_args!("`{}` cannot change during a run", excerpt(&key.to_string())))
        };
        match key.parts()[..] {
            ["world", "space" | "dt" | "ticks" | "settle", ..] => Err(fixed()),
            ["world", _, ..] => Ok(Self::World),
            ["flocks", _, "spawn", ..] => Err(fixed().with_help("an event can `spawn` more boids")),
            ["flocks", name, _, ..] => known("flock", name, &names.flocks).map(Self::Flock),
            ["paths", name, ..] => known("path", name, &names.paths).map(Self::Path),
            ["targets", name, ..] if names.flocks.contains_key(name) => Err(fixed()),
            ["targets", name, ..] => known("target", name, &names.targets).map(Self::Target),
            ["obstacles", name, key, ..] if POSE_KEYS.contains(&key) => {
                known("obstacle", name, &names.obstacles).map(Self::Pose)
            }
            ["obstacles", name, ..] => {
                known("obstacle", name, &names.obstacles).map(Self::Obstacle)
            }
            [section, ..] if !super::SECTIONS.contains(&section) => {
                Err(Error::input(format_args!("there is no section `{}`", excerpt(section)))
                    .with_choices(section, ["world", "flocks", "targets", "paths", "obstacles"]))
            }
            _ => Err(fixed().with_help("name one setting, such as `flocks.boids.cohesion.weight`")),
        }
    }
}
