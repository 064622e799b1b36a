//! A spawn takes one frame of a trajectory.

use crate::support::*;

const TRACKS: &str = "# id frame x/m y/m\n1 0 0 0\n1 5 1 0\n1 9 nan nan\n2 0 0 7\n2 5.0e+00 1 8\n";

fn load(keys: &str, file: &str) -> Result<Simulation, Error> {
    start_with(format!("world.space = 'xy'\n{keys}"), &[("t.txt", file.as_bytes())])
}

fn places(simulation: &Simulation) -> Vec<(u64, f32, f32)> {
    let sample = simulation.sample();
    sample.boids().iter().map(|boid| (boid.id, boid.position.x, boid.position.y)).collect()
}

#[test]
fn only_the_rows_of_the_frame_become_boids() {
    let simulation = load("flocks.a.spawn = { file = 't.txt', frame = 5 }", TRACKS).unwrap();
    assert_eq!(places(&simulation), [(1, 1.0, 0.0), (2, 1.0, 8.0)]);
}

#[test]
fn a_trajectory_without_a_chosen_frame_is_refused_and_points_to_the_key() {
    let spawns = [
        "flocks.a.spawn.file = 't.txt'",
        "flocks.a = {}\nevents = { at = 1, spawn = { flock = 'a', file = 't.txt' } }",
    ];
    for spawn in spawns {
        for file in [TRACKS, "Tick,x,y\n0,1,1\n5,2,2\n"] {
            assert_refused(load(spawn, file), &["line 3", "several values", "`frame = 0`"]);
        }
    }
}

#[test]
fn different_boids_may_have_different_frames() {
    let simulation =
        load("flocks.a.spawn.file = 't.txt'", "id,tick,x,y\n1,3,0,0\n2,4,1,1").unwrap();
    assert_eq!(places(&simulation), [(1, 0.0, 0.0), (2, 1.0, 1.0)]);
    assert!(simulation.notes().iter().any(|note| note.contains("`frame = 3`")));
}

#[test]
fn a_frame_that_cannot_be_had_is_refused() {
    let cases: &[(&str, &str, &[&str])] = &[
        ("file = 't.txt', frame = 3", TRACKS, &["t.txt", "no row has 3", "0 and 5"]),
        ("file = 't.txt', frame = 10", TRACKS, &["the last is 9"]),
        ("file = 't.txt', frame = 9", TRACKS, &["line 4", "finite"]),
        ("file = 't.txt', frame = 0.5", TRACKS, &["spawn.frame", "whole number"]),
        ("file = 't.txt', frame = 0", "x,y\n1,2", &["line 1", "`frame` or `tick`"]),
        ("file = 't.txt', frame = 0", "frame,x,y\n0.5,1,2", &["line 2", "column `frame`"]),
        ("count = 1, frame = 0", "", &["needs `file`"]),
    ];
    for (keys, file, parts) in cases {
        assert_refused(load(&format!("flocks.a.spawn = {{ {keys} }}"), file), parts);
    }
}

#[test]
fn a_tick_of_a_recording_reads_back_exactly() {
    let flocks = |spawn: &str| format!("flocks.a.spawn = {spawn}\nflocks.b.spawn = {spawn}");
    let mut simulation = start(&flocks("{ count = 5 }"));
    let samples = [(); 3].map(|()| run(&mut simulation, 1));
    let recording = written("r.csv", |file| {
        let mut recorder = Recorder::new(file, &RecordSettings::default())?;
        samples.iter().try_for_each(|sample| recorder.record(sample))?;
        recorder.finish()
    });
    let read = start_with(flocks("{ file = 'r.csv', frame = 2 }"), &[("r.csv", &recording)]);
    let states = |sample: &Sample| {
        Vec::from_iter(sample.boids().iter().map(|b| (b.id, b.flock, b.position, b.velocity)))
    };
    assert_eq!(states(&read.unwrap().sample()), states(&samples[1]));
}

#[test]
fn an_event_takes_its_frames_even_after_a_checkpoint() {
    let keys = "flocks.a = {}
        [[events]]
        at = 0.04
        spawn = [{ flock = 'a', file = 't.txt', frame = 0 }, { flock = 'a', file = 't.txt', frame = 1 }]";
    let first = load(keys, "frame,flock,x,y\n0,a,1,2\n1,a,3,4\n2,a,5,6").unwrap();
    let mut resumed = resume(&saved(&first)).unwrap();
    run(&mut resumed, 2);
    assert_eq!(places(&resumed), [(0, 1.0, 2.0), (1, 3.0, 4.0)]);
}
