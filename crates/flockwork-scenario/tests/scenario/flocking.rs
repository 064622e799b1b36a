use crate::support::*;

/// The mean over boids of the polarization within `range` of each, by brute force.
fn local_order(sample: &Sample, range: f32) -> f32 {
    let order = |boid: &BoidRecord| {
        let near =
            sample.boids().iter().filter(|other| other.position.distance(boid.position) < range);
        near.clone().map(|other| other.heading).sum::<Vec3>().length() / near.count() as f32
    };
    sample.boids().iter().map(order).sum::<f32>() / sample.boids().len() as f32
}

#[test]
fn default_rules_gather_boids_into_flocks_that_neither_collapse_nor_scatter_at_any_scale() {
    for (space, range) in [("3d", 5.0), ("xy", 5.0), ("xz", 500.0), ("3d", 0.05)] {
        let mut simulation = start(&format!(
            "world.space = '{space}'\n[flocks.a]\nspawn.count = 400\nperception.range = {range}\n\
             cohesion = {{}}\nalignment = {{}}\nseparation = {{}}"
        ));
        assert!(local_order(&simulation.sample(), range) < 0.5);
        let sample = run(&mut simulation, 1500);
        let measure = |metric| sample.measure(metric).unwrap() as f32;
        assert!(local_order(&sample, range) > 0.97, "{space}");
        assert!(
            (0.25..0.4).contains(&(measure(&Metric::NearestNeighborDistance) / range)),
            "{space}"
        );
        assert!((measure(&Metric::MeanSpeed) / range - 1.0).abs() < 0.02, "{space}");
        assert!(measure(&Metric::Clusters) < 40.0, "{space}");
    }
}
