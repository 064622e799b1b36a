//! A scene for the behaviors' own tests: one boid at the origin, whose wishes can be read.

use std::sync::Mutex;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
pub use glam::Vec3;

pub use crate::Rule;
use crate::behavior::{Behavior, BoidView, VelocityResult};
use crate::prelude::*;

pub const DT: f32 = 0.02;

#[derive(Component, Default)]
struct Heard(Mutex<Vec<VelocityResult>>);

pub struct Scene {
    pub app: App,
    pub boid: Entity,
}

impl Scene {
    /// The boid is at rest and faces +X, with the default settings: range 5 and cruise speed 5.
    pub fn new() -> Self {
        let mut app = App::new();
        app.add_plugins(FlockworkPlugin::default());
        let boid = app.world_mut().spawn((Boid, Heading(Vec3::X))).id();
        Self { app, boid }
    }

    pub fn with(mut self, components: impl Bundle) -> Self {
        self.app.world_mut().entity_mut(self.boid).insert(components);
        self
    }

    pub fn other(mut self, position: Vec3, velocity: Vec3) -> Self {
        self.app.world_mut().spawn((Boid, Position(position), Velocity(velocity)));
        self
    }

    pub fn tick(&mut self) {
        crate::step(self.app.world_mut(), Duration::from_millis(20));
    }

    /// What `rule` wishes for in one tick. Every boid is put back afterward.
    pub fn wish<B: Behavior>(&mut self, rule: Rule<B>) -> VelocityResult {
        fn listen(boid: &BoidView, results: &[VelocityResult]) -> Vec3 {
            *boid.get::<Heard>().unwrap().0.lock().unwrap() = results.to_vec();
            Vec3::ZERO
        }
        let world = self.app.world_mut();
        world.entity_mut(self.boid).insert((rule, Blend::Custom(listen), Heard::default()));
        let mut boids = world.query::<(Entity, &Position, &Velocity, &Heading)>();
        let before: Vec<_> = boids.iter(world).map(|(e, p, v, h)| (e, (*p, *v, *h))).collect();
        self.tick();
        let world = self.app.world_mut();
        world.insert_batch(before);
        let heard = world.get::<Heard>(self.boid).unwrap().0.lock().unwrap();
        assert_eq!(heard.len(), 1, "the rule should have run, and no other");
        heard[0]
    }
}

/// Neighbors at (3, 0), moving along +Y at 2, and at (0, 4), moving along -X at 4.
pub fn triangle() -> Scene {
    Scene::new().other(Vec3::X * 3.0, Vec3::Y * 2.0).other(Vec3::Y * 4.0, Vec3::X * -4.0)
}

#[track_caller]
pub fn assert_wish(wish: VelocityResult, direction: Vec3, desire: f32) {
    let right = wish.direction().distance(direction.normalize()) < 1e-5
        && (wish.direction_desire() - desire).abs() < 1e-5;
    assert!(right, "expected {} with desire {desire}, got {wish:?}", direction.normalize());
}

#[track_caller]
pub fn assert_speed(wish: VelocityResult, speed: f32, desire: f32) {
    let right = (wish.speed() - speed).abs() < 1e-5 && (wish.speed_desire() - desire).abs() < 1e-5;
    assert!(right, "expected speed {speed} with desire {desire}, got {wish:?}");
}
