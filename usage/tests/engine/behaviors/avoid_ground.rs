use crate::scene::*;

fn above(height: f32) -> Scene {
    let mut scene = Scene::new();
    scene.spawn(Obstacle::new(Shape::plane(Vec3::Y * -height, Vec3::Y).unwrap()).with_solid(false));
    scene
}

#[test]
fn the_climb_matches_the_case_on_paper() {
    assert_wish(
        above(9.25).wish(Rule::new(AvoidGround::default().with_height(10.25))),
        Vec3::new(1.0, 1.0, 0.0),
        0.2,
    );
}

#[test]
fn a_vertical_dive_pulls_up_in_time() {
    let path = above(30.0)
        .with((Rule::<AvoidGround>::default(), Heading(Vec3::NEG_Y), Velocity(Vec3::Y * -5.0)))
        .run(600);
    let lowest = path.iter().map(|point| point.y).fold(0.0, f32::min);
    assert!((-28.0..-23.0).contains(&lowest), "{lowest}");
}
