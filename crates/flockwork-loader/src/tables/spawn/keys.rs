//! The keys of a `spawn`, and the count and the shape that follow from them.

use bevy_ecs::world::World;
use flockwork::{Area, BoidSettings, Space, check};
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::shape::{Shape, ball_radius, ball_volume, root};
use crate::document::Cursor;
use crate::error::Error;
use crate::limits;
use crate::scatter::Scatter;
use crate::schema_builder::Vector;
use crate::tables::corners::{check_order, check_vectors};

/// The mean number of neighbors in range when a spawn gives neither a size nor a density.
const DEFAULT_NEIGHBORS: f32 = 10.0;

/// Something that a boid can have of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Extra {
    Goal,
    Radius,
    CruiseSpeed,
    RightOfWay,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct FileKeys {
    /// The path of a state file.
    pub file: String,
    /// Takes only the rows that have this number in the file's `frame` or `tick` column.
    pub frame: Option<i64>,
    /// What else to take from the file for each boid. By default its goal, if the file has goals and a rule steers
    /// by them.
    pub read: Option<Vec<Extra>>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// The number of boids.
    pub(super) count: Option<u64>,
    /// The name of an area to fill, in place of a shape.
    area: Option<String>,
    /// A sphere, which is a disc in a plane, if there is a `radius`. Otherwise a box. On a ring,
    /// the boids are evenly spaced.
    pub(super) shape: Option<ShapeName>,
    /// The lowest corner of a box.
    #[schemars(with = "Option<Vector>")]
    min: Option<Vec3>,
    /// The highest corner of a box.
    #[schemars(with = "Option<Vector>")]
    max: Option<Vec3>,
    /// By default the middle of the bounds, or the origin.
    #[schemars(with = "Option<Vector>")]
    center: Option<Vec3>,
    /// Of a sphere or a ring.
    radius: Option<f32>,
    /// Boids per unit of volume or area, in place of a size. With an `area`, it is in place of `count`.
    pub(super) density: Option<f32>,
    /// The same for every boid. By default each has a random heading and the cruise speed.
    #[schemars(with = "Option<Vector>")]
    pub(super) velocity: Option<Vec3>,
    /// Puts some of the boids in dense balls.
    pub(super) clumps: Option<ClumpKeys>,
    /// Gives each boid a goal of its own.
    pub(super) goal: Option<GoalName>,
}

/// The keys that make a spawn a source.
#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub(crate) struct SourceKeys {
    /// The boids per second. They come one by one, where there is room.
    pub rate: f32,
    /// Lets them come at random times, and not evenly.
    #[serde(default)]
    pub poisson: bool,
    /// The time in seconds after which no more are due.
    pub until: Option<f64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum GoalName {
    Opposite,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum ShapeName {
    Box,
    Sphere,
    Ring,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
pub(super) struct ClumpKeys {
    /// The number of balls.
    pub(super) count: u32,
    /// Of the boids, from 0 to 1.
    pub(super) share: f32,
    /// As a multiple of the spawn's.
    density: f32,
}

impl Keys {
    pub(super) fn check_values(&self, table: &Cursor) -> Result<(), Error> {
        let vectors = [
            ("min", self.min),
            ("max", self.max),
            ("center", self.center),
            ("velocity", self.velocity),
        ];
        check_vectors(table, &vectors)?;
        table.check(
            check::not_negative("radius", self.radius)
                .and(check::positive("density", self.density)),
        )
    }

    /// The area that it names, as that is now in `world`.
    pub(super) fn area(&self, table: &Cursor, world: &World) -> Result<Option<Scatter>, Error> {
        let Some(name) = &self.area else { return Ok(None) };
        let of_shapes = ["shape", "min", "max", "center", "radius", "clumps"];
        if let Some(key) = of_shapes.into_iter().find(|key| table.get(key).is_some()) {
            return Err(table.refuse(key, "cannot stand beside `area`"));
        }
        let place = |error| table.nearest(&["area"]).place(error);
        let area = world.get::<Area>(table.context.names.area(name).map_err(place)?);
        let scatter = area.and_then(|area| Scatter::new(area.region.in_space(table.context.space)));
        let is_gone = || place(Error::failure("the area has been despawned, or has lost its size"));
        scatter.ok_or_else(is_gone).map(Some)
    }

    /// The number of boids, which in an `area` may follow from the density. They are steered in `space`.
    pub(super) fn count(
        &self,
        table: &Cursor,
        area: Option<&Scatter>,
        space: Space,
    ) -> Result<u64, Error> {
        let (key, count) = match (self.count, area.zip(self.density)) {
            (Some(count), None) => ("count", count),
            (None, Some((area, density))) => {
                let heights = area.heights().filter(|(low, high)| !space.is_planar() && low < high);
                let depth = heights.map_or(1.0, |(low, high)| high - low);
                ("density", (area.size() * f64::from(depth) * f64::from(density)).round() as u64)
            }
            (Some(_), Some(_)) => {
                let problem =
                    "cannot stand beside both `count` and `area`, since it sets the count";
                return Err(table.refuse("density", problem));
            }
            (None, None) => return Err(table.error("the key `count` is missing")),
        };
        if count / table.context.share.count() as u64 > limits::BOIDS {
            let verb = if key == "count" { "is" } else { "gives a count" };
            return Err(table
                .refuse(key, format_args!("{verb} above the limit of {} boids", limits::BOIDS)));
        }
        Ok(count)
    }

    /// The shape that it gives, or else one that fills the `bounds` or has room for `count` boids.
    pub(super) fn shape(
        &self,
        table: &Cursor,
        count: u64,
        settings: &BoidSettings,
        bounds: Option<(Vec3, Vec3)>,
    ) -> Result<Shape, Error> {
        let space = settings.space();
        let has_corners = self.min.is_some() || self.max.is_some();
        let name = self.shape.unwrap_or(if self.radius.is_some() {
            ShapeName::Sphere
        } else {
            ShapeName::Box
        });
        let misplaced = match name {
            ShapeName::Box if self.radius.is_some() => {
                Some(("radius", "a box has `min` and `max`, not a radius"))
            }
            ShapeName::Box if has_corners && self.center.is_some() => {
                Some(("center", "cannot stand beside `min` and `max`"))
            }
            ShapeName::Sphere if has_corners => {
                Some(("shape", "a sphere has `center` and `radius`, not `min` and `max`"))
            }
            ShapeName::Ring if has_corners || self.radius.is_none() || self.clumps.is_some() => {
                Some(("shape", "a ring needs a `radius`, and has no `min`, `max` or `clumps`"))
            }
            _ if self.density.is_some() && (has_corners || self.radius.is_some()) => {
                Some(("density", "cannot stand beside a size, since it sets the size"))
            }
            _ => None,
        };
        if let Some((key, problem)) = misplaced {
            return Err(table.refuse(key, problem));
        }

        let center = self.center.or(bounds.map(|(min, max)| min.midpoint(max))).unwrap_or_default();
        let default_density = DEFAULT_NEIGHBORS / ball_volume(settings.perception().range, space);
        let volume = count as f32 / self.density.unwrap_or(default_density);
        let fills = bounds.filter(|_| self.density.is_none() && self.center.is_none());
        Ok(match (name, self.min, self.max, fills) {
            (ShapeName::Sphere | ShapeName::Ring, ..) => {
                Shape::Ball { center, radius: self.radius.unwrap_or(ball_radius(volume, space)) }
            }
            (_, Some(min), Some(max), _) => {
                check_order(table, min, max)?;
                Shape::Box { min, max }
            }
            (_, None, None, Some((min, max))) => Shape::Box { min, max },
            (_, None, None, None) => {
                let half = Vec3::splat(root(volume, space) / 2.0);
                let half = if settings.is_grounded() { space.flatten(half) } else { half };
                Shape::Box { min: center - half, max: center + half }
            }
            _ => return Err(table.error("needs both `min` and `max`, or neither")),
        })
    }
}

impl ClumpKeys {
    /// The radius of each clump in a spawn of this `shape`.
    pub(super) fn radius(self, table: &Cursor, shape: Shape, space: Space) -> Result<f32, Error> {
        table.check(check::fraction("clumps.share", self.share))?;
        if self.count == 0 {
            return Err(table.refuse("clumps.count", "must be at least 1"));
        } else if !(1.0..=check::LARGEST).contains(&self.density) {
            return Err(table
                .refuse("clumps.density", "is a multiple of the spawn's density, from 1 to 1e12"));
        }
        Ok(ball_radius(shape.volume(space) * self.share / self.density / self.count as f32, space))
    }
}
