//! Cases that could be far slower than a plain flock, or could grow faster than their size.

use flockwork_benches::growth::{self, Growth};
use flockwork_benches::{Case, race, workload};

use crate::{BOIDS, GRID, TICKS, TREE};

pub fn cliff((name, case): (&str, Case)) {
    print!("{name:46}");
    for index in [TREE, GRID] {
        let [_, case] =
            race([&mut workload("classic", BOIDS, &[index]), &mut *case(BOIDS, index)], TICKS);
        print!("  {index} {:5.2} of plain, {:4.1} neighbors", case.relative, case.mean_neighbors);
    }
    println!();
}

pub fn tenfold(case: Growth) {
    let (Growth { name, size, .. }, [small, large]) = (case, case.measure());
    let ratio = large / small;
    let verdict = if ratio > growth::TARGET { ", above the target" } else { "" };
    println!(
        "{name:38} {size:5}: {small:7.2} ms, {:6}: {large:8.2} ms, {ratio:4.1}x{verdict}",
        10 * size
    );
}
