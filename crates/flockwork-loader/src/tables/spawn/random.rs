//! Drawing the places and the velocities of a spawn that has no file.

use bevy_ecs::world::World;
use flockwork::{BoidSettings, Goal, Random, Space, check};
use glam::Vec3;

use super::keys::{ClumpKeys, Keys, ShapeName, SourceKeys};
use super::shape::Shape;
use crate::document::Cursor;
use crate::error::Error;
use crate::scatter::Scatter;

/// A source without a size has room for this many boids.
const ROOM_OF_SOURCE: u64 = 20;

/// These keep the random draws of spawning apart from every other use of the seed.
const SPAWN_STREAM: u64 = u64::from_be_bytes(*b"spawning");
const CLUMP_STREAM: u64 = u64::from_be_bytes(*b"clumping");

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
        keys.check_values(table)?;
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
