use crate::scene::*;

#[test]
fn it_goes_its_way_within_the_space_at_the_cruise_speed() {
    let rule = Rule::new(Travel::along(Vec3::new(-0.3, 0.4, 7.0)));
    let mut scene = Scene::in_space(Space::Xy).with(rule);
    scene.run(200);
    assert!(scene.velocity().distance(Vec3::new(-3.0, 4.0, 0.0)) < 1e-4);
    assert_refused(Scene::in_space(Space::Xy), Travel::along(Vec3::Z), "must point somewhere");
}
