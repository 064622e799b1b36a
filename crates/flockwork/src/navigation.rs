//! What navigating boids share: the level's maps, the crowd on them, and the fields to their targets.
//!
//! All of it follows from the present state of the world, and is worked out when a boid first asks. So
//! none of it is in a checkpoint, and none of it is made while no boid navigates.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use bevy_ecs::prelude::*;
use flockwork_routes::{Crowd, Field, Ground, Level, Map, Tiles};
use glam::Vec2;

use crate::plane::{edges, to_plane};
use crate::snapshot::Snapshot;
use crate::tasks::lock;

/// A map is dropped when no boid has asked for it in this many ticks.
const TICKS_KEPT: u32 = 1000;
/// One user keeps no more maps than this. While a ramp changes its radius, it needs a new one in every tick.
const MAPS_PER_USER: usize = 4;

#[derive(Resource, Default)]
pub(crate) struct Navigation {
    /// Whether any boid has navigated before this tick.
    pub is_in_use: bool,
    level: OnceLock<Level>,
    /// The maps, by the bits of their radius and cell size.
    maps: Mutex<HashMap<(u32, Option<u32>), KeptMap>>,
}

#[derive(Default)]
struct KeptMap {
    map: Arc<Map>,
    terrain: Option<Arc<Terrain>>,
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
pub(crate) struct Terrain {
    map: Arc<Map>,
    crowd: Crowd,
    /// The fields, by the bits of their crowding and their targets.
    fields: Mutex<HashMap<Vec<u32>, Arc<OnceLock<Field>>>>,
}

impl Navigation {
    /// Forgets what held for the last tick only.
    pub fn begin_tick(&mut self) {
        self.level.take();
        lock(&self.maps).retain(|_, kept| {
            (kept.terrain, kept.idle_ticks) = (None, kept.idle_ticks + 1);
            kept.idle_ticks < TICKS_KEPT
        });
    }

    pub fn level(&self, world: &World) -> &Level {
        self.level.get_or_init(|| {
            let context = &world.resource::<Snapshot>().context;
            let level = Level { edges: edges(context.space, context.bounds), ..Level::default() };
            #[cfg(feature = "obstacles")]
            let level = world.resource::<crate::Geometry>().added_to(level, context.space);
            level
        })
    }

    /// The terrain for bodies of this `radius`, unless the level is too wide for numbers.
    pub fn terrain(
        &self,
        world: &World,
        user: MapUser,
        (radius, cell): (f32, Option<f32>),
    ) -> Option<Arc<Terrain>> {
        let (mut maps, key) = (lock(&self.maps), (radius.to_bits(), cell.map(f32::to_bits)));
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
            let (level, snapshot) = (self.level(world), world.resource::<Snapshot>());
            // The cell has been checked for the flock's own radius, and this one may be a little larger.
            let tiles =
                [cell, None].into_iter().find_map(|it| Tiles::new(level, radius, it).ok())?;
            Arc::make_mut(&mut kept.map).update(level, radius, tiles);
            let bodies = snapshot.boids.iter().map(|boid| {
                let usual = snapshot.essentials[boid.profile as usize].cruise_speed;
                let pace = if usual > 0.0 { boid.speed() / usual } else { 0.0 };
                (to_plane(snapshot.context.space, boid.position()), boid.radius(), pace)
            });
            let (map, crowd) = (kept.map.clone(), Crowd::new(&tiles, bodies));
            kept.terrain = Some(Terrain { map, crowd, fields: Mutex::default() }.into());
            kept.idle_ticks = 0;
        }
        kept.terrain.clone()
    }
}

impl Terrain {
    pub fn ground(&self, crowding: f32) -> Ground<'_> {
        Ground { map: &self.map, crowd: &self.crowd, crowding }
    }

    /// Calls `read` with the field to `targets`, which all boids that ask for the same share.
    pub fn with_field<T>(
        &self,
        crowding: f32,
        targets: &[Vec2],
        read: impl FnOnce(&Field) -> T,
    ) -> T {
        let numbers = targets.iter().flat_map(Vec2::to_array).chain([crowding]);
        let field =
            lock(&self.fields).entry(numbers.map(f32::to_bits).collect()).or_default().clone();
        read(field.get_or_init(|| Field::new(self.ground(crowding), targets)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::behaviors::Navigate;
    use crate::testing::*;

    #[test]
    fn a_radius_or_a_cell_that_keeps_changing_leaves_few_maps_behind() {
        let mut scene = Scene::in_space(Space::Xy);
        scene.crowd((), 64, |random| random.direction(Space::Xy) * 9.0);
        let world = scene.app.world_mut();
        let flock = world.query_filtered::<Entity, With<Flock>>().single(world).unwrap();
        for tick in 0..100 {
            let (radius, cell) = (0.2 + 1e-3 * tick as f32, 9.0 + 1e-2 * tick as f32);
            let far = Navigate::to(Vec3::X * 1e3).with_cell(cell);
            scene.app.world_mut().entity_mut(flock).insert((Body::new(radius), Rule::new(far)));
            scene.advance(0.02);
        }
        let maps = lock(&scene.app.world().resource::<Navigation>().maps).len();
        assert!((1..=MAPS_PER_USER).contains(&maps), "{maps}");
    }
}
