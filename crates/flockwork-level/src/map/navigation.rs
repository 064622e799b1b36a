//! What navigating boids share: the level's maps, the crowd on them, and the fields to their targets.
//!
//! All of it follows from the present state of the world, and is worked out when a boid first asks. So
//! none of it is in a checkpoint, and none of it is made while no boid navigates.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use bevy_ecs::prelude::*;
use flockwork_core::plane::to_plane;
use flockwork_core::snapshot::{BoidState, Snapshot};
use flockwork_core::tasks::lock;
use flockwork_routes::{Chart, Crowd, Field, Floors, Ground, Level, Map, Tiles};
use glam::{Vec3, Vec3Swizzles};

use crate::edges::edges;
use crate::ground::Land;
use crate::stature::Stature;

/// A map is dropped when no boid has asked for it in this many ticks.
const TICKS_KEPT: u32 = 1000;
/// One user keeps no more maps than this. While a ramp changes its radius, it needs a new one in every tick.
const MAPS_PER_USER: usize = 4;

/// The maps and the fields that boids share.
#[derive(Resource, Default)]
pub struct Navigation {
    level: OnceLock<Level>,
    maps: Shelf<Map>,
    floors: Shelf<Floors>,
}

/// The bits of a chart's cell size, and of the measures of its bodies.
type MapKey = (Option<u32>, [u32; 3]);

/// The charts of one kind.
#[derive(Default)]
struct Shelf<C>(Mutex<HashMap<MapKey, KeptMap<C>>>);

#[derive(Default)]
struct KeptMap<C> {
    map: Arc<C>,
    terrain: Option<Arc<Terrain<C>>>,
    idle_ticks: u32,
    last_user: MapUser,
}

/// The boids of one flock that share a map.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct MapUser {
    pub group: u32,
    /// The radius of the map, if these boids are not of their flock's size.
    pub own_radius: Option<f32>,
}

/// The level for bodies of one size, as it is in this tick.
pub(crate) struct Terrain<C> {
    map: Arc<C>,
    crowd: Crowd,
    /// The fields, by the bits of their crowding and their targets.
    fields: Mutex<HashMap<Vec<u32>, Arc<OnceLock<Field>>>>,
}

impl Navigation {
    /// Forgets what held for the last tick only.
    pub(crate) fn begin_tick(&mut self) {
        self.level.take();
        self.maps.begin_tick();
        self.floors.begin_tick();
    }

    /// The walls of this tick, in the plane of the world.
    pub fn level(&self, world: &World) -> &Level {
        self.level.get_or_init(|| {
            let context = &world.resource::<Snapshot>().context;
            let level = Level { edges: edges(context.space, context.bounds), ..Level::default() };
            #[cfg(feature = "obstacles")]
            let level =
                world.resource::<crate::obstacles::Geometry>().added_to(level, context.space);
            level
        })
    }

    /// The terrain of a plane for bodies of this `radius`, unless the level is too wide for numbers.
    pub(crate) fn in_plane(
        &self,
        world: &World,
        user: MapUser,
        (radius, cell): (f32, Option<f32>),
    ) -> Option<Arc<Terrain<Map>>> {
        self.maps.terrain(user, (cell, [radius, 0.0, 0.0]), |map| {
            let (level, snapshot) = (self.level(world), world.resource::<Snapshot>());
            // The cell has been checked for the flock's own radius, and this one may be a little larger.
            let tiles =
                [cell, None].into_iter().find_map(|it| Tiles::new(level, radius, it).ok())?;
            map.update(level, radius, tiles);
            let place = |boid: &BoidState| {
                Some(to_plane(snapshot.context.space, boid.position()).extend(0.0))
            };
            Some(Crowd::new(&tiles, None, bodies(snapshot, place)))
        })
    }

    /// The same for walkers of this `stature`.
    pub(crate) fn on_ground(
        &self,
        world: &World,
        user: MapUser,
        (stature, cell): (Stature, Option<f32>),
    ) -> Option<Arc<Terrain<Floors>>> {
        self.floors.terrain(
            user,
            (cell, [stature.radius, stature.step, stature.least_up]),
            |floors| {
                Land::of(world).chart(floors, stature, cell).then_some(())?;
                let snapshot = world.resource::<Snapshot>();
                let place = |boid: &BoidState| {
                    let foot = boid.position().xzy() - Vec3::Z * boid.radius();
                    snapshot.settings(boid.profile as usize).is_grounded().then_some(foot)
                };
                Some(Crowd::new(
                    floors.tiles(),
                    Some(4.0 * stature.height),
                    bodies(snapshot, place),
                ))
            },
        )
    }
}

/// The place, the radius and the pace of each boid to which `place` gives one.
fn bodies(
    snapshot: &Snapshot,
    place: impl Fn(&BoidState) -> Option<Vec3>,
) -> impl Iterator<Item = (Vec3, f32, f32)> {
    snapshot.boids.iter().filter_map(move |boid| {
        let usual = snapshot.essentials[boid.profile as usize].cruise_speed;
        Some((place(boid)?, boid.radius(), if usual > 0.0 { boid.speed() / usual } else { 0.0 }))
    })
}

impl<C: Clone + Default> Shelf<C> {
    fn begin_tick(&mut self) {
        lock(&self.0).retain(|_, kept| {
            (kept.terrain, kept.idle_ticks) = (None, kept.idle_ticks + 1);
            kept.idle_ticks < TICKS_KEPT
        });
    }

    /// This tick's terrain. For the first who asks, `update` brings the chart up to date and counts the crowd.
    fn terrain(
        &self,
        user: MapUser,
        (cell, measures): (Option<f32>, [f32; 3]),
        update: impl FnOnce(&mut C) -> Option<Crowd>,
    ) -> Option<Arc<Terrain<C>>> {
        let (mut maps, key) = (lock(&self.0), (cell.map(f32::to_bits), measures.map(f32::to_bits)));
        if !maps.contains_key(&key) {
            let idle = maps.iter().filter(|(_, it)| it.last_user == user && it.terrain.is_none());
            if idle.clone().count() >= MAPS_PER_USER
                && let Some((&oldest, _)) = idle.max_by_key(|(_, it)| it.idle_ticks)
            {
                maps.remove(&oldest);
            }
        }
        let kept = maps.entry(key).or_default();
        kept.last_user = user;
        if kept.terrain.is_none() {
            let crowd = update(Arc::make_mut(&mut kept.map))?;
            kept.terrain =
                Some(Terrain { map: kept.map.clone(), crowd, fields: Mutex::default() }.into());
            kept.idle_ticks = 0;
        }
        kept.terrain.clone()
    }
}

impl<C: Chart> Terrain<C> {
    pub fn ground(&self, crowding: f32) -> Ground<'_, C> {
        Ground { map: &*self.map, crowd: &self.crowd, crowding }
    }

    /// Calls `read` with the field to `targets`, which all boids that ask for the same share.
    pub fn with_field<T>(
        &self,
        crowding: f32,
        targets: &[Vec3],
        read: impl FnOnce(&Field) -> T,
    ) -> T {
        let numbers = targets.iter().flat_map(Vec3::to_array).chain([crowding]);
        let field =
            lock(&self.fields).entry(numbers.map(f32::to_bits).collect()).or_default().clone();
        read(field.get_or_init(|| Field::new(self.ground(crowding), targets)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_radius_or_a_cell_that_keeps_changing_leaves_few_maps_behind() {
        let mut shelf = Shelf::<Map>::default();
        let tiles = Tiles::new(&Level::default(), 1.0, None).unwrap();
        for tick in 0..100_u8 {
            let (radius, cell) = (0.2 + 1e-3 * f32::from(tick), 9.0 + 1e-2 * f32::from(tick));
            shelf.begin_tick();
            let crowd = |_: &mut Map| Some(Crowd::new(&tiles, None, std::iter::empty()));
            shelf.terrain(MapUser::default(), (Some(cell), [radius, 0.0, 0.0]), crowd);
        }
        let maps = lock(&shelf.0).len();
        assert!((1..=MAPS_PER_USER).contains(&maps), "{maps}");
    }
}
