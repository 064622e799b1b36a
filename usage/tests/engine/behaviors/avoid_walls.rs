use crate::scene::*;

fn walled(walls: &[&[(f32, f32)]]) -> Scene {
    let mut scene =
        Scene::in_space(Space::Xy).with((Rule::<AvoidWalls>::default(), Velocity(Vec3::X * 5.0)));
    for wall in walls {
        scene.spawn(Obstacle::new(
            Shape::polyline(wall.iter().map(|&(x, y)| Vec3::new(x, y, 0.0)), None).unwrap(),
        ));
    }
    scene
}

#[test]
fn the_aim_matches_the_case_on_paper() {
    // The urgency is 1 - (8 - 0.25) / (10.25 - 0.25), and square on, it goes left.
    let rule = Rule::new(AvoidWalls::default().with_length(10.25).with_clearance(1.0));
    assert_wish(
        walled(&[&[(8.0, -9.0), (8.0, 9.0)]]).wish(rule.clone()),
        Vec3::new(7.0, 0.225 * 10.25, 0.0),
        0.45,
    );
    assert_eq!(walled(&[&[(11.0, -9.0), (11.0, 9.0)]]).wish(rule).direction_desire(), 0.0);
}

#[test]
fn a_boid_that_enters_a_30_degree_wedge_along_its_axis_turns_out_again() {
    let half = 30.0 * 15_f32.to_radians().tan();
    for min_speed in [0.0, 4.0] {
        let mut scene = walled(&[&[(5.0, half), (35.0, 0.0), (5.0, -half)]])
            .with(Motion::default().with_min_speed(min_speed));
        let path = scene.run(900);
        assert!(
            path.iter().any(|point| point.x > 25.0) && scene.position().x < 5.0,
            "{}",
            scene.position()
        );
    }
}

#[test]
fn whiskers_do_not_block_a_corridor_three_bodies_wide() {
    for start in [0.0, 0.3] {
        let mut scene = walled(&[
            &[(5.0, 9.0), (5.0, 0.75), (35.0, 0.75)],
            &[(5.0, -9.0), (5.0, -0.75), (35.0, -0.75)],
        ])
        .with(Position(Vec3::Y * start));
        scene.run(400);
        assert!(scene.position().x > 35.0, "{}", scene.position());
    }
}
