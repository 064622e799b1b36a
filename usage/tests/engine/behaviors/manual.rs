use crate::scene::*;

#[test]
fn the_result_is_weighted_and_steers_the_boid() {
    let rule =
        Rule::new(Manual::new(VelocityResult::velocity(Vec3::Z * 2.0, 0.5))).with_weight(2.0);
    assert_wish(Scene::new().wish(rule.clone()), Vec3::Z, 1.0);
    let mut scene = Scene::new().with(rule);
    scene.run(100);
    assert!(scene.velocity().distance(Vec3::Z * 2.0) < 1e-4);
}
