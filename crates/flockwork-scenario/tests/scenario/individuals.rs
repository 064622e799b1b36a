//! Boids with goals, sizes and speeds of their own.

use crate::support::*;

const PEOPLE: &str = "x,y,goal_x,goal_y,radius,cruise_speed\n-9,0,9,1,0.2,1\n-9,3,9,-4,0.6,3\n";

fn people(read: &str, keys: &str, file: &str) -> Result<Simulation, Error> {
    let text = format!(
        "world.space = 'xy'\nobstacles.wall = {{ shape = 'polyline', points = [[0, -5], [0, 5]], solid = false }}
         [flocks.a]\nspawn = {{ file = 'people.csv', read = [{read}] }}\n{keys}"
    );
    start_with(text, &[("people.csv", file.as_bytes())])
}

#[test]
fn a_file_gives_each_boid_its_goal_size_and_speed_only_when_asked() {
    let all = "'goal', 'radius', 'cruise_speed'";
    let sample = run(&mut people(all, "seek.target = 'goal'", PEOPLE).unwrap(), 100);
    for (boid, (way, radius, speed)) in
        sample.boids().iter().zip([((18.0, 1.0), 0.2, 1.0), ((18.0, -7.0), 0.6, 3.0)])
    {
        assert!(
            boid.velocity.distance(Vec3::new(way.0, way.1, 0.0).normalize() * speed) < 1e-3,
            "{boid:?}"
        );
        assert_eq!(boid.radius, radius);
    }
    let mut plain = people("", "travel.direction = [0, 1]", PEOPLE).unwrap();
    let is_plain =
        |boid: &BoidRecord| boid.radius == 0.25 && boid.velocity.distance(Vec3::Y * 5.0) < 1e-3;
    assert!(run(&mut plain, 100).boids().iter().all(is_plain));
}

#[test]
fn a_boid_whose_own_speed_is_zero_does_not_set_out() {
    let keys = "navigate.target = [9, 0]\npedestrian = {}";
    let file = "x,y,vx,vy,cruise_speed\n-9,0,0,0,0\n-9,3,0,0,1\n";
    let sample = run(&mut people("'cruise_speed'", keys, file).unwrap(), 100);
    assert_eq!(sample.boids()[0].position, Vec3::X * -9.0);
    assert!((sample.boids()[1].velocity.length() - 1.0).abs() < 0.01);
}

#[test]
fn a_target_that_is_named_goal_wins() {
    let keys = "arrive.target = 'goal'\n[targets.goal]\nposition = [-20, 0]";
    let sample = run(&mut people("'goal'", keys, PEOPLE).unwrap(), 300);
    assert!(sample.boids().iter().all(|boid| boid.position.distance(Vec3::X * -20.0) < 0.1));
}

#[test]
fn a_missing_column_or_a_bad_cell_is_refused_with_its_line() {
    for (from, to, parts) in [
        ("goal_y", "aim_y", ["line 1", "`goal_y` is missing"]),
        ("cruise_speed", "Radius (m)", ["line 1", "two columns are named `radius`"]),
        ("0.6", "-0.6", ["line 3", "column `radius`"]),
        (",9,1,", ",,1,", ["line 2", "column `goal_x`"]),
        ("9,-4", "9,far", ["line 3", "column `goal_y`"]),
    ] {
        assert_refused(people("'goal', 'radius'", "", &PEOPLE.replace(from, to)), &parts);
    }
    assert_refused(people("'speed'", "", PEOPLE), &["unknown choice"]);
}

#[test]
fn goals_sizes_and_routes_survive_a_checkpoint_to_the_bit() {
    let keys = "solid = true\nvary.cruise_speed = 0.2\nnavigate.target = 'goal'
                [[events]]\nat = 1\nset = { obstacles.wall.solid = true }";
    let mut simulation = people("'goal', 'radius'", keys, PEOPLE).unwrap();
    for _ in 0..8 {
        let mut resumed = resume(&saved(&simulation)).unwrap();
        assert_eq!(run(&mut resumed, 43).boids(), run(&mut simulation, 43).boids());
    }
    assert_eq!(simulation.sample().measure(&Metric::Arrived), Some(1.0));
}

#[test]
fn varied_speeds_and_sizes_are_uniform_independent_and_the_same_in_any_company() {
    let flock = |count: usize, seed: u64| {
        let mut simulation = start(&format!(
            "world.seed = {seed}\n[flocks.a]\nspawn.count = {count}\ntravel.direction = [1, 0, 0]
             motion = {{ cruise_speed = 2, max_speed = 2 }}\nvary = {{ cruise_speed = 0.2, radius = 0.1 }}"
        ));
        let signed = |boid: &BoidRecord| {
            [(boid.velocity.x / 2.0 - 1.0) / 0.2, (boid.radius / 0.25 - 1.0) / 0.1]
        };
        Vec::from_iter(run(&mut simulation, 250).boids().iter().map(signed))
    };
    let draws = flock(4000, 1);
    let mut squares = [0; 16];
    for draw in &draws {
        assert!(draw.iter().all(|it| it.abs() < 1.001), "{draw:?}");
        let [column, row] = draw.map(|it| ((it + 1.0) * 1.999) as usize);
        squares[4 * row + column] += 1;
    }
    // Each expects 250, with a standard deviation of 15.
    assert!(squares.iter().all(|count| (195..305).contains(count)), "{squares:?}");
    assert_eq!(flock(10, 1), draws[..10]);
    assert_ne!(flock(10, 2), draws[..10]);
}

#[test]
fn a_rule_that_steers_by_goals_which_no_boid_has_gets_a_note() {
    for target in ["'goal'", "[[1, 2], { name = 'goal', radius = 3 }]"] {
        let has_note = |read: &str| {
            let notes = people(read, &format!("flee.target = {target}"), PEOPLE).unwrap().notes();
            notes.iter().any(|note| note.contains("flocks.a.flee.target") && note.contains("`read"))
        };
        assert!(has_note("'radius'") && !has_note("'goal'"), "{target}");
    }
}
