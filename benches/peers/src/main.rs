//! Races Flockwork against other engines on the `planar` workload, one thread each.

mod krabmaga;

use flockwork_benches::{on_threads, race, workload};

use crate::krabmaga::Krabmaga;

fn main() {
    let start = |index| on_threads(workload("planar", 100_000, &[index]), 1);
    let (mut tree, mut grid) = (start("world.index=kd-tree"), start("world.index=grid"));
    let [mut coarse, mut fine] = [1.0, 2.0].map(|cells| Krabmaga::from_workload(&tree, cells));
    let [coarse, fine, tree, grid] = race([&mut coarse, &mut fine, &mut tree, &mut grid], 20);

    let peer = coarse.median.min(fine.median);
    for (name, timing) in [
        ("krABMaga, cells of one range", coarse),
        ("krABMaga, cells of half a range", fine),
        ("Flockwork, k-d tree", tree),
        ("Flockwork, grid", grid),
    ] {
        let (time, neighbors) = (timing.median, timing.mean_neighbors);
        println!("{name:31} {time:7.2} ms {:4.1}x   neighbors {neighbors:.1}", peer / time);
    }
}
