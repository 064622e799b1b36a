use flockwork::WorldSettings;

use crate::support::*;

#[test]
fn ids_count_up_over_flocks_in_name_order_whatever_the_order_of_keys() {
    let (zebras, ants) =
        ("flocks.zebras.spawn = [{ count = 2 }, { count = 1 }]\n", "flocks.ants.spawn.count = 2\n");
    let simulation = start(&format!("{zebras}{ants}"));
    let flocks: Vec<_> =
        simulation.sample().boids().iter().map(|boid| (boid.id, boid.flock)).collect();
    assert_eq!(flocks, [(0, 0), (1, 0), (2, 1), (3, 1), (4, 1)]);
    assert_eq!(simulation.state_hash(), start(&format!("{ants}{zebras}")).state_hash());
}

#[test]
fn a_boids_draw_depends_on_the_seed_and_its_id_alone() {
    let boids = |count: u32, seed: u32| {
        start(&format!("world.seed = {seed}\nflocks.a.spawn = {{ count = {count}, radius = 9 }}"))
            .sample()
            .boids()
            .to_vec()
    };
    assert_eq!(boids(10, 1), boids(50, 1)[..10]);
    assert_ne!(boids(10, 1), boids(10, 2));
}

#[test]
fn a_disc_is_filled_evenly_at_cruise_speed() {
    let text = "world.space = 'xz'\n[flocks.a]\nspawn = { count = 4000, center = [10, 20], radius = 2 }\nmotion.cruise_speed = 3";
    let sample = start(text).sample();
    let distances =
        || sample.boids().iter().map(|boid| boid.position.distance(Vec3::new(10.0, 0.0, 20.0)));
    assert!(distances().all(|distance| distance <= 2.0001));
    assert!(distances().filter(|&distance| distance < 1.0).count().abs_diff(1000) < 100);
    assert!(
        sample
            .boids()
            .iter()
            .all(|boid| (boid.velocity.length() - 3.0).abs() < 1e-5 && boid.velocity.y == 0.0)
    );
    assert!(sample.measure(&Metric::Polarization).unwrap() < 0.05);
}

#[test]
fn a_shape_without_a_size_keeps_its_density_and_lends_it_to_the_bounds() {
    for (count, side) in [(1000, 100.0), (4000, 200.0)] {
        let mut simulation = built_in("planar", &[&format!("flocks.boids.spawn.count={count}")]);
        let (min, max) = simulation.world().resource::<WorldSettings>().bounds.corners().unwrap();
        assert!((max.x - min.x - side).abs() < 1e-3);
        run(&mut simulation, 1);
        let neighbors = simulation.world().resource::<flockwork::TickStats>().mean_neighbors();
        assert!((neighbors - 31.4).abs() < 1.0, "{neighbors}");
    }
}

#[test]
fn clumps_are_as_dense_as_asked() {
    let spacing = |name| {
        built_in(name, &["flocks.boids.spawn.count=20000"])
            .sample()
            .measure(&Metric::NearestNeighborDistance)
            .unwrap()
    };
    // Spacing goes with the cube root of density: 0.9 × 100^(-1/3) + 0.1 × 10^(1/3).
    let ratio = spacing("clumped") / spacing("topological");
    assert!((ratio - 0.409).abs() < 0.02, "{ratio}");
}

#[test]
fn a_target_is_a_name_a_point_a_table_or_a_list() {
    let hash = |target: &str| {
        let mut simulation = start(&format!(
            "world.space = 'xz'\ntargets.t.position = [7, 9]\n[flocks.a]\nspawn.count = 9\nseek.target = {target}"
        ));
        run(&mut simulation, 5);
        simulation.state_hash()
    };
    for same in [
        "['t']",
        "[7, 9]",
        "[[7, 0, 9]]",
        "{ name = 't' }",
        "[{ position = [7, 9], strength = 1 }, { name = 'a', strength = 0 }]",
    ] {
        assert_eq!(hash(same), hash("'t'"), "{same}");
    }
    assert_ne!(hash("[9, 7]"), hash("'t'"));
}

#[test]
fn an_optional_angle_is_in_degrees_like_any_other() {
    use flockwork::prelude::{Rule, Wander};

    let simulation = start("flocks.a = { spawn.count = 1, wander.jitter = 180 }");
    let rule = simulation.world().get::<Rule<Wander>>(simulation.flock("a").unwrap()).unwrap();
    assert_eq!(rule.behavior.jitter, Some(std::f32::consts::PI));
}
