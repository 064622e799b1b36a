use crate::scene::*;

#[test]
fn the_speed_matches_the_case_on_paper() {
    // T = 0.1 and the aim is 5.2 away, so x = 5.2 - 0.1 × 2 and sqrt(1.6 × 2 × 5) = 4.
    let motion = Motion::default().with_response_time(0.08).with_max_acceleration(2.0);
    let mut scene = Scene::new().with((motion, Velocity(Vec3::X * 2.0)));
    let wish =
        scene.wish(Rule::new(Arrive::at([Vec3::X * 9.0, Vec3::Y * 5.3]).with_stop_radius(0.2)));
    assert_wish(wish, Vec3::Y, 1.0);
    assert_speed(wish, 4.0, 1.0);
}

#[test]
fn it_stops_at_the_target_without_overshoot_keeps_its_heading_and_says_so_once() {
    for response_time in [0.0, 0.1, 0.5] {
        let motion = Motion::default()
            .with_max_speed(10.0)
            .with_max_acceleration(5.0)
            .with_response_time(response_time);
        let mut scene = Scene::new().with((
            Rule::new(Arrive::at(Vec3::X * 20.0)),
            motion,
            Velocity(Vec3::X * 10.0),
        ));
        let (mut farthest, mut arrivals) = (0.0_f32, 0);
        for _ in 0..1000 {
            farthest = farthest.max(scene.run(1)[0].x);
            arrivals += scene.app.world_mut().resource_mut::<Messages<Arrived>>().drain().count();
            assert!(scene.heading().x > 0.9999);
        }
        assert!(farthest < 20.2 && (scene.position().x - 20.0).abs() < 0.2, "{farthest}");
        assert_eq!((arrivals, scene.velocity()), (1, Vec3::ZERO));
    }
}

#[test]
fn it_keeps_pace_with_a_moving_target() {
    let mut scene = Scene::new();
    let target = scene.spawn(
        Keyframes::new([(0.0, Vec3::Y * 9.0), (100.0, Vec3::new(300.0, 9.0, 0.0))]).unwrap(),
    );
    let mut scene = scene.with(Rule::new(Arrive::at(target)));
    scene.run(400);
    assert!(scene.position().distance(scene.position_of(target)) < 0.06);
}

#[test]
fn a_minimum_speed_is_refused() {
    assert_refused(
        Scene::new().with(Motion::default().with_min_speed(1.0)),
        Arrive::at(Vec3::X),
        "`arrive` has to stop",
    );
}
