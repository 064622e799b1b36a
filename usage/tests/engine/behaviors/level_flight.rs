use crate::scene::*;

#[test]
fn the_desire_matches_the_case_on_paper() {
    let mut scene = Scene::new().with(Heading(Vec3::new(0.0, -0.8, 0.6)));
    assert_wish(scene.wish(Rule::<LevelFlight>::default()), Vec3::Z, 0.8);
    assert_wish(
        scene.wish(Rule::new(LevelFlight::default().with_tolerance(30_f32.to_radians()))),
        Vec3::Z,
        0.6,
    );
}

#[test]
fn a_vertical_climb_levels_off() {
    let mut scene = Scene::new().with((
        Rule::<LevelFlight>::default(),
        Heading(Vec3::Y),
        Velocity(Vec3::Y * 5.0),
    ));
    scene.run(100);
    assert!(scene.heading().y.abs() < 0.1, "{}", scene.heading());
    assert_refused(Scene::in_space(Space::Xz), LevelFlight::default(), "needs a Y axis");
}
