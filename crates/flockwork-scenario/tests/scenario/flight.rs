//! Birds against the mechanics of flight, and their gaits.

use flockwork::{Boid, Gait};

use crate::support::*;

const GRAVITY: f32 = 9.81;

/// A bird that cruises along X at 10 m/s, with more `keys`.
fn bird(keys: &str) -> Simulation {
    let mut simulation = start(&format!(
        "[flocks.a]
        spawn = {{ count = 1, center = [0, 50, 0], radius = 0, velocity = [10, 0, 0] }}
        radius = 0.15
        motion = {{ cruise_speed = 10, max_speed = 25 }}
        fly.gravity = {GRAVITY}
        {keys}"
    ));
    simulation.track_orientations();
    simulation.track_gaits();
    simulation
}

fn step(simulation: &mut Simulation, ticks: u64) -> (BoidRecord, glam::Quat) {
    let sample = run(simulation, ticks);
    (sample.boids()[0], sample.rotation(&sample.boids()[0]))
}

fn gaits(simulation: &mut Simulation) -> Vec<Gait> {
    let world = simulation.app_mut().world_mut();
    world.query::<(&Gait, &Boid)>().iter(world).map(|it| *it.0).collect()
}

/// A level turn at the bank β has the rate g tan β / v.
#[test]
fn a_bird_turns_as_fast_as_its_bank_says_and_leans_into_the_turn() {
    for degrees in [20.0_f32, 45.0] {
        let mut simulation = bird(&format!(
            "fly.max_bank = {degrees}\nfly.sink = 0\ntravel.direction = [-1, 0, -0.1]"
        ));
        let (before, _) = step(&mut simulation, 40);
        let (after, rotation) = step(&mut simulation, 1);
        let rate = before.velocity.cross(after.velocity).y / 100.0 / 0.02;
        let expected = GRAVITY * degrees.to_radians().tan() / 10.0;
        assert!((rate / expected - 1.0).abs() < 0.02, "{rate} for {expected}");
        assert!((gaits(&mut simulation)[0].turn_rate / expected - 1.0).abs() < 0.02);
        let (up, left) = (rotation * Vec3::Y, Vec3::Y.cross(after.heading));
        assert!((up.dot(left).asin().to_degrees() - degrees).abs() < 1.0, "{up}");
        assert!((after.position.y - 50.0).abs() < 0.01);
    }
}

#[test]
fn a_bird_sinks_as_it_banks_and_gains_speed_by_that() {
    let (turning, _) = step(&mut bird("travel.direction = [-1, 0, -0.1]"), 60);
    assert!(turning.position.y < 49.5 && turning.velocity.length() > 10.1, "{turning:?}");
}

#[test]
fn a_climb_costs_speed_down_to_the_stall_and_a_dive_gives_it() {
    let speeds = |way: f32| {
        let mut simulation =
            bird(&format!("fly.stall_speed = 7\ntravel.direction = [0.2, {way}, 0]"));
        Vec::from_iter((0..300).map(|_| step(&mut simulation, 1).0.velocity.length()))
    };
    let (climb, dive) = (speeds(1.0), speeds(-1.0));
    assert!(climb.iter().all(|&it| it > 6.99) && climb[299] < 7.5, "{climb:?}");
    assert!(dive[299] > 13.0, "{dive:?}");
}

#[test]
fn a_bird_flares_lands_level_and_takes_off_when_it_is_sent_on() {
    for rule in ["arrive", "navigate"] {
        for perch in [[60.0, 10.0, 20.0], [-4.0, 55.0, 0.0], [0.0, 20.0, 0.0]] {
            let mut simulation =
                bird(&format!("{rule}.target = 'perch'\n[targets.perch]\nposition = {perch:?}"));
            let flight = Vec::from_iter((0..1000).map(|_| step(&mut simulation, 1)));
            let nose_over_course = |(boid, rotation): &(BoidRecord, glam::Quat)| {
                (*rotation * Vec3::NEG_Z).y - boid.heading.y
            };
            assert!(flight.iter().map(nose_over_course).any(|it| it > 0.1), "{rule} {perch:?}");
            let (seated, rotation) = flight[999];
            assert!(seated.position.distance(perch.into()) < 0.1, "{rule} {seated:?}");
            assert!(
                seated.velocity == Vec3::ZERO && (rotation * Vec3::Y).y > 0.9999,
                "{rule} {seated:?}"
            );
            assert!(gaits(&mut simulation)[0].is_grounded);

            simulation.set("targets.perch.position=[-200, 60, 0]").unwrap();
            let (flying, _) = step(&mut simulation, 250);
            assert!(
                flying.velocity.x < -8.0 && !gaits(&mut simulation)[0].is_grounded,
                "{rule} {flying:?}"
            );
        }
    }
}

#[test]
fn birds_keep_out_of_a_wall_that_they_are_sent_through() {
    let mut simulation = start(
        "flocks.a = { spawn = { count = 60, radius = 4, velocity = [5, 0, 0] }, fly = {}, seek.target = [30, 0, 0] }
        obstacles.wall = { shape = 'plane', point = [10, 0, 0], normal = [-1, 0, 0] }",
    );
    for _ in 0..300 {
        assert!(
            run(&mut simulation, 1)
                .boids()
                .iter()
                .all(|it| it.position.x < 10.0 - 0.97 * it.radius)
        );
    }
}

#[test]
fn wings_beat_faster_in_a_climb_and_rest_in_a_glide() {
    let beats = |rise: f32| {
        let mut simulation = bird(&format!("travel.direction = [1, {rise}, 0]"));
        run(&mut simulation, 150);
        let phases = Vec::from_iter((0..200).map(|_| {
            run(&mut simulation, 1);
            gaits(&mut simulation)[0].phase
        }));
        (phases.windows(2).filter(|it| it[1] < it[0]).count(), phases[199])
    };
    let [(level, _), (climbing, _), gliding] = [0.0, 0.3, -0.4].map(beats);
    // 40 m in strides of 0.9 m, give or take the bird's own tempo.
    assert!((40..=49).contains(&level) && climbing > level * 3 / 2, "{level} {climbing}");
    assert_eq!(gliding, (0, 0.0));
}

#[test]
fn a_walkers_phase_is_its_distance_in_strides_from_a_start_of_its_own() {
    let text = "world.space = 'xz'\nflocks.a = { spawn.count = 200, radius = 0.5, travel.direction = [1, 0, 0], wander = {} }";
    let (mut simulation, mut plain) = (start(text), start(text));
    simulation.track_gaits();
    let first = simulation.sample();
    let mut phases = Vec::from_iter(first.boids().iter().map(|it| first.phase(it)));
    for quarter in 0..4 {
        assert!(phases.iter().filter(|&&it| (it * 4.0) as u8 == quarter).count() > 30);
    }
    for _ in 0..100 {
        let sample = run(&mut simulation, 1);
        for (boid, phase) in sample.boids().iter().zip(&mut phases) {
            *phase += boid.velocity.length() * 0.02 / 3.0;
            let error = sample.phase(boid) - *phase;
            assert!((error - error.round()).abs() < 1e-4, "{error}");
        }
    }
    run(&mut plain, 100);
    assert_eq!(plain.state_hash(), simulation.state_hash());
}

#[test]
fn starlings_and_their_wingbeats_repeat_on_any_threads_and_from_a_checkpoint() {
    let starlings = || {
        let mut simulation =
            built_in("starlings", &["flocks.starlings.spawn.count=2500", "world.settle.ticks=0"]);
        simulation.track_gaits();
        simulation
    };
    assert_repeats(starlings, 10);
    let (whole, resumed) = (run(&mut starlings(), 10), run_around_checkpoint(starlings(), 5));
    assert!(
        whole.boids().iter().zip(resumed.boids()).all(|(a, b)| whole.phase(a) == resumed.phase(b))
    );
}

#[test]
fn what_cannot_fly_is_refused() {
    for (text, part) in [
        ("world.space = 'xy'\nflocks.a.fly = {}", "must be `3d`"),
        ("flocks.a = { fly = {}, walk = {} }", "beside `walk`"),
        ("flocks.a.fly.stall_speed = 5", "below the cruise speed"),
        ("flocks.a.fly.max_bank = 90", "max_bank"),
    ] {
        assert_refused(start_with(text, &[]), &[part]);
    }
}

#[test]
fn an_event_takes_the_wings_away_as_it_does_a_behavior() {
    let mut simulation = start(
        "flocks.a = { spawn.count = 1, fly = {} }\nevents = { at = 0.2, set = { 'flocks.a.fly' = [] } }",
    );
    let flies =
        |it: &Simulation| it.world().entity(it.flocks()[0].entity).contains::<flockwork::Fly>();
    assert!(flies(&simulation));
    run(&mut simulation, 20);
    assert!(!flies(&simulation));
}
