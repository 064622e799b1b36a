//! The keys of a `spawn`, and boids scattered at random in a shape or an area.

use std::f32::consts::PI;

use bevy_ecs::world::World;
use flockwork::{Area, BoidSettings, Goal, Random, Space, check};
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::corners::{check_order, check_vectors};
use crate::document::Cursor;
use crate::error::Error;
use crate::limits;
use crate::scatter::Scatter;
use crate::schema_builder::Vector;

/// The mean number of neighbors in range when a spawn gives neither a size nor a density.
const DEFAULT_NEIGHBORS: f32 = 10.0;

/// A source without a size has room for this many boids.
const ROOM_OF_SOURCE: u64 = 20;

/// This constant keeps the random draws of spawning apart from every other use of the seed.
const SPAWN_STREAM: u64 = u64::from_be_bytes(*b"spawning");
const CLUMP_STREAM: u64 = u64::from_be_bytes(*b"clumping");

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
    count: Option<u64>,
    /// The name of an area to fill, in place of a shape.
    area: Option<String>,
    /// A sphere, which is a disc in a plane, if there is a `radius`. Otherwise a box. On a ring,
    /// the boids are evenly spaced.
    shape: Option<ShapeName>,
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
    density: Option<f32>,
    /// The same for every boid. By default each has a random heading and the cruise speed.
    #[schemars(with = "Option<Vector>")]
    velocity: Option<Vec3>,
    /// Puts some of the boids in dense balls.
    clumps: Option<ClumpKeys>,
    /// Gives each boid a goal of its own.
    goal: Option<GoalName>,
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
enum GoalName {
    Opposite,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum ShapeName {
    Box,
    Sphere,
    Ring,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
struct ClumpKeys {
    /// The number of balls.
    count: u32,
    /// Of the boids, from 0 to 1.
    share: f32,
    /// As a multiple of the spawn's.
    density: f32,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Box { min: Vec3, max: Vec3 },
    Ball { center: Vec3, radius: f32 },
}

#[derive(Clone, Debug)]
pub(crate) struct RandomSpawn {
    /// The boids that come at once.
    pub count: u64,
    /// If it is a source, its keys and the most boids that it gives.
    pub source: Option<(SourceKeys, Option<u64>)>,
    /// With an area, this is the box around it.
    shape: Shape,
    area: Option<Scatter>,
    velocity: Option<Vec3>,
    cruise_speed: f32,
    body_radius: f32,
    /// The space that the boids are steered in. For walkers it is level, so a ball is a disc.
    space: Space,
    world_space: Space,
    /// The keys of the clumps, and the radius that each clump has.
    clumps: Option<(ClumpKeys, f32)>,
    /// Whether the boids stand on the rim of the shape, and not inside it.
    is_ring: bool,
    has_goals: bool,
}

impl RandomSpawn {
    /// Reads and checks a spawn. One with no size, center or density of its own fills `bounds`, if
    /// there are any.
    pub fn read(
        table: &Cursor,
        settings: &BoidSettings,
        bounds: Option<(Vec3, Vec3)>,
        world: &World,
    ) -> Result<Self, Error> {
        let mut rest = table.clone();
        let source = table.get("rate").map(|_| rest.take_fields::<SourceKeys>()).transpose()?;
        if let Some(key) = ["poisson", "until"]
            .into_iter()
            .find(|key| source.is_none() && table.get(key).is_some())
        {
            return Err(table.refuse(key, "needs `rate`"));
        }
        rest.take("rate");
        let keys: Keys = rest.read()?;
        let vectors = [
            ("min", keys.min),
            ("max", keys.max),
            ("center", keys.center),
            ("velocity", keys.velocity),
        ];
        check_vectors(table, &vectors)?;
        table.check(
            check::not_negative("radius", keys.radius)
                .and(check::positive("density", keys.density)),
        )?;

        if let Some(goal) = table.get("goal") {
            goal.require_whole("a spawn with `goal`")?;
        }

        let space = settings.space();
        let area = keys.area(table, world)?;
        let is_endless =
            source.is_some() && keys.count.is_none() && area.as_ref().zip(keys.density).is_none();
        let most = (!is_endless).then(|| keys.count(table, area.as_ref(), space)).transpose()?;
        let count = most.filter(|_| source.is_none()).unwrap_or(0);
        let shape = match area.as_ref().map(Scatter::extent) {
            Some((min, max)) => Shape::Box { min, max },
            None => {
                keys.shape(table, source.map_or(count, |_| ROOM_OF_SOURCE), settings, bounds)?
            }
        };
        let (min, max) = shape.extent();
        if check::vector("", min).and(check::vector("", max)).is_err() {
            return Err(table.error("reaches past 1e12, the largest coordinate"));
        }
        let clumps = keys
            .clumps
            .map(|clumps| Ok::<_, Error>((clumps, clumps.radius(table, shape, space)?)))
            .transpose()?;
        let world_space = table.context.space;
        let velocity = keys.velocity.map(|velocity| world_space.flatten(velocity));
        Ok(Self {
            count,
            source: source.map(|keys| (keys, most)),
            shape,
            area,
            velocity,
            cruise_speed: settings.cruise_speed(),
            body_radius: settings.radius(),
            space,
            world_space,
            clumps,
            is_ring: keys.shape == Some(ShapeName::Ring),
            has_goals: keys.goal.is_some(),
        })
    }

    /// Returns the corners of the box around the spawn.
    pub fn extent(&self) -> (Vec3, Vec3) {
        self.shape.extent()
    }

    /// Whether it draws where walkers have their feet, and not their centers. It does so in an area.
    pub fn gives_feet(&self) -> bool {
        self.area.is_some() && self.space != self.world_space
    }

    /// The heights between which the floor under those feet is to be found, unless the drawn height is the floor's.
    pub fn heights_of_floor(&self) -> Option<(f32, f32)> {
        self.area.as_ref()?.heights().filter(|(low, high)| self.gives_feet() && low < high)
    }

    /// The position, velocity and heading of the boid `id`, in a spawn whose first id is `first`.
    pub fn draw(&self, seed: u64, id: u64, first: u64) -> [Vec3; 3] {
        let turn = std::f64::consts::TAU * (id - first) as f64 / self.count as f64;
        self.draw_by(
            &mut Random::keyed([seed, SPAWN_STREAM, id]),
            [seed, first],
            turn,
            self.body_radius,
        )
    }

    /// The same for a body of this `radius`, which on a ring stands at this `turn`.
    pub fn draw_by(
        &self,
        random: &mut Random,
        [seed, first]: [u64; 2],
        turn: f64,
        radius: f32,
    ) -> [Vec3; 3] {
        let direction = random.direction(self.space);
        let velocity = self.velocity.unwrap_or(direction * self.cruise_speed);
        let shape = match self.clumps {
            Some((clumps, radius)) if random.unit() < clumps.share => {
                let clump = random.bits() % u64::from(clumps.count);
                let mut shared = Random::keyed([seed, CLUMP_STREAM, first, clump]);
                Shape::Ball {
                    center: self
                        .world_space
                        .flatten(self.shape.inset(radius).draw(&mut shared, self.space)),
                    radius,
                }
            }
            _ => self.shape,
        };
        let position = match (&self.area, shape) {
            (Some(area), _) => area.draw(random, radius),
            (_, Shape::Ball { center, radius }) if self.is_ring => {
                let (sin, cos) = libm::sincos(turn);
                let way = Vec3::X.as_dvec3() * cos + self.space.left_of(Vec3::X).as_dvec3() * sin;
                center + (way * f64::from(radius)).as_vec3()
            }
            _ => shape.draw(random, self.space),
        };
        [
            self.world_space.flatten(position),
            velocity,
            self.velocity.and_then(Vec3::try_normalize).unwrap_or(direction),
        ]
    }

    /// The goals of the boids, in the order of their ids, if they have any.
    pub fn goals(&self, seed: u64, first: u64) -> impl Iterator<Item = Goal> {
        let ids = first..first + if self.has_goals { self.count } else { 0 };
        ids.filter_map(move |id| self.goal_from(self.draw(seed, id, first)[0])).map(Goal)
    }

    /// The goal of a boid that has been drawn at this `position`, if it gets one.
    pub fn goal_from(&self, position: Vec3) -> Option<Vec3> {
        let (min, max) = self.extent();
        self.has_goals.then(|| self.world_space.flatten(min + max) - position)
    }
}

/// The heading of a boid that starts at rest.
pub(crate) fn seeded_heading(seed: u64, id: u64, space: Space) -> Vec3 {
    Random::keyed([seed, SPAWN_STREAM, id]).direction(space)
}

impl Keys {
    /// The area that it names, as that is now in `world`.
    fn area(&self, table: &Cursor, world: &World) -> Result<Option<Scatter>, Error> {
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
    fn count(&self, table: &Cursor, area: Option<&Scatter>, space: Space) -> Result<u64, Error> {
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

    fn shape(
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
    fn radius(self, table: &Cursor, shape: Shape, space: Space) -> Result<f32, Error> {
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

impl Shape {
    fn extent(self) -> (Vec3, Vec3) {
        match self {
            Self::Box { min, max } => (min, max),
            Self::Ball { center, radius } => (center - radius, center + radius),
        }
    }

    fn volume(self, space: Space) -> f32 {
        match self {
            Self::Box { min, max } => {
                Vec3::select(space.axes(), max - min, Vec3::ONE).element_product()
            }
            Self::Ball { radius, .. } => ball_volume(radius, space),
        }
    }

    fn inset(self, by: f32) -> Self {
        match self {
            Self::Box { min, max } => {
                let middle = min.midpoint(max);
                Self::Box { min: (min + by).min(middle), max: (max - by).max(middle) }
            }
            Self::Ball { center, radius } => Self::Ball { center, radius: (radius - by).max(0.0) },
        }
    }

    fn draw(self, random: &mut Random, space: Space) -> Vec3 {
        match self {
            Self::Box { min, max } => {
                min + (max - min) * Vec3::new(random.unit(), random.unit(), random.unit())
            }
            Self::Ball { center, radius } => center + random.in_ball(space) * radius,
        }
    }
}

fn ball_volume(radius: f32, space: Space) -> f32 {
    PI * radius * radius * if space.is_planar() { 1.0 } else { radius * 4.0 / 3.0 }
}

fn ball_radius(volume: f32, space: Space) -> f32 {
    root(volume / ball_volume(1.0, space), space)
}

/// Returns the side of a cube with this `volume`, or in a plane, of a square with this area.
fn root(volume: f32, space: Space) -> f32 {
    if space.is_planar() { volume.sqrt() } else { libm::cbrtf(volume) }
}
