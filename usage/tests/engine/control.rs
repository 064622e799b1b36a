//! Boids that the game moves, in part or in whole.

use flockwork::{Checkpoint, FaultKind, state_hash};

use crate::support::*;

fn plane() -> Sky {
    Sky::with(WorldSettings::default().with_space(Space::Xy))
}

#[test]
fn an_unsteered_player_is_seen_and_avoided_and_stays_put() {
    for has_own_settings in [false, true] {
        let mut sky = plane();
        let flock = sky.flock((
            census(),
            Rule::<Separation>::default(),
            Motion::default().with_cruise_speed(1.0),
        ));
        let player = sky.spawn((Unsteered, InFlock(flock))).id();
        if has_own_settings {
            sky.entity_mut(player).insert(Body::new(0.5));
        }
        let boid = sky.boid(flock, Vec3::new(1.0, 0.1, 0.0), Vec3::NEG_X);
        sky.run(1);
        assert_eq!(sky.seen_ids(boid), [0]);
        sky.run(100);
        assert!(
            sky.velocity(boid).x > -0.5 && sky.position(player) == Vec3::ZERO,
            "it has turned away"
        );
        assert!(sky.get::<RuleState<Census>>(player).is_none(), "no rule has run for it");
    }
}

#[test]
fn a_solid_player_keeps_a_crowd_out_and_is_not_pushed() {
    let mut sky = plane();
    let player =
        sky.spawn((Unsteered, Body::new(1.0).with_solid(true), Position(Vec3::X * 12.0))).id();
    let flock = sky.flock((Body::new(0.5).with_solid(true), Rule::new(Seek::toward(player))));
    let boids = sky.scatter(flock, 0..20, 5.0);
    sky.run(300);
    let nearest =
        boids.iter().map(|&boid| sky.position(boid).distance(Vec3::X * 12.0)).fold(9.0, f32::min);
    assert!((1.45..1.55).contains(&nearest) && sky.position(player) == Vec3::X * 12.0, "{nearest}");
}

#[test]
fn a_boid_that_is_only_steered_gets_the_same_wish_and_is_not_moved() {
    let [moved, advised] = [false, true].map(|is_advised| {
        let mut sky = plane();
        let flock = sky.flock(classic_rules());
        let boid = sky.boid(flock, Vec3::Y, Vec3::X);
        sky.scatter(flock, 0..9, 3.0);
        if is_advised {
            sky.entity_mut(boid).insert(SteerOnly);
        }
        sky.run(1);
        (sky.get::<DesiredVelocity>(boid).unwrap().0, sky.position(boid), sky.velocity(boid))
    });
    assert_eq!(advised, (moved.0, Vec3::Y, Vec3::X));
    assert_ne!(moved.1, Vec3::Y);
}

#[test]
fn a_stunned_boid_slides_as_on_paper_and_then_goes_on() {
    let mut sky = plane();
    let motion = Motion::default().with_min_speed(2.0);
    let boid =
        sky.spawn((Boid, motion, Heading(Vec3::Y), Rule::new(Seek::toward(Vec3::Y * 1e3)))).id();
    sky.entity_mut(boid).insert((Velocity(Vec3::X * 40.0), Stunned::new(1.0)));
    sky.run(50);
    // The sum of 40 exp(-0.08 n) 0.02 for n from 1 to 50.
    let slide = 0.8 * (1.0 - (-4_f32).exp()) / 0.08_f32.exp_m1();
    assert!(sky.position(boid).distance(Vec3::X * slide) < 1e-3 && sky.heading(boid) == Vec3::Y);
    sky.run(1);
    assert!(!sky.entity(boid).contains::<Stunned>() && sky.velocity(boid).y > 0.0);
}

#[test]
fn a_knock_back_goes_through_no_wall_and_survives_a_checkpoint() {
    let mut sky = plane();
    sky.spawn(Obstacle::new(
        Shape::polyline([Vec3::new(3.0, -9.0, 0.0), Vec3::new(3.0, 9.0, 0.0)], None).unwrap(),
    ));
    let boid = sky.spawn((Boid, Velocity(Vec3::new(900.0, 9.0, 0.0)), Stunned::new(0.3))).id();
    sky.run(5);
    assert!((2.0..3.0).contains(&sky.position(boid).x));
    let checkpoint = Checkpoint::of(&sky).unwrap();
    let hashes = [(); 2].map(|()| {
        checkpoint.restore(&mut sky).unwrap();
        sky.run(30);
        state_hash(&sky)
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_bad_stun_is_named_and_ignored() {
    let mut sky = plane();
    let boid = sky.spawn((Boid, Stunned::new(1.0).with_drag(f32::NAN))).id();
    sky.run(3);
    assert!(
        matches!(&sky.faults()[..], [fault] if matches!(&fault.kind, FaultKind::Ignored(error) if error.key() == "stunned.drag"))
    );
    assert!(sky.position(boid).length() > 0.0);
}
