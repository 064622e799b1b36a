use crate::support::*;

fn resting(radius: f32) -> impl Bundle {
    (Body::new(radius).with_solid(true), Motion::default().with_cruise_speed(0.0))
}

/// The deepest overlap between two of these bodies, as a share of their diameter.
pub fn deepest_overlap(positions: &[Vec3], diameter: f32) -> f32 {
    let pairs = positions
        .iter()
        .enumerate()
        .flat_map(|(number, a)| positions[..number].iter().map(move |b| a.distance(*b)));
    pairs.map(|distance| 1.0 - distance / diameter).fold(0.0, f32::max)
}

#[test]
fn an_overlap_is_shared_by_size_and_spares_bodies_that_are_not_solid() {
    let mut sky = Sky::new();
    let [small, large] = [(1.0, 0.0), (2.0, 2.95)]
        .map(|(radius, x)| sky.spawn((Boid, resting(radius), Position(Vec3::X * x))).id());
    let ghost =
        sky.spawn((Boid, Motion::default().with_cruise_speed(0.0), Position(Vec3::Y * 0.1))).id();
    sky.run(1);
    assert!(
        sky.position(small).distance(Vec3::X * -0.04) < 1e-5
            && sky.position(large).distance(Vec3::X * 2.96) < 1e-5
    );
    assert!(
        sky.velocity(small).distance(Vec3::X * -0.04 / DT) < 1e-3,
        "the velocity is the displacement"
    );
    assert_eq!(sky.position(ghost), Vec3::Y * 0.1);
}

#[test]
fn bodies_of_very_different_sizes_all_find_each_other() {
    let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xy));
    let flock = sky.flock(resting(0.5));
    let mut bodies: Vec<(Entity, f32)> =
        sky.scatter(flock, 0..1500, 60.0).into_iter().map(|boid| (boid, 0.5)).collect();
    for (radius, x) in [(25.0, -20.0), (6.0, 9.0), (1.5, 15.0), (0.05, -20.0)] {
        bodies.push((
            sky.spawn((Boid, resting(radius), Position(Vec3::new(x, radius / 9.0, 0.0)))).id(),
            radius,
        ));
    }
    sky.run(200);
    for (number, &(a, radius)) in bodies.iter().enumerate() {
        for &(b, other) in &bodies[..number] {
            let overlap = radius + other - sky.position(a).distance(sky.position(b));
            assert!(overlap < 0.05 * radius.min(other), "{overlap} between {radius} and {other}");
        }
    }
}

#[test]
fn bodies_touch_across_a_seam() {
    let mut sky = Sky::with(wrapped(100.0));
    let flock = sky.flock(resting(0.5));
    let [low, high] = [0.1, 99.9].map(|x| sky.boid(flock, Vec3::X * x, Vec3::ZERO));
    sky.run(1);
    assert!((sky.position(low).x - 0.5).abs() < 1e-4 && (sky.position(high).x - 99.5).abs() < 1e-4);
}

#[test]
fn a_pile_at_one_point_comes_apart() {
    for space in [Space::Xyz, Space::Xz] {
        let mut sky = Sky::with(WorldSettings::default().with_space(space));
        let flock = sky.flock(resting(0.5));
        let boids = sky.scatter(flock, 0..150, 0.0);
        sky.run(150);
        let positions: Vec<Vec3> = boids.iter().map(|&boid| sky.position(boid)).collect();
        assert!(
            deepest_overlap(&positions, 1.0) < 0.01
                && positions.iter().all(|position| position.length() < 15.0),
            "{space:?}"
        );
    }
}

#[test]
fn two_hundred_boids_around_a_still_target_come_to_rest_without_jiggling() {
    for space in [Space::Xy, Space::Xyz] {
        for surrounds in [false, true] {
            let mut sky = Sky::with(WorldSettings::default().with_space(space));
            let flock =
                sky.flock((Body::new(0.5).with_solid(true), Motion::default().with_max_speed(4.0)));
            match surrounds {
                true => sky.entity_mut(flock).insert(Rule::new(Surround::new(Vec3::ZERO))),
                false => sky.entity_mut(flock).insert(Rule::new(Arrive::at(Vec3::ZERO))),
            };
            let boids = sky.scatter(flock, 0..200, 25.0);
            sky.run(2000);
            let unrest = crate::horde::unrest(&mut sky, &boids);
            let overlap = deepest_overlap(
                &boids.iter().map(|&boid| sky.position(boid)).collect::<Vec<_>>(),
                1.0,
            );
            println!("{space:?}, surround {surrounds}: {unrest:?}, overlap {overlap}");
            assert!(
                unrest.mean_speed < 0.04 && unrest.mean_turn_rate < 5.0 && overlap < 0.25,
                "{space:?}, surround {surrounds}"
            );
        }
    }
}
