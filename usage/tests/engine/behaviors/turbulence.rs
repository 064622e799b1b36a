use crate::scene::*;

fn gust(scene: &mut Scene, position: Vec3) -> Vec3 {
    scene.app.world_mut().entity_mut(scene.boid).insert(Position(position));
    let wish = scene.wish(
        Rule::new(Turbulence::default().with_scale(10.0).with_frequency(0.0)).with_weight(1.0),
    );
    wish.direction() * wish.direction_desire()
}

#[test]
fn between_two_corners_the_field_is_their_smooth_blend() {
    let (mut scene, mut edges) = (Scene::new(), 0);
    for y in -10..10_i8 {
        let [start, quarter, end] =
            [0.0, 0.25, 1.0].map(|x| gust(&mut scene, Vec3::new(x, y.into(), 5.0) * 10.0));
        // A wish cuts a gust that is longer than 1.
        if start.length().max(end.length()) < 0.999 {
            // 3/16 - 2/64 of the way.
            assert!(quarter.distance(start.lerp(end, 0.15625)) < 1e-6 && start.distance(end) > 0.1);
            edges += 1;
        }
    }
    assert!(edges > 2, "{edges}");
}

#[test]
fn near_boids_feel_alike_and_far_ones_do_not_and_the_mean_is_still() {
    let mut scene = Scene::new();
    let (mut near, mut far, mut mean) = (0.0, 0.0, Vec3::ZERO);
    for number in 0..400 {
        let place = Random::keyed([number]).in_ball(Space::Xyz) * 500.0;
        let [here, beside, beyond] =
            [0.0, 0.5, 30.0].map(|shift| gust(&mut scene, place + Vec3::X * shift));
        (near, far, mean) =
            (near + here.distance(beside), far + here.distance(beyond), mean + here / 400.0);
    }
    assert!(near < far / 10.0 && mean.length() < 0.08, "{near} {far} {mean}");
}

#[test]
fn the_field_has_no_seam_and_changes_with_time() {
    let mut scene = Scene::new();
    scene.app.world_mut().resource_mut::<WorldSettings>().bounds =
        Bounds::wrap(Vec3::ZERO, Vec3::splat(47.0));
    let [low, high] = [0.01, 46.99].map(|x| gust(&mut scene, Vec3::new(x, 3.0, 3.0)));
    assert!(low.distance(high) < 1e-3);
    let mut wish = || scene.wish(Rule::new(Turbulence::default().with_frequency(50.0))).direction();
    assert!(wish().distance(wish()) > 0.1);
}

#[test]
fn boids_at_one_place_feel_one_gust_whatever_their_own_speeds() {
    let [slow, fast] = [1.0, 9.0].map(|speed| {
        let mut scene = Scene::new().with(Individual::default().with_cruise_speed(speed));
        scene.advance(7.0);
        scene.with(Position(Vec3::ONE)).wish(Rule::<Turbulence>::default())
    });
    assert!(slow == fast && slow.direction_desire() > 0.0, "{slow:?} {fast:?}");
}
