//! Contacts and the finder's questions about bodies, against brute force.

use bevy_ecs::system::RunSystemOnce;
use flockwork::{
    ContactEnded, ContactStarted, Contacts, FoundBoid, Random, ReportContacts, Threads,
};
use glam::DVec3;

use crate::support::*;

fn worlds() -> [WorldSettings; 3] {
    [WorldSettings::default(), WorldSettings::default().with_space(Space::Xy), wrapped(24.0)]
}

/// Fast boids of many sizes, of which every tenth is solid.
fn melee(settings: WorldSettings, count: u64) -> (Sky, Entity, Vec<Entity>) {
    let mut sky = Sky::with(settings);
    let flock =
        sky.flock((Rule::<Wander>::default(), Rule::new(StayWithin::around(Vec3::ZERO, 12.0))));
    let boids = sky.scatter(flock, 0..count, 11.0);
    for (&boid, number) in boids.iter().zip(0..) {
        let radius = if number == 7 { 4.0 } else { 0.1 + 0.5 * Random::keyed([number, 1]).unit() };
        sky.entity_mut(boid).insert(Body::new(radius).with_solid(number % 10 == 0));
    }
    (sky, flock, boids)
}

/// The offset from `point` to a boid, and its radius.
fn body(sky: &Sky, point: Vec3, boid: Entity) -> (DVec3, f64) {
    let WorldSettings { space, bounds, .. } = *sky.resource();
    (
        bounds.offset(space, point, sky.position(boid)).as_dvec3(),
        sky.get::<Body>(boid).unwrap().radius.unwrap().into(),
    )
}

/// The least value of a function that falls and then rises between two ends.
fn least(mut low: f64, mut high: f64, value: impl Fn(f64) -> f64) -> f64 {
    for _ in 0..40 {
        let [a, b] = [1.0, 2.0].map(|thirds| low + (high - low) * thirds / 3.0);
        (low, high) = if value(a) < value(b) { (low, b) } else { (a, high) };
    }
    value(low)
}

#[test]
fn spheres_cones_and_rays_find_the_bodies_that_they_touch_now() {
    for settings in worlds() {
        let (space, (mut sky, _, mut boids)) = (settings.space, melee(settings, 700));
        let mut totals = [0; 3];
        for round in 0..30 {
            sky.run(1);
            sky.despawn(boids.pop().unwrap());
            let mut random = Random::keyed([round]);
            let point = random.in_ball(space) * 12.0;
            let near = (0..20)
                .map(|number| body(&sky, point, boids[number]).0.as_vec3())
                .min_by_key(|it| it.length() as u32);
            let way = (near.unwrap() + random.in_ball(space) * 0.4).normalize();
            let (angle, range) = (6.3 * random.unit(), 11.0 * random.unit());
            let ask = move |finder: BoidFinder| {
                [
                    finder.in_sphere(point, range),
                    finder.in_cone(point, way * 3.0, angle, range),
                    finder.along_ray(point, way * 3.0, range),
                ]
            };
            let (way, range) = (way.as_dvec3(), f64::from(range));
            let to_line =
                |offset: DVec3, way: DVec3| least(0.0, range, |along| offset.distance(way * along));
            let distances: [&dyn Fn(DVec3) -> f64; 3] = [
                &|offset| offset.length() - range,
                &|offset| {
                    // The nearest point lies in the direction that is nearest to the body's.
                    let turn = way.angle_between(offset).min(f64::from(angle) / 2.0);
                    to_line(
                        offset,
                        way * turn.cos() + offset.reject_from(way).normalize() * turn.sin(),
                    )
                },
                &|offset| to_line(offset, way),
            ];
            let answers: [Vec<FoundBoid>; 3] = sky.run_system_once(ask).unwrap();
            for ((found, distance), total) in answers.iter().zip(distances).zip(&mut totals) {
                for &boid in &boids {
                    let (offset, radius) = body(&sky, point, boid);
                    let (room, is_found) =
                        (distance(offset) - radius, found.iter().any(|it| it.entity == boid));
                    assert!(is_found == (room < 0.0) || room.abs() < 1e-4, "round {round}: {room}");
                }
                assert!(
                    found.is_sorted_by_key(|it| it.gap)
                        && found.iter().all(|it| boids.contains(&it.entity))
                );
                *total += found.len();
            }
            for hit in answers[2].iter().filter(|hit| hit.gap > 0.0) {
                let (offset, radius) = body(&sky, point, hit.entity);
                assert!((offset.distance(way * f64::from(hit.gap)) - radius).abs() < 1e-4);
            }
        }
        assert!(totals.iter().all(|&total| total > 10), "{totals:?}");
    }
}

#[test]
fn a_finder_leaves_positions_to_its_system_and_answers_nonsense_with_nothing() {
    let (mut sky, ..) = melee(WorldSettings::default(), 50);
    sky.run(1);
    let ask = |finder: BoidFinder, _: Query<&mut Position>| {
        let nonsense = [
            finder.in_sphere(Vec3::NAN, 99.0),
            finder.in_sphere(Vec3::ZERO, -1.0),
            finder.in_cone(Vec3::ZERO, Vec3::ZERO, 1.0, 99.0),
            finder.in_cone(Vec3::ZERO, Vec3::X, f32::NAN, 99.0),
            finder.along_ray(Vec3::ZERO, Vec3::X, f32::NAN),
        ];
        (nonsense.concat().len(), finder.in_cone(Vec3::ZERO, Vec3::X, 99.0, f32::INFINITY).len())
    };
    assert_eq!(sky.run_system_once(ask).unwrap(), (0, 50));
}

type Pairs = Vec<(Entity, Entity)>;

/// The contacts that the last tick has started, and those that it has ended.
fn news(sky: &mut Sky) -> [Pairs; 2] {
    let started = sky
        .resource_mut::<Messages<ContactStarted>>()
        .drain()
        .map(|it| (it.boid, it.other))
        .collect();
    [
        started,
        sky.resource_mut::<Messages<ContactEnded>>()
            .drain()
            .map(|it| (it.boid, it.other))
            .collect(),
    ]
}

#[test]
fn contacts_start_and_end_when_brute_force_says_so_and_come_in_order() {
    for (settings, is_for_flock) in worlds().into_iter().zip([false, false, true]) {
        let (mut sky, flock, mut boids) = melee(settings, 200);
        let reporters =
            Vec::from_iter(boids.iter().copied().step_by(if is_for_flock { 1 } else { 7 }));
        let holders = if is_for_flock { vec![flock] } else { reporters.clone() };
        sky.insert_batch(holders.into_iter().map(|holder| (holder, ReportContacts)));
        let balls = [(Vec3::new(3.0, 4.0, 0.0), true), (Vec3::new(7.0, 3.0, 0.0), false)].map(
            |(center, solid)| {
                let ball = Obstacle::new(Shape::sphere(center, 2.5).unwrap()).with_solid(solid);
                (sky.spawn(ball).id(), center)
            },
        );
        let all = Vec::from_iter(boids.iter().copied().chain(balls.map(|ball| ball.0)));
        let (mut before, mut with_balls) = (Pairs::new(), 0);
        for tick in 0..120 {
            if tick % 10 == 9 {
                sky.despawn(boids.remove(tick));
            }
            sky.run(1);
            let mut now = Pairs::new();
            for &boid in reporters.iter().filter(|it| boids.contains(it)) {
                let (place, radius) = (sky.position(boid), body(&sky, Vec3::ZERO, boid).1);
                let others = boids.iter().filter(|&&it| it != boid).map(|&other| {
                    let (offset, other_radius) = body(&sky, place, other);
                    (other, offset.length() / (radius + other_radius))
                });
                let obstacles = balls
                    .map(|(ball, center)| (ball, f64::from(place.distance(center) - 2.5) / radius));
                for (other, share) in others.chain(obstacles) {
                    let touches = share <= 1.02 || share <= 1.1 && before.contains(&(boid, other));
                    now.extend(touches.then_some((boid, other)));
                }
                assert!(
                    sky.resource::<Contacts>()
                        .of(boid)
                        .eq(now.iter().filter(|it| it.0 == boid).map(|it| it.1))
                );
            }
            let beyond = |a: &Pairs, b: &Pairs| {
                Pairs::from_iter(a.iter().copied().filter(|it| !b.contains(it)))
            };
            assert_eq!(
                news(&mut sky),
                [beyond(&now, &before), beyond(&before, &now)],
                "tick {tick}"
            );
            with_balls += now.iter().filter(|it| all[200..].contains(&it.1)).count();
            before = now;
        }
        assert!(with_balls > 0 && !before.is_empty());
    }
}

#[test]
fn contacts_are_the_same_on_any_threads_and_all_end_when_nobody_reports() {
    let runs = [Threads::single(), Threads::new(3).unwrap()].map(|threads| {
        let (mut sky, flock, _) = melee(WorldSettings::default().with_threads(threads), 1500);
        sky.entity_mut(flock).insert(ReportContacts);
        sky.run(1);
        let [started, _] = news(&mut sky);
        sky.entity_mut(flock).remove::<ReportContacts>();
        sky.run(1);
        assert_eq!(news(&mut sky), [Vec::new(), started.clone()]);
        started
    });
    assert!(runs[0] == runs[1]);
    assert!(runs[0].len() > 500, "{}", runs[0].len());
}

#[test]
fn a_crowd_that_presses_on_a_player_does_not_flicker() {
    let mut sky = Sky::with(WorldSettings::default().with_space(Space::Xz));
    let player = sky.spawn((Unsteered, Body::new(1.0).with_solid(true), ReportContacts)).id();
    let flock = sky.flock((Body::new(0.4).with_solid(true), Rule::new(Arrive::at(player))));
    sky.scatter(flock, 0..60, 9.0);
    sky.run(500);
    let messages: usize = (0..100).map(|_| (sky.run(1), news(&mut sky).concat().len()).1).sum();
    assert!(sky.resource::<Contacts>().of(player).count() >= 5 && messages < 10, "{messages}");
}
