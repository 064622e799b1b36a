//! The targets, paths and obstacles in a sample.

use bevy_ecs::world::World;
use flockwork::{Obstacle, Path, Position, Space};
use flockwork_loader::internal::Names;
use glam::Vec3;

/// Everything in a sample besides the boids. Each list is in name order.
#[derive(Debug)]
pub(crate) struct Scenery {
    pub targets: Vec<(String, Vec3)>,
    pub paths: Vec<(String, Path)>,
    pub obstacles: Vec<(Obstacle, Vec3)>,
}

impl Scenery {
    pub(super) fn of(world: &World, names: &Names) -> Self {
        let targets = (names.targets.iter())
            .filter_map(|(name, &entity)| Some((name.clone(), world.get::<Position>(entity)?.0)));
        let paths = (names.paths.iter())
            .filter_map(|(name, &entity)| Some((name.clone(), world.get::<Path>(entity)?.clone())));
        let obstacles = names.obstacles.values().filter_map(|&entity| {
            Some((world.get::<Obstacle>(entity)?.clone(), world.get::<Position>(entity)?.0))
        });
        Self { targets: targets.collect(), paths: paths.collect(), obstacles: obstacles.collect() }
    }

    /// Returns the points that a picture should include.
    pub fn landmarks(&self, space: Space) -> impl Iterator<Item = Vec3> {
        let corners = self.obstacles.iter().flat_map(move |(obstacle, position)| {
            if space.is_planar() {
                obstacle.outline(*position, space, 1e-3).into_flattened()
            } else {
                obstacle.triangles(*position, 0.0).into_flattened()
            }
        });
        (self.targets.iter().map(|target| target.1))
            .chain(self.paths.iter().flat_map(|(_, path)| path.points()))
            .chain(corners)
    }
}
