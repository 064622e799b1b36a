//! What a game gets when it leaves a setting open.

use flockwork::{Checkpoint, state_hash};

use crate::support::*;

fn plane() -> Sky {
    Sky::with(WorldSettings::default().with_space(Space::Xy))
}

#[test]
fn a_rule_brings_its_defaults_from_a_flock_a_boid_or_an_attached_entity() {
    let mut sky = plane();
    let person = Rule::new(Pedestrian::default());
    let (people, others) = (sky.flock(person.clone()), sky.flock(()));
    let boids = [(people, 0.0), (others, 50.0), (others, 100.0), (others, 150.0)]
        .map(|(flock, y)| sky.boid(flock, Vec3::Y * y, Vec3::X));
    sky.entity_mut(boids[1]).insert(person.clone());
    sky.spawn((RuleOf(boids[2]), person));
    sky.run(400);
    let speeds = boids.map(|boid| (sky.velocity(boid).length() * 100.0).round() / 100.0);
    assert_eq!(speeds, [1.34, 1.34, 1.34, 5.0]);
}

#[test]
fn a_boid_that_switches_its_flocks_model_off_has_inertia_again() {
    let mut sky = plane();
    let flock = sky.flock(Rule::new(Vicsek::default()));
    let boids = [0.0, 50.0].map(|y| sky.boid(flock, Vec3::Y * y, Vec3::X));
    sky.entity_mut(boids[1]).insert(Rule::new(Vicsek::default()).with_enabled(false));
    sky.run(1);
    // The default acceleration is 30.
    assert!(
        (sky.velocity(boids[0]).x - 5.0).abs() < 1e-5
            && (sky.velocity(boids[1]).x - 1.6).abs() < 1e-5
    );
}

#[test]
fn a_small_body_sets_the_pace_unless_a_rule_uses_the_range() {
    let mut sky = plane();
    let small = sky.flock(Body::new(0.05));
    let boids = [0.0, 50.0, 100.0].map(|y| sky.boid(small, Vec3::Y * y, Vec3::X));
    sky.entity_mut(boids[1]).insert(Rule::new(Cohesion::default()));
    sky.entity_mut(boids[2]).insert(Perception::new(3.0));
    sky.run(200);
    assert_eq!(boids.map(|boid| (sky.velocity(boid).x * 100.0).round()), [100.0, 500.0, 300.0]);
}

#[test]
fn a_boid_stops_when_its_goal_or_its_target_is_taken_away() {
    let mut sky = plane();
    let prey = sky.spawn(Position(Vec3::X * 900.0)).id();
    let unit = sky.spawn((Boid, Rule::new(Navigate::to(Place::Goal)), Goal(Vec3::X * 900.0))).id();
    let hunter = sky.spawn((Boid, Rule::new(Arrive::at(prey)))).id();
    sky.run(50);
    assert!([unit, hunter].iter().all(|&boid| sky.velocity(boid).x > 4.0));
    sky.entity_mut(unit).remove::<Goal>();
    sky.despawn(prey);
    sky.run(150);
    assert_eq!([unit, hunter].map(|boid| sky.velocity(boid)), [Vec3::ZERO; 2]);
}

#[test]
fn the_state_hash_does_not_tell_the_two_zeros_apart() {
    let hash = |x: f32| {
        let mut sky = plane();
        sky.spawn((Boid, Velocity(Vec3::new(x, 1.0, 0.0))));
        state_hash(&sky)
    };
    assert!(hash(0.0) == hash(-0.0) && hash(0.0) != hash(f32::from_bits(1)));
}

/// This is how bevy_ggrs despawns an entity until its frame is confirmed.
#[test]
fn a_hidden_rule_is_saved_as_a_despawned_one() {
    #[derive(Component)]
    struct Hidden;

    let after_rollback = |hides: bool| {
        let mut sky = plane();
        sky.register_disabling_component::<Hidden>();
        let boid = sky.spawn((Boid, Velocity(Vec3::X))).id();
        let rule = sky.spawn((RuleOf(boid), Rule::new(Seek::toward(Vec3::Y * 99.0)))).id();
        sky.run(2);
        match hides {
            true => _ = sky.entity_mut(rule).insert(Hidden),
            false => _ = sky.despawn(rule),
        }
        let checkpoint = Checkpoint::of(&sky).unwrap();
        // The frame is confirmed.
        let _ = sky.try_despawn(rule);
        checkpoint.restore(&mut sky).unwrap();
        sky.run(20);
        state_hash(&sky)
    };
    assert_eq!(after_rollback(true), after_rollback(false));
}
