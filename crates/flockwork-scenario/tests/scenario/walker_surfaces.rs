//! What a walker's foot spans, and the fixed surfaces that nothing takes it through.

use glam::Vec3Swizzles;

use crate::posed::poses;
use crate::posed_levels::*;
use crate::support::*;

/// A deck at the height 0 whose planks lie between X = 0 and about 3, with a bank at each end.
fn planks(width: f32, gap: f32, half_length: f32, keys: &str) -> String {
    let (count, pitch) = ((3.0 / (width + gap)) as u16, width + gap);
    let plank = |name: &str, from, to| {
        block(name, [from, -0.05, -half_length], [to, 0.0, half_length], keys)
    };
    let middle = (0..count).map(|number| {
        let from = gap + pitch * f32::from(number);
        plank(&format!("plank{number}"), from, from + width)
    });
    plank("near", -4.0, 0.0)
        + &middle.collect::<String>()
        + &plank("far", gap + pitch * f32::from(count), 30.0)
}

fn is_at_height(center: Vec3, ground: f32) -> bool {
    (center.y - RADIUS - ground).abs() < 2e-3
}

#[test]
fn walkers_cross_planks_at_any_angle_however_narrow_those_are() {
    for pose in poses() {
        for (width, gap) in [(0.2, 0.02), (0.2, 0.15), (0.02, 0.13)] {
            for (across, ledges) in [(0.0, "stop"), (0.0, "fall"), (2.0, "stop"), (-1.0, "fall")] {
                let text = walkers(6, [-1.0, RADIUS, 0.0], 0.8, &going(1.0, across, ledges))
                    + &planks(width, gap, 30.0, "");
                let what = format!("planks of {width}, {gap} apart, {across}, {ledges}");
                let ends = Level::new(pose, &text).always(450, &what, |it| is_at_height(it, 0.0));
                assert!(ends.iter().all(|it| it.x > 3.2), "{what}, {pose:?}: {ends:?}");
            }
        }
    }
}

#[test]
fn a_walker_slides_along_the_side_of_a_plank_bridge() {
    for (pose, gap) in poses().flat_map(|pose| [(pose, 0.02), (pose, 0.14)]) {
        let text = walkers(4, [-1.0, RADIUS, 0.0], 0.4, &going(1.0, 0.7, "stop"))
            + &planks(0.2, gap, 0.5, "");
        let is_on_it = |it: Vec3| is_at_height(it, 0.0) && it.z < 0.53;
        let ends = Level::new(pose, &text).always(500, "the side", is_on_it);
        assert!(ends.iter().all(|it| it.x > 3.2), "{gap}, {pose:?}: {ends:?}");
    }
}

#[test]
fn a_gap_that_is_wider_than_a_foot_is_a_ledge() {
    for pose in poses() {
        let level = |ledges| {
            let text = walkers(6, [-1.0, RADIUS, 0.0], 0.8, &going(1.0, 0.3, ledges));
            Level::new(pose, &(text + &planks(0.2, 0.17, 30.0, "")))
        };
        level("stop").always(200, "stopping", |it| is_at_height(it, 0.0) && it.x < 1e-3);
        let mut level = level("fall");
        assert!((0..200).any(|_| level.after(1).iter().any(|it| it.y < 0.29)), "{pose:?}");
    }
}

#[test]
fn walkers_land_on_planks_stand_over_the_cracks_and_ride_with_them() {
    for pose in poses() {
        let keys = RESTING.replace("{}", "{ ledges = 'fall', tilt = true }");
        let text = walkers(20, [1.5, 6.0, 0.0], 1.0, &keys)
            + &planks(0.1, 0.14, 30.0, &moving([4.0, 1.0, 2.0], 8.0));
        let mut level = Level::new(pose, &text);
        let (landed, carried) = (level.after(100), level.after(300));
        for (from, to) in landed.into_iter().zip(carried) {
            let is_carried = (to - from).xz().distance([3.0, 1.5].into()) < 0.01;
            assert!(is_carried && is_at_height(to, 1.0), "{pose:?}: from {from} to {to}");
        }
    }
}

#[test]
fn walkers_cross_slivers_of_steep_ground_logs_and_the_joints_of_tiles() {
    let terrain = |row: Vec<f32>| {
        let corners = corners([-3.0, 0.0, -9.0], [9.0, 1.0, 9.0]);
        format!(
            "land = {{ shape = 'terrain', {corners}, heights = [{row:?}, {row:?}], rotation = <turn> }}"
        )
    };
    let bevel = terrain((0..=100).map(|it| if it < 30 { 0.0 } else { 0.2 }).collect());
    let groove = terrain((0..=200).map(|it| if it == 60 { 0.0 } else { 0.5 }).collect());
    let banks = block("near", [-3.0, -1.0, -9.0], [0.0, 0.0, 9.0], "")
        + &block("far", [1.2, -1.0, -9.0], [9.0, 0.0, 9.0], "");
    let logs = (0..4).map(|number| {
        let x = 0.15 + 0.3 * number as f32;
        format!("log{number} = {{ shape = 'capsule', start = <{x}, -0.1, -9>, end = <{x}, -0.1, 9>, radius = <0.15> }}\n")
    });
    let tiles = (0..60).map(|number| {
        let (x, z) = (0.1 + 0.37 * (number % 3) as f32, 0.37 * (number / 3 - 10) as f32);
        block(&format!("tile{number}"), [x, -0.1, z], [x + 0.27, 0.0, z + 0.27], "")
    });
    let (logs, tiles) = (logs.collect::<String>() + &banks, tiles.collect::<String>() + &banks);
    for (what, ground) in [("bevel", bevel), ("groove", groove), ("logs", logs), ("tiles", tiles)] {
        for (pose, ledges) in poses().flat_map(|pose| [(pose, "stop"), (pose, "fall")]) {
            let text = walkers(8, [-1.5, 0.8, 0.0], 1.0, &going(1.0, 0.3, ledges)) + &ground;
            let ends = Level::new(pose, &text).always(250, what, |it| it.y > 0.26);
            assert!(ends.iter().all(|it| it.x > 3.0), "{what}, {ledges}, {pose:?}: {ends:?}");
        }
    }
}

#[test]
fn walkers_with_a_low_step_go_up_and_down_a_ramp_of_planks() {
    let ramp = (-30..30).map(|number| {
        let z = 0.25 * number as f32;
        let corners = corners([-9.0, -0.05, z], [9.0, 0.0, z + 0.15]);
        format!("plank{number} = {{ shape = 'box', {corners}, rotation = <turn 30 0> }}\n")
    });
    let ramp: String = ramp.collect();
    for (pose, way) in poses().flat_map(|pose| [(pose, 1.0), (pose, -1.0)]) {
        let keys = going(0.2, way, "stop") + "\nwalk.step_height = <0.1>";
        let mut level = Level::new(pose, &(walkers(6, [0.0, 1.0, 0.0], 0.5, &keys) + &ramp));
        for end in level.after(200) {
            let is_on_it = (end.y - RADIUS + end.z / 3.0_f32.sqrt()).abs() < 0.03;
            assert!(is_on_it && end.z * way > 3.0, "{way}, {pose:?}: {end}");
        }
    }
}

#[test]
fn a_wall_scrapes_walkers_off_the_platform_that_passes_through_it() {
    for ((pose, dt, rate), wall) in paces().flat_map(|pace| walls().map(|wall| (pace, wall))) {
        for seconds in [4.0, 0.25] {
            let text = dt.to_owned()
                + &walkers(4, [0.0, RADIUS, 0.0], 0.8, &format!("{RESTING}\nsolid = true"))
                + &wall
                + &block("roof", [-9.0, 2.0, -9.0], [9.0, 2.1, 9.0], "")
                + &block(
                    "platform",
                    [-1.5, -0.3, -2.0],
                    [2.0, 0.0, 2.0],
                    &moving([8.0, 0.0, 0.0], seconds),
                );
            let ends = with_meshes(pose, &text)
                .always(6 * rate, &wall, |it| (it.x < 3.75 || it.y < -25.0) && it.y < 0.31);
            assert!(ends.iter().all(|it| it.y < -1.0), "{wall}, {pose:?}: {ends:?}");
        }
    }
}

#[test]
fn a_walker_that_is_crushed_against_a_wall_stays_on_the_floor_and_overlaps_the_block() {
    for ((pose, dt, rate), wall) in paces().flat_map(|pace| walls().map(|wall| (pace, wall))) {
        for (seconds, height) in [(4, 5.0), (4, 0.7), (1, 5.0)] {
            let push = moving([7.0, 0.0, 0.0], seconds as f32);
            let text = dt.to_owned()
                + &walkers(1, [2.0, RADIUS, 0.0], 0.1, RESTING)
                + &floors()[pose.seed as usize]
                + &wall
                + &block("block", [-9.0, 0.0, -4.0], [0.0, height, 4.0], &push);
            let mut level = with_meshes(pose, &text);
            let end = level
                .always(seconds * rate - 1, &wall, |it| it.x < 3.72 && is_at_height(it, 0.0))[0];
            assert!(end.distance(Vec3::new(3.7, RADIUS, 0.0)) < 0.25, "{wall}, {pose:?}: {end}");
            // Once the block has stopped, the walker leaves it by its side or its top, whichever is nearer.
            let end = level.always(4, &wall, |it| it.x < 3.75)[0];
            let is_out = if height < 4.0 {
                is_at_height(end, height)
            } else {
                (end.z.abs() - 4.3).abs() < 0.1
            };
            assert!(is_out, "{wall}, {height}, {pose:?}: {end}");
        }
    }
}

#[test]
#[ignore = "slow, so CI runs it"]
fn nothing_that_sinks_through_a_floor_takes_a_walker_along() {
    for ((pose, dt, rate), floor) in paces().flat_map(|pace| floors().map(|floor| (pace, floor))) {
        for (seconds, thickness) in [(3.0, 1.0), (0.5, 1.0), (3.0, 0.0), (0.02, 3.0)] {
            let level = |start: f32| {
                let sink = moving([0.3, -9.0, 0.0], seconds);
                let text = dt.to_owned()
                    + &walkers(3, [0.0, start + RADIUS, 0.0], 1.0, RESTING)
                    + &floor
                    + &block("block", [-3.0, 2.0, -3.0], [3.0, 2.0 + thickness, 3.0], &sink);
                with_meshes(pose, &text)
            };
            level(0.0).always(4 * rate, &floor, |it| is_at_height(it, 0.0));
            let ends = level(2.0 + thickness).always(4 * rate, &floor, |it| it.y > RADIUS - 2e-3);
            assert!(ends.iter().all(|&it| is_at_height(it, 0.0)), "{floor}, {pose:?}: {ends:?}");
        }
    }
}

#[test]
#[ignore = "slow, so CI runs it"]
fn a_lift_picks_walkers_up_at_any_speed_and_takes_none_through_a_ceiling() {
    let ceilings = [
        block("ceiling", [-9.0, 4.0, -9.0], [9.0, 4.5, 9.0], ""),
        "ceiling = { shape = 'mesh', file = 'sheet.obj', position = <0, 4, 0> }\n".into(),
        "ceiling = { shape = 'plane', point = <0, 4, 0>, normal = [0, -1, 0] }\n".into(),
    ];
    for (pose, dt, rate) in paces() {
        // The lift stops under the ceiling, just short of it, in it, or beyond it.
        for (stop, seconds) in [(3.0, 0.25), (3.8, 2.0), (4.2, 2.0), (4.2, 0.25), (9.0, 2.0)] {
            for (ceiling, is_over_void) in ceilings.iter().flat_map(|it| [(it, false), (it, true)])
            {
                let floor = if is_over_void { "" } else { &floors()[pose.seed as usize] };
                let top = if is_over_void { 0.0 } else { -1.0 };
                let rise = moving([0.0, stop - top, 0.0], seconds);
                let text = dt.to_owned()
                    + &walkers(3, [0.0, RADIUS, 0.0], 1.0, RESTING)
                    + floor
                    + ceiling
                    + &block("lift", [-2.0, top - 2.0, -2.0], [2.0, top, 2.0], &rise);
                let what = format!("{ceiling}{floor} up to {stop} in {seconds}");
                let ends = with_meshes(pose, &text).always(3 * rate, &what, |it| it.y < 3.72);
                assert!(
                    stop > 3.0 || ends.iter().all(|&it| is_at_height(it, 3.0)),
                    "{what}: {ends:?}"
                );
            }
        }
    }
}

#[test]
fn a_door_that_closes_on_a_crowd_puts_nobody_through_its_frame_or_on_its_top() {
    for (pose, dt, rate) in paces() {
        let keys = going(1.0, 0.0, "stop") + "\nsolid = true";
        let text = dt.to_owned()
            + &walkers(12, [2.5, RADIUS, 0.0], 1.2, &keys)
            + &floors()[pose.seed as usize]
            + &walls()[pose.seed as usize]
            + &block("door", [-6.0, 0.0, -0.5], [0.0, 2.0, 0.5], &moving([4.02, 0.0, 0.0], 2.0));
        let is_held = |it: Vec3| it.x < 3.75 && is_at_height(it, 0.0);
        let ends = with_meshes(pose, &text).always(3 * rate, "a door", is_held);
        assert!(ends.iter().all(|it| it.z.abs() > 0.75), "{dt}{pose:?}: {ends:?}");
    }
}

#[test]
fn a_fast_obstacle_pushes_walkers_ahead_of_it() {
    for (pose, dt, rate) in paces() {
        let text = dt.to_owned()
            + &walkers(3, [2.0, RADIUS, 0.0], 1.0, RESTING)
            + &floors()[pose.seed as usize]
            + &block("blade", [-0.1, 0.0, -4.0], [0.0, 2.0, 4.0], &moving([20.0, 0.0, 0.0], 0.5));
        let ends = with_meshes(pose, &text).always(rate, "a blade", |it| is_at_height(it, 0.0));
        assert!(ends.iter().all(|it| (it.x - 20.3).abs() < 0.05), "{dt}{pose:?}: {ends:?}");
    }
}

#[test]
fn a_walker_leaves_a_building_that_appears_around_it_by_the_shortest_way() {
    let fence = "fence = { shape = 'polyline', points = [<-0.25, 0, -9>, <-0.25, 0, 9>] }\n";
    let cases = [
        ([0.1, 0.5], 4.0, "", [-0.3, 0.0, 0.5]),
        ([2.0, 1.0], 4.0, "", [2.0, 0.0, 2.3]),
        ([2.0, 0.0], 1.0, "", [2.0, 1.0, 0.0]),
        ([0.1, -0.5], 4.0, fence, [0.1, 0.0, -2.3]),
    ];
    for (pose, ([x, z], height, more, foot)) in poses().flat_map(|it| cases.map(|case| (it, case)))
    {
        let text = walkers(1, [x, RADIUS, z], 0.0, RESTING)
            + &floors()[pose.seed as usize]
            + more
            + &block("house", [0.0, -0.1, -2.0], [4.0, height, 2.0], ", solid = false");
        let mut level = with_meshes(pose, &text);
        level.after(5);
        level.simulation.set("obstacles.house.solid=true").unwrap();
        let (end, expected) = (level.after(2)[0], Vec3::from(foot) + Vec3::Y * RADIUS);
        assert!(end.distance(expected) < 0.3, "{pose:?}: {end} is not at {expected}");
    }
}

#[test]
fn walkers_that_start_deep_in_the_ground_come_up_beside_a_house_that_stands_on_it() {
    for pose in poses() {
        let text = walkers(20, [0.0, -3.0, 0.0], 3.0, RESTING)
            + &floors()[pose.seed as usize]
            + &block("house", [-1.0, 0.0, -1.0], [1.0, 4.0, 1.0], "");
        let is_beside = |it: Vec3| is_at_height(it, 0.0) && it.xz().abs().max_element() > 1.0;
        let mut level = with_meshes(pose, &text);
        level.after(1);
        level.always(3, "the ground", is_beside);
    }
}

#[test]
fn a_walker_that_lies_in_a_gully_or_a_pit_has_no_speed() {
    let shapes = [
        "[[1, 0, 1], [1, 0, 1]]",
        "[[1, 0, 0.7], [1, 0, 0.7]]",
        "[[1, 1, 1], [1, 0, 1], [1, 1, 1]]",
    ];
    for (pose, heights) in poses().flat_map(|pose| shapes.map(|it| (pose, it))) {
        for (depth, slope) in [(8.0, 45), (20.0, 45), (3.0, 15)] {
            let land = corners([-5.0, 0.0, -5.0], [5.0, depth, 5.0]);
            let text = walkers(1, [1.0, depth, 0.0], 0.1, &format!("walk.max_slope = {slope}"))
                + &format!(
                    "land = {{ shape = 'terrain', {land}, heights = {heights}, rotation = <turn> }}"
                );
            let mut level = Level::new(pose, &text);
            let rest = level.after(600)[0];
            for _ in 0..5 {
                let speed = run(&mut level.simulation, 1).boids()[0].velocity.length() / pose.scale;
                assert!(speed < 0.01, "{heights}, {depth}, {pose:?}: {speed} at {rest}");
            }
            assert!(rest.x.abs() < RADIUS && level.after(50)[0].distance(rest) < 0.01, "{rest}");
        }
    }
}

#[test]
fn a_walker_in_a_formation_sees_a_wall_that_stands_on_a_rise() {
    for pose in poses() {
        let land = corners([-12.0, -1.5, -12.0], [12.0, 1.5, 12.0]);
        let keys = "walk = {}\nmotion.cruise_speed = <2>\nformation.target = <0, 3, -7>";
        let text = walkers(1, [0.0, 3.0, 2.0], 0.3, keys)
            + &format!(
                "land = {{ shape = 'terrain', {land}, heights = [[0, 0], [0.6, 0.6], [0, 0]], rotation = <turn> }}\n"
            )
            + "wall = { shape = 'polyline', points = [<-3, -3, 0>, <3, -3, 0>], height = <8> }";
        let end = Level::new(pose, &text).after(900)[0];
        assert!(end.z < -5.5, "{pose:?}: {end}");
    }
}
