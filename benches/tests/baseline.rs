//! The engine and the baselines do the same work.

use flockwork_benches::{Baseline, Contender, WORKLOADS, workload};

#[test]
fn one_tick_of_each_agrees_on_every_workload_and_index() {
    for name in WORKLOADS {
        for index in ["world.index=kd-tree", "world.index=grid"] {
            let mut engine = workload(name, 2000, &[index]);
            let baselines = [Some(Baseline::kiddo_loop(&engine)), Baseline::plain_grid(&engine)];
            assert_eq!(baselines[1].is_none(), ["topological", "clumped"].contains(&name));
            let before = engine.sample();
            engine.run_tick();
            let after = engine.sample();
            for mut baseline in baselines.into_iter().flatten() {
                baseline.run_tick();
                assert!(
                    (engine.mean_neighbors() - baseline.mean_neighbors()).abs() < 2e-3,
                    "{name}"
                );
                for (boid, (position, velocity)) in after.boids().iter().zip(baseline.states()) {
                    assert!(
                        boid.position.distance(position) < 1e-4,
                        "{name}: {boid:?} against {position}"
                    );
                    assert!(
                        boid.velocity.distance(velocity) < 1e-4,
                        "{name}: {boid:?} against {velocity}"
                    );
                }
            }
            let steered = before
                .boids()
                .iter()
                .zip(after.boids())
                .filter(|(a, b)| a.velocity.distance(b.velocity) > 1e-3);
            // In a settled flock the rules balance, and it would take a wrong one to upset that.
            assert!(
                name == "settled" || steered.count() > 1500,
                "{name}: the rules should have work to do"
            );
        }
    }
}
