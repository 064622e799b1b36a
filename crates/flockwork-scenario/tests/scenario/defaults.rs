//! What a scenario gets when it leaves a setting open.

use flockwork::BoidSettings;

use crate::support::*;

fn measure(simulation: &mut Simulation, ticks: u64, metric: &str) -> f64 {
    let metric = simulation.metric(metric).unwrap();
    run(simulation, ticks).measure(&metric).unwrap()
}

/// A world in the plane with one flock, which has these `keys`.
fn flat(keys: &str, rest: &str) -> Simulation {
    start(&format!("world = {{ space = 'xy', seed = 1 }}\nflocks.a = {{ {keys} }}\n{rest}"))
}

fn settings(keys: &str) -> BoidSettings {
    let formulas = "behaviors.own = { velocity = 'self.velocity' }
        behaviors.wish = { mean.to = 'offset', direction = 'to' }";
    flat(&format!("spawn.count = 1, {keys}"), formulas).flocks()[0].settings.clone()
}

#[test]
fn a_published_model_runs_as_it_does_with_inertia_switched_off() {
    for model in ["vicsek.noise = 4", "couzin.noise = 0.3, motion.max_turn_rate = 40"] {
        let hash = |motion: &str| {
            let mut simulation = flat(&format!("spawn.count = 100, {model}{motion}"), "");
            run(&mut simulation, 30);
            simulation.state_hash()
        };
        assert_eq!(hash(""), hash(", motion.response_time = 0, motion.max_acceleration = inf"));
        assert_ne!(hash(""), hash(", motion.response_time = 0.1"));
        assert_ne!(hash(""), hash(", motion.max_acceleration = 1"));
    }
}

#[test]
fn a_formula_that_gives_the_velocity_is_neither_slowed_nor_capped() {
    let speed = |rate: f32, more: &str| {
        let model = format!("behaviors.grow.velocity = 'self.velocity * (1 + {rate} * dt)'");
        let keys = format!("spawn = {{ count = 1, velocity = [5, 0] }}, grow = {{}}{more}");
        measure(&mut flat(&keys, &model), 100, "mean_speed")
    };
    assert!((speed(-1.0, "") - 5.0 * 0.98_f64.powi(100)).abs() < 1e-3);
    assert!((speed(1.0, "") - 5.0 * 1.02_f64.powi(100)).abs() < 1e-2);
    assert!((speed(1.0, ", motion.max_speed = 9") - 9.0).abs() < 1e-4);
}

#[test]
fn a_model_that_is_only_one_of_several_wishes_keeps_the_inertia() {
    assert_eq!(settings("own = {}").response_time(), 0.0);
    for keys in ["own.weight = 0.2", "own.enabled = false", "vicsek.weight = 0.5", "wish = {}"] {
        assert_eq!(settings(keys).response_time(), 0.1, "{keys}");
    }
}

#[test]
fn the_range_follows_the_body_unless_it_is_given_or_a_rule_looks_that_far() {
    for (keys, range) in [
        ("radius = 0.05", 1.0),
        ("radius = 0.05, orca = {}, perception.fov = 200", 1.0),
        ("radius = 0.05, surround.target = [0, 0]", 1.0),
        ("radius = 0.05, perception.range = 3", 3.0),
        ("radius = 0.05, cohesion = {}", 5.0),
        ("radius = 0.05, separation = [{ enabled = false }]", 5.0),
        ("radius = 0.05, wish = {}", 5.0),
        ("radius = 0.4", 5.0),
        ("radius = 8, cohesion = {}", 40.0),
    ] {
        assert_eq!(settings(keys).perception().range, range, "{keys}");
    }
}

#[test]
fn table_top_robots_cross_a_ring_about_as_fast_as_they_can_drive() {
    let keys = "spawn = { count = 12, shape = 'ring', radius = 0.6, goal = 'opposite' }, radius = 0.035, \
        motion.cruise_speed = 0.1, navigate.target = 'goal', orca = {}";
    assert_eq!(measure(&mut flat(keys, ""), 2000, "arrived"), 1.0);
}

#[test]
fn a_pedestrian_is_an_adult_unless_told_otherwise() {
    let person = |keys| Some(settings(keys)).map(|it| (it.radius(), it.cruise_speed())).unwrap();
    assert_eq!(person("pedestrian = {}"), (0.14, 1.34));
    assert_eq!(person("pedestrian = {}, radius = 0.2, motion.cruise_speed = 0.8"), (0.2, 0.8));
    let mut walking = flat("spawn.count = 1, pedestrian = {}, travel.direction = [1, 0]", "");
    assert!((measure(&mut walking, 300, "mean_speed") - 1.34).abs() < 1e-3);
}

#[test]
fn a_pedestrian_climbs_ordinary_and_steep_stairs_but_not_a_bench() {
    for (riser, tread, climbs) in [(0.17, 0.3, true), (0.21, 0.25, true), (0.45, 0.6, false)] {
        let steps = (0..8).map(|step| {
            let (x, y) = (tread * step as f32, riser * (step + 1) as f32);
            format!(
                "obstacles.s{step} = {{ shape = 'box', min = [{x}, 0, -1], max = [7, {y}, 1] }}\n"
            )
        });
        let mut simulation = start(&format!(
            "flocks.a = {{ spawn = {{ count = 1, center = [-2, 0.2, 0], radius = 0.5 }}, walk = {{}}, \
                pedestrian = {{}}, navigate.target = [6, {}, 0] }}
            obstacles.floor = {{ shape = 'box', min = [-4, -1, -2], max = [7, 0, 2] }}\n{}",
            8.0 * riser,
            String::from_iter(steps)
        ));
        assert_eq!(measure(&mut simulation, 600, "arrived") == 1.0, climbs, "{riser}");
    }
}

#[test]
fn a_wide_range_does_not_weaken_cohesion() {
    for keys in [
        "cohesion.range = 100, cohesion.nearest = 7, separation = {}",
        "cohesion.range = 100, separation = {}",
        "perception = { range = 100, nearest = 7 }, cohesion.weight = 0.3, separation.range = 2, \
            motion = { cruise_speed = 5, response_time = 0.1, max_acceleration = 30 }",
    ] {
        let [usual, weak] = ["", ", cohesion.full_at = 50"].map(|more| {
            let flock = format!("spawn = {{ count = 200, radius = 15 }}, {keys}{more}");
            measure(&mut flat(&flock, ""), 1000, "nearest_neighbor_distance")
        });
        assert!(usual < 0.95 * weak, "{keys}: {usual}, {weak}");
    }
}

#[test]
fn a_flock_at_the_start_of_a_round_trip_makes_all_of_it() {
    for (points, radius, join, least, most) in [
        ("[0, 30], [0, 0]", 2, "", 50.0, 50.0),
        ("[0, 30], [0, 1]", 9, "", 50.0, 50.0),
        ("[0, 30], [0, -30]", 2, "", 50.0, 50.0),
        ("[0, 30], [0, 0]", 2, ", join = 'nearest'", 10.0, 45.0),
    ] {
        let mut simulation = flat(
            &format!(
                "spawn = {{ count = 50, radius = {radius} }}, follow_path = {{ path = 'tour'{join} }}"
            ),
            &format!(
                "paths.tour.points = [[0, 0], [30, 0], [30, 30], {points}]
                paths.gate.points = [[20, 15], [40, 15]]"
            ),
        );
        let crossed = measure(&mut simulation, 700, "crossed:gate");
        assert!((least..=most).contains(&crossed), "{points} {join}: {crossed}");
    }
}

#[test]
fn a_formation_rests_behind_a_leader_that_pauses() {
    for [x, y] in [[10.0, 0.0], [-7.3, 11.9]] {
        let mut simulation = flat(
            "spawn = { count = 25, radius = 5 }, radius = 0.35, solid = true, \
                motion = { cruise_speed = 2, max_speed = 4.5 }, formation = { target = 'leader', spacing = 1.5 }",
            &format!(
                "targets.leader.keyframes = [{{ at = 0, position = [0, 0] }}, \
                    {{ at = 10, position = [{x}, {y}] }}, {{ at = 40, position = [{x}, {y}] }}]"
            ),
        );
        run(&mut simulation, 750);
        assert!((0..20).all(|_| measure(&mut simulation, 20, "mean_speed") < 0.02));
    }
}

#[test]
fn a_boid_without_a_goal_stands_but_can_still_flee() {
    for rule in ["arrive", "navigate", "surround"] {
        let keys = format!("spawn.count = 5, {rule}.target = 'goal'");
        assert_eq!(measure(&mut flat(&keys, ""), 200, "mean_speed"), 0.0, "{rule}");
        let fleeing = format!("{keys}, flee.target = [0, 0]");
        assert!(measure(&mut flat(&fleeing, ""), 200, "mean_speed") > 7.0, "{rule}");
    }
    let mut far = flat("spawn.count = 5, arrive.target = { position = [900, 0], radius = 1 }", "");
    assert!(measure(&mut far, 200, "mean_speed") > 4.9);
}

#[test]
fn the_goals_in_a_file_are_read_if_a_rule_steers_by_goals() {
    let arrived = |keys: &str| {
        let text = format!(
            "world.space = 'xy'\nflocks.a = {{ spawn = {{ file = 'a.csv'{keys} }}, arrive.target = 'goal' }}"
        );
        let mut simulation = start_with(text, &[("a.csv", b"x,y,goal_x,goal_y\n0,0,3,4")]).unwrap();
        (measure(&mut simulation, 200, "arrived"), simulation.notes().len())
    };
    assert_eq!((arrived(""), arrived(", read = []")), ((1.0, 0), (0.0, 2)));
}

#[test]
fn a_journey_and_a_formula_get_the_goals_of_a_file_too() {
    for keys in ["journey.go = 'goal'", "homing = {}"] {
        let text = format!(
            "world.space = 'xy'\nflocks.a = {{ spawn.file = 'a.csv', {keys} }}\n{}",
            if keys.contains("homing") {
                "behaviors.homing.velocity = 'self.goal - self.position'"
            } else {
                ""
            }
        );
        let mut simulation = start_with(text, &[("a.csv", b"x,y,goal_x,goal_y\n0,0,3,4")]).unwrap();
        let end = run(&mut simulation, 400).boids()[0].position;
        assert!(end.distance(Vec3::new(3.0, 4.0, 0.0)) < 0.1, "{keys}: {end}");
    }
}

#[test]
fn a_constraint_avoids_a_giant_whose_center_is_far_beyond_its_range() {
    for rule in ["orca", "pedestrian"] {
        let mut simulation = flat(
            &format!(
                "spawn = {{ count = 10, center = [-12, 1], radius = 2 }}, radius = 0.14, \
                motion.cruise_speed = 1.34, travel.direction = [1, 0], {rule} = {{}}"
            ),
            "flocks.bus = { spawn = { count = 1, center = [0, 0], radius = 0.001 }, radius = 6, motion.max_speed = 0 }",
        );
        for _ in 0..100 {
            let sample = run(&mut simulation, 6);
            let people = sample.boids().iter().filter(|boid| boid.flock == 0);
            let nearest = people.map(|boid| boid.position.length()).fold(f32::MAX, f32::min);
            assert!(nearest > 6.1, "{rule}: {nearest}");
        }
    }
}

#[test]
fn fixed_words_read_the_same_in_any_letter_case() {
    let text = "world = { space = '<xy>', index = '<grid>', bounds = { kind = '<wrap>', min = [0, 0], max = [30, 30] } }
        obstacles.post = { shape = '<sphere>', center = [9, 9], radius = 2 }
        [flocks.a]
        spawn = { count = 30, shape = '<ring>', radius = 9, goal = '<opposite>' }
        blend.kind = '<weighted>'
        cohesion = { sees = '<all>', falloff = '<none>' }
        seek.target = '<goal>'
        avoid_geometry.pattern.kind = '<fan>'
        [[events]]
        over = 0.2
        ease = '<smooth>'
        ramp.'flocks.a.blend.drive' = 3
        [[expect]]
        metric = '<count>'
        when = '<always>'
        min = 30";
    let [lower, upper] = [str::to_lowercase, str::to_uppercase].map(|spell| {
        let parts = text.split(['<', '>']).enumerate();
        let words =
            parts.map(|(place, part)| if place % 2 == 1 { spell(part) } else { part.into() });
        let mut simulation = start(&String::from_iter(words));
        run(&mut simulation, 20);
        (simulation.state_hash(), simulation.notes(), simulation.verdicts()[0].passed)
    });
    assert_eq!(lower, upper);
    assert_eq!(upper.2, Some(true));
}

#[test]
fn the_state_hash_covers_the_states_of_formulas_and_an_expectation_waits_for_them() {
    let hash = |rate: u8| {
        let rest = format!(
            "behaviors.age.state.years = {{ start = '0', next = 'self.years + {rate}' }}
            expect = {{ metric = 'state:years', when = 'always', min = 1 }}"
        );
        let mut simulation = flat("spawn.count = 3, age = {}", &rest);
        run(&mut simulation, 3);
        assert_eq!(simulation.verdicts()[0].passed, Some(true));
        assert_eq!(resume(&saved(&simulation)).unwrap().state_hash(), simulation.state_hash());
        simulation.state_hash()
    };
    assert_ne!(hash(1), hash(2));
}

#[test]
fn usd_turns_the_states_that_are_directions_and_leaves_colors_alone() {
    let simulation = &mut start(
        "flocks.a = { spawn = { count = 1, velocity = [0, 5, 0] }, paint = {} }
        [behaviors.paint]
        let.way = 'unit(self.velocity)'
        state.color = { start = 'vec(1, 0.5, 0.25)', next = 'self.color * length(way)' }
        state.trail = { start = 'vec(0, 0, 0)', next = 'way * 7' }",
    );
    let mut settings = RecordSettings::default();
    settings.up_axis = UpAxis::Z;
    let usd = written("a.usda", |file| {
        let mut recorder = Recorder::new(file, &settings)?;
        recorder.record(&run(simulation, 1)).and_then(|()| recorder.finish())
    });
    let usd = String::from_utf8(usd).unwrap();
    let numbers = |name: &str| {
        let samples = usd.split_once(&format!("paint_{name}.timeSamples")).unwrap().1;
        let vector = samples.split(['(', ')']).nth(1).unwrap().split(',');
        Vec::from_iter(vector.map(|number| number.trim().parse::<f32>().unwrap()))
    };
    assert_eq!((numbers("color"), numbers("trail")), (vec![1.0, 0.5, 0.25], vec![0.0, 0.0, 7.0]));
}
