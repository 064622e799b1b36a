//! The keys of an event's `despawn`.

use flockwork::check;
use glam::Vec3;
use schemars::JsonSchema;
use serde::Deserialize;

use super::corners::{check_order, check_vectors};
use crate::document::Cursor;
use crate::error::Error;
use crate::schema_builder::Vector;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Keys {
    /// Only boids of this flock.
    pub flock: Option<String>,
    /// Only boids in the area of this name.
    pub area: Option<String>,
    /// Only boids in the box from this corner to `max`.
    #[schemars(with = "Option<Vector>")]
    pub min: Option<Vec3>,
    /// The box's other corner.
    #[schemars(with = "Option<Vector>")]
    pub max: Option<Vec3>,
    /// Only boids within `radius` of this point.
    #[schemars(with = "Option<Vector>")]
    pub center: Option<Vec3>,
    /// Only boids within `radius` of this target.
    pub target: Option<String>,
    /// Only boids within `radius` of any boid of this flock, which is itself spared.
    pub near: Option<String>,
    /// Around the center, the target or each boid.
    pub radius: Option<f32>,
    /// Takes the boids outside the region instead.
    #[serde(default)]
    pub outside: bool,
    /// The chance that each is taken, from 0 to 1.
    pub share: Option<f32>,
    /// Takes at most this many, at random.
    pub count: Option<usize>,
}

impl Keys {
    /// Reads the keys, and checks that they describe at most one region.
    pub fn read(table: &Cursor) -> Result<Self, Error> {
        let keys: Self = table.read()?;
        check_vectors(table, &[("min", keys.min), ("max", keys.max), ("center", keys.center)])?;
        table.check(check::not_negative("radius", keys.radius))?;
        table.check(check::fraction("share", keys.share))?;
        let middles = ["center", "target", "near"].iter().filter_map(|key| table.get(key)).count();
        if let (Some(min), Some(max), 0, None) = (keys.min, keys.max, middles, keys.radius) {
            check_order(table, min, max)?;
        }
        match (keys.min, keys.max, middles, keys.radius) {
            (None, None, 0, None) if keys.area.is_some() => {}
            (None, None, 0, None) if keys.outside => {
                return Err(table.refuse("outside", "needs a region"));
            }
            (Some(_), Some(_), 0, None) | (None, None, 1, Some(_)) | (None, None, 0, None)
                if keys.area.is_none() => {}
            _ => {
                let forms = "an `area`, `min` and `max`, or `radius` with one of `center`, `target` and `near`";
                return Err(table.error(format_args!("a region is {forms}")));
            }
        }
        Ok(keys)
    }
}
