use crate::scene::*;

#[test]
fn it_aims_at_the_point_on_the_circle() {
    let rule = Rule::new(Wander::default().with_distance(4.0).with_radius(3.0).with_jitter(0.0));
    let mut scene = Scene::new().with(Heading(Vec3::Y));
    assert_wish(scene.wish(rule.clone()), Vec3::Y, 0.3);
    assert_wish(scene.with(Heading(Vec3::X)).wish(rule), Vec3::new(4.0, 3.0, 0.0), 0.3);
}

#[test]
fn it_spreads_as_much_per_second_when_the_tick_is_halved() {
    // The mean cosine of a diffusing angle is exp(-jitter² t / 2) for each way it can turn.
    for (space, expected) in [(Space::Xy, (-0.5_f32).exp()), (Space::Xyz, (-1.0_f32).exp())] {
        let [long, short] = [40, 20].map(|milliseconds| {
            let mut scene = Scene::in_space(space);
            let flock =
                scene.spawn((Flock::default(), Rule::new(Wander::default().with_jitter(0.5))));
            let world = scene.app.world_mut();
            world.spawn_batch((0..10_000).map(|_| (Boid, InFlock(flock), Velocity(Vec3::X * 5.0))));
            (0..4000 / milliseconds).for_each(|_| {
                flockwork::step(world, std::time::Duration::from_millis(milliseconds))
            });
            let mut boids = world.query::<(&Heading, &flockwork::RuleState<Wander>)>();
            let (headings, points) = boids
                .iter(world)
                .fold((0.0, 0.0), |sum, (h, state)| (sum.0 + h.x, sum.1 + state.get().point().x));
            println!("{space:?}: {} for {expected}", points / 10_000.0);
            assert!(
                (points / 10_000.0 - expected).abs() < 0.03,
                "{space:?}: {}",
                points / 10_000.0
            );
            headings / 10_000.0
        });
        assert!(long < 0.85 && (long - short).abs() < 0.03, "{space:?}: {long} against {short}");
    }
}
