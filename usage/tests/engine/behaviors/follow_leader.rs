use crate::scene::*;

#[test]
fn the_offset_turns_with_the_leader() {
    let offset = Vec3::new(-2.0, 1.0, 3.0);
    for (space, heading, place) in [
        (Space::Xyz, Vec3::X, offset),
        (Space::Xyz, Vec3::Z, Vec3::new(-3.0, 1.0, -2.0)),
        (Space::Xz, Vec3::NEG_X, Vec3::new(2.0, 0.0, -3.0)),
        (Space::Xy, Vec3::Y, Vec3::new(-1.0, -2.0, 0.0)),
    ] {
        let mut scene = Scene::in_space(space);
        let leader = scene.spawn((Position(Vec3::ZERO), Heading(heading)));
        assert_wish(
            scene.wish(Rule::new(FollowLeader::new(leader).with_offset(offset))),
            place,
            1.0,
        );
    }
}

#[test]
fn a_boid_in_the_leaders_way_steps_aside_and_falls_in_behind() {
    let mut scene = Scene::new();
    let leader =
        scene.spawn(Keyframes::new([(0.0, Vec3::X * -9.0), (100.0, Vec3::X * 291.0)]).unwrap());
    let mut scene = scene.with(Rule::new(FollowLeader::new(leader).with_distance(3.0)));
    for _ in 0..500 {
        assert!(scene.run(1)[0].distance(scene.position_of(leader)) > 1.0);
    }
    assert!(scene.position().distance(scene.position_of(leader) - Vec3::X * 3.0) < 0.1);
}
