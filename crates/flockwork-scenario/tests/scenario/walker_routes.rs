//! Walkers that find their way up, down, over and under.

use std::fmt::Write;

use crate::support::*;

const FLOOR: &str = "[obstacles]\nfloor = { shape = 'plane', normal = [0, 1, 0] }\n";

fn share(sample: &Sample, metric: Metric) -> f64 {
    sample.measure(&metric).unwrap()
}

/// A plateau of 4 units' height, with a ramp of 3 units' width on the side that is turned away.
fn plateau(keys: &str) -> Simulation {
    start(&format!(
        "[flocks.herd]
        spawn = {{ count = 150, center = [-20, 0, 0], radius = 7 }}
        radius = 0.3
        walk = {{}}
        motion.cruise_speed = 3
        navigate.target = 'top'
        {keys}
        [targets]
        top.position = [0, 4, 0]
        {FLOOR}
        plateau = {{ shape = 'box', min = [-10, 0, -10], max = [10, 4, 10] }}
        ramp = {{ shape = 'box', min = [0, -6, -1.5], max = [14, 0, 1.5], position = [10, 4, 3], rotation = [0, 0, -20] }}"
    ))
}

#[test]
#[ignore = "slow, so CI runs it"]
fn all_get_to_the_top_of_a_plateau_by_its_one_ramp() {
    for keys in [
        "",
        "solid = true",
        "orca = {}",
        "solid = true\nvary = { radius = 0.2, cruise_speed = 0.2 }",
    ] {
        let sample = run(&mut plateau(keys), 3500);
        let left = Vec::from_iter(
            sample.boids().iter().filter(|it| it.position.y < 4.0 || it.position.x > 10.0),
        );
        assert!(left.is_empty(), "{keys}: {left:?}");
        assert_eq!(share(&sample, Metric::Arrived), 1.0, "{keys}");
    }
}

#[test]
fn without_the_ramp_they_know_that_there_is_no_way_until_it_is_back() {
    let mut simulation = plateau("");
    simulation.set("obstacles.ramp.solid=false").unwrap();
    let sample = run(&mut simulation, 1000);
    assert_eq!((share(&sample, Metric::Unreachable), share(&sample, Metric::Arrived)), (1.0, 0.0));
    assert!(share(&sample, Metric::MeanSpeed) < 0.01);
    simulation.set("obstacles.ramp.solid=true").unwrap();
    assert_eq!(share(&run(&mut simulation, 2000), Metric::Arrived), 1.0);
}

#[test]
fn a_horde_goes_up_the_ramp_and_surrounds_its_target() {
    let mut simulation = plateau("solid = true\nsurround.target = 'top'");
    let sample = run(&mut simulation, 3000);
    assert!(sample.boids().iter().all(|it| it.position.y > 4.0));
    assert!(share(&sample, simulation.metric("enclosure:top").unwrap()) > 0.9);
    assert!(share(&sample, simulation.metric("nearest_to_target:top").unwrap()) > 1.2);
}

#[test]
fn sent_under_the_bridge_that_they_stand_on_they_walk_off_it_and_under_it() {
    for (from, to) in [(3.3, 0.0), (0.3, 3.0)] {
        for keys in ["solid = true", "orca = {}"] {
            let mut simulation = start(&format!(
                "[flocks.herd]
                spawn = {{ count = 30, min = [-5, {from}, -1.5], max = [5, {from}, 1.5] }}
                radius = 0.3
                walk = {{}}
                motion.cruise_speed = 3
                navigate.target = [0, {to}, 0]
                {keys}
                {FLOOR}
                deck = {{ shape = 'box', min = [-8, 2.7, -3], max = [8, 3, 3] }}
                ramp = {{ shape = 'box', min = [0, -0.3, -3], max = [10, 0, 3], position = [8, 3, 0], rotation = [0, 0, -20] }}"
            ));
            let mut last = simulation.sample();
            for _ in 0..1500 {
                let sample = run(&mut simulation, 1);
                let mut moves = sample.boids().iter().zip(last.boids());
                assert!(moves.all(|(now, then)| (now.position.y - then.position.y).abs() <= 0.35));
                last = sample;
            }
            let goal = Vec3::new(0.0, to + 0.3, 0.0);
            let away = Vec::from_iter(last.boids().iter().filter(|it| {
                (it.position.y - goal.y).abs() > 1e-4 || it.position.distance(goal) > 5.0
            }));
            assert!(away.is_empty(), "{keys} to {to}: {away:?}");
            assert_eq!(share(&last, Metric::Arrived), 1.0, "{keys} to {to}");
        }
    }
}

/// Three floors of 12 by 8 meters. Flights of 17 steps lie above each other along the north wall, behind
/// a railing, and the door is in the south wall.
fn building(keys: &str) -> Simulation {
    let mut boxes = Vec::new();
    for level in [3.0, 6.0] {
        boxes.push([[0.0, level - 0.2, 0.0], [12.0, level, 6.4]]);
        boxes.push([[0.0, level - 0.2, 6.4], [3.0, level, 8.0]]);
        boxes.push([[7.76, level - 0.2, 6.4], [12.0, level, 8.0]]);
        boxes.extend((0..17).map(|step| {
            let (x, top) = (3.0 + 0.28 * step as f32, level - 3.0 + 3.0 * (step + 1) as f32 / 17.0);
            [[x, top - 0.3, 6.4], [x + 0.28, top, 8.0]]
        }));
    }
    boxes.push([[3.0, 0.0, 6.3], [7.76, 7.0, 6.4]]);
    let mut text = format!(
        "[flocks.people]
        spawn = [{}]
        radius = 0.2
        solid = true
        walk = {{ step_height = 0.3, gravity = 9.81 }}
        motion.cruise_speed = 1.34
        navigate.target = 'street'
        {keys}
        [targets]
        street.position = [6, 0, -6]
        [[events]]
        at = 0
        every = 0.1
        despawn = {{ center = [6, 0, -6], radius = 3 }}
        {FLOOR}
        walls = {{ shape = 'polyline', points = [[5.3, 0, 0], [0, 0, 0], [0, 0, 8], [12, 0, 8], [12, 0, 0], [6.7, 0, 0]], height = 9 }}
        lintel = {{ shape = 'polyline', points = [[5.3, 2.2, 0], [6.7, 2.2, 0]], height = 6.8 }}\n",
        [0.2, 3.2, 6.2].map(|y| format!("{{ count = 30, min = [1, {y}, 1], max = [11, {y}, 5.5] }}")).join(", ")
    );
    for (number, [min, max]) in boxes.into_iter().enumerate() {
        writeln!(text, "part{number} = {{ shape = 'box', min = {min:?}, max = {max:?} }}").unwrap();
    }
    start(&text)
}

#[test]
#[ignore = "slow, so CI runs it"]
fn people_leave_a_building_of_three_floors_by_its_stairs() {
    for keys in ["pedestrian = {}", "orca = {}", ""] {
        let mut simulation = building(keys);
        let mut last = run(&mut simulation, 1);
        assert_eq!(last.boids().iter().filter(|it| it.position.y > 6.0).count(), 30);
        while !last.boids().is_empty() {
            let sample = run(&mut simulation, 1);
            for boid in sample.boids() {
                let before = last.boids().iter().find(|it| it.id == boid.id).unwrap().position;
                let is_on_stairs = (2.8..8.0).contains(&before.x) && before.z > 6.4;
                let drop = before.y - boid.position.y;
                assert!(
                    drop.abs() < if is_on_stairs { 0.18 } else { 1e-4 },
                    "{keys}: {before} to {boid:?}"
                );
            }
            assert!(sample.time() < 120.0, "{keys}: {:?}", sample.boids());
            last = sample;
        }
    }
}

#[test]
fn they_go_around_a_cliff_and_each_to_a_goal_of_its_own() {
    let row = |height: f32| format!("[0, 0, 0, {height}, {height}, 0, 0, 0]");
    let mut simulation = start(&format!(
        "[flocks.herd]
        spawn = {{ count = 24, shape = 'ring', radius = 12, goal = 'opposite' }}
        radius = 0.3
        walk = {{}}
        navigate.target = 'goal'
        orca = {{}}
        [obstacles.land]
        shape = 'terrain'
        min = [-14, 0, -14]
        max = [14, 9, 14]
        heights = [{}]",
        [0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0].map(row).join(", ")
    ));
    let first = simulation.sample();
    let sample = run(&mut simulation, 1000);
    for (now, then) in sample.boids().iter().zip(first.boids()) {
        assert!(now.position.distance(Vec3::Y * 0.3 - then.position) < 0.1, "{now:?}");
    }
}

#[test]
fn a_route_may_lead_across_the_seam_or_in_from_far_away() {
    let walled = |world: &str, from: f32, length: f32| {
        start(&format!(
            "{world}
            [flocks.a]
            spawn = {{ count = 1, center = [{from}, 0, 0], radius = 0 }}
            walk = {{}}
            navigate.target = [{}, 0, 0]
            {FLOOR}
            wall = {{ shape = 'box', min = [-1, 0, -{length}], max = [1, 3, {length}] }}",
            -from
        ))
    };
    let wrap = "world.bounds = { kind = 'wrap', min = [-20, -5, -20], max = [20, 9, 20] }";
    for (mut simulation, ticks) in [(walled(wrap, 5.0, 20.0), 350), (walled("", 100.0, 4.0), 2100)]
    {
        let sample = run(&mut simulation, ticks);
        assert_eq!(share(&sample, Metric::Arrived), 1.0, "{:?}", sample.boids());
    }
}

#[test]
fn walkers_resume_from_a_checkpoint_to_the_bit() {
    let mut simulation = building("pedestrian = {}");
    run(&mut simulation, 300);
    let mut resumed = resume(&saved(&simulation)).unwrap();
    assert_eq!(run(&mut simulation, 200).boids(), run(&mut resumed, 200).boids());
}

#[test]
fn a_route_of_its_own_is_found_again_when_it_learns_a_higher_step() {
    let mut simulation = start(&format!(
        "[flocks.goat]
        spawn = {{ count = 1, shape = 'ring', radius = 8, goal = 'opposite' }}
        radius = 0.4
        walk.step_height = 0.3
        navigate.target = 'goal'
        {FLOOR}
        dais = {{ shape = 'box', min = [-12, 0, -12], max = [0, 0.5, 12] }}"
    ));
    assert_eq!(share(&run(&mut simulation, 300), Metric::Unreachable), 1.0);
    simulation.set("flocks.goat.walk.step_height=0.6").unwrap();
    assert_eq!(share(&run(&mut simulation, 300), Metric::Arrived), 1.0);
}

#[test]
fn none_is_stuck_where_hills_are_about_as_steep_as_it_can_stand() {
    let row = |z: u8| {
        let wave = |x: u8| (f32::from(x) / 6.5).sin() * (f32::from(z) / 5.3).cos();
        Vec::from_iter((0..=96).map(|x| 0.5 + 0.5 * wave(x)))
    };
    let heights = Vec::from_iter((0..=64).map(row));
    for (slope, seed) in [(40, 0), (40, 1), (43, 0), (46, 0)] {
        let mut simulation = start(&format!(
            "world.seed = {seed}
            [flocks.herd]
            spawn = {{ count = 60, center = [-14, 0, 0], radius = 7 }}
            radius = 0.3
            walk.max_slope = {slope}
            motion.cruise_speed = 3
            navigate.target = [18, 0, 0]
            [obstacles]
            hills = {{ shape = 'terrain', min = [-22, 0, -15], max = [22, 6, 15], heights = {heights:?} }}"
        ));
        let sample = run(&mut simulation, 2000);
        let (arrived, cut_off) =
            (share(&sample, Metric::Arrived), share(&sample, Metric::Unreachable));
        assert!(arrived > 0.3 && arrived + cut_off > 0.999, "{slope}: {arrived} and {cut_off}");
    }
}

#[test]
fn a_formation_under_its_target_goes_up_to_its_floor() {
    let mut simulation = start(&format!(
        "[flocks.guards]
        spawn = {{ count = 4, center = [0, 0.3, 0], radius = 2 }}
        radius = 0.3
        walk = {{}}
        motion.cruise_speed = 3
        formation = {{ target = [2, 3.3, 0], shape = 'column', spacing = 1 }}
        {FLOOR}
        deck = {{ shape = 'box', min = [-6, 2.7, -2], max = [6, 3, 2] }}
        ramp = {{ shape = 'box', min = [0, -0.3, -2], max = [10, 0, 2], position = [6, 3, 0], rotation = [0, 0, -20] }}"
    ));
    assert!(share(&run(&mut simulation, 50), Metric::FormationError) > 2.7);
    let sample = run(&mut simulation, 1200);
    assert!(sample.boids().iter().all(|it| it.position.y > 3.0), "{:?}", sample.boids());
    assert!(share(&sample, Metric::FormationError) < 0.05);
}
