use bevy_ecs::entity_disabling::Disabled;

use crate::scene::*;

#[test]
fn targets_add_by_strength_within_their_reach() {
    let targets = [
        Target::new(Vec3::X * 1e6).with_strength(0.3),
        Target::new(Vec3::Y * 2.0).with_strength(0.4).with_radius(2.0),
        Target::new(Vec3::Z * 3.0).with_radius(2.0),
    ];
    assert_wish(Scene::new().wish(Rule::new(Seek::toward(targets))), Vec3::new(0.6, 0.8, 0.0), 0.5);
}

#[test]
fn a_disabled_entity_is_no_target_and_no_path() {
    #[derive(bevy_ecs::component::Component)]
    struct Asleep;
    let mut scene = Scene::new();
    scene.app.world_mut().register_disabling_component::<Asleep>();
    let [awake, disabled, asleep] = [Vec3::X, Vec3::Y, Vec3::Z].map(|at| scene.spawn(Position(at)));
    scene.app.world_mut().entity_mut(disabled).insert(Disabled);
    scene.app.world_mut().entity_mut(asleep).insert(Asleep);
    assert_wish(scene.wish(Rule::new(Seek::toward([awake, disabled, asleep]))), Vec3::X, 1.0);

    let mut scene = Scene::new();
    let path = scene.spawn((Path::open([Vec3::Y, Vec3::ONE]).unwrap(), Disabled));
    assert_eq!(scene.wish(Rule::new(FollowPath::new(path))), VelocityResult::NONE);
}

#[test]
fn prediction_aims_at_the_meeting_point() {
    // At speeds 5 and 3 they meet after 2 seconds, at (8, 6).
    let mut scene = Scene::new();
    let target = scene.spawn((Position(Vec3::X * 8.0), Velocity(Vec3::Y * 3.0)));
    assert_wish(
        scene.wish(Rule::new(Seek::toward(target).with_predict(true))),
        Vec3::new(8.0, 6.0, 0.0),
        1.0,
    );
}

#[test]
fn a_boid_with_a_minimum_speed_turns_around_for_a_target_exactly_behind() {
    for space in [Space::Xyz, Space::Xy, Space::Xz] {
        for weight in [1.0, 0.1] {
            let rule = Rule::new(Seek::toward(Vec3::X * -100.0)).with_weight(weight);
            let mut scene = Scene::in_space(space).with((
                rule,
                Velocity(Vec3::X * 5.0),
                Motion::default().with_min_speed(5.0),
            ));
            let path = scene.run(400);
            assert!(scene.heading().x < -0.99, "{space:?} at {weight}");
            assert!(path.windows(2).all(|step| step[0].distance(step[1]) > 4.99 * DT));
        }
    }
}

#[test]
fn a_flock_stands_for_its_first_boid_who_does_not_seek_itself() {
    let mut scene = Scene::new();
    let flock = scene.spawn(Flock::default());
    let leaders =
        [Vec3::Y, Vec3::Z].map(|place| scene.spawn((Boid, InFlock(flock), Position(place))));
    assert_wish(scene.wish(Rule::new(Seek::toward(flock))), Vec3::Y, 1.0);
    scene.app.world_mut().despawn(leaders[0]);
    assert_wish(scene.wish(Rule::new(Seek::toward(flock))), Vec3::Z, 1.0);
    assert_eq!(
        scene.with(InFlock(flock)).wish(Rule::new(Seek::toward(flock))),
        VelocityResult::NONE
    );
}
