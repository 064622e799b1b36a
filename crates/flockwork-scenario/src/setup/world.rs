//! The `[world]` table.

use std::time::Duration;

use flockwork::{Bounds, IndexKind, Space, WorldSettings};
use glam::Vec3;
use serde::Deserialize;

use crate::Error;
use crate::document::Cursor;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    pub dt: Duration,
    pub ticks: u64,
    /// How many ticks, of what length, run before tick 0.
    pub settle: (u64, Duration),
}

pub(crate) struct WorldSection {
    keys: Keys,
    pub timing: Timing,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    space: Space,
    seed: u64,
    dt: Option<f64>,
    ticks: Option<u64>,
    index: IndexName,
    bounds: BoundsKeys,
    settle: Option<Settle>,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum IndexName {
    #[default]
    KdTree,
    Grid,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum BoundsKeys {
    #[default]
    Open,
    Wrap(Corners),
    Bounce(Corners),
}

#[derive(Clone, Copy, Deserialize)]
struct Corners {
    min: Option<Vec3>,
    max: Option<Vec3>,
}

#[derive(Deserialize)]
struct Settle {
    ticks: u64,
    dt: Option<f64>,
}

impl WorldSection {
    pub fn read(root: &Cursor) -> Result<Self, Error> {
        let keys: Keys = root.get("world").map_or(Ok(Keys::default()), |world| world.read())?;
        let duration = |key: &str, seconds: f64| {
            if (1e-6..=1e6).contains(&seconds) {
                return Ok(Duration::from_secs_f64(seconds));
            }
            Err(root.refuse(key, format_args!("must be from 1e-6 to 1e6 seconds, not {seconds:?}")))
        };
        let seconds = keys.dt.unwrap_or(0.02);
        let dt = duration("world.dt", seconds)?;
        let settle = match &keys.settle {
            Some(settle) => {
                (settle.ticks, duration("world.settle.dt", settle.dt.unwrap_or(seconds))?)
            }
            None => (0, dt),
        };
        let section =
            Self { timing: Timing { dt, ticks: keys.ticks.unwrap_or(500), settle }, keys };
        if section.corners().is_some() {
            section.bounds(root, None)?;
        }
        Ok(section)
    }

    /// All but the bounds, which may depend on the spawns.
    pub fn settings(&self) -> WorldSettings {
        let index = match self.keys.index {
            IndexName::KdTree => IndexKind::KdTree,
            IndexName::Grid => IndexKind::Grid,
        };
        WorldSettings::default()
            .with_space(self.keys.space)
            .with_seed(self.keys.seed)
            .with_index(index)
    }

    /// The corners that the file gives.
    pub fn corners(&self) -> Option<(Vec3, Vec3)> {
        match self.keys.bounds {
            BoundsKeys::Wrap(corners) | BoundsKeys::Bounce(corners) => corners.min.zip(corners.max),
            BoundsKeys::Open => None,
        }
    }

    /// `spawn_box` stands in for corners that the file does not give.
    pub fn bounds(&self, root: &Cursor, spawn_box: Option<(Vec3, Vec3)>) -> Result<Bounds, Error> {
        let settle = |corners: Corners| match (corners.min, corners.max, spawn_box) {
            (None, None, Some((min, max))) if (max.cmple(min) & self.keys.space.axes()).any() => {
                Err(root.refuse(
                    "world.bounds",
                    "needs `min` and `max`, as the spawn box has no room in it",
                ))
            }
            (Some(min), Some(max), _) | (None, None, Some((min, max))) => Ok((min, max)),
            (None, None, None) => Err(root
                .refuse("world.bounds", "needs `min` and `max`, as there is no spawn box to take")),
            _ => Err(root.refuse("world.bounds", "needs both `min` and `max`, or neither")),
        };
        let bounds = match self.keys.bounds {
            BoundsKeys::Open => Bounds::Open,
            BoundsKeys::Wrap(corners) => {
                settle(corners).map(|(min, max)| Bounds::Wrap { min, max })?
            }
            BoundsKeys::Bounce(corners) => {
                settle(corners).map(|(min, max)| Bounds::Bounce { min, max })?
            }
        };
        root.check(bounds.validate(self.keys.space).map_err(|error| error.inside("world.bounds")))?;
        Ok(bounds)
    }
}
