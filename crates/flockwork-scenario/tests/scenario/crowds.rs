//! Solid crowds keep their distance, get through doors and come to rest.

use crate::posed::*;
use crate::support::*;

#[test]
fn a_crowd_comes_to_rest_with_a_turn_limit_or_while_avoiding_collisions() {
    for pose in poses() {
        for keys in
            ["motion.max_turn_rate = 300", "motion.max_turn_rate = 90", "avoid_collisions = {}"]
        {
            let mut simulation = pose.start(&format!(
                "[flocks.a]\nspawn = {{ count = 20, center = <-15, 3>, radius = <4> }}
                 solid = true\narrive.target = <1, 0>\n{keys}"
            ));
            let boids = pose.after(&mut simulation, 2000);
            let speed = boids.iter().map(|boid| boid.velocity.length()).sum::<f32>() / 20.0;
            assert!(
                speed < 0.1 && boids.iter().all(|boid| boid.position.length() < 3.5),
                "{pose:?} {keys}: {speed}"
            );
        }
    }
}

#[test]
fn a_crowd_never_arches_for_good_at_a_door_that_fits_one() {
    for (pose, half) in poses().zip([0.4, 0.35, 0.4, 0.3, 0.45]) {
        let mut simulation = pose.start(&format!(
            "events = [{{ every = 0.1, despawn = {{ center = <3.5, 0>, radius = <2> }} }}]
             obstacles.left = {{ shape = 'box', min = [0, <{half}>], max = [<0.4>, <15>], rotation = <turn> }}
             obstacles.right = {{ shape = 'box', min = [0, <-15>], max = [<0.4>, <-{half}>], rotation = <turn> }}
             [flocks.a]\nspawn = {{ count = 40, center = <-5, 0>, radius = <3> }}
             solid = true\nradius = <0.25>\nmotion.cruise_speed = <1.4>\nseek.target = <3.5, 0>"
        ));
        assert!((0..90).any(|_| pose.after(&mut simulation, 100).is_empty()), "{pose:?}");
    }
}

#[test]
fn a_crowd_that_presses_on_one_point_overlaps_by_less_than_two_percent() {
    for (pose, count) in poses().zip([1000, 200, 200, 50, 400]) {
        let mut simulation = pose.start(&format!(
            "[flocks.a]\nspawn = {{ count = {count}, radius = <14> }}\nsolid = true\nseek.target = <0, 0>"
        ));
        let boids = pose.after(&mut simulation, 600);
        let pairs = boids
            .iter()
            .enumerate()
            .flat_map(|(n, a)| boids[..n].iter().map(move |b| a.position - b.position));
        let overlaps: Vec<f32> =
            pairs.map(|offset| 1.0 - offset.length() / 0.5).filter(|&it| it > 0.0).collect();
        let mean = overlaps.iter().sum::<f32>() / overlaps.len() as f32;
        assert!(
            overlaps.len() > count && mean < 0.02 && overlaps.iter().all(|&it| it < 0.05),
            "{pose:?}: {mean}"
        );
    }
}

#[test]
fn a_pushed_body_has_the_velocity_that_it_moves_at() {
    for pose in poses() {
        let text = one_boid("<0, 0>", "<0.5, 0>")
            + "solid = true\nradius = <0.5>\nmotion = { cruise_speed = <0.5>, max_speed = <0.5> }
               [flocks.bull]\nspawn = { count = 1, center = <-3, 0>, radius = 0, velocity = <6, 0> }
               solid = true\nradius = <2>\nmotion.cruise_speed = <6>\nperception.range = <5>";
        let mut simulation = pose.start(&text);
        let track: Vec<Seen> = (0..40).map(|_| pose.after(&mut simulation, 1)[0]).collect();
        assert!(track.iter().any(|seen| seen.velocity.length() > 2.0), "{pose:?}");
        for [before, after] in track.array_windows() {
            assert!(
                after.velocity.distance((after.position - before.position) / 0.02) < 1e-2,
                "{pose:?}"
            );
        }
    }
}

#[test]
fn cohesion_can_pull_fully_at_a_distance_that_is_not_its_range() {
    let hash = |keys: &str| {
        let mut simulation = start(&format!(
            "[flocks.a]\nspawn = {{ count = 2, radius = 2, velocity = [5, 0, 0] }}
             cohesion = {{ nearest = 1, falloff = 'none', {keys} }}"
        ));
        run(&mut simulation, 100);
        simulation.state_hash()
    };
    assert_eq!(hash("range = 1000, full_at = 2.5"), hash("range = 5, full_at = 2.5"));
    assert_ne!(hash("range = 5, full_at = 500"), hash("range = 5, full_at = 2.5"));
}
