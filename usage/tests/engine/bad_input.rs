use flockwork::steering::VelocityResult;
use flockwork::{FaultKind, state_hash};

use crate::support::*;

#[test]
fn a_boid_that_is_not_finite_is_reported_once_and_the_rest_go_on_without_it() {
    let nan = Vec3::new(1.0, f32::NAN, 1.0);
    let run = |spoil: &dyn Fn(EntityWorldMut)| {
        let mut sky = Sky::new();
        let flock = sky.flock(classic_rules());
        let victim = sky.scatter(flock, 0..200, 8.0)[77];
        sky.run(2);
        spoil(sky.entity_mut(victim));
        sky.run(10);
        let faults: Vec<_> = sky
            .faults()
            .into_iter()
            .map(|fault| (fault.entity == Some(victim), fault.kind))
            .collect();
        sky.try_despawn(victim).ok();
        (state_hash(&sky), faults)
    };
    let (without, no_faults) = run(&|victim| victim.despawn());
    assert_eq!(no_faults, []);
    let expected = (without, vec![(true, FaultKind::NotFinite)]);
    assert_eq!(run(&|mut victim| _ = victim.insert(Position(nan))), expected);
    assert_eq!(run(&|mut victim| _ = victim.insert(Velocity(Vec3::INFINITY))), expected);
    assert_eq!(run(&|mut victim| _ = victim.insert(Heading(nan))), expected);
}

#[test]
fn a_bad_rule_is_named_once_and_skipped() {
    let run = |extra: Option<Rule<Cohesion>>| {
        let mut sky = Sky::new();
        let flock = sky.flock(Rule::<Alignment>::default());
        extra.map(|rule| sky.entity_mut(flock).insert(rule).id());
        sky.scatter(flock, 0..50, 5.0);
        sky.run(5);
        (state_hash(&sky), sky.faults())
    };
    let rule = Rule::<Cohesion>::default;
    for (bad, key) in [
        (rule().with_weight(f32::NAN), "`cohesion.weight`"),
        (rule().with_range(-1.0), "`cohesion.range`"),
        (rule().with_fov(7.0), "`cohesion.fov`"),
        (rule().with_nearest(0), "`cohesion.nearest`"),
        (Rule::new(Cohesion::default().with_smooth_time(-1.0)), "`cohesion.smooth_time`"),
    ] {
        let (hash, faults) = run(Some(bad));
        assert_eq!((hash, faults.len()), (run(None).0, 1));
        assert!(faults[0].to_string().contains(key), "{}", faults[0]);
    }
}

#[test]
fn contradictory_motion_holds_its_boids_until_it_is_corrected() {
    let mut sky = Sky::new();
    let flock = sky.flock(Motion::default().with_cruise_speed(5.0).with_max_speed(2.0));
    let boid = sky.boid(flock, Vec3::ZERO, Vec3::X);
    sky.run(3);
    let faults = sky.faults();
    assert_eq!((faults.len(), faults[0].entity, sky.position(boid)), (1, Some(flock), Vec3::ZERO));
    assert!(faults[0].to_string().contains("`motion.max_speed` must be at least `cruise_speed`"));
    sky.get_mut::<Motion>(flock).unwrap().max_speed = None;
    sky.run(1);
    assert!(sky.position(boid).x > 0.0);
}

#[test]
fn bounds_with_no_room_are_named_once_and_ignored() {
    let mut sky = Sky::with(wrapped(0.0));
    let boid = sky.spawn((Boid, Velocity(Vec3::X * 5.0))).id();
    sky.run(10);
    assert!(matches!(&sky.faults()[..], [fault] if fault.to_string().contains("`bounds.max`")));
    assert!((sky.position(boid).x - 1.0).abs() < 1e-5);
}

#[test]
fn a_result_that_is_not_finite_is_no_opinion() {
    let mut sky = Sky::new();
    let wishes = [f32::NAN, f32::INFINITY].into_iter().flat_map(|bad| {
        let none = VelocityResult::NONE;
        [
            VelocityResult::toward(Vec3::Y * bad, 1.0),
            VelocityResult::toward(Vec3::Y, bad),
            none.with_speed(bad, 1.0),
            none.with_speed(1.0, bad),
        ]
    });
    let mut boids: Vec<Entity> = sky
        .spawn_batch(
            wishes.map(|wish| (Boid, Velocity(Vec3::X * 5.0), Rule::new(Manual::new(wish)))),
        )
        .collect();
    boids.push(sky.spawn((Boid, Velocity(Vec3::X * 5.0), Blend::custom(|_, _| Vec3::NAN))).id());
    sky.run(3);
    assert!(boids.iter().all(|&boid| sky.velocity(boid) == Vec3::X * 5.0));
}
