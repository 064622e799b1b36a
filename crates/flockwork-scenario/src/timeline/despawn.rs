//! An event's `despawn`.

use bevy_ecs::prelude::*;
use flockwork::{BoidId, InFlock, Position, Random, WorldSettings, check};
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Error;
use crate::document::Cursor;
use crate::schema::Vector;
use crate::team::Team;

/// Keeps these draws apart from every other use of the seed.
const STREAM: u64 = u64::from_be_bytes(*b"despawns");

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// Only boids of this flock.
    flock: Option<String>,
    /// Only boids in the box from this corner to `max`.
    #[schemars(with = "Option<Vector>")]
    min: Option<Vec3>,
    /// The box's other corner.
    #[schemars(with = "Option<Vector>")]
    max: Option<Vec3>,
    /// Only boids within `radius` of this point.
    #[schemars(with = "Option<Vector>")]
    center: Option<Vec3>,
    /// Only boids within `radius` of this target, or of the first boid of this flock.
    target: Option<String>,
    /// Around the center or the target.
    radius: Option<f32>,
    /// Takes the boids outside the region instead.
    #[serde(default)]
    outside: bool,
    /// The chance that each is taken, from 0 to 1.
    share: Option<f32>,
    /// Takes at most this many, at random.
    count: Option<usize>,
}

pub(super) struct Despawn {
    keys: Keys,
    flock: Option<Entity>,
    target: Option<Entity>,
    /// Tells its draws from those of others in the same tick.
    stream: u64,
}

impl Despawn {
    pub fn read(table: &Cursor) -> Result<Self, Error> {
        let (keys, names): (Keys, _) = (table.read()?, table.context.names);
        for (key, vector) in [("min", keys.min), ("max", keys.max), ("center", keys.center)] {
            table.check(check::vector(key, vector.unwrap_or_default()))?;
        }
        table.check(check::not_negative("radius", keys.radius))?;
        table.check(check::fraction("share", keys.share))?;
        let middles = usize::from(keys.center.is_some()) + usize::from(keys.target.is_some());
        match (keys.min, keys.max, middles, keys.radius) {
            (Some(min), Some(max), 0, None)
                if (max.cmplt(min) & table.context.space.axes()).any() =>
            {
                return Err(table.refuse("max", "must not lie below `min` on any axis"));
            }
            (None, None, 0, None) if keys.outside => {
                return Err(table.refuse("outside", "needs a region"));
            }
            (Some(_), Some(_), 0, None) | (None, None, 1, Some(_)) | (None, None, 0, None) => {}
            _ => {
                let forms = "`min` and `max`, `center` and `radius`, or `target` and `radius`";
                return Err(table.error(format_args!("a region is {forms}")));
            }
        }
        Ok(Self {
            flock: keys
                .flock
                .as_ref()
                .map(|_| table.nearest(&["flock"]).entity(&names.flocks, "flock"))
                .transpose()?,
            target: keys
                .target
                .as_ref()
                .map(|_| table.nearest(&["target"]).target())
                .transpose()?,
            stream: Random::keyed(table.key().to_string().bytes().map(u64::from)).bits(),
            keys,
        })
    }

    pub fn perform(&self, world: &mut World, tick: u64, team: &Team) {
        let WorldSettings { space, bounds, seed, .. } = *world.resource();
        let mut boids = world.query::<(Entity, &BoidId, &InFlock, &Position)>();
        // A flock stands for its first boid, which is never taken for being near itself.
        let of_target = boids.iter(world).filter(|boid| Some(boid.2.0) == self.target);
        let target = of_target.min_by_key(|boid| boid.1).map(|boid| boid.0).or(self.target);
        let center = target.and_then(|target| Some(world.get::<Position>(target)?.0));
        let Keys { min, max, radius, outside, share, count, .. } = self.keys;
        let is_taken = |position: Vec3| match (min.zip(max), center.or(self.keys.center), radius) {
            (Some((min, max)), ..) => {
                ((position.cmplt(min) | position.cmpgt(max)) & space.axes()).any() == outside
            }
            (_, Some(center), Some(radius)) => {
                (bounds.offset(space, center, position).length() > radius) == outside
            }
            _ => radius.is_none(),
        };

        let mut taken = Vec::new();
        for (entity, id, flock, position) in boids.iter(world) {
            if self.flock.is_none_or(|only| only == flock.0)
                && Some(entity) != target
                && is_taken(position.0)
            {
                let mut random = Random::keyed([seed, STREAM, self.stream, tick, id.0]);
                if random.unit() < share.unwrap_or(f32::INFINITY) {
                    taken.push((random.bits(), *id, entity));
                }
            }
        }
        taken.sort_unstable();
        let up_to = |draw: u64| taken.partition_point(|taken| taken.0 <= draw);
        // Those with the lowest draws of all go. The highest such draw is found a bit at a time.
        let count = count.map_or(usize::MAX, |count| {
            let is_few = |draw: &u64| team.sum(up_to(*draw)) <= count as u64;
            let bits = (0..u64::BITS).rev();
            up_to(bits.fold(0, |draw, bit| Some(draw | 1 << bit).filter(is_few).unwrap_or(draw)))
        });
        for (.., entity) in taken.into_iter().take(count) {
            world.despawn(entity);
        }
    }
}
