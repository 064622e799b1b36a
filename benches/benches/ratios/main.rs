//! Prints the speed of whole ticks as ratios, each taken side by side in this one run.
//!
//! Arguments pick sections, workloads, or cliffs and growth cases by the start of their name:
//! `cargo bench --bench ratios -- baseline cliffs`.

mod crowds;
mod extremes;
mod flocking;
mod games;
mod levels;
mod rules;

#[path = "../../../usage/examples/own_cohesion/behavior.rs"]
mod own_cohesion;
#[path = "../../../usage/examples/wide_cohesion/behavior.rs"]
mod wide_cohesion;

use flockwork_benches::{CLIFFS, WORKLOADS, growth, sections};

use self::extremes::{cliff, tenfold};
use self::flocking::against_baseline;

const TICKS: usize = 20;
const BOIDS: usize = 100_000;
const TREE: &str = "world.index=kd-tree";
const GRID: &str = "world.index=grid";

fn main() {
    let all: [(&str, fn()); 23] = [
        ("baseline", || WORKLOADS.iter().for_each(|name| against_baseline(name, BOIDS))),
        ("million", || against_baseline("classic", 1_000_000)),
        ("workloads", flocking::workloads),
        ("levels", flocking::simd_levels),
        ("scaling", flocking::scaling),
        ("small", flocking::small),
        ("cliffs", || CLIFFS.into_iter().for_each(cliff)),
        ("growth", || growth::CASES.into_iter().for_each(tenfold)),
        ("stages", flocking::stages),
        ("own-rule", rules::own_rule),
        ("formulas", rules::formulas),
        ("senses", rules::senses),
        ("horde", crowds::horde),
        ("contacts", crowds::contacts),
        ("rollback", games::rollback),
        ("navigate", crowds::navigate),
        ("tiles", levels::tiles),
        ("each-its-own", crowds::each_its_own),
        ("plans", crowds::plans),
        ("terrain", levels::terrain),
        ("walkers", levels::walkers),
        ("formation", rules::formation),
        ("transforms", games::transforms),
    ];
    for word in &sections::wanted() {
        WORKLOADS
            .iter()
            .filter(|name| *name == word)
            .for_each(|name| against_baseline(name, BOIDS));
        CLIFFS.into_iter().filter(|(name, _)| name.starts_with(word.as_str())).for_each(cliff);
        growth::CASES
            .into_iter()
            .filter(|case| case.name.starts_with(word.as_str()))
            .for_each(tenfold);
    }
    sections::run(&all);
}
