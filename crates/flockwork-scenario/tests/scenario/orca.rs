//! `orca` in the cases that its users meet. `.ci/rvo2.py` compares single ticks with the RVO2 library.

use crate::support::*;

const AT_ONCE: &str =
    "motion = { cruise_speed = 1, max_speed = 2, response_time = 0, max_acceleration = inf }";

/// Runs until all have arrived, and returns the ticks and the closest approach.
fn finish(simulation: &mut Simulation, most: u64) -> (u64, f64) {
    let mut closest = f64::INFINITY;
    loop {
        let sample = run(simulation, 1);
        closest = closest.min(sample.measure(&Metric::ClosestApproach).unwrap());
        if sample.measure(&Metric::Arrived) == Some(1.0) {
            return (sample.tick(), closest);
        }
        assert!(sample.tick() < most, "{:?} have arrived", sample.measure(&Metric::Arrived));
    }
}

#[test]
fn a_head_on_pair_matches_the_case_on_paper() {
    // They are 8 apart, touch at 2 and close at 0.7. The tip of the cone lies at 6 / 10, so 0.1 has to go.
    for (keys, speeds) in [("", [0.3, -0.3]), ("right_of_way = 0, ", [0.2501, -0.3499])] {
        let flock = |name: &str, side: f32, keys: &str| {
            format!(
            "[flocks.{name}]\nspawn = {{ count = 1, center = [{}, 0], radius = 0, velocity = [{}, 0] }}\nradius = 1
             {}\ntravel.direction = [{side}, 0]\norca = {{ {keys}horizon = 10, nudge = 0 }}\n",
            -4.0 * side, 0.35 * side, AT_ONCE.replace("= 1,", "= 0.35,")
        )
        };
        let text = format!("world.space = 'xy'\n{}{}", flock("a", 1.0, keys), flock("b", -1.0, ""));
        for (boid, speed) in run(&mut start(&text), 1).boids().iter().zip(speeds) {
            assert!(boid.velocity.distance(Vec3::X * speed) < 2e-4, "{keys} {boid:?}");
        }
    }
}

#[test]
fn circles_of_any_number_end_no_later_and_with_no_deeper_overlap_than_in_rvo2() {
    for count in [2, 3, 4, 8, 30, 250] {
        let mut simulation =
            built_in("circle", &[&format!("flocks.agents.spawn.count={count}"), "expect=[]"]);
        let (ticks, closest) = finish(&mut simulation, 3458);
        println!("{count}: {ticks} ticks, closest {closest:.3}");
        assert!(closest > 0.834, "{count}: {closest}");
    }
}

#[test]
fn the_defaults_get_a_crowd_across_at_any_scale_and_in_either_plane() {
    for (space, scale) in [("xy", 1.0), ("xz", 1.0), ("xy", 0.01), ("xy", 100.0)] {
        let mut simulation = start(&format!(
            "world.space = '{space}'\n[flocks.a]\nperception.range = {}
             spawn = {{ count = 40, shape = 'ring', radius = {}, goal = 'opposite', velocity = [0, 0] }}
             navigate.target = 'goal'\norca = {{}}",
            5.0 * scale, 12.0 * scale
        ));
        let (ticks, closest) = finish(&mut simulation, 3000);
        println!("{space} {scale}: {ticks} ticks, closest {closest:.3}");
        assert!(closest > 0.8, "{closest}");
    }
}

#[test]
fn boids_that_have_arrived_make_way_and_go_back() {
    let places = (0..25).map(|it| [(it / 5) as f32 * 0.6, (it % 5) as f32 * 0.6 - 1.2]);
    let rows: String = places.map(|[x, y]| format!("{x},{y},{x},{y}\n")).collect();
    let text = format!(
        "world.space = 'xy'\nobstacles.a = {{ shape = 'polyline', points = [[9, 1.6], [-9, 1.6], [-9, -1.6], [9, -1.6]] }}
         [flocks.a]\nspawn = {{ file = 'a.csv', read = 'goal' }}\n{AT_ONCE}\nnavigate.target = 'goal'\norca = {{}}"
    );
    let file = format!("x,y,goal_x,goal_y\n{rows}-5,0,8,0\n");
    let mut simulation = start_with(text, &[("a.csv", file.as_bytes())]).unwrap();
    let before = simulation.sample();
    let (ticks, closest) = finish(&mut simulation, 1500);
    println!("{ticks} ticks, closest {closest:.3}");
    assert!(closest > 0.9);
    for (before, after) in before.boids()[..25].iter().zip(run(&mut simulation, 1000).boids()) {
        assert!(before.position.distance(after.position) < 0.1, "{before:?} {after:?}");
    }
}

#[test]
fn the_boid_with_the_right_of_way_in_a_file_strays_less() {
    let text = format!(
        "world.space = 'xy'\n[flocks.a]\nspawn = {{ file = 'a.csv', read = ['goal', 'right_of_way'] }}
         {AT_ONCE}\nnavigate.target = 'goal'\norca = {{}}"
    );
    let file = "x,y,goal_x,goal_y,right_of_way\n-4,0,4,0,9\n4,0,-4,0,1\n";
    let mut simulation = start_with(&text, &[("a.csv", file.as_bytes())]).unwrap();
    let mut strays = [0.0_f32; 2];
    for _ in 0..500 {
        let sample = run(&mut simulation, 1);
        strays = [0, 1].map(|it| strays[it].max(sample.boids()[it].position.y.abs()));
    }
    assert!(strays[0] < 0.3 * strays[1] && strays[1] > 0.35, "{strays:?}");
    let bad = file.replace(",9", ",-9");
    assert_refused(start_with(&text, &[("a.csv", bad.as_bytes())]), &["right_of_way"]);
}

#[test]
fn no_obstacle_is_touched_whatever_its_shape_also_if_it_moves_or_lies_across_the_seam() {
    for (obstacle, rule) in [
        ("shape = 'sphere', radius = 1, center = [4, 0.1]", "travel.direction = [1, 0]"),
        (
            "shape = 'capsule', radius = 0.5, start = [4, -1], end = [6, 2]",
            "travel.direction = [1, 0]",
        ),
        ("shape = 'box', min = [4, -0.1], max = [6, 2]", "travel.direction = [1, 0]"),
        ("shape = 'plane', point = [4, 0], normal = [-1, 0]", "travel.direction = [1, 0]"),
        (
            "shape = 'box', position = [5, 0.5], min = [-1, -1.5], max = [1, 1.5], rotation = [0, 180, 0]",
            "travel.direction = [1, 0]",
        ),
        (
            "shape = 'box', position = [5, 0.5], min = [-1, -1.5], max = [1, 1.5], rotation = [180, 0, 0]",
            "travel.direction = [1, 0]",
        ),
        ("shape = 'box', min = [-5, -3], max = [-4, 3]", "travel.direction = [1, 0]"),
        ("shape = 'box', min = [-4.9, -3], max = [-4, 3]", "travel.direction = [1, 0]"),
        (
            "shape = 'sphere', radius = 1, keyframes = [{ at = 0, position = [7, 0.2] }, { at = 4, position = [-3, 0.2] }]",
            "arrive.target = [0, 0]",
        ),
    ] {
        let [without, with] = [false, true].map(|enabled| {
            let mut simulation = start(&format!(
                "world = {{ space = 'xy', bounds = {{ kind = 'wrap', min = [-5, -9], max = [9, 9] }} }}
                 obstacles.a = {{ {obstacle} }}\n[flocks.a]\nspawn = {{ count = 1, center = [0, 0], radius = 0, velocity = [0, 0] }}
                 {AT_ONCE}\n{rule}\norca = {{ enabled = {enabled}, obstacle_horizon = 2 }}"
            ));
            let is_hit = |_: &u32| {
                let (start, end) = (simulation.sample().boids()[0], run(&mut simulation, 1).boids()[0]);
                let world = simulation.app_mut().world_mut();
                let desired = world.query::<&flockwork::DesiredVelocity>().single(world).unwrap().0;
                let step = (end.position - start.position) / 0.02;
                step.length() < 100.0 && step.distance(desired) > 0.05
            };
            (0..600).filter(is_hit).count()
        });
        assert!(without > 0 && with == 0, "{obstacle}: {without} {with}");
    }
}

#[test]
fn constraints_are_refused_in_three_dimensions_and_take_no_weight() {
    for name in ["orca", "pedestrian"] {
        let flock = format!("[flocks.a]\nspawn.count = 1\n{name} = ");
        assert_refused(start_with(flock.clone() + "{}", &[]), &[name, "plane"]);
        assert_refused(
            start_with(format!("world.space = 'xy'\n{flock}{{ weight = 2 }}"), &[]),
            &["weight"],
        );
    }
}

#[test]
fn a_pile_at_one_point_spreads_out_with_the_same_bits_on_any_threads() {
    for name in ["orca", "pedestrian"] {
        let text = format!(
            "world.space = 'xy'\n[flocks.a]\nspawn = [{{ count = 12, radius = 0 }}, {{ count = 1500, center = [99, 0], radius = 30 }}]
             wander = {{}}\n{name} = {{}}"
        );
        let [one, three] = [1, 3].map(|count| {
            let options = Options::default().with_threads(flockwork::Threads::new(count).unwrap());
            run(
                &mut Simulation::new_with(&Scenario::parse("a", &text).unwrap(), &options).unwrap(),
                100,
            )
        });
        assert_eq!(one.boids(), three.boids());
        let pile = &one.boids()[..12];
        assert!(
            pile.iter().all(|a| pile
                .iter()
                .all(|b| a.id == b.id || a.position.distance(b.position) > 0.4)),
            "{name}"
        );
    }
}
