use std::f32::consts::FRAC_PI_4;

use bevy_app::FixedUpdate;
use flockwork::steering::{Behavior, BoidView, Hit, Ray, RayBehavior, RayPattern, Rays};
use flockwork::{Geometry, RayBuffer, SenseSystems, Stage};
use glam::Quat;

use crate::support::*;

fn v(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3::new(x, y, z)
}

/// A closed mesh from -1 to 1, facing outward.
pub fn cube_mesh(size: f32) -> Shape {
    let corners: Vec<Vec3> = (0..8)
        .map(|n| v((n & 1) as f32, (n >> 1 & 1) as f32, (n >> 2) as f32) * 2.0 * size - size)
        .collect();
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    Shape::mesh(&corners, faces.map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).as_flattened()).unwrap()
}

#[test]
fn ray_hits_agree_with_closed_forms() {
    let (half, back) = (0.5_f32.sqrt(), Vec3::NEG_X);
    let plain = |shape: Result<Shape, _>| Obstacle::new(shape.unwrap());
    let turned = |obstacle: Obstacle| obstacle.with_rotation(Quat::from_rotation_y(FRAC_PI_4));
    let cube = || plain(Shape::cuboid(Vec3::NEG_ONE, Vec3::ONE));
    // Each lies at x = 10, and the ray runs along +X from the origin.
    let cases = [
        (Space::Xyz, plain(Shape::sphere(Vec3::Y * 3.0, 5.0)), Some((6.0, v(-0.8, -0.6, 0.0)))),
        (Space::Xyz, plain(Shape::sphere(Vec3::Y * 3.0, 2.9)), None),
        (Space::Xz, plain(Shape::sphere(Vec3::Y * 3.0, 5.0)), Some((6.0, back))),
        (Space::Xyz, cube(), Some((9.0, back))),
        (
            Space::Xyz,
            turned(plain(Shape::cuboid(v(-1.0, -1.0, -9.0), v(1.0, 1.0, 9.0)))),
            Some((10.0 - 2.0 * half, v(-half, 0.0, half))),
        ),
        (Space::Xy, turned(cube()), Some((10.0 - 2.0 * half, back))),
        (Space::Xy, plain(Shape::cuboid(v(-2.0, -1.0, 0.0), v(1.0, 1.0, 0.0))), Some((8.0, back))),
        (Space::Xy, plain(Shape::cuboid(v(-2.0, -1.0, 1.0), v(1.0, 1.0, 2.0))), None),
        (
            Space::Xyz,
            plain(Shape::capsule(v(0.0, -9.0, 3.0), v(0.0, 9.0, 3.0), 5.0)),
            Some((6.0, v(-0.8, 0.0, -0.6))),
        ),
        (
            Space::Xyz,
            plain(Shape::capsule(Vec3::Y * 3.0, Vec3::Y * 9.0, 5.0)),
            Some((6.0, v(-0.8, -0.6, 0.0))),
        ),
        (Space::Xz, plain(Shape::capsule(Vec3::Y * 3.0, Vec3::Y * 9.0, 5.0)), Some((6.0, back))),
        (
            Space::Xyz,
            plain(Shape::plane(Vec3::Y * 3.0, v(-3.0, -4.0, 0.0))),
            Some((14.0, v(-0.6, -0.8, 0.0))),
        ),
        (Space::Xz, plain(Shape::plane(Vec3::Y * 3.0, v(-3.0, -4.0, 0.0))), Some((14.0, back))),
        (Space::Xz, plain(Shape::plane(Vec3::ZERO, Vec3::Y)), None),
        (
            Space::Xyz,
            plain(Shape::polyline([v(-1.0, 50.0, -1.0), v(3.0, 50.0, 3.0)], None)),
            Some((10.0, v(-half, 0.0, half))),
        ),
        (
            Space::Xyz,
            plain(Shape::polyline([v(0.0, -3.0, -1.0), v(0.0, -3.0, 2.0)], Some(4.0))),
            Some((10.0, back)),
        ),
        (
            Space::Xyz,
            plain(Shape::polyline([v(0.0, -3.0, -1.0), v(0.0, -3.0, 2.0)], Some(2.0))),
            None,
        ),
        (Space::Xyz, Obstacle::new(cube_mesh(2.0)), Some((8.0, back))),
        (Space::Xz, Obstacle::new(cube_mesh(2.0)), Some((8.0, back))),
    ];
    for (space, obstacle, expected) in cases {
        let mut sky = Sky::with(WorldSettings::default().with_space(space));
        let entity = sky.spawn((obstacle.clone(), Position(Vec3::X * 10.0))).id();
        sky.run(1);
        let cast = |length| sky.resource::<Geometry>().cast(&Ray::new(Vec3::ZERO, Vec3::X, length));
        match (cast(99.0), expected) {
            (Some(hit), Some((distance, normal))) => {
                let is_right = (hit.distance() - distance).abs() < 1e-3
                    && hit.normal().distance(normal) < 1e-3;
                assert!(
                    is_right && hit.entity() == Some(entity) && cast(distance - 0.01).is_none(),
                    "{space:?} {obstacle:?}: {hit:?}"
                );
            }
            (hit, expected) => {
                assert_eq!(hit.is_some(), expected.is_some(), "{space:?} {obstacle:?}")
            }
        }
    }
}

fn looking(pattern: RayPattern) -> impl Bundle {
    (
        Boid,
        Heading(Vec3::X),
        Rule::new(AvoidGeometry::default().with_length(10.0).with_pattern(pattern)),
    )
}

#[test]
fn patterns_spread_their_rays_as_described() {
    let (angle, half) = (FRAC_PI_4, 50_f32.sqrt());
    for (pattern, expected) in [
        (RayPattern::Down, vec![Vec3::Y * -10.0]),
        (
            RayPattern::whiskers(1, angle),
            vec![Vec3::X * 10.0, v(half, 0.0, -half) * 0.4, v(half, 0.0, half) * 0.4],
        ),
        (RayPattern::fan(3, angle), vec![v(half, 0.0, -half), Vec3::X * 10.0, v(half, 0.0, half)]),
        (
            RayPattern::cone(5, angle),
            vec![
                Vec3::X * 10.0,
                v(half, 0.0, -half),
                v(half, half, 0.0),
                v(half, 0.0, half),
                v(half, -half, 0.0),
            ],
        ),
    ] {
        let mut sky = Sky::new();
        sky.spawn(looking(pattern));
        sky.run(1);
        let ends: Vec<Vec3> = sky
            .resource::<RayBuffer>()
            .iter()
            .map(|cast| cast.ray().direction() * cast.ray().length())
            .collect();
        assert!(
            ends.len() == expected.len()
                && ends.iter().zip(&expected).all(|(a, b)| a.distance(*b) < 1e-4),
            "{ends:?}"
        );
    }
}

#[test]
fn rays_answered_a_block_at_a_time_agree_with_single_casts() {
    for obstacles in [10, 300] {
        let mut sky = Sky::new();
        let place =
            |number| Position(flockwork::Random::keyed([7, number]).in_ball(Space::Xyz) * 15.0);
        sky.spawn_batch(
            (0..obstacles).map(|number| (Obstacle::new(cube_mesh(1.0)), place(number))),
        );
        let flock =
            sky.flock(Rule::new(AvoidGeometry::default().with_pattern(RayPattern::cone(5, 0.5))));
        sky.scatter(flock, 0..1000, 15.0);
        sky.run(1);
        let (rays, geometry) = (sky.resource::<RayBuffer>(), sky.resource::<Geometry>());
        assert!(rays.iter().filter(|cast| cast.hit().is_some()).count() > 20);
        assert!(rays.iter().all(|cast| cast.hit().map(Hit::distance)
            == geometry.cast(cast.ray()).map(|hit| hit.distance())));
    }
}

#[test]
fn a_ray_sees_across_a_seam() {
    let mut sky = Sky::with(wrapped(100.0));
    sky.spawn(Obstacle::new(Shape::sphere(v(5.0, 50.0, 50.0), 1.0).unwrap()));
    sky.spawn((looking(RayPattern::Forward), Position(v(97.0, 50.0, 50.0))));
    sky.run(1);
    assert!(
        (sky.resource::<RayBuffer>().iter().next().unwrap().hit().unwrap().distance() - 7.0).abs()
            < 1e-4
    );
}

#[test]
fn rays_that_a_game_answers_steer_each_boid_as_an_obstacle_would() {
    let fly = |by_game: bool| {
        let mut sky = Sky::new();
        let floor = |mut rays: ResMut<RayBuffer>| {
            for cast in rays.iter_mut() {
                cast.report(Hit::new(
                    (cast.ray().origin().y + 22.0) / -cast.ray().direction().y,
                    Vec3::Y,
                ));
            }
        };
        match by_game {
            true => _ = sky.0.add_systems(FixedUpdate, floor.in_set(SenseSystems::Answer)),
            false => {
                _ = sky.spawn(
                    Obstacle::new(Shape::plane(Vec3::Y * -22.0, Vec3::Y).unwrap())
                        .with_solid(false),
                )
            }
        }
        let flocks = [
            sky.flock((Rule::<AvoidGround>::default(), Rule::<AvoidWalls>::default())),
            sky.flock(Rule::<AvoidGeometry>::default()),
        ];
        let boids = [sky.scatter(flocks[0], 0..900, 20.0), sky.scatter(flocks[1], 900..1800, 20.0)]
            .concat();
        sky.run(150);
        boids.iter().map(|&boid| sky.position(boid)).collect::<Vec<_>>()
    };
    let (by_game, by_obstacle) = (fly(true), fly(false));
    assert!(by_game.iter().all(|position| position.y > -22.0));
    assert!(by_game.iter().zip(by_obstacle).all(|(a, b)| a.distance(b) < 0.05));
}

#[test]
fn flying_at_a_spheres_exact_center_or_square_at_a_wall_does_not_stall() {
    for space in [Space::Xyz, Space::Xy] {
        for shape in [Shape::sphere(Vec3::X * 20.0, 4.0), Shape::plane(Vec3::X * 20.0, Vec3::NEG_X)]
        {
            let cone = RayPattern::cone(5, 0.4);
            for pattern in [None, Some(RayPattern::Forward), Some(cone)] {
                let mut sky = Sky::with(WorldSettings::default().with_space(space));
                sky.spawn(Obstacle::new(shape.clone().unwrap()));
                let boid = match pattern {
                    Some(ref pattern) => {
                        sky.spawn(Rule::new(AvoidGeometry::default().with_pattern(pattern.clone())))
                    }
                    None => sky.spawn(Rule::<AvoidWalls>::default()),
                }
                .insert((Boid, Velocity(Vec3::X * 5.0)))
                .id();
                for _ in 0..400 {
                    sky.run(1);
                    assert!(sky.velocity(boid).length() > 3.0, "{space:?} {shape:?} {pattern:?}");
                    // A single ray has no width, so the body may graze what it passes.
                    let touches =
                        sky.resource::<Geometry>().distance(sky.position(boid), 0.26).is_some();
                    assert!(
                        !touches || pattern == Some(RayPattern::Forward),
                        "{space:?} {shape:?} {pattern:?}"
                    );
                }
            }
        }
    }
}

/// Counts the ticks, and casts no ray.
#[derive(Clone)]
struct Stopwatch;

impl Behavior for Stopwatch {
    const NAME: &str = "stopwatch";
    type State = u32;
}

impl RayBehavior for Stopwatch {
    type Hits = ();
    type Misses = ();

    fn rays(&self, _: &BoidView, _: &mut Rays) {}

    fn on_hit(&self, _: &BoidView, _: &Ray, _: &Hit, (): &mut ()) {}

    fn finalize(&self, _: &BoidView, ticks: &mut u32, (): (), (): ()) -> VelocityResult {
        *ticks += 1;
        VelocityResult::NONE
    }
}

#[test]
fn a_ray_behavior_keeps_its_state_in_an_archetype_that_is_new_since_sense() {
    let mut sky = Sky::new();
    let boid = sky.spawn((Boid, Rule::new(Stopwatch))).id();
    let mark = move |world: &mut World| {
        if world.resource::<flockwork::Clock>().tick() == 3 {
            world.entity_mut(boid).insert(Name::new("marked"));
        }
    };
    sky.0.add_ray_behavior::<Stopwatch>();
    sky.0.add_systems(FixedUpdate, mark.after(Stage::Sense).before(Stage::Steer));
    sky.run(6);
    assert_eq!(sky.get::<RuleState<Stopwatch>>(boid).unwrap().iter().collect::<Vec<_>>(), [&6]);
}
