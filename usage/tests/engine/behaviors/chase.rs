use crate::scene::*;

#[test]
fn it_aims_at_where_it_will_meet_the_nearest() {
    // At speeds 7.5 and 4.5 they meet after two thirds of a second, at (4, 3).
    let mut scene =
        Scene::new().other(Vec3::X * 4.0, Vec3::Y * 4.5).other(Vec3::Z * 4.1, Vec3::ZERO);
    let wish = scene.wish(Rule::<Chase>::default());
    assert_wish(wish, Vec3::new(4.0, 3.0, 0.0), 1.0);
    assert_speed(wish, 7.5, 1.0);
}

#[test]
fn it_catches_crossing_prey_by_the_short_way() {
    let mut scene = Scene::new().with(Rule::<Chase>::default().with_range(100.0));
    let prey = scene.spawn((Boid, Position(Vec3::X * 30.0), Velocity(Vec3::Y * 5.0)));
    // The straight line takes 5.4 seconds, and chasing its tail would take 7.2.
    assert!((0..290).any(|_| scene.run(1)[0].distance(scene.position_of(prey)) < 0.2));
}
