//! `pedestrian` against measured crowds, and the tests of the RiMEA guideline.

use crate::support::*;

const PERSON: &str = "radius = 0.14\nmotion.cruise_speed = 1.34\npedestrian = {}";

fn measure(simulation: &Simulation, name: &str) -> f64 {
    simulation.sample().measure(&simulation.metric(name).unwrap()).unwrap()
}

/// Runs until `is_done`, which is asked every five ticks, and returns the time.
fn until(simulation: &mut Simulation, most: f64, is_done: impl Fn(&Simulation) -> bool) -> f64 {
    while !is_done(simulation) {
        assert!(run(simulation, 5).time() < most, "not done after {most} s");
    }
    simulation.sample().time()
}

/// The people per second from the first to the last of the `bottleneck` scenario.
fn flow(settings: &[&str]) -> f64 {
    let mut simulation = built_in("bottleneck", &[settings, &["expect=[]"]].concat());
    let [first, last] = [1.0, 75.0]
        .map(|count| until(&mut simulation, 120.0, |it| measure(it, "crossed:gate") >= count));
    74.0 / (last - first)
}

#[test]
fn the_speed_in_a_corridor_falls_with_the_density_as_measured() {
    for (density, measured) in
        [(0.49, 1.33), (1.14, 1.19), (1.68, 0.95), (2.06, 0.64), (3.06, 0.30)]
    {
        let count = format!("flocks.people.spawn.count={:.0}", density * 36.0);
        let mut simulation = built_in("corridor", &[&count, "expect=[]"]);
        run(&mut simulation, 1000);
        let speeds = (0..40).map(|_| run(&mut simulation, 50).measure(&Metric::MeanSpeed).unwrap());
        let speed = speeds.sum::<f64>() / 40.0;
        println!("{density} per square meter: {speed:.2} m/s");
        assert!((speed - measured).abs() < 0.2, "{density}: {speed}");
    }
}

#[test]
#[ignore = "slow, so CI runs it"]
fn a_gate_of_half_a_meter_has_the_measured_flow_on_ten_seeds() {
    let flows = Vec::from_iter((0..10).map(|seed| flow(&[&format!("world.seed={seed}")])));
    println!("{flows:.2?}");
    assert!(flows.iter().all(|flow| (flow / 1.15 - 1.0).abs() < 0.2), "{flows:?}");
}

#[test]
fn the_flow_grows_about_linearly_with_the_width() {
    for width in [1.0, 1.5, 2.0] {
        let half = width / 2.0;
        let flow = flow(&[
            &format!("obstacles.north.min=[0, {half}]"),
            &format!("obstacles.south.max=[1, -{half}]"),
            "paths.gate.points=[[0.5, -2], [0.5, 2]]",
        ]);
        println!("{width} m: {flow:.2} a second");
        assert!((flow / width / 2.3 - 1.0).abs() < 0.25, "{width}: {flow}");
    }
}

#[test]
fn rimea_1_a_person_keeps_its_speed_along_a_corridor() {
    let mut simulation = start(&format!(
        "world.space = 'xy'\nobstacles.a = {{ shape = 'polyline', points = [[45, 1], [-1, 1], [-1, -1], [45, -1]] }}
         [flocks.a]\nspawn = {{ count = 1, radius = 0, velocity = [0, 0] }}\nnavigate.target = [44, 0]\n{}",
        PERSON.replace("1.34", "1.33")
    ));
    let time = until(&mut simulation, 34.0, |it| it.sample().boids()[0].position.x >= 40.0);
    println!("{time:.1} s");
    assert!(time > 26.0);
}

#[test]
fn rimea_6_twenty_people_round_a_corner_in_either_plane_and_pass_no_wall() {
    for space in ["xy", "xz"] {
        let mut simulation = start(&format!(
            "world.space = '{space}'\npaths.end.points = [[9, 12], [13, 12]]
             obstacles.a = {{ shape = 'polyline', points = [[10, 12], [10, 2], [0, 2], [0, 0], [12, 0], [12, 12]] }}
             [flocks.a]\nspawn = {{ count = 20, min = [0.2, 0.2], max = [6, 1.8] }}\nnavigate.target = [11, 20]\n{PERSON}"
        ));
        let time = until(&mut simulation, 40.0, |simulation| {
            for boid in simulation.sample().boids() {
                let (x, y) = (boid.position.x, boid.position.y + boid.position.z);
                assert!(
                    y > 12.0 || x > 0.0 && y > 0.0 && x < 12.0 && (x > 10.0 || y < 2.0),
                    "{boid:?}"
                );
            }
            measure(simulation, "crossed:end") == 20.0
        });
        println!("{time:.1} s");
    }
}

#[test]
#[ignore = "slow, so CI runs it"]
fn rimea_9_a_hall_takes_about_twice_as_long_to_empty_with_half_of_its_doors() {
    let [four, two] = [false, true].map(|closed| {
        let doors = format!("obstacles.north_doors.solid={closed}");
        until(&mut built_in("evacuation", &[&doors, "expect=[]"]), 400.0, |it| {
            measure(it, "density:hall") == 0.0
        })
    });
    println!("{four:.0} s and {two:.0} s");
    assert!((1.8..2.2).contains(&(two / four)), "{four} {two}");
}

#[test]
fn two_crowds_get_through_one_narrow_door_both_ways_and_come_to_rest() {
    for seed in 0..3 {
        let flock = |side: i32| {
            format!(
                "[flocks.'{side}']\nspawn = {{ count = 15, center = [{}, 0], radius = 2 }}\nnavigate.target = [{}, 0]\n{PERSON}\n",
                3 * side,
                -8 * side
            )
        };
        let mut simulation = start(&format!(
            "world = {{ space = 'xy', seed = {seed} }}
             obstacles.a = {{ shape = 'box', min = [0, 0.3], max = [0.3, 50] }}
             obstacles.b = {{ shape = 'box', min = [0, -50], max = [0.3, -0.3] }}\n{}{}",
            flock(1),
            flock(-1)
        ));
        let time = until(&mut simulation, 150.0, |it| measure(it, "arrived") == 1.0);
        let speed = run(&mut simulation, 500).measure(&Metric::MeanSpeed).unwrap();
        println!("{time:.0} s, then {speed}");
        assert!(speed < 0.02, "{speed}");
    }
}

#[test]
fn an_idle_person_in_a_door_makes_way_and_one_that_stands_does_not() {
    for (speed, moves) in [(1.34, true), (0.0, false)] {
        let mut simulation = start(&format!(
            "world.space = 'xy'\npaths.door.points = [[1, -5], [1, 5]]
             obstacles.a = {{ shape = 'polyline', points = [[0, 0.3], [0, 50]] }}
             obstacles.b = {{ shape = 'polyline', points = [[0, -0.3], [0, -50]] }}
             [flocks.idle]\nspawn = {{ count = 1, radius = 0, velocity = [0, 0] }}\narrive.target = [0, 0]\n{}
             [flocks.walker]\nspawn = {{ count = 1, center = [-3, 0], radius = 0 }}\nnavigate.target = [6, 0]\n{PERSON}",
            PERSON.replace("1.34", &format!("{speed:?}"))
        ));
        let sample = run(&mut simulation, 1500);
        assert_eq!(sample.boids()[1].position.x > 5.0, moves, "{:?}", sample.boids());
        assert!(
            sample.boids()[0].position.length() < if moves { 0.1 } else { 1e-9 },
            "{:?}",
            sample.boids()
        );
    }
}

#[test]
fn people_do_not_heed_each_other_through_a_wall() {
    let flock = |side: f32| {
        format!(
            "[flocks.'{side}']\nspawn = {{ count = 1, center = [{}, {}], radius = 0 }}\ntravel.direction = [{}, 0]\n{PERSON}\n",
            3.0 * side,
            0.15 * side,
            -side
        )
    };
    let wall =
        "world.space = 'xy'\nobstacles.a = { shape = 'polyline', points = [[-20, 0], [20, 0]] }\n";
    let [alone, beside] = [String::new(), flock(1.0)].map(|other| {
        run(&mut start(&format!("{wall}{}{other}", flock(-1.0))), 300).boids()[0].position
    });
    assert_eq!(alone, beside);
}

#[test]
fn people_with_goals_of_their_own_all_arrive_among_scattered_walls() {
    for seed in 0..12 {
        let mut random = flockwork::Random::keyed([seed]);
        let mut within = |low: f32, high: f32| low + (high - low) * random.unit();
        let mut text = "world = { space = 'xy', dt = 0.05 }
            [flocks.a]\nspawn = { file = 'a.csv', read = ['goal', 'radius', 'cruise_speed'] }
            navigate.target = 'goal'\npedestrian = {}\n[obstacles]\n"
            .to_owned();
        for wall in 0..10 {
            let (x, y) = (within(2.0, 14.0), within(2.0, 14.0));
            let points = [[x, y], [x + within(-4.0, 4.0), y + within(-2.0, 2.0)]];
            text += &format!("w{wall} = {{ shape = 'polyline', points = {points:?} }}\n");
        }
        let mut file = "x,y,goal_x,goal_y,radius,cruise_speed\n".to_owned();
        for y in (0..20).map(|row| 0.7 * row as f32) {
            let (x, goal_x) = (within(-5.0, -3.0), within(20.0, 22.0));
            let (radius, speed) = (within(0.18, 0.28), within(0.8, 1.7));
            file += &format!("{x},{y},{goal_x},{},{radius},{speed}\n", 21.0 - 1.3 * y);
        }
        let mut simulation = start_with(text, &[("a.csv", file.as_bytes())]).unwrap();
        until(&mut simulation, 120.0, |it| measure(it, "arrived") == 1.0);
    }
}
