//! The spawns that have a `rate`.

use std::f64::consts::TAU;

use bevy_ecs::prelude::*;
use flockwork::plans::Newcomer;
use flockwork::{Random, Source, Sources};

use super::floors::Floors;
use crate::document::{Cursor, Value};
use crate::error::Error;
use crate::tables::event;
use crate::tables::flock::FlockInfo;
use crate::tables::spawn::RandomSpawn;
use crate::tables::world::WorldSection;

/// The sources of a `flock` in the document at `root`, if it has any. They are its own, and then those that events start.
/// No time has come while the world `is_settling`.
pub(super) fn of(
    flock: &FlockInfo,
    root: &Cursor,
    is_settling: bool,
    world: &mut World,
) -> Result<Option<Sources>, Error> {
    let mut sources = Vec::new();
    for spawn in with_rate(&root.nearest(&["flocks", &flock.name])) {
        sources.extend(read(&spawn, flock, root, world)?);
    }
    sources.iter_mut().filter(|_| is_settling).for_each(|it: &mut Source| it.until = None);
    for event in root.get("events").filter(|_| !is_settling).iter().flat_map(Cursor::items) {
        for mut spawn in with_rate(&event) {
            if !spawn.take("flock").is_some_and(
                |it| matches!(&it.node.value, Value::Text(name) if *name == flock.name),
            ) {
                continue;
            }
            let event::Keys { at, every, times, until, .. } = event.clone().take_fields()?;
            let Some(mut source) = read(&spawn, flock, root, world)? else { continue };
            if every.is_some() && source.count.is_none() {
                return Err(spawn.error("needs a `count`, since its event repeats"));
            }
            let until = until
                .zip(every)
                .map(|(until, every)| (((until - at) / every + 1e-9) as u64).saturating_add(1));
            (source.after, source.every, source.times) =
                (at, every, times.into_iter().chain(until).min());
            sources.push(source);
        }
    }
    Ok((!sources.is_empty()).then_some(Sources(sources)))
}

fn with_rate<'a>(table: &Cursor<'a>) -> Vec<Cursor<'a>> {
    let spawns = table.items_under("spawn");
    spawns.into_iter().filter(|it| it.get("rate").is_some() && it.get("file").is_none()).collect()
}

fn read(
    table: &Cursor,
    flock: &FlockInfo,
    root: &Cursor,
    world: &mut World,
) -> Result<Option<Source>, Error> {
    table.nearest(&["rate"]).require_whole("a spawn with `rate`")?;
    let spawn =
        RandomSpawn::read(table, &flock.settings, WorldSection::read(root)?.corners(), world)?;
    let Some((keys, count)) = spawn.source else { return Ok(None) };
    let floors = spawn.heights_of_floor().map(|_| Floors::of(world));
    let mut source = Source::new(keys.rate, move |random: &mut Random, radius| {
        let turn = TAU * f64::from(random.unit());
        let [place, velocity, heading] = spawn.draw_by(random, [0; 2], turn, radius);
        let center = Floors::center(floors.as_ref(), &spawn, place, radius);
        Newcomer::from(center)
            .with_velocity(velocity)
            .with_heading(heading)
            .with_goal(spawn.goal_from(place))
    });
    (source.poisson, source.until, source.count) = (keys.poisson, keys.until, count);
    table.check(source.validate()).map(|()| Some(source))
}
