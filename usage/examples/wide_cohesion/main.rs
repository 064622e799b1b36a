//! A wide behavior of your own, which steers just as the built-in one does. See `behavior.rs`.

mod behavior;

use std::time::Duration;

use behavior::WideCohesion;
use bevy_app::App;
use bevy_ecs::prelude::*;
use flockwork::Random;
use flockwork::prelude::*;

fn main() {
    println!("built in: the first boid ends at {}", fly(Rule::new(Cohesion::default())).0);
    println!("our own:  the first boid ends at {}", fly(Rule::new(WideCohesion)).0);
}

fn fly(rule: impl Bundle) -> Position {
    let mut app = App::new();
    app.add_plugins(FlockworkPlugin::default()).add_wide_behavior::<WideCohesion>();

    let world = app.world_mut();
    let flock = world.spawn((Flock::default(), rule)).id();
    let start = |id| Position(Random::keyed([id]).in_ball(Space::Xyz) * 15.0);
    let boids: Vec<Entity> =
        world.spawn_batch((0..500).map(|id| (Boid, InFlock(flock), start(id)))).collect();
    for _ in 0..50 {
        flockwork::step(world, Duration::from_millis(20));
    }
    *world.get(boids[0]).expect("a boid has a position")
}
