//! A scene for the tests of single behaviors: one boid at the origin, whose wishes can be read.

use std::sync::Mutex;
use std::time::Duration;

use bevy_app::App;
pub use bevy_ecs::prelude::*;
pub use glam::Vec3;

use flockwork::Fault;
pub use flockwork::Random;
pub use flockwork::prelude::*;
pub use flockwork::steering::priority;
use flockwork::steering::{Behavior, BoidView};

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
        Self::in_space(Space::Xyz)
    }

    pub fn in_space(space: Space) -> Self {
        let mut app = App::new();
        app.add_plugins(FlockworkPlugin::new(WorldSettings::default().with_space(space)));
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

    pub fn spawn(&mut self, components: impl Bundle) -> Entity {
        self.app.world_mut().spawn(components).id()
    }

    /// Replaces the boid with a flock at rest.
    pub fn crowd(&mut self, flock: impl Bundle, count: u64, place: impl Fn(&mut Random) -> Vec3) {
        let flock = self.spawn((Flock::default(), flock));
        let world = self.app.world_mut();
        let seed = world.resource::<WorldSettings>().seed;
        world.despawn(self.boid);
        let places = (0..count).map(|number| place(&mut Random::keyed([seed, number, 1])));
        world.spawn_batch(places.map(|place| (Boid, InFlock(flock), Position(place))));
    }

    /// Runs one tick, and returns every boid's position and heading.
    pub fn advance(&mut self, seconds: f64) -> Vec<(Vec3, Vec3)> {
        let world = self.app.world_mut();
        flockwork::step(world, Duration::from_secs_f64(seconds));
        world.query::<(&Position, &Heading)>().iter(world).map(|(p, h)| (p.0, h.0)).collect()
    }

    /// The boid's position after each tick.
    pub fn run(&mut self, ticks: usize) -> Vec<Vec3> {
        let tick = |_| {
            flockwork::step(self.app.world_mut(), Duration::from_millis(20));
            self.position()
        };
        (0..ticks).map(tick).collect()
    }

    pub fn position_of(&self, entity: Entity) -> Vec3 {
        self.app.world().get::<Position>(entity).unwrap().0
    }

    pub fn position(&self) -> Vec3 {
        self.position_of(self.boid)
    }

    pub fn velocity(&self) -> Vec3 {
        self.app.world().get::<Velocity>(self.boid).unwrap().0
    }

    pub fn heading(&self) -> Vec3 {
        self.app.world().get::<Heading>(self.boid).unwrap().0
    }

    /// What `rule` wishes for in one tick. Every boid is put back afterward.
    pub fn wish<B: Behavior>(&mut self, rule: Rule<B>) -> VelocityResult {
        fn listen(boid: &BoidView, results: &[VelocityResult]) -> Vec3 {
            *boid.get::<Heard>().unwrap().0.lock().unwrap() = results.to_vec();
            Vec3::ZERO
        }
        let world = self.app.world_mut();
        world.entity_mut(self.boid).insert((rule, Blend::custom(listen), Heard::default()));
        let mut boids = world.query::<(Entity, &Position, &Velocity, &Heading)>();
        let before: Vec<_> = boids.iter(world).map(|(e, p, v, h)| (e, (*p, *v, *h))).collect();
        self.run(1);
        let world = self.app.world_mut();
        world.insert_batch(before);
        world.entity_mut(self.boid).remove::<Blend>();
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

#[track_caller]
pub fn assert_refused<B: Behavior>(scene: Scene, behavior: B, part: &str) {
    let mut scene = scene.with(Rule::new(behavior));
    scene.run(1);
    let faults: Vec<Fault> =
        scene.app.world_mut().resource_mut::<Messages<Fault>>().drain().collect();
    assert!(matches!(&faults[..], [fault] if fault.to_string().contains(part)), "{faults:?}");
}

/// The polarization and the angular momentum of some positions and headings.
pub fn order(boids: &[(Vec3, Vec3)]) -> (f32, f32) {
    let mean = |value: &dyn Fn(&(Vec3, Vec3)) -> Vec3| {
        boids.iter().map(value).sum::<Vec3>() / boids.len() as f32
    };
    let center = mean(&|boid| boid.0);
    (
        mean(&|boid| boid.1).length(),
        mean(&|boid| (boid.0 - center).normalize().cross(boid.1)).length(),
    )
}
