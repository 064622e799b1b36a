//! Finds the steps of journeys that lead to places which cannot be reached.

use bevy_ecs::prelude::*;
use flockwork::level::{Traveler, Ways};
use flockwork::{Area, Journey, Keyframes, Obstacle, Path, Patrol, Place, Random, Target};
use glam::Vec3;

use super::floors::Floors;
use crate::document::Cursor;
use crate::error::Error;
use crate::scatter::Scatter;
use crate::tables::flock::FlockInfo;
use crate::tables::spawn::RandomSpawn;
use crate::tables::world::WorldSection;

/// A spawn or an area stands for so many points, since any one of them may lie in a wall.
const SAMPLES: u64 = 8;

/// Refuses a step that no boid could end. It returns notes instead if the level may yet change, or if the boids can take
/// another of the step's places.
pub(crate) fn check_journeys(
    root: &Cursor,
    flocks: &[FlockInfo],
    world: &mut World,
) -> Result<Vec<String>, Error> {
    let flocks = Vec::from_iter(
        flocks.iter().filter_map(|it| Some((it, world.get::<Journey>(it.entity)?.clone()))),
    );
    if flocks.is_empty() {
        return Ok(Vec::new());
    }
    let moves = world
        .query_filtered::<(), Or<(With<Keyframes>, With<Patrol>)>>()
        .iter(world)
        .next()
        .is_some();
    let moves =
        moves || world.query::<&Obstacle>().iter(world).any(|it| it.shape.frame_at(0.0).is_some());
    let sets = |event: Cursor| event.get("set").or(event.get("ramp")).is_some();
    let may_change = moves || root.items_under("events").into_iter().any(sets);
    let (floors, mut notes) = (Floors::of(world), Vec::new());
    for (flock, journey) in flocks {
        let Some(traveler) = flock.traveler(world) else { continue };
        let (table, search) =
            (root.nearest(&["flocks", &flock.name]), Search { flock, floors: &floors, world });
        let mut starts = search.starts(&table, root)?;
        for (step, table) in journey
            .steps
            .iter()
            .zip(table.nearest(&["journey"]).items())
            .filter(|it| !it.0.places.is_empty())
        {
            let ends =
                step.places.iter().map(|place| search.ends(place, starts.as_deref(), &traveler));
            let ends = Vec::from_iter(ends);
            let (value, is_cut_off) =
                (table.nearest(&[step.name()]), |ends: &Option<Vec<Vec3>>| {
                    ends.as_ref().is_some_and(Vec::is_empty)
                });
            for number in (0..ends.len())
                .filter(|&it| is_cut_off(&ends[it]) && step.shares.get(it) != Some(&0.0))
            {
                let place = if ends.len() > 1 {
                    value.nearest(&[number.to_string()])
                } else {
                    value.clone()
                };
                let error =
                    place.error("cannot be reached from where the boids are before this step");
                if !may_change && (!step.shares.is_empty() || ends.iter().all(is_cut_off)) {
                    return Err(error.with_help(format_args!(
                        "a way has to be over {} wide",
                        2.0 * flock.largest_radius()
                    )));
                }
                notes.push(format!("{error}, as the level is at the start"));
            }
            starts = ends
                .into_iter()
                .collect::<Option<Vec<_>>>()
                .map(|it| it.concat())
                .filter(|it| !it.is_empty());
        }
    }
    Ok(notes)
}

/// In all of this, `None` stands for places that are not known before the run.
struct Search<'a> {
    flock: &'a FlockInfo,
    floors: &'a Floors,
    world: &'a World,
}

impl Search<'_> {
    /// Some of the places at which the boids start that the flock's `table` spawns.
    fn starts(&self, table: &Cursor, root: &Cursor) -> Result<Option<Vec<Vec3>>, Error> {
        let (settings, mut starts) = (&self.flock.settings, Vec::new());
        for table in table.items_under("spawn") {
            if table.get("file").is_some() {
                return Ok(None);
            }
            let spawn = RandomSpawn::read(
                &table,
                settings,
                WorldSection::read(root)?.corners(),
                self.world,
            )?;
            starts.extend((0..SAMPLES).map(|number| {
                let [place, ..] = spawn.draw_by(
                    &mut Random::keyed([number]),
                    [0; 2],
                    number as f64,
                    settings.radius(),
                );
                Floors::center(Some(self.floors), &spawn, place, settings.radius())
            }));
        }
        Ok(Some(starts).filter(|it| !it.is_empty()))
    }

    /// The points of a `target` that lie at the end of a way from any of the `starts`. One is enough.
    fn ends(
        &self,
        target: &Target,
        starts: Option<&[Vec3]>,
        traveler: &Traveler,
    ) -> Option<Vec<Vec3>> {
        let (points, ways) = (self.points(target)?, Ways::of(self.world));
        let Some(starts) = starts else { return Some(points) };
        let is_reached = |&end: &Vec3| {
            starts
                .iter()
                .any(|&start| ways.route(traveler, start, end).is_some_and(|it| it.reaches))
        };
        Some(points.into_iter().find(is_reached).into_iter().collect())
    }

    fn points(&self, target: &Target) -> Option<Vec<Vec3>> {
        let Place::Entity(entity) = target.place else {
            return Some(vec![target.position_in(self.world)?]);
        };
        let (space, radius) =
            (self.world.resource::<flockwork::WorldSettings>().space, self.flock.settings.radius());
        let scatter =
            self.world.get::<Area>(entity).and_then(|it| Scatter::new(it.region.in_space(space)));
        let inside = scatter.iter().flat_map(|it| {
            (0..SAMPLES).map(move |number| it.draw(&mut Random::keyed([number]), radius))
        });
        let first = target
            .position_in(self.world)
            .or_else(|| Some(self.world.get::<Path>(entity)?.point_at(0.0)))?;
        Some([first].into_iter().chain(inside).collect())
    }
}
