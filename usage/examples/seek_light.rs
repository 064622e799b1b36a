//! A ray behavior of your own, which uses both hits and misses: a moth in a walled yard flies to
//! where its rays meet nothing, shies from what is close, and so finds the gate.

use std::time::Duration;

use bevy_app::App;
use flockwork::SettingError;
use flockwork::prelude::*;
use flockwork::steering::*;
use glam::Vec3;

#[derive(Clone)]
struct SeekLight;

impl Behavior for SeekLight {
    const NAME: &str = "seek_light";
    type State = ();
}

impl RayBehavior for SeekLight {
    /// The push from near walls.
    type Hits = WeightedSum;
    /// The mean direction of the open sky.
    type Misses = Centroid;

    fn rays(&self, boid: &BoidView, rays: &mut Rays) {
        let all_around = RayPattern::fan(72, 177.5_f32.to_radians());
        all_around.cast(boid, 60.0, Layers::ALL, rays);
    }

    fn on_hit(&self, _: &BoidView, _: &Ray, hit: &Hit, push: &mut WeightedSum) {
        push.add(hit.normal(), 0.1 * (1.0 - hit.distance() / 2.0).max(0.0));
    }

    fn on_miss(&self, _: &BoidView, ray: &Ray, light: &mut Centroid) {
        light.add(ray.direction(), 1.0);
    }

    fn finalize(
        &self,
        _: &BoidView,
        _: &mut (),
        push: WeightedSum,
        light: Centroid,
    ) -> VelocityResult {
        VelocityResult::along(push.sum() + light.mean().unwrap_or_default())
    }
}

fn main() -> Result<(), SettingError> {
    let mut app = App::new();
    app.add_plugins(FlockworkPlugin::new(WorldSettings::default().with_space(Space::Xy)))
        .add_ray_behavior::<SeekLight>();

    let world = app.world_mut();
    let yard = [(15, 3), (15, 15), (-15, 15), (-15, -15), (15, -15), (15, -3)];
    world.spawn(Obstacle::new(Shape::polyline(
        yard.map(|(x, y)| Vec3::new(x as f32, y as f32, 0.0)),
        None,
    )?));
    let moth =
        world.spawn((Boid, Position(Vec3::new(-10.0, 10.0, 0.0)), Rule::new(SeekLight))).id();

    for second in 1..=7 {
        (0..50).for_each(|_| flockwork::step(world, Duration::from_millis(20)));
        let position = world.get::<Position>(moth).expect("a boid has a position").0;
        println!(
            "{second} s: {:.1} {}",
            position.truncate(),
            if position.x > 15.0 { "out" } else { "in the yard" }
        );
    }
    Ok(())
}
