use crate::scene::*;

#[test]
fn three_boids_match_the_case_on_paper() {
    // Weights 1 - 9/25 = 0.64 and 1 - 16/25 = 0.36, so the mean is (1.92, 1.44), of length 2.4.
    let wish = triangle().wish(Rule::new(Cohesion::default()));
    assert_wish(wish, Vec3::new(0.8, 0.6, 0.0), 0.3 * 0.96);
    // The plain mean is (1.5, 2), of length 2.5.
    let wish = triangle().wish(Rule::new(Cohesion::default().with_falloff(Falloff::None)));
    assert_wish(wish, Vec3::new(0.6, 0.8, 0.0), 0.3);
}

#[test]
fn smoothing_follows_a_critically_damped_spring() {
    // A step response of 1 - (1 + t) exp(-t), where t = 2 seconds / smooth_time.
    let mut scene = triangle();
    let rule = Rule::new(Cohesion::default().with_smooth_time(0.2)).with_weight(1.0);
    for tick in 1..=10 {
        let t = 2.0 * tick as f32 * DT / 0.2;
        let expected = 0.96 * (1.0 - (1.0 + t) * (-t).exp());
        assert_wish(scene.wish(rule.clone()), Vec3::new(0.8, 0.6, 0.0), expected);
    }
}
