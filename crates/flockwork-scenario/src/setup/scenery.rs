//! The `[paths.NAME]` and `[targets.NAME]` tables.

use bevy_ecs::prelude::*;
use flockwork::{Keyframes, Path, Patrol, Position, check};
use glam::Vec3;
use serde::Deserialize;

use crate::Error;
use crate::document::Cursor;

#[derive(Deserialize)]
struct PathKeys {
    points: Vec<Vec3>,
    #[serde(default)]
    closed: bool,
    #[serde(default)]
    smooth: bool,
}

pub(crate) fn apply_path(table: &Cursor, mut entity: EntityWorldMut) -> Result<(), Error> {
    let keys: PathKeys = table.read()?;
    let points = keys.points.into_iter().map(|point| table.context.space.flatten(point));
    let path = table.check(if keys.closed { Path::closed(points) } else { Path::open(points) })?;
    entity.insert(if keys.smooth { path.smoothed() } else { path });
    Ok(())
}

#[derive(Deserialize)]
struct Keyframe {
    at: f32,
    position: Vec3,
}

/// Gives `entity` the place or the motion that `table` has, and leaves the table's other keys.
/// Returns whether it had any.
pub(crate) fn apply_travel(table: &mut Cursor, entity: &mut EntityWorldMut) -> Result<bool, Error> {
    let position: Option<Vec3> = table.take_value("position")?;
    let keyframes: Option<Vec<Keyframe>> = table.take_value("keyframes")?;
    let is_looped: Option<bool> = table.take_value("loop")?;
    let path = table
        .take("path")
        .map(|name| name.entity(&table.context.names.paths, "path"))
        .transpose()?;
    let speed: Option<f32> = table.take_value("speed")?;
    if is_looped.is_some() && keyframes.is_none() {
        return Err(table.refuse("loop", "needs `keyframes`"));
    }

    entity.remove::<(Keyframes, Patrol, flockwork::Velocity)>();
    let start = match (position, keyframes, path, speed) {
        (None, None, None, None) => return Ok(false),
        (Some(position), None, None, None) => {
            table.check(check::vector("position", position)).map(|()| position)?
        }
        (None, Some(frames), None, None) => {
            let keyframes = table
                .check(Keyframes::new(frames.iter().map(|frame| (frame.at, frame.position))))?;
            entity.insert(if is_looped == Some(true) { keyframes.looped() } else { keyframes });
            frames[0].position
        }
        (None, None, Some(path), Some(speed)) => {
            table.check(check::not_negative("speed", speed))?;
            entity.insert(Patrol::new(path, speed));
            entity.world().get::<Path>(path).map_or(Vec3::ZERO, |path| path.point_at(0.0))
        }
        _ => return Err(table.error(ONE_PLACE)),
    };
    entity.insert(Position(start));
    Ok(true)
}

const ONE_PLACE: &str = "needs exactly one of `position`, `keyframes`, or `path` with `speed`";

pub(crate) fn apply_target(mut table: Cursor, mut entity: EntityWorldMut) -> Result<(), Error> {
    let is_placed = apply_travel(&mut table, &mut entity)?;
    table.allow_only(&[])?;
    if is_placed { Ok(()) } else { Err(table.error(ONE_PLACE)) }
}
