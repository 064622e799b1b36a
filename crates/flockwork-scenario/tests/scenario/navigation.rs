//! Crowds find their way, and come to rest where they are sent.

use bevy_ecs::prelude::*;
use flockwork::behaviors::{Arrived, Unreachable};
use flockwork::{Goal, Random};
use glam::Vec2;

use crate::posed::*;
use crate::support::*;

/// The built-in level with its door closed for good, and `keys` for its flock.
fn rooms(count: usize, keys: &[&str]) -> Simulation {
    let count = format!("flocks.horde.spawn.count={count}");
    built_in("rooms", &[&[&count, "events=[]", "expect=[]"], keys].concat())
}

fn measure(simulation: &Simulation, metric: Metric) -> f64 {
    simulation.sample().measure(&metric).unwrap()
}

/// Runs until all have arrived, and returns the seconds that it took.
#[track_caller]
fn until_all_arrive(simulation: &mut Simulation, most_seconds: u64) -> u64 {
    let mut share = None;
    let seconds = (1..=most_seconds).find(|_| {
        share = run(simulation, 50).measure(&Metric::Arrived);
        share == Some(1.0)
    });
    seconds.unwrap_or_else(|| {
        let mut boids = simulation.sample().boids().to_vec();
        boids.sort_by(|a, b| b.velocity.length().total_cmp(&a.velocity.length()));
        panic!("only {share:?} have arrived; the fastest are {:?}", &boids[..3])
    })
}

/// Runs some ticks, and returns the messages of one kind.
fn messages<M: Message>(simulation: &mut Simulation, ticks: u64) -> Vec<M> {
    let tick = |_| {
        simulation.step().unwrap();
        Vec::from_iter(simulation.app_mut().world_mut().resource_mut::<Messages<M>>().drain())
    };
    (0..ticks).flat_map(tick).collect()
}

#[test]
#[ignore = "slow, so CI runs it"]
fn two_thousand_solid_boids_pass_rooms_and_a_dead_end_and_follow_a_target_that_moves_on() {
    let mut simulation = rooms(2000, &["flocks.horde.radius=0.2"]);
    println!("there in {} s", until_all_arrive(&mut simulation, 90));
    // The last room reaches to the face of its closed door.
    assert!(simulation.sample().boids().iter().all(|boid| boid.position.x > 10.7));

    let walk = "targets.player={ keyframes = [{ at = 0, position = [21, -10] }, \
        { at = 8, position = [13, 13] }, { at = 12, position = [0, 13] }, \
        { at = 16, position = [-7, 0] }, { at = 18, position = [-9, -10.5] }, \
        { at = 23, position = [-21, -10.5] }] }";
    let spawn = "flocks.horde.spawn={ count = 500, min = [13, -17], max = [29, 0] }";
    let sample = run(&mut rooms(0, &[walk, spawn]), 2500);
    let farthest =
        sample.boids().iter().map(|it| it.position.distance(Vec3::new(-21.0, -10.5, 0.0)));
    assert!(farthest.fold(0.0, f32::max) < 11.0);
}

/// A wall with a gap in front of the target, and a door far to one side that `door` may close.
fn gap_and_door(gap: f32, door: &str) -> String {
    format!(
        "[obstacles]
         pen = {{ shape = 'polyline', points = [<0, {gap}>, <0, 8>, <-15, 8>, <-15, -15>, <0, -15>, <0, -12>] }}
         wall = {{ shape = 'polyline', points = [<0, -{gap}>, <0, -10>] }}
         door = {{ shape = 'polyline', points = [<0, -10>, <0, -12>], {door} }}
         [flocks.a]\nspawn = {{ count = 20, center = <-7, 0>, radius = <4> }}
         solid = true\nnavigate.target = <6, 0>\n",
        gap = gap / 2.0
    )
}

#[test]
fn a_gap_is_taken_only_if_the_body_fits() {
    for pose in poses() {
        for (gap, fits) in [(0.48, false), (0.7, true)] {
            let mut simulation = pose.start(&gap_and_door(gap, "solid = false"));
            let seen: Vec<Seen> = (0..200).flat_map(|_| pose.after(&mut simulation, 5)).collect();
            assert_eq!(seen.iter().any(|it| it.position.length() < 0.7), fits, "{pose:?} {gap}");
            until_all_arrive(&mut simulation, 20);
        }
    }
}

#[test]
fn a_crowd_that_is_shut_in_says_so_once_rests_at_the_wall_and_leaves_when_the_door_opens() {
    for pose in poses() {
        let opening = "[[events]]\nat = 20\nset = { obstacles.door.solid = false }";
        let mut simulation = pose.start(&(gap_and_door(0.4, "solid = true") + opening));
        assert_eq!(messages::<Unreachable>(&mut simulation, 900).len(), 20);
        for boid in pose.after(&mut simulation, 1) {
            assert!(
                boid.position.length() < 3.0 && boid.velocity.length() < 0.05,
                "{pose:?} {boid:?}"
            );
        }
        assert_eq!(measure(&simulation, Metric::Arrived), 0.0);
        assert_eq!(measure(&simulation, Metric::Unreachable), 1.0);
        until_all_arrive(&mut simulation, 20);
        assert_eq!(measure(&simulation, Metric::Unreachable), 0.0);
    }
}

#[test]
fn a_lone_boid_walks_within_five_percent_of_the_case_on_paper_in_every_kind_of_world() {
    // Around the end of a wall: two tangents to a circle of the body's radius, and the arc between them.
    let (far, radius) = (8_f32.hypot(6.0), 0.25);
    let arc = std::f32::consts::TAU - 2.0 * (8_f32.atan2(6.0) + (radius / far).acos());
    let around = 2.0 * (far * far - radius * radius).sqrt() + radius * arc;
    for (space, world, end, shortest) in [
        ("xy", "", 6, around),
        ("xz", "bounds = { kind = 'bounce', min = [-20, -9], max = [20, 9] }", 6, around),
        ("xz", "bounds = { kind = 'wrap', min = [-10, -40], max = [10, 40] }", 30, 4.0),
    ] {
        let mut simulation = start(&format!(
            "[world]\nspace = '{space}'\n{world}
             [obstacles.wall]\nshape = 'polyline'\npoints = [[0, -30], [0, {end}]]
             [flocks.a]\nspawn = {{ count = 1, center = [-8, 0], radius = 0, velocity = [0, 0] }}
             navigate.target = [8, 0]"
        ));
        let speeds = (0..400).map(|_| run(&mut simulation, 1).boids()[0].velocity.length());
        let walked = speeds.sum::<f32>() * 0.02;
        assert!((0.98..1.05).contains(&(walked / shortest)), "{world}: {walked} for {shortest}");
        assert_eq!(measure(&simulation, Metric::Arrived), 1.0);
    }
}

#[test]
#[ignore = "slow, so CI runs it"]
fn crowding_spreads_a_crowd_over_two_doors_and_gets_it_through_sooner() {
    // From the middle of the crowd, the way is 40 by the near door and 48 by the far one.
    let [plain, spread] = [0, 1].map(|crowding| {
        let mut simulation = start(&format!(
            "world.space = 'xy'\nevents = [{{ every = 0.1, despawn = {{ min = [2, -50], max = [50, 50] }} }}]
             [obstacles]
             south = {{ shape = 'box', min = [0, -40], max = [0.5, -0.75] }}
             middle = {{ shape = 'box', min = [0, 0.75], max = [0.5, 12.5] }}
             north = {{ shape = 'box', min = [0, 14], max = [0.5, 50] }}
             [flocks.a]\nspawn = {{ count = 1000, center = [-20, 0], radius = 12 }}
             solid = true\nnavigate = {{ target = [20, 0], crowding = {crowding} }}"
        ));
        let mut far = std::collections::BTreeSet::new();
        let ticks = (0..10_000).step_by(4).find(|_| {
            let sample = run(&mut simulation, 4);
            let through = sample.boids().iter().filter(|it| it.position.x > 0.5 && it.position.y > 10.0);
            far.extend(through.map(|boid| boid.id));
            sample.boids().is_empty()
        });
        (ticks.unwrap(), far.len())
    });
    println!("ticks, and boids by the far door: {plain:?} without crowding, {spread:?} with it");
    assert!((250..750).contains(&spread.1) && 4 * spread.0 < 3 * plain.0, "{plain:?} {spread:?}");
}

#[test]
fn a_crowd_rounds_a_corner_several_abreast() {
    for body in ["solid = true", "separation.range = 0.8"] {
        let mut simulation = start(&format!(
            "world.space = 'xy'\nobstacles.block = {{ shape = 'box', min = [-60, -60], max = [0, 0] }}
             [flocks.a]\nspawn = {{ count = 300, min = [-25, 0.5], max = [-5, 6] }}
             {body}\nnavigate.target = [2, -40]"
        ));
        let mut gaps = std::collections::BTreeMap::new();
        for _ in 0..600 {
            for boid in
                run(&mut simulation, 1).boids().iter().filter(|it| it.position.x > it.position.y)
            {
                gaps.entry(boid.id).or_insert(boid.position.length());
            }
        }
        let wide = gaps.values().filter(|&&gap| gap > 1.0).count();
        println!("{body}: {wide} of {} pass more than two bodies off the corner", gaps.len());
        assert!(gaps.len() == 300 && wide > 150, "{body}: {wide} of {}", gaps.len());
    }
}

#[test]
fn with_surround_the_horde_walks_there_and_encloses() {
    let mut simulation = rooms(300, &["flocks.horde.surround.target=player"]);
    let sample = run(&mut simulation, 2500);
    let [enclosure, nearest, mean] =
        [Metric::Enclosure, Metric::NearestToTarget, Metric::TargetDistance]
            .map(|metric| sample.measure(&metric("player".into())).unwrap());
    assert!(
        enclosure > 0.9 && (1.2..1.8).contains(&nearest) && mean < 5.5,
        "{enclosure} {nearest} {mean}"
    );
}

#[test]
#[ignore = "slow, so CI runs it"]
fn two_thousand_units_with_goals_of_their_own_all_arrive() {
    let everywhere = "flocks.horde.spawn={ count = 2000, min = [-29, -17], max = [29, 17] }";
    let mut simulation =
        rooms(0, &[everywhere, "flocks.horde.radius=0.2", "flocks.horde.navigate.target=goal"]);
    simulation.step().unwrap();
    let world = simulation.app_mut().world_mut();
    let (mut random, level) = (Random::keyed([5]), world.resource::<flockwork::Geometry>());
    let places =
        std::iter::repeat_with(|| Vec3::new(29.0 * random.signed(), 17.0 * random.signed(), 0.0));
    let goals: Vec<Vec3> =
        places.filter(|&it| level.distance(it, 0.3).is_none()).take(2000).collect();
    let boids: Vec<Entity> = world
        .query::<(Entity, &flockwork::BoidId)>()
        .iter(world)
        .sort::<&flockwork::BoidId>()
        .map(|it| it.0)
        .collect();
    world.insert_batch(boids.into_iter().zip(goals.iter().copied().map(Goal)));
    println!("there in {} s", until_all_arrive(&mut simulation, 200));
    let sample = simulation.sample();
    let farthest =
        sample.boids().iter().zip(goals).map(|(boid, goal)| boid.position.distance(goal));
    assert!(farthest.fold(0.0, f32::max) < 2.0);
}

#[test]
fn two_hundred_sent_to_one_point_all_report_it_and_rest() {
    for (pose, behavior) in poses().zip(["arrive", "navigate"].into_iter().cycle()) {
        let mut simulation = pose.start(&format!(
            "[flocks.a]\nspawn = {{ count = 200, center = <-30, 0>, radius = <8> }}
             solid = true\n{behavior}.target = <0, 0>"
        ));
        let reports = messages::<Arrived>(&mut simulation, 1000);
        let reporters = std::collections::BTreeSet::from_iter(reports.iter().map(|it| it.boid));
        assert!(
            reporters.len() == 200 && reports.len() == 200,
            "{pose:?} {} {}",
            reporters.len(),
            reports.len()
        );
        let boids = pose.after(&mut simulation, 500);
        let speed = boids.iter().map(|boid| boid.velocity.length()).sum::<f32>() / 200.0;
        let farthest = boids.iter().map(|boid| boid.position.length()).fold(0.0, f32::max);
        println!("{behavior}: {} reports, speed {speed}, farthest {farthest}", reports.len());
        assert!(speed < 0.05 && farthest < 5.5, "{pose:?} {speed} {farthest}");
        assert_eq!(measure(&simulation, Metric::Arrived), 1.0);
    }
}

#[test]
fn idle_units_step_aside_and_stay_near_their_place() {
    for pose in poses() {
        let mut simulation = pose.start(
            "[flocks.a]\nspawn = { count = 200, center = <-25, 0>, radius = <6> }
             solid = true\narrive.target = <30, 0>
             [flocks.idle]\nspawn = { count = 20, center = <0, 0>, radius = <3>, velocity = [0, 0] }
             solid = true\nradius = <0.25>\nperception.range = <5>\nmotion.cruise_speed = 0",
        );
        let places =
            |boids: Vec<Seen>| Vec::<Vec2>::from_iter(boids[200..].iter().map(|it| it.position));
        let (before, after) =
            (places(pose.after(&mut simulation, 10)), places(pose.after(&mut simulation, 1500)));
        let farthest = before.iter().zip(after).map(|(a, b)| a.distance(b)).fold(0.0, f32::max);
        println!("moved by at most {farthest}");
        assert!(farthest < 5.0, "{pose:?} {farthest}");
        assert_eq!(simulation.sample().of_flock("a").measure(&Metric::Arrived), Some(1.0));
    }
}

#[test]
fn any_cell_finds_the_way() {
    for cell in [1e-6, 0.5, 40.0, 1e9] {
        let mut simulation = start(&format!(
            "world = {{ space = 'xy', bounds = {{ kind = 'wrap', min = [-1e4, -1e4], max = [1e4, 1e4] }} }}
             obstacles.a = {{ shape = 'box', min = [0, -8], max = [1, 8] }}
             flocks.a = {{ spawn = {{ count = 3, center = [-5, 0], radius = 1 }}, navigate = {{ target = [5, 0], cell = {cell:?} }} }}"
        ));
        until_all_arrive(&mut simulation, 7);
    }
}

/// The shortest walk among round pillars, by a visibility graph of 32 points around each.
fn shortest_among(pillars: &[(Vec2, f32)], from: Vec2, to: Vec2) -> f32 {
    let is_clear = |a: Vec2, b: Vec2| {
        pillars.iter().all(|&(center, reach)| {
            let share = ((center - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0);
            center.distance(a.lerp(b, share)) >= reach
        })
    };
    let rings = pillars.iter().flat_map(|&(center, reach)| {
        (0..32).map(move |n| {
            center + Vec2::from_angle((11.25 * n as f32).to_radians()) * reach * 1.005
        })
    });
    let mut open = Vec::from_iter(rings.chain([to]).map(|point| (f32::INFINITY, point)));
    let mut last = (0.0, from);
    while last.1 != to {
        for (length, point) in &mut open {
            let through = last.0 + last.1.distance(*point);
            if through < *length && is_clear(last.1, *point) {
                *length = through;
            }
        }
        last = open
            .swap_remove((0..open.len()).min_by(|&a, &b| open[a].0.total_cmp(&open[b].0)).unwrap());
    }
    last.0
}

#[test]
fn on_random_levels_a_lone_boid_walks_at_most_five_percent_farther_than_it_must() {
    let (from, to, mut ratios) = (Vec2::new(-26.0, -3.0), Vec2::new(26.0, 2.0), Vec::new());
    for seed in 0..20 {
        let (mut random, radius) = (Random::keyed([seed]), [0.15, 0.25, 0.5][seed as usize % 3]);
        let mut text = format!(
            "world.space = 'xy'\n[flocks.a]\nradius = {radius}\nnavigate.target = {to}
             spawn = {{ count = 1, center = {from}, radius = 0, velocity = [0, 0] }}\n[obstacles]\n"
        );
        let pillars = Vec::from_iter((0..30).map(|number| {
            let (center, size) =
                (Vec2::new(random.signed(), random.signed()) * 20.0, 0.5 + 4.0 * random.unit());
            text += &format!(
                "p{number} = {{ shape = 'sphere', center = {center}, radius = {size} }}\n"
            );
            (center, size + radius)
        }));
        let (mut simulation, mut at, mut walked) = (start(&text), from, 0.0);
        for _ in 0..1200 {
            let next = run(&mut simulation, 1).boids()[0].position.truncate();
            (at, walked) = (next, walked + at.distance(next));
        }
        assert!(at.distance(to) < 0.1, "{seed}: {at}");
        ratios.push(walked / shortest_among(&pillars, from, to));
    }
    println!("{ratios:.3?}");
    assert!(ratios.iter().all(|ratio| (0.99..1.05).contains(ratio)), "{ratios:?}");
}

#[test]
fn a_crowd_finds_the_same_way_on_any_threads_and_after_a_checkpoint() {
    let [mut one, mut five] = [1, 5].map(|threads| {
        let mut simulation = built_in("rooms", &["flocks.horde.spawn.count=1500", "events.0.at=2"]);
        let threads = flockwork::Threads::new(threads).unwrap();
        simulation.app_mut().world_mut().resource_mut::<flockwork::WorldSettings>().threads =
            threads;
        run(&mut simulation, 90);
        simulation
    });
    let mut resumed = resume(&saved(&five)).unwrap();
    let expected = run(&mut one, 110);
    assert_eq!(run(&mut five, 110).boids(), expected.boids());
    assert_eq!(run(&mut resumed, 110).boids(), expected.boids());
}

#[test]
fn a_unit_that_is_sent_one_step_farther_reports_again() {
    let mut simulation = start(
        "world.space = 'xy'\nevents = { at = 4, set.targets.flag.position = [3.6, 0] }
         targets.flag.position = [3, 0]
         [flocks.a]\nspawn = { count = 1, radius = 0 }\nsolid = true\narrive.target = 'flag'",
    );
    assert_eq!([190, 200].map(|ticks| messages::<Arrived>(&mut simulation, ticks).len()), [1, 1]);
}

#[test]
fn a_route_of_ones_own_is_found_again_when_the_body_shrinks_or_another_target_comes_in_reach() {
    let level = "world.space = 'xy'
        obstacles.pen = { shape = 'polyline', points = [[0, 0.2], [0, 3], [6, 3], [6, -3], [0, -3], [0, -0.2]] }
        targets.player.position = [5, 2]
        [flocks.a]\nspawn = { file = 'a.csv', read = 'goal' }\nnavigate.target = ['goal', 'player']
        [[events]]\nat = 8\n";
    for (change, end) in [
        ("flocks.a.radius = 0.1", [2.0, 2.0]),
        ("targets.player.position = [-20, 0]", [-20.0, 0.0]),
    ] {
        let (text, file) = (format!("{level}set = {{ {change} }}"), b"x,y,goal_x,goal_y\n-9,1,2,2");
        let mut simulation = start_with(text, &[("a.csv", file)]).unwrap();
        assert_eq!(messages::<Unreachable>(&mut simulation, 390).len(), 1);
        until_all_arrive(&mut simulation, 15);
        let position = simulation.sample().boids()[0].position.truncate();
        assert!(position.distance(end.into()) < 0.2, "{change}: {position}");
    }
}

#[test]
fn a_crowd_rests_against_one_that_came_there_by_the_other_behavior() {
    for [first, second] in [["arrive", "navigate"], ["navigate", "arrive"]] {
        let mut simulation = start(&format!(
            "world.space = 'xy'
             [flocks.a]\nspawn = {{ count = 100, radius = 4 }}\nsolid = true\n{first}.target = [0, 0]
             [flocks.b]\nspawn = {{ count = 30, center = [-90, 0], radius = 3 }}
             solid = true\n{second}.target = [0, 0]"
        ));
        let sample = run(&mut simulation, 1250);
        assert_eq!(sample.measure(&Metric::Arrived), Some(1.0), "{second}");
        assert_eq!(sample.measure(&Metric::MeanSpeed), Some(0.0), "{second}");
    }
}

#[test]
fn a_boid_on_the_seam_walks_around_a_wall_that_ends_there() {
    let mut simulation = start(
        "world = { space = 'xy', bounds = { kind = 'wrap', min = [0, 0], max = [20, 10] } }
         obstacles.wall = { shape = 'box', min = [19.5, 0], max = [20, 8] }
         [flocks.a]\nspawn = { count = 1, center = [0, 5], radius = 0 }\nnavigate.target = [17, 5]",
    );
    until_all_arrive(&mut simulation, 10);
}

#[test]
fn a_body_too_small_for_the_coordinates_of_its_world_gets_no_map_of_it() {
    let mut simulation = start(
        "world = { space = 'xy', bounds = { kind = 'bounce', min = [-20, -20], max = [20, 20] } }
         obstacles.a = { shape = 'polyline', points = [[0, -20], [1, 20]] }
         [flocks.a]\nspawn = { count = 1, center = [-9, 1], radius = 0 }\nradius = 1e-9\nnavigate.target = [9, 1]",
    );
    assert!(run(&mut simulation, 20).boids()[0].position.x < 0.0);
}
