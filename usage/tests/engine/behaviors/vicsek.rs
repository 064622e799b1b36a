use crate::scene::*;

#[test]
fn without_noise_it_takes_the_mean_heading_with_its_own() {
    let mut scene =
        Scene::in_space(Space::Xy).other(Vec3::X, Vec3::Y * 9.0).other(Vec3::Y * 5.0, Vec3::Y);
    let wish = scene.wish(Rule::<Vicsek>::default());
    assert_wish(wish, Vec3::new(1.0, 2.0, 0.0), 1.0);
    assert_speed(wish, 5.0, 1.0);
    assert_refused(Scene::new(), Vicsek::default(), "plane");
}

#[test]
fn order_falls_with_noise_as_in_an_independent_implementation() {
    for (noise, expected) in [(1.0, 0.95), (2.0, 0.82), (3.0, 0.61), (4.0, 0.33)] {
        let mut scene = Scene::in_space(Space::Xy);
        scene.app.world_mut().resource_mut::<WorldSettings>().bounds =
            Bounds::wrap(Vec3::ZERO, Vec3::splat(5.0));
        let flock = (
            Rule::new(Vicsek::default().with_noise(noise)),
            Perception::new(1.0),
            Motion::default().with_cruise_speed(0.03),
        );
        scene.crowd(flock, 100, |random| Vec3::new(random.unit(), random.unit(), 0.0) * 5.0);
        let orders = (0..5000).map(|_| order(&scene.advance(1.0)).0);
        let mean = orders.collect::<Vec<_>>()[1000..].iter().sum::<f32>() / 4000.0;
        println!("noise {noise}: polarization {mean:.3}");
        assert!((mean - expected).abs() < 0.03, "noise {noise}: {mean}");
    }
}
