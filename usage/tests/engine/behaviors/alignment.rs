use crate::scene::*;

#[test]
fn three_boids_match_the_case_on_paper() {
    // Headings +Y and -X, at speeds 2 and 4, with weights 0.64 and 0.36.
    let wish = triangle().wish(Rule::new(Alignment::default()));
    let mean = Vec3::new(-0.36, 0.64, 0.0);
    assert_wish(wish, mean, 0.5 * mean.length());
    assert_speed(wish, 2.72, 0.25);

    let wish = triangle().wish(Rule::new(Alignment::default().with_falloff(Falloff::None)));
    assert_wish(wish, Vec3::new(-1.0, 1.0, 0.0), 0.5 * 0.5_f32.sqrt());
    assert_speed(wish, 3.0, 0.25);
}

#[test]
fn look_ahead_aims_at_where_the_neighbors_will_be() {
    // After a second they are at (3, 2) and (-4, 4), and the boid cruises 5.
    let behavior = Alignment::default().with_falloff(Falloff::None).with_look_ahead(1.0);
    let aim = Vec3::new(-0.5, 3.0, 0.0);
    assert_wish(triangle().wish(Rule::new(behavior)), aim, 0.5 * aim.length() / 5.0);
}
