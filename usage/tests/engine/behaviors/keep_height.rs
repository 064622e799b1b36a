use crate::scene::*;

#[test]
fn the_desire_matches_the_case_on_paper() {
    let wish = |behavior| Scene::new().wish(Rule::new(behavior));
    assert_wish(wish(KeepHeight::between(2.0, None)), Vec3::new(1.0, 1.0, 0.0), 0.4);
    assert_wish(
        wish(KeepHeight::between(-9.0, -1.0).with_margin(4.0)),
        Vec3::new(1.0, -1.0, 0.0),
        0.25,
    );
    assert_eq!(wish(KeepHeight::between(-1.0, 1.0)).direction_desire(), 0.0);
}

#[test]
fn a_diving_boid_returns_to_the_band_and_stays_near_it() {
    let dive = (Heading(Vec3::NEG_Y), Velocity(Vec3::Y * -5.0));
    let path = Scene::new().with((Rule::new(KeepHeight::between(10.0, 20.0)), dive)).run(2000);
    assert!(path[300..].iter().all(|point| (7.0..23.0).contains(&point.y)));
}
