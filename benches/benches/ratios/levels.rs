//! What tiles and terrains cost.

use flockwork_benches::maps::Tiles;
use flockwork_benches::terrain::{PlainCasts, over_terrain, share_of_hits};
use flockwork_benches::walkers::on_terrain;
use flockwork_benches::{Contender, race, workload};

use crate::{BOIDS, GRID, TICKS, TREE};

/// A hundred boids on 256 by 256 tiles, as one obstacle and as a box for each wall.
pub fn tiles() {
    for (name, as_boxes) in [("tiles", false), ("boxes", true)] {
        let start = || Tiles::new(256, as_boxes);
        let firsts = (0..5).map(|_| {
            let mut simulation = start().simulation;
            let begun = std::time::Instant::now();
            simulation.run_tick();
            begun.elapsed().as_secs_f64() * 1e3
        });
        let first = firsts.fold(f64::INFINITY, f64::min);
        let [still, changing] = race([&mut start().simulation, &mut start()], 10 * TICKS);
        println!(
            "{name}: the first tick {first:.1} ms, later ones {:.2} ms, and {:.2} ms if a wall changes in each",
            still.median, changing.median
        );
    }
}

pub fn terrain() {
    let (mut bare, mut near, mut far) = (
        over_terrain(BOIDS, 0.0, false),
        over_terrain(BOIDS, 0.0, true),
        over_terrain(BOIDS, 100.0, true),
    );
    let mut casts = PlainCasts::from_workload(&near);
    let [without, with, above, plain] =
        race([&mut bare, &mut near, &mut far, &mut casts], TICKS).map(|timing| timing.median);
    println!(
        "no terrain {without:.2} ms; plain parry loop {plain:.2} ms, {:.2} of its rays hit",
        casts.share_of_hits
    );
    println!(
        "over it {with:.2} ms, adding {:.2} of the plain loop, {:.2} of the rays hit",
        (with - without) / plain,
        share_of_hits(&near)
    );
    println!("far above it {above:.2} ms, {:.2} of the tick without", above / without);
}

pub fn walkers() {
    for index in [TREE, GRID] {
        for (name, body) in
            [("walkers", "flocks.boids.solid=false"), ("solid walkers", "flocks.boids.solid=true")]
        {
            let (mut flat, mut walking) =
                (workload("planar", BOIDS, &[index, body]), on_terrain(BOIDS, &[index, body]));
            let [flat, walking] = race([&mut flat, &mut walking], TICKS);
            println!(
                "{index:19} {name}: {:.2} of the {:.2} ms in a plane, with {:.1} neighbors for {:.1}",
                walking.relative, flat.median, walking.mean_neighbors, flat.mean_neighbors
            );
        }
    }
}
