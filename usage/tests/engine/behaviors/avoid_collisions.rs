use crate::scene::*;

#[test]
fn it_sidesteps_the_soonest_collision_and_ignores_a_miss() {
    // Closest after 0.4, 0.8 and 0.2 seconds; the last misses by 0.8, with 0.75 needed.
    let mut scene = Scene::new()
        .with(Velocity(Vec3::X * 5.0))
        .other(Vec3::new(4.0, 0.5, 0.0), Vec3::X * -5.0)
        .other(Vec3::new(4.0, 0.0, 0.1), Vec3::ZERO)
        .other(Vec3::new(1.0, -0.8, 0.0), Vec3::ZERO);
    assert_wish(scene.wish(Rule::<AvoidCollisions>::default()), Vec3::NEG_Y, 0.6);
}

#[test]
fn two_boids_exactly_head_on_pass_each_on_its_left() {
    for (space, way) in
        [(Space::Xyz, Vec3::X), (Space::Xyz, Vec3::Y), (Space::Xy, Vec3::X), (Space::Xz, Vec3::Z)]
    {
        let flier =
            |way: Vec3| (Rule::<AvoidCollisions>::default(), Velocity(way * 5.0), Heading(way));
        let mut scene = Scene::in_space(space).with(flier(way));
        let other = scene.spawn((Boid, Position(way * 20.0), flier(-way)));
        assert!(
            (0..200).all(|_| scene.run(1)[0].distance(scene.position_of(other)) > 0.5),
            "{space:?} {way}"
        );
        let apart = scene.position() - scene.position_of(other);
        assert!(apart.dot(way) > 10.0 && apart.dot(space.left_of(way)) > 0.5, "{space:?} {way}");
    }
}
