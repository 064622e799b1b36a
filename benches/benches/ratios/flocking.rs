//! The plain workloads: against the baselines and each other, and by SIMD level, thread count and stage.

use flockwork::prelude::*;
use flockwork::{Simd, Stage, TickStats};
use flockwork_benches::{Baseline, Contender, Timing, WORKLOADS, on_threads, race, workload};

use crate::{BOIDS, GRID, TICKS, TREE};

/// The grid's world is a copy of the tree's, so that all start from one state.
pub fn against_baseline(name: &str, count: usize) {
    let mut tree = workload(name, count, &[TREE]);
    let mut grid = workload(name, count, &[GRID, "world.settle={ ticks = 0 }"]);
    flockwork_benches::restore(&mut grid, &tree.sample());
    let (mut kiddo, plain) = (Baseline::kiddo_loop(&tree), Baseline::plain_grid(&tree));
    let (plain, [kiddo, tree, grid]) = match plain {
        Some(mut plain) => {
            let [plain, others @ ..] = race([&mut plain, &mut kiddo, &mut tree, &mut grid], TICKS);
            (Some(plain), others)
        }
        None => (None, race([&mut kiddo, &mut tree, &mut grid], TICKS)),
    };
    println!(
        "{name} {count}: k-d tree {:.2} ms, grid {:.2} ms, {:.1} neighbors",
        tree.median, grid.median, grid.mean_neighbors
    );
    for (baseline, timing) in [("plain grid", plain), ("kiddo loop", Some(kiddo))] {
        let Some(Timing { median, mean_neighbors, .. }) = timing else { continue };
        let (tree, grid) = (median / tree.median, median / grid.median);
        println!(
            "    {baseline} {median:8.2} ms, {mean_neighbors:.1} neighbors: k-d tree {tree:4.1}x, grid {grid:4.1}x"
        );
    }
}

/// The other workloads against `classic` on the same index.
pub fn workloads() {
    for index in [TREE, GRID] {
        let [mut a, mut b, mut c, mut d, mut e] =
            WORKLOADS.map(|name| workload(name, BOIDS, &[index]));
        let timings = race([&mut a, &mut b, &mut c, &mut d, &mut e], TICKS);
        print!("{index:19}");
        WORKLOADS.iter().zip(timings).for_each(|(name, it)| print!("  {name} {:.2}", it.relative));
        println!();
    }
}

pub fn simd_levels() {
    for simd in Simd::available() {
        let [mut best, mut this] = [Simd::Detect, simd].map(|simd| {
            let mut simulation = workload("classic", BOIDS, &[GRID]);
            simulation.app_mut().world_mut().resource_mut::<WorldSettings>().simd = simd;
            simulation
        });
        let [_, this] = race([&mut best, &mut this], TICKS);
        println!(
            "{:8} {:.2} ms, {:.2} of the time with the best",
            simd.name(),
            this.median,
            this.relative
        );
    }
}

pub fn scaling() {
    for index in [TREE, GRID] {
        let [mut one, mut two] =
            [1, 2].map(|threads| on_threads(workload("classic", 1_000_000, &[index]), threads));
        let mut tenth = on_threads(workload("classic", BOIDS, &[index]), 2);
        let [one, two] = race([&mut one, &mut two], TICKS);
        // Alone, so that the small world has the benefit of the cache.
        let [tenth] = race([&mut tenth], TICKS);
        println!(
            "{index:19}  1,000,000 boids: one thread {:.0} ms, two {:.0} ms, {:.2}x; cost per boid {:.2} of that at 100,000",
            one.median,
            two.median,
            one.median / two.median,
            two.median / (10.0 * tenth.median),
        );
    }
}

pub fn small() {
    [400, 1000, 10_000].into_iter().for_each(|count| against_baseline("classic", count));
    for count in [400, 1100, 3000] {
        let [mut one, mut two] =
            [1, 2].map(|threads| on_threads(workload("classic", count, &[]), threads));
        let [one, two] = race([&mut one, &mut two], 200);
        println!(
            "{count:4} boids: one thread {:.3} ms, two {:.3} ms, {:.2}x",
            one.median,
            two.median,
            one.median / two.median
        );
    }
}

pub fn stages() {
    for (count, index) in [(BOIDS, TREE), (BOIDS, GRID), (1_000_000, TREE), (1_000_000, GRID)] {
        let mut simulation = workload("classic", count, &[index]);
        let mut ticks: Vec<TickStats> = Vec::new();
        for _ in 0..5 + TICKS {
            simulation.run_tick();
            ticks.push(simulation.world().resource::<TickStats>().clone());
        }
        print!("{count:7} {index:19}");
        let ticks = &mut ticks[5..];
        for stage in [Stage::Gather, Stage::Index, Stage::Steer, Stage::Integrate] {
            ticks.sort_by_key(|stats| stats.duration(stage));
            print!("  {stage:?} {:.2?}", ticks[TICKS / 2].duration(stage));
        }
        let per_boid = |total: u64| total as f64 / count as f64;
        println!(
            "  per boid: {:.0} candidates, {:.0} pairs",
            per_boid(ticks[0].candidates_tested()),
            per_boid(ticks[0].pairs_executed())
        );
    }
}
