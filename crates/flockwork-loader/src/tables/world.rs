//! The `[world]` table.

use std::time::Duration;

use bevy_ecs::world::World;
use flockwork::{Bounds, IndexKind, Space, WorldSettings};
use glam::Vec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::document::{Cursor, Document, Names};
use crate::error::Error;
use crate::limits;
use crate::schema_builder::Vector;

/// The length of a run and of its ticks.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// The length of one tick.
    pub dt: Duration,
    /// The number of ticks that the scenario asks for.
    pub ticks: u64,
    /// The number of ticks that run before tick 0, and their length.
    pub settle: (u64, Duration),
}

impl Timing {
    /// Reads the timing from the `[world]` table of `document`.
    pub fn of(document: &Document) -> Result<Self, Error> {
        Ok(WorldSection::of(document)?.timing)
    }

    /// Converts `seconds` to the nearest whole number of ticks.
    pub fn ticks_in(&self, seconds: f64) -> u64 {
        (seconds / self.dt.as_secs_f64()).round() as u64
    }

    /// Checks the keys of `table` that are in seconds.
    pub fn check_times<'a>(
        table: &Cursor,
        times: impl IntoIterator<Item = (&'a str, Option<f64>)>,
    ) -> Result<(), Error> {
        times.into_iter().try_for_each(|(key, time)| match time {
            Some(time) if !(0.0..=1e12).contains(&time) => {
                Err(table.refuse(key, format_args!("must be from 0 to 1e12 seconds, not {time:?}")))
            }
            _ => Ok(()),
        })
    }
}

pub(crate) struct WorldSection {
    keys: Keys,
    pub timing: Timing,
}

#[derive(Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Keys {
    /// All three dimensions, or a plane.
    space: Space,
    /// The key to every random number.
    seed: u64,
    /// Seconds per tick.
    dt: f64,
    /// The length of the run.
    ticks: u64,
    /// How neighbors are found.
    index: IndexName,
    /// The edges of the world.
    #[schemars(extend("default" = "open"))]
    bounds: BoundsKeys,
    /// Ticks to run before tick 0.
    settle: Option<Settle>,
}

impl Default for Keys {
    fn default() -> Self {
        let (space, index, bounds) = (Space::Xyz, IndexName::KdTree, BoundsKeys::Open);
        Self { space, seed: 0, dt: 0.02, ticks: 500, index, bounds, settle: None }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum IndexName {
    KdTree,
    Grid,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum BoundsKeys {
    /// There are none.
    Open,
    /// A boid that leaves on one side enters on the other.
    Wrap(Corners),
    /// A boid is reflected off the sides.
    Bounce(Corners),
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
struct Corners {
    /// The lowest corner. By default that of the box around the spawns.
    #[schemars(with = "Option<Vector>")]
    min: Option<Vec3>,
    /// The highest corner. By default that of the box around the spawns.
    #[schemars(with = "Option<Vector>")]
    max: Option<Vec3>,
}

#[derive(Deserialize, JsonSchema)]
struct Settle {
    /// How many.
    ticks: u64,
    /// Their length in seconds. By default that of the others.
    dt: Option<f64>,
}

impl WorldSection {
    pub fn of(document: &Document) -> Result<Self, Error> {
        let names = Names::default();
        let root = |space| Cursor::root(document, space, &names, Default::default());
        // How a vector is read depends on the space.
        let space = root(Space::Xyz).get("world").and_then(|world| world.get("space"));
        let space = space.map_or(Ok(Space::Xyz), |space| space.read())?;
        Self::read(&root(space))
    }

    pub fn space(&self) -> Space {
        self.keys.space
    }

    pub fn read(root: &Cursor) -> Result<Self, Error> {
        let keys: Keys = root.get("world").map_or(Ok(Keys::default()), |world| world.read())?;
        let duration = |key: &str, seconds: f64| {
            if (1e-6..=1e6).contains(&seconds) {
                return Ok(Duration::from_secs_f64(seconds));
            }
            Err(root.refuse(key, format_args!("must be from 1e-6 to 1e6 seconds, not {seconds:?}")))
        };
        let seconds = keys.dt;
        let dt = duration("world.dt", seconds)?;
        let settle = match &keys.settle {
            Some(settle) if settle.ticks > limits::SETTLE_TICKS => {
                let problem = format_args!("is above the limit of {}", limits::SETTLE_TICKS);
                return Err(root.refuse("world.settle.ticks", problem));
            }
            Some(settle) => {
                (settle.ticks, duration("world.settle.dt", settle.dt.unwrap_or(seconds))?)
            }
            None => (0, dt),
        };
        let section = Self { timing: Timing { dt, ticks: keys.ticks, settle }, keys };
        if section.corners().is_some() {
            section.bounds(root, None)?;
        }
        Ok(section)
    }

    /// Writes the table into the world's settings. `spawn_box` serves as the bounds if the file
    /// gives no corners.
    pub fn apply(
        &self,
        root: &Cursor,
        spawn_box: Option<(Vec3, Vec3)>,
        world: &mut World,
    ) -> Result<(), Error> {
        let mut settings = world.resource_mut::<WorldSettings>();
        settings.bounds = self.bounds(root, spawn_box)?;
        (settings.space, settings.seed) = (self.keys.space, self.keys.seed);
        settings.index = match self.keys.index {
            IndexName::KdTree => IndexKind::KdTree,
            IndexName::Grid => IndexKind::Grid,
        };
        Ok(())
    }

    /// Returns the corners of the bounds, if the file gives them.
    pub fn corners(&self) -> Option<(Vec3, Vec3)> {
        match self.keys.bounds {
            BoundsKeys::Wrap(corners) | BoundsKeys::Bounce(corners) => corners.min.zip(corners.max),
            BoundsKeys::Open => None,
        }
    }

    fn bounds(&self, root: &Cursor, spawn_box: Option<(Vec3, Vec3)>) -> Result<Bounds, Error> {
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
                settle(corners).map(|(min, max)| Bounds::wrap(min, max))?
            }
            BoundsKeys::Bounce(corners) => {
                settle(corners).map(|(min, max)| Bounds::bounce(min, max))?
            }
        };
        root.check(bounds.validate(self.keys.space).map_err(|error| error.inside("world.bounds")))?;
        Ok(bounds)
    }
}
