//! Obstacles are hard.

use std::time::Duration;

use flockwork::steering::{RayPattern, VelocityResult};
use flockwork::{Random, Simd, Threads, state_hash};
use glam::{DVec3, Quat};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::rays::cube_mesh;
use crate::support::*;

fn driven(velocity: Vec3) -> impl Bundle {
    let motion = Motion::default()
        .with_max_speed(velocity.length())
        .with_response_time(0.0)
        .with_max_acceleration(f32::INFINITY);
    (Boid, motion, Rule::new(Manual::new(VelocityResult::velocity(velocity, 1.0))))
}

fn wall(points: &[(f32, f32)]) -> Obstacle {
    Obstacle::new(Shape::polyline(points.iter().map(|&(x, y)| Vec3::new(x, y, 0.0)), None).unwrap())
}

fn plane() -> Sky {
    Sky::with(WorldSettings::default().with_space(Space::Xy))
}

#[test]
fn a_step_much_longer_than_the_body_slides_along_a_wall_of_no_thickness() {
    for solid in [true, false] {
        let mut sky = plane();
        sky.spawn(wall(&[(10.0, -1e3), (10.0, 1e3)]).with_solid(solid));
        let boid = sky.spawn(driven(Vec3::new(500.0, 100.0, 0.0) / DT)).id();
        sky.run(1);
        let expected =
            if solid { Vec3::new(9.75, 100.0, 0.0) } else { Vec3::new(500.0, 100.0, 0.0) };
        assert!(sky.position(boid).distance(expected) < 0.01, "{}", sky.position(boid));
        assert_eq!(sky.velocity(boid).x.abs() < 0.1, solid);
    }
}

#[test]
fn the_seams_of_a_flat_mesh_are_no_bumps() {
    let vertices: Vec<Vec3> = (0..120)
        .map(|n| Vec3::new((n / 2) as f32 - 5.0, -0.25, (n % 2) as f32 * 10.0 - 5.0))
        .collect();
    let triangles: Vec<[u32; 3]> = (0..118).map(|n| [n, n + 1, n + 2]).collect();
    let mut sky = Sky::new();
    sky.spawn(Obstacle::new(Shape::mesh(&vertices, &triangles).unwrap()));
    let boid = sky.spawn(driven(Vec3::new(20.0, -5.0, 0.0))).id();
    sky.run(100);
    assert!(sky.position(boid).distance(Vec3::X * 40.0) < 0.05, "{}", sky.position(boid));
}

#[test]
fn five_hundred_solid_boids_press_on_a_wall_and_into_a_corner_and_none_goes_through() {
    for (points, inside) in [
        (&[(20.0, -99.0), (20.0, 99.0)][..], (|p| p.x < 19.6) as fn(Vec3) -> bool),
        (&[(-40.0, -60.0), (20.0, 0.0), (-40.0, 60.0)], |p| p.x + p.y.abs() < 19.4),
    ] {
        let mut sky = plane();
        sky.spawn(wall(points));
        let flock = sky.flock((
            Body::new(0.5).with_solid(true),
            Motion::default().with_cruise_speed(10.0),
            Rule::new(Seek::toward(Vec3::X * 40.0)),
        ));
        let boids = sky.scatter(flock, 0..500, 13.0);
        for _ in 0..400 {
            sky.run(1);
            assert!(boids.iter().all(|&boid| inside(sky.position(boid))));
        }
        assert!(boids.iter().any(|&boid| sky.position(boid).x > 19.0));
    }
}

#[test]
fn a_boid_spawned_inside_a_solid_is_moved_out_by_the_shortest_way() {
    let (start, house) =
        (Vec3::new(1.0, -2.0, 0.0), || Shape::cuboid(Vec3::splat(-3.0), Vec3::splat(3.0)).unwrap());
    let below = Vec3::new(1.0, -3.25, 0.0);
    let cases = [
        (vec![house()], below),
        (vec![cube_mesh(3.0)], below),
        (vec![cube_mesh(3.0).hollow()], start),
        (vec![Shape::sphere(Vec3::X, 3.0).unwrap()], below),
        (vec![Shape::plane(Vec3::ZERO, Vec3::Y).unwrap()], Vec3::new(1.0, 0.25, 0.0)),
        (vec![house(), Shape::plane(Vec3::Y * -2.5, Vec3::Y).unwrap()], Vec3::new(3.25, -2.0, 0.0)),
        (
            vec![
                house(),
                Shape::cuboid(Vec3::new(-9.0, -2.5, -9.0), Vec3::new(9.0, -2.5, 9.0)).unwrap(),
            ],
            Vec3::new(3.25, -2.0, 0.0),
        ),
    ];
    for space in [Space::Xyz, Space::Xy] {
        for (shapes, expected) in &cases {
            let mut sky = Sky::with(WorldSettings::default().with_space(space));
            sky.spawn_batch(shapes.iter().cloned().map(Obstacle::new));
            let boid = sky.spawn((driven(Vec3::ZERO), Position(start))).id();
            sky.run(1);
            assert!(
                sky.position(boid).distance(*expected) < 0.02,
                "{space:?} {shapes:?}: {}",
                sky.position(boid)
            );
            assert_eq!(sky.velocity(boid), Vec3::ZERO);
        }
    }
}

#[test]
fn solid_boids_are_put_out_once_and_within_the_bounds() {
    let bounds = Bounds::bounce(Vec3::splat(-10.0), Vec3::splat(10.0));
    let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xy).with_bounds(bounds));
    sky.spawn(Obstacle::new(
        Shape::cuboid(Vec3::new(5.0, -99.0, 0.0), Vec3::new(11.0, 99.0, 0.0)).unwrap(),
    ));
    let body = || (driven(Vec3::ZERO), Body::new(0.25).with_solid(true));
    let boids = [0.0, 0.3].map(|y| sky.spawn((body(), Position(Vec3::new(9.5, y, 0.0)))).id());
    sky.run(1);
    assert!(boids.iter().all(|&boid| (4.0..4.8).contains(&sky.position(boid).x)));
}

#[test]
fn a_closed_mesh_is_solid_with_one_side_or_two() {
    let corners = [
        Vec3::new(9.0, 9.0, 9.0),
        Vec3::new(9.0, -9.0, -9.0),
        Vec3::new(-9.0, 9.0, -9.0),
        Vec3::new(-9.0, -9.0, 9.1),
    ];
    let faces = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]];
    for triangles in
        [faces.to_vec(), faces.iter().flat_map(|&[a, b, c]| [[a, b, c], [a, c, b]]).collect()]
    {
        let mut sky = Sky::new();
        sky.spawn(Obstacle::new(Shape::mesh(&corners, &triangles).unwrap()));
        let boid = sky.spawn(driven(Vec3::ZERO)).id();
        sky.run(1);
        assert!(sky.position(boid).length() > 5.0, "{}", sky.position(boid));
    }
}

#[test]
fn a_moving_obstacle_pushes_a_boid_but_not_through_a_fixed_one() {
    let mut sky = plane();
    sky.spawn(wall(&[(50.0, -9.0), (50.0, 9.0)]));
    sky.spawn((
        wall(&[(0.0, -9.0), (0.0, 9.0)]),
        Keyframes::new([(0.0, Vec3::X * -10.0), (1.0, Vec3::X * 90.0)]).unwrap(),
    ));
    let boid = sky.spawn(driven(Vec3::ZERO)).id();
    sky.run(20);
    assert!(sky.position(boid).distance(Vec3::X * 30.25) < 0.02, "{}", sky.position(boid));
    sky.run(40);
    assert!(sky.position(boid).distance(Vec3::X * 49.75) < 0.02, "{}", sky.position(boid));
}

#[test]
fn a_wall_just_past_a_seam_or_a_bounce_still_holds() {
    let (min, max) = (Vec3::ZERO, Vec3::splat(100.0));
    for (bounds, at, end) in
        [(Bounds::wrap(min, max), 2.0, 1.75), (Bounds::bounce(min, max), 90.0, 90.25)]
    {
        let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xy).with_bounds(bounds));
        sky.spawn(wall(&[(at, 0.0), (at, 100.0)]));
        let boid =
            sky.spawn((driven(Vec3::X * 30.0 / DT), Position(Vec3::new(95.0, 50.0, 0.0)))).id();
        sky.run(1);
        assert!((sky.position(boid).x - end).abs() < 0.01, "{}", sky.position(boid));
    }
}

/// Which side of each face a point is on.
fn sides(faces: &[(DVec3, f64)], point: Vec3) -> Vec<bool> {
    faces.iter().map(|(normal, offset)| point.as_dvec3().dot(*normal) > *offset).collect()
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    /// A sliding move is not a straight line, so the level is made of surfaces that cut a closed
    /// room right through. No path leads around one, and a boid that changes sides has crossed it.
    #[test]
    fn no_boid_ever_crosses_a_fixed_solid_surface(
        space in prop::sample::select(vec![Space::Xyz, Space::Xy, Space::Xz]),
        speed in prop::sample::select(vec![1.0_f32, 20.0, 400.0]),
        milliseconds in prop::sample::select(vec![5, 20, 100, 1000]),
        radius in prop::sample::select(vec![0.001_f32, 0.1, 0.7]),
        far in prop::sample::select(vec![0.0_f32, 3000.0]),
        (solid, seed) in any::<(bool, u64)>(),
    ) {
        let mut sky = Sky::with(WorldSettings::default().with_space(space).with_seed(seed));
        let (mut random, center) = (Random::keyed([seed]), space.flatten(Vec3::splat(far)));
        sky.spawn((Obstacle::new(cube_mesh(10.0).hollow()), Position(center)));
        let mut faces: Vec<(DVec3, f64)> = DVec3::AXES.iter().flat_map(|&axis| [-10.0, 10.0].map(|side| (axis, center.as_dvec3().dot(axis) + side))).collect();
        for kind in 0..3 {
            let normal = random.direction(if kind == 1 && !space.is_planar() { Space::Xz } else { space });
            let (point, along) = (random.in_ball(space) * 6.0, space.left_of(normal) * 60.0);
            let across = normal.cross(along);
            let obstacle = match kind {
                0 => Obstacle::new(Shape::mesh(&[along, across, -along, -across, across * 0.01], &[[0, 1, 4], [1, 2, 4], [2, 3, 4], [3, 0, 4]]).unwrap()),
                1 => Obstacle::new(Shape::polyline([-along, Vec3::ZERO, along], None).unwrap()),
                _ => Obstacle::new(Shape::cuboid(Vec3::new(0.0, -60.0, -60.0), Vec3::new(0.0, 60.0, 60.0)).unwrap()).with_rotation(Quat::from_rotation_arc(Vec3::X, normal)),
            };
            sky.spawn((obstacle, Position(center + point)));
            faces.push((normal.as_dvec3(), (center + point).as_dvec3().dot(normal.as_dvec3())));
        }
        let boulder = center + random.in_ball(space) * 8.0;
        sky.spawn(Obstacle::new(Shape::sphere(boulder, 2.0).unwrap()));
        let ram = Keyframes::new([(0.0, center - 12.0), (0.3, center + 12.0), (0.6, center - 12.0)].map(|(at, place)| (at, space.flatten(place))));
        sky.spawn((Obstacle::new(Shape::sphere(Vec3::ZERO, 4.0).unwrap()), ram.unwrap().looped()));

        let rules = (Rule::<Wander>::default(), Rule::new(Seek::toward(center + random.direction(space) * 30.0)).with_weight(0.3));
        let flock = sky.flock((rules, Body::new(radius).with_solid(solid), Motion::default().with_cruise_speed(speed)));
        let is_clear = |place: &Vec3| place.distance(boulder) > 2.1 && faces.iter().all(|(n, offset)| (place.as_dvec3().dot(*n) - offset).abs() > 0.01);
        let places: Vec<Vec3> = (0..40).map(|_| center + random.in_ball(space) * 9.5).filter(is_clear).collect();
        let boids: Vec<_> = places.iter().map(|&place| (sky.boid(flock, place, Vec3::ZERO), sides(&faces, place))).collect();
        for tick in 0..30 {
            flockwork::step(&mut sky, Duration::from_millis(milliseconds));
            for (boid, expected) in &boids {
                prop_assert_eq!(&sides(&faces, sky.position(*boid)), expected, "tick {}, {}", tick, sky.position(*boid));
                prop_assert!(sky.position(*boid).distance(boulder) > 2.0);
            }
        }
        prop_assert!(boids.iter().zip(places).any(|((boid, _), place)| sky.position(*boid).distance(place) > 0.01));
    }
}

#[derive(Component)]
struct Marker;

#[test]
fn obstacles_give_the_same_bits_on_any_threads_simd_and_storage() {
    let hash = |settings: WorldSettings, marked: bool| {
        let mut sky = Sky::with(settings);
        for number in 0..60 {
            let place = Position(Random::keyed([9, number]).in_ball(Space::Xyz) * 15.0);
            let shape = if number % 2 == 0 {
                cube_mesh(2.0)
            } else {
                Shape::sphere(Vec3::ZERO, 3.0).unwrap()
            };
            let mut obstacle = sky.spawn((
                Obstacle::new(shape),
                place,
                Velocity(Vec3::X * (number % 5 / 4) as f32),
            ));
            if marked && number % 3 == 0 {
                obstacle.insert(Marker);
            }
        }
        let cone = Rule::new(AvoidGeometry::default().with_pattern(RayPattern::cone(4, 0.4)));
        let flocks = [
            sky.flock((cone, Rule::<AvoidGround>::default())),
            sky.flock((Rule::<AvoidWalls>::default(), Body::new(0.4).with_solid(true))),
        ];
        sky.scatter(flocks[0], 0..2500, 20.0);
        sky.scatter(flocks[1], 2500..5000, 20.0);
        sky.run(10);
        state_hash(&sky)
    };
    let expected = hash(WorldSettings::default().with_threads(Threads::single()), false);
    assert_eq!(
        hash(
            WorldSettings::default()
                .with_threads(Threads::new(8).unwrap())
                .with_simd(Simd::Portable),
            true
        ),
        expected
    );
}
