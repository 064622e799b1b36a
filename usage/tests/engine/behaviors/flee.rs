use crate::scene::*;

#[test]
fn the_wish_is_the_reverse_of_seeks_at_top_speed() {
    let mut scene = Scene::new();
    let target = Target::new(scene.spawn((Position(Vec3::X * 8.0), Velocity(Vec3::Y * 3.0))))
        .with_strength(0.5);
    let wish = scene.wish(Rule::new(Flee::from(target.clone())));
    assert_wish(wish, Vec3::NEG_X, 0.5);
    assert_speed(wish, 7.5, 0.5);
    assert_wish(
        scene.wish(Rule::new(Flee::from(target.clone()).with_predict(true))),
        Vec3::new(-8.0, -6.0, 0.0),
        0.5,
    );
    assert_eq!(scene.wish(Rule::new(Flee::from(target).with_radius(7.0))).direction_desire(), 0.0);
}

#[test]
fn a_boid_on_top_of_the_threat_runs_and_keeps_running() {
    let path = Scene::new().with(Rule::new(Flee::from(Vec3::ZERO))).run(500);
    assert!((path[499].length() - path[449].length() - 7.5).abs() < 1e-2);
}
