use crate::scene::*;

#[test]
fn the_step_matches_the_case_on_paper() {
    let scene = || {
        Scene::new()
            .with((Body::new(0.5), Motion::default().with_max_speed(4.0).with_response_time(0.23)))
    };
    let rule = |distance| Rule::new(Surround::new(Vec3::X * distance).with_ring(2.5));
    // Alone, it goes straight in. The pull is 0.55 / (4 × 0.25) = 0.55, half of full effort.
    let wish = scene().wish(rule(3.05));
    assert_wish(wish, Vec3::X, 1.0);
    assert_speed(wish, 2.0, 1.0);

    // Nearness 0.5 along (0.6, 0.8): it blocks by 0.3, pushes by (-0.3, -0.4) and picks the side.
    let mut crowded = scene();
    crowded.spawn((Boid, Body::new(0.5), Position(Vec3::new(0.6, 0.8, 0.0) * 1.125)));
    let step = Vec3::new(0.7 - 0.3, -0.3 - 0.4, 0.0);
    let wish = crowded.wish(rule(50.0));
    assert_wish(wish, step, 1.0);
    assert_speed(wish, 4.0 * (step.length() - 0.1) / 0.9, 1.0);
}
