use crate::scene::*;

#[test]
fn three_boids_match_the_case_on_paper() {
    let wish = |falloff| {
        triangle().wish(Rule::new(Separation::default().with_falloff(falloff)).with_range(5.0))
    };
    // (25/9 - 1) / 3 and (25/16 - 1) / 3.
    let push = Vec3::new(-16.0 / 27.0, -3.0 / 16.0, 0.0);
    assert_wish(wish(SeparationFalloff::InverseSquare), push, push.length());
    assert_wish(wish(SeparationFalloff::Linear), Vec3::new(-0.4, -0.2, 0.0), 0.2_f32.sqrt());
    assert_wish(wish(SeparationFalloff::MeanOffset), Vec3::new(-0.6, -0.8, 0.0), 1.0);
    assert_eq!(wish(SeparationFalloff::Linear).priority(), priority::AVOIDANCE);
}

#[test]
fn offsets_that_cancel_are_no_opinion() {
    let places = [0.3_f32, 120.3, 240.3]
        .map(|degrees| glam::Vec2::from_angle(degrees.to_radians()).extend(0.0));
    let mut scene =
        places.into_iter().fold(Scene::new(), |scene, place| scene.other(place, Vec3::ZERO));
    assert_eq!(
        scene
            .wish(Rule::new(Separation::default().with_falloff(SeparationFalloff::MeanOffset)))
            .direction_desire(),
        0.0
    );
}

#[test]
fn the_default_range_is_two_fifths_of_the_perception_range() {
    let wish =
        |gap| Scene::new().other(Vec3::X * gap, Vec3::ZERO).wish(Rule::<Separation>::default());
    assert_wish(wish(1.0), Vec3::NEG_X, 1.0);
    assert_eq!(wish(2.01).direction_desire(), 0.0);
}

#[test]
fn a_range_beyond_the_perception_range_repels() {
    let mut scene = Scene::new().with(Perception::new(2.0)).other(Vec3::X * 3.0, Vec3::ZERO);
    assert_wish(
        scene.wish(Rule::<Separation>::default().with_range(5.0)),
        Vec3::NEG_X,
        16.0 / 27.0,
    );
}
