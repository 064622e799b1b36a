//! Prints the speed of whole ticks as ratios, each taken side by side in this one run.
//!
//! Arguments pick rows by part of their name: `cargo bench --bench ratios -- classic`.

use flockwork_benches::{Baseline, race, workload};

const TICKS: usize = 20;

fn main() {
    let filters: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted =
        |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    println!("| Workload | Boids | Baseline | k-d tree | Times | Grid | Times | Neighbors |");
    for (name, count) in [
        ("classic", 100_000),
        ("classic", 1_000_000),
        ("planar", 100_000),
        ("topological", 100_000),
        ("clumped", 100_000),
        ("settled", 100_000),
        ("classic", 400),
    ] {
        if !wanted(&format!("{name}/{count}/")) {
            continue;
        }
        let mut tree = workload(name, count, &[]);
        let mut grid = workload(name, count, &["world.index=grid"]);
        let mut baseline = Baseline::from_workload(&tree);
        let [baseline, tree, grid] = race([&mut baseline, &mut tree, &mut grid], TICKS);
        println!(
            "| `{name}` | {count} | {:.2} ms | {:.2} ms | {:.1} | {:.2} ms | {:.1} | {:.1}, {:.1}, {:.1} |",
            baseline.median,
            tree.median,
            baseline.median / tree.median,
            grid.median,
            baseline.median / grid.median,
            baseline.mean_neighbors,
            tree.mean_neighbors,
            grid.mean_neighbors,
        );
    }
}
