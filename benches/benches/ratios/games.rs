//! What a game adds to a tick.

use bevy_transform::components::Transform;
use flockwork_benches::{Game, Rollback, race, workload};
use flockwork_scenario::Simulation;

use crate::crowds::packed_horde;
use crate::{BOIDS, GRID, TICKS, TREE};

pub fn rollback() {
    type Start = fn() -> Simulation;
    let cases: [(&str, Start); 5] = [
        ("classic", || workload("classic", 10_000, &[])),
        ("classic on the grid", || workload("classic", 10_000, &[GRID])),
        ("classic with wander", || workload("classic", 10_000, &["flocks.boids.wander={}"])),
        ("classic with Transforms", || {
            let mut simulation = workload("classic", 10_000, &[]);
            let boids = flockwork_benches::boids(&mut simulation).into_iter();
            simulation
                .app_mut()
                .world_mut()
                .insert_batch(boids.map(|boid| (boid, Transform::default())));
            simulation
        }),
        ("horde", packed_horde),
    ];
    for (name, start) in cases {
        let [tick, both] = race([&mut start(), &mut Rollback(start())], 5 * TICKS);
        println!("{name:23} {:.2} ticks of {:.2} ms", both.relative - 1.0, tick.median);
    }
}

pub fn transforms() {
    let [mut bare, mut roots, mut children] =
        [Game::bare, Game::with_transforms, Game::under_a_parent]
            .map(|game| game(workload("classic", BOIDS, &[TREE])));
    let [bare, roots, children] = race([&mut bare, &mut roots, &mut children], 3 * TICKS);
    println!(
        "a frame with one tick {:.1} ms; transforms add {:.1}%, and under a parent {:.1}%",
        bare.median,
        100.0 * (roots.relative - 1.0),
        100.0 * (children.relative - 1.0),
    );
}
