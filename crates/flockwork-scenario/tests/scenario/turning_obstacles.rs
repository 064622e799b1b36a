//! Obstacles that turn by keyframes, and meshes that deform.

use glam::Quat;

use crate::support::*;

/// Half of the blade's length, height and thickness.
const BLADE: Vec3 = Vec3::new(20.0, 8.0, 0.05);
const KEYFRAMES: &str = "keyframes = [{ at = 0, rotation = [0, 0, 0] }, { at = 6, rotation = [0, 360, 0] }]\nloop = true";

fn turn_at(seconds: f64) -> Quat {
    Quat::from_rotation_y((60.0 * seconds).to_radians() as f32)
}

fn blade_obj(seconds: f64) -> String {
    let corner = |bits: u8| {
        BLADE * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))
    };
    let vertices = (0..8)
        .map(|it| turn_at(seconds) * corner(it))
        .map(|it| format!("v {} {} {}\n", it.x, it.y, it.z));
    String::from_iter(vertices)
        + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"
}

/// Birds that are drawn to the blade's middle, and do not look where they fly.
fn around_blade(count: u32, obstacle: &str) -> Simulation {
    let text = format!(
        "[flocks.birds]
        spawn = {{ count = {count}, radius = 22 }}
        radius = 0.15
        fly = {{}}
        motion.cruise_speed = 10
        stay_within.radius = 12
        [obstacles.blade]
        {obstacle}"
    );
    let frames = Vec::from_iter(
        (0..144).map(|it| (format!("blade.{:04}.obj", it + 1), blade_obj(f64::from(it) / 24.0))),
    );
    let files = Vec::from_iter(frames.iter().map(|it| (it.0.as_str(), it.1.as_bytes())));
    start_with(text, &files).unwrap()
}

fn blades() -> [String; 3] {
    [
        format!("shape = 'box'\nmin = {}\nmax = {BLADE}\n{KEYFRAMES}", -BLADE),
        format!("shape = 'mesh'\nfile = 'blade.0001.obj'\n{KEYFRAMES}"),
        "shape = 'mesh'\nfile = 'blade.####.obj'\nfps = 24\nloop = true".into(),
    ]
}

/// How many times a bird has passed through the blade, and how many times one has touched it.
fn passes(mut simulation: Simulation, ticks: u64) -> (usize, usize) {
    let seen_from_blade = |sample: &Sample| {
        Vec::from_iter(
            sample.boids().iter().map(|it| turn_at(sample.time()).inverse() * it.position),
        )
    };
    let (mut last, mut through, mut touching) = (seen_from_blade(&run(&mut simulation, 2)), 0, 0);
    for _ in 0..ticks {
        let now = seen_from_blade(&run(&mut simulation, 1));
        for (from, to) in last.iter().zip(&now) {
            let crossing = from.lerp(*to, from.z / (from.z - to.z));
            through += usize::from(from.z * to.z <= 0.0 && crossing.abs().cmplt(BLADE).all());
            touching += usize::from(to.distance(to.clamp(-BLADE, BLADE)) < 0.16);
        }
        last = now;
    }
    (through, touching)
}

#[test]
#[ignore = "slow, so CI runs it"]
fn none_of_three_thousand_birds_passes_through_a_turning_blade() {
    for blade in blades() {
        let (through, touching) = passes(around_blade(3000, &blade), 320);
        assert!(through == 0 && touching > 3000, "{blade}: {through} through, {touching} touches");
    }
    assert!(passes(around_blade(300, &format!("solid = false\n{}", blades()[0])), 100).0 > 50);
}

#[test]
fn turns_and_sequences_repeat_on_any_threads_and_from_a_checkpoint_without_the_files() {
    for blade in blades() {
        assert_repeats(|| around_blade(1200, &blade), 12);
    }
}

/// The blade moves at 60 degrees a second, which is 10.5 m/s at 10 m from its axis.
#[test]
fn a_blade_pushes_a_boid_along_at_its_own_speed() {
    let mut simulation = start(&format!(
        "flocks.a = {{ spawn = {{ count = 1, center = [10, 0, -1], radius = 0, velocity = [0, 0, 0] }}, radius = 0.15, hold = false, motion.max_speed = 30, arrive.target = [10, 0, -1] }}
        [obstacles.blade]\n{}",
        blades()[0]
    ));
    let places = Vec::from_iter((0..15).map(|_| run(&mut simulation, 1).boids()[0].position));
    let fastest = places.windows(2).map(|it| it[0].distance(it[1]) / 0.02).fold(0.0, f32::max);
    assert!((10.0..11.5).contains(&fastest), "{fastest}");
}

#[test]
fn a_turntable_carries_a_walker_around_and_turns_it() {
    let mut simulation = start(&format!(
        "flocks.a = {{ spawn = {{ count = 1, center = [3, 0.25, 0], radius = 0 }}, radius = 0.25, walk = {{}}, hold = true }}
        [obstacles.table]\nshape = 'box'\nmin = [-5, -1, -5]\nmax = [5, 0, 5]\n{KEYFRAMES}"
    ));
    let (before, after) =
        (run(&mut simulation, 100).boids()[0], run(&mut simulation, 375).boids()[0]);
    assert!(after.position.distance(turn_at(7.5) * before.position) < 0.02, "{before:?} {after:?}");
    assert!(after.heading.distance(turn_at(7.5) * before.heading) < 0.02, "{before:?} {after:?}");
}

#[test]
fn walkers_stop_at_the_rim_of_a_platform_that_turns_far_in_each_tick() {
    let mut simulation = start(&format!(
        "world.dt = 0.3
        flocks.a = {{ spawn = {{ count = 20, center = [0, 0.3, 0], radius = 6 }}, radius = 0.3, walk = {{}} }}
        [obstacles.table]\nshape = 'box'\nmin = [-10, -1, -10]\nmax = [10, 0, 10]\n{KEYFRAMES}"
    ));
    let end = run(&mut simulation, 100);
    assert!(
        end.boids().iter().all(|it| it.position.y > 0.29 && it.position.length() > 9.0),
        "{:?}",
        end.boids()
    );
}

#[test]
fn a_sequence_that_is_not_whole_is_refused_by_name() {
    let (blade, triangle) = (blade_obj(0.0), "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    for (keys, files, part) in [
        (
            "fps = 24",
            &[("a.01.obj", &*blade), ("a.03.obj", &blade)][..],
            "lacks the frame a.02.obj",
        ),
        ("fps = 24", &[("a.01.obj", &blade), ("a.02.obj", triangle)], "differ in number or order"),
        ("fps = 24", &[("a.07.obj", &blade)], "first_frame"),
        ("", &[("a.01.obj", &blade)], "needs `fps`"),
    ] {
        let files = Vec::from_iter(files.iter().map(|it| (it.0, it.1.as_bytes())));
        let text = format!("[obstacles.a]\nshape = 'mesh'\nfile = 'a.##.obj'\n{keys}");
        assert_refused(start_with(text, &files), &[part]);
    }
    assert_refused(start_with(format!("[targets.a]\n{KEYFRAMES}"), &[]), &["only for an obstacle"]);
}
