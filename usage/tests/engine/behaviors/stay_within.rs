use crate::scene::*;

#[test]
fn the_desire_matches_the_case_on_paper() {
    let wish =
        |distance| Scene::new().wish(Rule::new(StayWithin::around(Vec3::Z * distance, 10.0)));
    assert_eq!(wish(7.9).direction_desire(), 0.0);
    assert_wish(wish(9.0), Vec3::Z, 0.25);
    assert_wish(wish(500.0), Vec3::Z, 1.0);
}

#[test]
fn a_wandering_boid_roams_the_ball_and_does_not_leave() {
    let path = Scene::new()
        .with((Rule::new(StayWithin::around(Vec3::ZERO, 20.0)), Rule::<Wander>::default()))
        .run(5000);
    let farthest = path.iter().map(|point| point.length()).fold(0.0, f32::max);
    assert!((16.0..21.0).contains(&farthest), "{farthest}");
}
