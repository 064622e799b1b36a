//! Each built-in showcase makes its point.

use flockwork::prelude::*;

use crate::support::*;

fn nearest(sample: &Sample, point: Vec3) -> f32 {
    sample.boids().iter().map(|boid| boid.position.distance(point)).fold(f32::INFINITY, f32::min)
}

/// Samples every hundred ticks, over the second half of the run.
fn second_half(name: &str) -> Vec<Sample> {
    let mut simulation = built_in(name, &[]);
    let half = simulation.planned_ticks() / 2;
    run(&mut simulation, half);
    (0..half / 100).map(|_| run(&mut simulation, 100)).collect()
}

fn mean(samples: &[Sample], value: impl Fn(&Sample) -> f32) -> f32 {
    samples.iter().map(value).sum::<f32>() / samples.len() as f32
}

#[test]
fn the_starlings_stay_over_the_roost_and_the_hawk_among_them() {
    let samples = second_half("murmuration");
    let away = |sample: &Sample| {
        sample.boids().iter().filter(|boid| boid.position.distance(Vec3::Y * 50.0) > 90.0).count()
            as f32
    };
    assert!(mean(&samples, away) < 60.0);
    assert!(
        mean(&samples, |sample| nearest(
            &sample.of_flock("birds"),
            sample.of_flock("hawk").boids()[0].position
        )) < 20.0
    );
}

#[test]
fn the_school_mills() {
    assert!(
        mean(&second_half("school"), |sample| sample
            .of_flock("fish")
            .measure(Metric::AngularMomentum)
            .unwrap() as f32)
            > 0.6
    );
}

#[test]
fn the_pursuers_keep_near_the_lure_and_out_of_the_repellers() {
    let samples = second_half("pursuit");
    assert!(mean(&samples, |sample| nearest(sample, sample.target("lure").unwrap())) < 20.0);
    assert!(samples.iter().all(|sample| nearest(sample, sample.target("middle").unwrap()) > 10.0));
}

#[test]
fn mingled_boids_are_mostly_nearest_to_their_own_kind() {
    let own_kind = |sample: &Sample| {
        let boids = sample.boids();
        let is_with_own = |boid: &&BoidRecord| {
            let others = boids.iter().filter(|other| other.id != boid.id);
            others
                .min_by_key(|other| other.position.distance(boid.position).to_bits())
                .unwrap()
                .flock
                == boid.flock
        };
        boids.iter().filter(is_with_own).count() as f32 / boids.len() as f32
    };
    assert!((0.65..0.99).contains(&mean(&second_half("mingle"), own_kind)));
}

#[test]
fn the_guards_keep_to_the_path_and_the_helpers_to_the_captain() {
    let mut simulation = built_in("patrol", &[]);
    let sample = run(&mut simulation, 1500);
    let world = simulation.app_mut().world_mut();
    let path = world.query::<&Path>().single(world).unwrap();
    let off_path = |boid: &BoidRecord| {
        (0..1000)
            .map(|step| path.point_at(step as f32 * 0.3).distance(boid.position))
            .fold(f32::INFINITY, f32::min)
    };
    assert!(sample.of_flock("guards").boids().iter().all(|boid| off_path(boid) < 5.0));
    assert!(
        nearest(&sample.of_flock("helpers"), sample.of_flock("captain").boids()[0].position) < 5.0
    );
}

#[test]
fn the_horde_ends_all_around_the_player() {
    let sample = run(&mut built_in("horde", &[]), 2000);
    let player = sample.target("player").unwrap();
    assert_eq!(player, Vec3::new(14.0, 6.0, 0.0));
    for step in 0..12 {
        let place =
            player + glam::Vec2::from_angle(step as f32 * 30_f32.to_radians()).extend(0.0) * 2.5;
        assert!(nearest(&sample, place) < 0.8, "{place}");
    }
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
