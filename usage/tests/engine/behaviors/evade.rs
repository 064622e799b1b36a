use crate::scene::*;

#[test]
fn nearer_threats_count_more() {
    // Weights 1 - 3/4.5 = 1/3 and 1 - 4/4.5 = 1/9.
    let wish = triangle().wish(Rule::<Evade>::default().with_range(4.5));
    assert_wish(wish, Vec3::new(-3.0, -1.0, 0.0), 8.0 / 9.0);
    assert_speed(wish, 7.5, 8.0 / 9.0);
}

#[test]
fn it_outruns_a_hunter_that_is_faster_than_its_cruise() {
    let mut scene = Scene::new().with(Rule::<Evade>::default().with_range(10.0));
    let hunter =
        (Rule::<Chase>::default().with_range(100.0), Motion::default().with_max_speed(6.5));
    let hunter = scene.spawn((Boid, Position(Vec3::X * 15.0), hunter));
    assert!((0..1500).all(|_| scene.run(1)[0].distance(scene.position_of(hunter)) > 3.0));
}
