//! A `[flocks.NAME]` table, apart from its spawns.

use std::time::Duration;

use bevy_ecs::prelude::*;
use flockwork::{Blend, Body, BoidSettings, Motion, Perception, Rules};

use super::Behaviors;
use crate::Error;
use crate::document::Cursor;

/// Gives `flock` the settings and rules of `table`, in place of any it had.
pub(crate) fn apply(
    mut table: Cursor,
    world: &mut World,
    flock: Entity,
    behaviors: &Behaviors,
    dt: Duration,
) -> Result<BoidSettings, Error> {
    table.take("spawn");
    let perception: Perception = table.take_value("perception")?.unwrap_or_default();
    let motion: Motion = table.take_value("motion")?.unwrap_or_default();
    let blend: Blend = table.take_value("blend")?.unwrap_or_default();
    let mut body = Body::default();
    body.radius = table.take_value("radius")?;
    body.solid = table.take_value("solid")?.unwrap_or(false);
    table.allow_only(&behaviors.names().collect::<Vec<_>>())?;

    table.check(blend.validate().map_err(|error| error.inside("blend")))?;
    let settings = table.check(BoidSettings::new(
        &perception,
        &motion,
        &body,
        table.context.space,
        dt.as_secs_f32(),
    ))?;
    world.entity_mut(flock).despawn_related::<Rules>().insert((perception, motion, blend, body));
    for (name, rules) in table.entries()? {
        behaviors.apply(name, &rules, world, flock, &settings)?;
    }
    Ok(settings)
}
