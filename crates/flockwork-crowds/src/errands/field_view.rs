//! A flock's field, for those that draw it or check its size.

use bevy_ecs::prelude::*;
use flockwork_core::plane::{from_plane, to_plane};
use flockwork_core::snapshot::TickContext;
use flockwork_core::{BoidSettings, Clock, Position, Rule, SettingError, WorldSettings};
use flockwork_level::{Geometry, Land, Obstacle, edges};
use flockwork_routes::{Chart, Crowd, Field, Ground, Level, Map, Tiles};
use glam::{Vec2, Vec3};

use super::navigate::{Navigate, check_cell};

/// What decides the field that a flock navigates by, apart from the level and the crowd.
#[derive(Clone, Debug)]
pub struct FieldView {
    targets: Vec<Vec3>,
    radius: f32,
    crowding: f32,
    cell: Option<f32>,
}

impl FieldView {
    /// The field of `flock`, whose bodies have this `radius`, if it navigates to shared targets in a plane.
    pub fn of(world: &World, flock: Entity, radius: f32) -> Option<Self> {
        world.resource::<WorldSettings>().space.is_planar().then_some(())?;
        let Navigate { target, crowding, cell, .. } =
            &world.get::<Rule<Navigate>>(flock).filter(|rule| rule.enabled)?.behavior;
        let targets = Vec::from_iter(target.iter().filter_map(|target| target.position_in(world)));
        (!targets.is_empty()).then_some(Self { targets, radius, crowding: *crowding, cell: *cell })
    }

    /// The tail and the tip of an arrow along the way, at about `count` places in the `region`. Each of the
    /// `bodies` is a position, a radius, and a speed as a share of the cruise speed.
    pub fn arrows(
        &self,
        (geometry, settings): (&Geometry, &WorldSettings),
        bodies: impl Iterator<Item = (Vec3, f32, f32)>,
        (region, count): ((Vec3, Vec3), u32),
    ) -> Vec<[Vec3; 2]> {
        let (space, mut map) = (settings.space, Map::default());
        let level = Level { edges: edges(space, settings.bounds), ..Level::default() };
        let level = geometry.added_to(level, space);
        let Ok(tiles) = Tiles::new(&level, self.radius, self.cell) else { return Vec::new() };
        let on_map = |point: Vec3| to_plane(space, point).extend(0.0);
        map.update(&level, self.radius, tiles);
        let crowd =
            Crowd::new(&tiles, None, bodies.map(|(at, radius, pace)| (on_map(at), radius, pace)));
        let ground = Ground { map: &map, crowd: &crowd, crowding: self.crowding };
        let field = Field::new(ground, &Vec::from_iter(self.targets.iter().copied().map(on_map)));

        let (min, max) = (to_plane(space, region.0), to_plane(space, region.1));
        let spacing = ((max - min).element_product() / count as f32)
            .sqrt()
            .max((max - min).max_element() / 200.0);
        let counts = ((max - min) / spacing).as_uvec2().min(glam::UVec2::splat(200));
        let places =
            (0..counts.y).flat_map(|y| (0..counts.x).map(move |x| Vec2::new(x as f32, y as f32)));
        let places = places
            .map(|place| min + (place + 0.5) * spacing)
            .filter(|&it| map.can_stand(it.extend(0.0)));
        let arrows = places.filter_map(|place| {
            let (destination, corner) = field.lead(ground, place.extend(0.0), 0.0);
            let way = level
                .edges
                .offset(place, corner.unwrap_or(destination.place).truncate())
                .try_normalize()?;
            destination
                .reaches
                .then(|| [-0.3, 0.3].map(|end| from_plane(space, place + way * end * spacing)))
        });
        arrows.collect()
    }
}

/// Checks that the field of `flock`, whose boids have these `settings`, fits the level as it stands now.
/// That may be before any tick.
///
/// # Errors
/// If its cells are too fine.
pub fn check_field(
    world: &mut World,
    flock: Entity,
    settings: &BoidSettings,
) -> Result<(), SettingError> {
    let rule = world.get::<Rule<Navigate>>(flock).filter(|rule| rule.enabled);
    let Some(cell) = rule.and_then(|rule| rule.behavior.cell) else { return Ok(()) };
    let WorldSettings { space, bounds, .. } = *world.resource();
    let mut obstacles = world.query::<(&Obstacle, &Position)>();
    let geometry = Geometry::of(obstacles.iter(world).map(|(it, at)| (it, at.0)), space);
    let level = if settings.is_grounded() {
        let context = &TickContext::new(world.resource(), bounds, Clock::default(), settings.dt());
        Land { geometry: &geometry, context }.outline()
    } else {
        geometry.added_to(Level { edges: edges(space, bounds), ..Level::default() }, space)
    };
    check_cell(&level, settings, cell).map_err(|error| error.inside("navigate"))
}
