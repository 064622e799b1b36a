use std::collections::HashSet;

use flockwork::Geometry;
use flockwork::steering::Ray;

use crate::support::*;

/// An L-shaped face at y = 0, whose notch a fan from its first corner would cover.
const CLEAN: &str = "v 2 0 1\nv 1 0 1\nv 1 0 2\nv 0 0 2\nv 0 0 0\nv 2 0 0\nf 1 2 3 4 5 6\n";

fn load(obj: impl AsRef<[u8]>) -> Result<Simulation, Error> {
    start_with(
        "flocks.a.spawn.count = 0\nobstacles.o = { shape = 'mesh', file = 'm.obj' }",
        &[("m.obj", obj.as_ref())],
    )
}

#[test]
fn files_as_modeling_tools_export_them_give_the_same_surface() {
    for text in [
        CLEAN.to_owned(),
        CLEAN.replace('\n', "\r\n"),
        format!(
            "\u{feff}# Export \\\nmtllib gone.mtl\no L\n{}",
            CLEAN.replace("f ", "g top\nusemtl stone\ns off\nf\t")
        ),
        CLEAN.replace("f 1 2 3 4 5 6", "f -6 -5 -4 -3 -2 -1"),
        CLEAN.replace("f 1 2 3 4 5 6", "vt 0\nvn 0 1 0\nf 1/1/1 2//1 5/1 6 # quad\nf 2 3 \\\n 4 5"),
        format!("{CLEAN}f 1 1 2\nf 4 5 4 5\nl 1 2\n"),
        format!("{CLEAN}f 1 4\nf 2/1\n"),
        CLEAN.replace("f ", "fo "),
        CLEAN.replace("v 2 0 1", "vn -1.#IND00 0 1.#QNAN\nv 2 0 1.#corner"),
        CLEAN.replace("f ", "g top \\\n Roof\nmtllib C:\\maps\\\nf "),
        CLEAN.replace("v 2 0 1", "v 2.0e0 -0.0 1 0.5 0.5 0.5"),
    ] {
        let mut simulation = load(&text).unwrap();
        run(&mut simulation, 1);
        let geometry = simulation.world().resource::<Geometry>();
        let drop = |x, z| {
            geometry
                .cast(&Ray::new(Vec3::new(x, 3.0, z), Vec3::NEG_Y, 9.0))
                .map(|hit| hit.distance())
        };
        assert_eq!(
            [drop(0.3, 1.6), drop(1.6, 0.3), drop(0.4, 0.7), drop(1.2, 1.2)],
            [Some(3.0), Some(3.0), Some(3.0), None],
            "{text}"
        );
    }
}

#[test]
fn a_name_whose_last_byte_is_a_backslash_swallows_no_vertex_and_no_face() {
    // In Shift-JIS, the two bytes 0x95 0x5C are the letter U+8868.
    for (name, ending) in [("usemtl", "\n"), ("g", "\r\n"), ("o", "\n")] {
        let line = [name.as_bytes(), b" \x95\x5c", ending.as_bytes()].concat();
        let lines = CLEAN.split_inclusive('\n').flat_map(|next| [&line[..], next.as_bytes()]);
        let mut simulation = load(Vec::from_iter(lines).concat()).unwrap();
        run(&mut simulation, 1);
        let ray = Ray::new(Vec3::new(1.6, 3.0, 0.3), Vec3::NEG_Y, 9.0);
        let hit = simulation.world().resource::<Geometry>().cast(&ray);
        assert_eq!(hit.map(|hit| hit.distance()), Some(3.0));
    }
}

#[test]
fn a_broken_file_gets_its_name_its_line_and_the_cause() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("v 1 0 1", "v 1 nan 1", &["line 2", "\"nan\""]),
        ("v 1 0 1", "v 1 0,5 1", &["line 2", "decimal point"]),
        ("v 1 0 1", "v 1 0", &["line 2", "three coordinates"]),
        ("v 1 0 1", "V 1 0 1", &["line 2", "not an OBJ statement"]),
        ("5 6", "5 9", &["line 7", "vertex 9, but the file has 6"]),
        ("5 6", "5 0", &["line 7", "count from 1"]),
        ("5 6", "5 -7", &["line 7", "names no vertex"]),
        ("f 1 2 3 4 5 6", "v 2 0 2\nf 5 6 4 7", &["line 8", "crosses itself"]),
        (" 3 4 5 6", "", &["no faces"]),
        ("5 6\n", "5 6\nf 1 9", &["line 8", "vertex 9"]),
        ("v 1 0 1", "v 1 0 -1.#IND00", &["line 2", "\"-1.#IND00\" is not a finite"]),
        ("v 1 0 1", "v 1.#INF 0 1", &["line 2", "\"1.#INF\" is not a finite"]),
        ("v 1 0 1", "v 1 0 1.#J", &["line 2", "\"1.#J\" is not a finite"]),
        ("f 1", "fo1", &["line 7", "not an OBJ statement"]),
        ("f 1 2 3 4 5 6", "", &["no faces"]),
        ("f 1 2 3 4 5 6", "f 1 1 2", &["some area"]),
    ];
    for (old, new, parts) in cases {
        assert_refused(load(CLEAN.replace(old, new)), &[&["m.obj"], *parts].concat());
    }
}

#[test]
fn a_mistake_in_an_obstacle_is_named() {
    for (table, part) in [
        ("{ radius = 1 }", "`shape` is missing"),
        ("{ shape = 'spere' }", "did you mean `sphere`?"),
        ("{ shape = 'sphere', radius = -1 }", "`obstacles.o.radius`"),
        ("{ shape = 'sphere', radius = 1, sold = false }", "did you mean `solid`?"),
        ("{ shape = 'sphere', radius = 1, layers = [32] }", "0 to 31"),
        ("{ shape = 'mesh', file = 'gone.obj' }", "gone.obj"),
        (
            "{ shape = 'terrain', min = [0, 0, 0], max = [1, 1, 1], heights = [[0, 1], [0]] }",
            "one length",
        ),
        ("'box'", "expected a table"),
    ] {
        assert_refused(
            start_with(format!("flocks.a.spawn.count = 1\nobstacles.o = {table}"), &[]),
            &["line 2", part],
        );
    }
}

/// The share of boids that come to touch an obstacle in a whole run, and the last sample.
fn touching(name: &str, radius: f32, settings: &[&str]) -> (f32, Sample) {
    let mut simulation = built_in(name, settings);
    let mut touched = HashSet::new();
    for _ in 0..simulation.planned_ticks() {
        let sample = run(&mut simulation, 1);
        let geometry = simulation.world().resource::<Geometry>();
        touched.extend(
            sample
                .boids()
                .iter()
                .filter(|boid| geometry.distance(boid.position, 1.01 * radius).is_some())
                .map(|boid| boid.id),
        );
    }
    let share = touched.len() as f32 / simulation.sample().boids().len() as f32;
    println!("{name} {settings:?}: {share} touched");
    (share, simulation.sample())
}

#[test]
#[ignore = "slow, so CI runs it"]
fn among_the_towers_steering_does_the_work_and_not_the_hard_stop() {
    assert!(touching("towers", 0.2, &[]).0 < 0.01);
    let blind = [
        "flocks.birds.avoid_geometry.enabled=false",
        "flocks.birds.avoid_ground.enabled=false",
        "world.ticks=1000",
    ];
    assert!(touching("towers", 0.2, &blind).0 > 0.1);
}

#[test]
fn mice_spread_through_the_maze_and_stay_in_it() {
    let (touched, sample) = touching("maze", 0.3, &[]);
    assert!(sample.boids().iter().all(
        |boid| (0.0..84.0).contains(&boid.position.x) && (0.0..60.0).contains(&boid.position.y)
    ));
    assert!(
        touched < 0.5 && sample.boids().iter().filter(|boid| boid.position.y > 36.0).count() > 15
    );
}

/// A box that faces outward, with as many of its faces.
fn cuboid(min: [f32; 3], max: [f32; 3], faces: usize) -> String {
    let corner =
        |n: usize| [0, 1, 2].map(|axis| [min, max][n >> axis & 1][axis].to_string()).join(" ");
    let all = [[0, 2, 3, 1], [4, 5, 7, 6], [0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3]];
    let face = |corners: &[i32; 4]| corners.map(|corner| (corner - 8).to_string()).join(" ");
    let vertices = (0..8).map(|n| format!("v {}\n", corner(n)));
    vertices.chain(all[..faces].iter().map(|corners| format!("f {}\n", face(corners)))).collect()
}

#[test]
fn each_closed_part_of_a_mesh_is_solid_though_parts_overlap_touch_or_are_open() {
    let solids = [
        ([-6.0, -2.0, -3.0], [6.0, 2.0, 3.0]),
        ([-2.0, -1.0, -2.0], [2.0, 7.0, 2.0]),
        ([6.0, -2.0, -3.0], [8.0, 2.0, 3.0]),
    ];
    let obj =
        solids.map(|(min, max)| cuboid(min, max, 6)).concat() + &cuboid([30.0; 3], [31.0; 3], 5);
    for space in ["3d", "xy", "xz"] {
        let text = format!(
            "world.space = '{space}'\nflocks.a.spawn = {{ count = 2000, radius = 9 }}
             obstacles.o = {{ shape = 'mesh', file = 'm.obj' }}"
        );
        let mut simulation = start_with(text, &[("m.obj", obj.as_bytes())]).unwrap();
        let inside = |sample: Sample| {
            let is_in = |at: Vec3| {
                solids.iter().any(|&(min, max)| (at.cmpgt(min.into()) & at.cmplt(max.into())).all())
            };
            sample.boids().iter().filter(|boid| is_in(boid.position)).count()
        };
        assert!(inside(simulation.sample()) > 200, "{space}");
        assert_eq!(inside(run(&mut simulation, 1)), 0, "{space}");
    }
}

#[test]
fn a_check_tells_the_size_of_a_mesh_and_whether_it_is_solid() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("m.obj");
    let text = format!(
        "flocks.a.spawn.count = 1\nobstacles.o = {{ shape = 'mesh', file = {path:?}, scale = 2 }}"
    );
    let (whole, open) = (cuboid([0.0; 3], [1.0, 2.0, 3.0], 6), cuboid([0.2; 3], [0.4; 3], 5));
    for (obj, part) in [
        (whole.clone(), "spans [0, 0, 0] to [2, 4, 6], and its 12 triangles are solid inside"),
        (whole + &open, "10 of its 22 triangles are not solid inside"),
    ] {
        std::fs::write(&path, obj).unwrap();
        let notes =
            check(&Scenario::parse("a", &text).unwrap(), &Behaviors::default()).unwrap().notes;
        assert!(matches!(&notes[..], [note] if note.contains(part)), "{notes:?}");
    }
}

#[test]
fn a_horde_that_avoids_walls_gets_around_one_and_rests_beside_another() {
    let mut simulation = start(
        "world.space = 'xy'
         targets.player.position = [0, 0]
         obstacles.beside = { shape = 'box', min = [3.3, -4], max = [3.7, 4] }
         obstacles.across = { shape = 'box', min = [-18, -8], max = [-17, 3] }
         [flocks.horde]
         spawn = { count = 200, center = [-34, 0], radius = 11 }
         radius = 0.5
         solid = true
         motion.max_speed = 7.5
         surround.target = 'player'
         avoid_walls = {}",
    );
    let sample = run(&mut simulation, 2000);
    let speed = sample.measure(&Metric::MeanSpeed).unwrap();
    assert!(speed < 0.4, "{speed}");
    assert!(sample.boids().iter().all(|boid| boid.position.length() < 14.0));
}
