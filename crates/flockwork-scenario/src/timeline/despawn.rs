//! An event's `despawn`.

use bevy_ecs::prelude::*;
use flockwork::{BoidId, InFlock, Position, Random, WorldSettings, check};
use flockwork_spatial::{Found, Index, IndexSettings, Period, Point, Query};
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
    /// Only boids within `radius` of this target.
    target: Option<String>,
    /// Only boids within `radius` of any boid of this flock, which is itself spared.
    near: Option<String>,
    /// Around the center, the target or each boid.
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
    near: Option<Entity>,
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
        let middles = ["center", "target", "near"].iter().filter_map(|key| table.get(key)).count();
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
                let forms =
                    "`min` and `max`, or `radius` with one of `center`, `target` and `near`";
                return Err(table.error(format_args!("a region is {forms}")));
            }
        }
        if keys.target.as_ref().is_some_and(|name| names.flocks.contains_key(name)) {
            return Err(table.refuse("target", "names a flock").with_help("`near` takes a flock"));
        }
        let flock = |key: &str, name: Option<&str>| {
            name.map(|name| names.flock(name))
                .transpose()
                .map_err(|error| table.nearest(&[key]).place(error))
        };
        Ok(Self {
            flock: flock("flock", keys.flock.as_deref())?,
            near: flock("near", keys.near.as_deref())?,
            target: table.get("target").map(|name| name.target()).transpose()?,
            stream: Random::keyed(table.key().to_string().bytes().map(u64::from)).bits(),
            keys,
        })
    }

    pub fn perform(&self, world: &mut World, tick: u64, team: &Team) {
        let WorldSettings { space, bounds, seed, .. } = *world.resource();
        let mut boids = world.query::<(Entity, &BoidId, &InFlock, &Position)>();
        let center = self.target.and_then(|target| Some(world.get::<Position>(target)?.0));
        let mut is_near = self.near.map(|flock| {
            let of_flock = boids.iter(world).filter(|boid| boid.2.0 == flock);
            let places = team.gather(Vec::from_iter(of_flock.map(|boid| boid.3.0))).concat();
            within(self.keys.radius.unwrap_or(0.0), &places, world.resource())
        });
        let Keys { min, max, radius, outside, share, count, .. } = self.keys;
        let mut is_taken =
            |position: Vec3| match (min.zip(max), center.or(self.keys.center), radius) {
                (Some((min, max)), ..) => {
                    ((position.cmplt(min) | position.cmpgt(max)) & space.axes()).any() == outside
                }
                (_, Some(center), Some(radius)) => {
                    (bounds.offset(space, center, position).length() > radius) == outside
                }
                _ => is_near
                    .as_mut()
                    .map_or(radius.is_none(), |is_near| is_near(position) != outside),
            };

        let mut taken = Vec::new();
        for (entity, id, flock, position) in boids.iter(world) {
            if self.flock.is_none_or(|only| only == flock.0)
                && Some(flock.0) != self.near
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

/// A test of whether a position lies within `radius` of any of `places`.
fn within(radius: f32, places: &[Vec3], world: &WorldSettings) -> impl FnMut(Vec3) -> bool + use<> {
    let WorldSettings { space, bounds, .. } = *world;
    let place = move |position: Vec3| bounds.wrapped(space, space.flatten(position));
    let points = Vec::from_iter(places.iter().zip(0..).map(|(&at, id)| Point::new(place(at), id)));
    let mut settings = IndexSettings::new(radius.max(check::SMALLEST));
    settings.period = Period::new(bounds.period(space));
    let (mut index, mut found) = (Index::default(), Found::default());
    index.rebuild(&points, |point| *point, &mut Vec::new(), &settings, &world.threads);
    move |position| {
        index.find(
            place(position),
            Vec3::X,
            &Query::new(radius).with_nearest(1),
            |_| true,
            &mut found,
        );
        found.iter().next().is_some()
    }
}
