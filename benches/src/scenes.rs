//! The built-in scenes, and what a baseline or a peer needs to know of them.

use flockwork::prelude::*;
use flockwork_loader::Scenario;
use flockwork_scenario::{Scene, Simulation};
use glam::{Vec2, Vec3};

use crate::{on_threads, start};

/// The scene with this short `name` at tick 0, at `scale` times its size and after the `KEY=VALUE` `settings`.
///
/// # Panics
/// If the name or a setting is wrong.
pub fn scene(name: &str, scale: f32, threads: usize, settings: &[&str]) -> Simulation {
    let text = Scene::named(name).expect("the scene exists").text(scale);
    let scenario = Scenario::parse(name, &text).expect("the text is TOML");
    on_threads(start(scenario, settings), threads)
}

/// A rectangle in the plane.
#[derive(Clone, Copy, Debug)]
pub struct Rectangle {
    /// The least corner.
    pub min: Vec2,
    /// The greatest corner.
    pub max: Vec2,
}

impl Rectangle {
    /// The same with a `margin` on all sides.
    #[must_use]
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The point of the rectangle that is nearest to `point`.
    #[inline]
    pub fn nearest(self, point: Vec2) -> Vec2 {
        point.max(self.min).min(self.max)
    }
}

/// The bounds and the walls of a scene in a walled square.
///
/// # Panics
/// If it has no bounds.
pub fn floor_plan(simulation: &mut Simulation) -> (Rectangle, Vec<Rectangle>) {
    let world = simulation.app_mut().world_mut();
    let (min, max) = world.resource::<WorldSettings>().bounds.corners().expect("there are bounds");
    let mut obstacles = world.query::<(&Obstacle, &Position)>();
    let walls = obstacles.iter(world).map(|(wall, position)| {
        let corners = wall.outline(position.0, Space::Xy, 0.0).into_flattened();
        let extreme = |pick: fn(Vec3, Vec3) -> Vec3| {
            corners.iter().copied().reduce(pick).expect("a box has corners").truncate()
        };
        Rectangle { min: extreme(Vec3::min), max: extreme(Vec3::max) }
    });
    (Rectangle { min: min.truncate(), max: max.truncate() }, walls.collect())
}
