//! What changes a run without being a mistake is pointed out.

use crate::support::*;

const WRAPPED: &str = "world.space = 'xy'
    world.bounds = { kind = 'wrap', min = [0, 0], max = [20, 20] }
    flocks.a.spawn.count = 1";

#[test]
fn a_place_outside_a_wrapped_world_is_said_to_lie_at_its_image() {
    let cases = [
        ("flocks.a.seek.target = [1e6, 10]", "flocks.a.seek.target"),
        ("flocks.a.flee = [{ target = ['a', [-20, 30]] }]", "flocks.a.flee.0.target.1"),
        ("flocks.a.arrive.target = { position = [40, 10] }", "flocks.a.arrive.target.position"),
        ("flocks.a.stay_within = { center = [0, -10], radius = 3 }", "flocks.a.stay_within.center"),
        ("flocks.b.spawn = { count = 1, min = [39, 9], max = [41, 11] }", "flocks.b.spawn"),
        ("targets.t.position = [0, 50]", "targets.t.position"),
        (
            "targets.t.keyframes = [{ at = 0, position = [0, 30] }]",
            "targets.t.keyframes.0.position",
        ),
        ("paths.p.points = [[1, 1], [40, 10], [50, 10]]", "paths.p.points.1"),
        (
            "events = { at = 1, despawn = { center = [0, 30], radius = 1 } }",
            "events.despawn.center",
        ),
        (
            "events = { every = 1, spawn = { flock = 'a', count = 1, center = [0, 30] } }",
            "events.spawn",
        ),
        ("events = { at = 1, set.flocks.a.seek.target = [0, 30] }", "flocks.a.seek.target"),
        (
            "targets.t.position = [0, 1]\nevents = { over = 1, ramp.targets.t.position = [0, 30] }",
            "targets.t.position",
        ),
        (
            "targets.t.position = [0, 15]\nevents = { at = 1, set.world.bounds = { min = [0, 7], max = [5, 12] } }",
            "targets.t.position",
        ),
    ];
    for (keys, key) in cases {
        let scenario = Scenario::parse("", &format!("{WRAPPED}\n{keys}")).unwrap();
        let notes = flockwork_scenario::check(&scenario, &Behaviors::default()).unwrap().notes;
        let is_right = |note: &str| {
            note.starts_with(&format!("`{key}` at")) && note.contains("counts as lying at (0, 10)")
        };
        assert!(matches!(&notes[..], [note] if is_right(note)), "{keys}: {notes:?}");
        assert_eq!(Simulation::new(&scenario).unwrap().notes(), notes);
    }
}

#[test]
fn a_place_that_does_not_wrap_gets_no_note() {
    let far = "flocks.a.seek.target = [1e6, 10]";
    for text in [
        format!("{WRAPPED}\nflocks.a.seek.target = [[20, 0], [5, 5, 99]]"),
        format!("{}\n{far}", WRAPPED.replace("wrap", "bounce")),
    ] {
        assert_eq!(start(&text).notes(), [""; 0]);
    }
    for scenario in BuiltIn::ALL {
        let contents = flockwork_scenario::check(
            &flockwork_scenario::built_in(scenario.name()).unwrap(),
            &Behaviors::default(),
        );
        assert!(contents.unwrap().notes.iter().all(|note| !note.contains("wrapped")));
    }
}

#[test]
fn every_ignored_column_is_named_as_the_file_spells_it() {
    let cases = [
        (
            "x,y,z,u,v,w\n0,0,0,1,2,3",
            "the columns `u`, `v`, `w` are ignored; the boids start at rest",
        ),
        ("x;y;z;Vel_X_ms\n0;0;0;1", "the column `Vel_X_ms` is ignored; the boids start at rest"),
        ("# Mass [g] x y z\n1 0 0 0", "the column `Mass [g]` is ignored"),
        (",x,y,z\n0,0,0,0", "the column number 1 (without a name) is ignored"),
    ];
    let spawns = [
        "flocks.a.spawn.file = 's.csv'\nflocks.b.spawn.file = 's.csv'",
        "flocks.a = {}\nevents = { at = 1, every = 1, spawn = { flock = 'a', file = 's.csv' } }",
    ];
    for (file, part) in cases {
        for spawn in spawns {
            let notes = start_with(spawn, &[("s.csv", file.as_bytes())]).unwrap().notes();
            assert!(
                matches!(&notes[..], [note] if note.contains(&format!("s.csv: {part}"))),
                "{notes:?}"
            );
        }
    }
}

#[test]
fn a_name_that_is_not_utf_8_is_pointed_out() {
    let notes = start_with(b"# Caf\xe9\nflocks.'m\xf6wen'.spawn.count = 1", &[]).unwrap().notes();
    assert!(matches!(&notes[..], [note] if note.contains("UTF-8")), "{notes:?}");
}

#[test]
fn a_link_that_ends_in_a_wall_is_named() {
    let notes = |x: f32, rest: &str| {
        start(&format!(
            "world.space = 'xy'
            flocks.a = {{ spawn = {{ count = 1, radius = 0.1 }}, navigate.target = [9, 0] }}
            obstacles.wall = {{ shape = 'box', min = [4, -9], max = [6, 9] }}
            [links.ladder]\nfrom = [{x}, 0]\nto = [6.3, 0]\n{rest}"
        ))
        .notes()
    };
    assert!(notes(3.7, "").is_empty() && notes(4.0, "").is_empty());
    // A giant can reach the end from outside the wall.
    let giants = "[flocks.giants]\nradius = 2\nspawn = { count = 1, radius = 0.1 }";
    assert!(notes(5.0, giants).is_empty());
    for rest in ["", &format!("closed_to = ['giants']\n{giants}")] {
        assert!(matches!(&notes(5.0, rest)[..], [note] if note.contains("links.ladder.from")));
    }
}
