//! `--checkpoint` and `--resume`.

use serde_json::Value;

use crate::support::*;

fn hash(desk: &Desk, words: &str) -> Value {
    desk.json(words)["state_hash"].clone()
}

#[test]
fn a_run_resumes_with_or_without_its_first_flags() {
    let desk = Desk::new();
    let start = "run mingle --seed 4 --set flocks.blue.spawn.count=90";
    desk.stdout(&format!("{start} --ticks 20 --checkpoint c"));
    let straight = desk.json(&format!("{start} --ticks 40"));
    for words in [start, "run mingle", "run"] {
        assert_eq!(desk.json(&format!("{words} --resume c --ticks 40")), straight, "{words}");
    }
    let event = "events={at=0.4,set.flocks.blue.wander.weight=2}";
    assert_eq!(
        hash(&desk, "run --resume c --ticks 40 --set flocks.blue.wander.weight=2"),
        hash(&desk, &format!("{start} --ticks 40 --set {event}"))
    );
}

#[test]
fn what_would_be_a_guess_or_a_loss_is_refused() {
    let desk = Desk::new();
    desk.stdout("run mine/pair.toml --ticks 20 --checkpoint c --record first.csv");
    desk.fails("run flock --resume c", 2, "another scenario");
    desk.fails("run --resume c --ticks 10", 2, "at tick 20");
    desk.fails("run --resume c --set world.dt=1", 2, "cannot change during a run");
    desk.fails("run --resume c --ticks 30 --record first.csv", 2, "would be lost");
    desk.fails("run --resume c --final-state c", 2, "would be lost");
    desk.fails("run mine/pair.toml --record mine/start.csv", 2, "would be lost");
    desk.fails("run --resume first.csv", 2, "first.csv: this is not a Flockwork checkpoint");
    assert_eq!(desk.json("run mine/pair.toml --resume c --checkpoint c")["ticks"], 500);
}

#[test]
fn a_kill_in_the_midst_of_a_write_leaves_the_last_checkpoint_usable() {
    let start = "run classic --set flocks.boids.spawn.count=20000 --no-expect";
    // An unfinished file that is left over shows that the kill came during a write.
    let mut desks = std::iter::repeat_with(Desk::new).take(50);
    let desk = desks.find(|desk| {
        let words = format!("{start} --ticks 100000 --checkpoint c --checkpoint-every 1");
        desk.interrupt(&words, "KILL", || desk.has("c") && desk.has_unfinished_file());
        desk.has_unfinished_file()
    });
    let desk = desk.unwrap();
    let message = String::from_utf8(desk.run("run --resume c --ticks 0").stderr).unwrap();
    let end = tick_in(&message) + 3;
    assert_eq!(
        hash(&desk, &format!("run --resume c --ticks {end}")),
        hash(&desk, &format!("{start} --ticks {end}"))
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_saves_and_the_two_parts_make_the_whole() {
    for signal in ["INT", "TERM", "USR1", "USR2"] {
        let desk = Desk::new();
        let words = "run vicsek --no-expect --ticks 1000000000 --checkpoint c --checkpoint-every 50 --metrics a.csv";
        let output = desk.interrupt(words, signal, || desk.has("c"));
        assert_failed(&output, 1, "--resume c");
        assert!(!desk.has_unfinished_file());

        let end = tick_in(&String::from_utf8(output.stderr).unwrap()) + 5;
        desk.stdout(&format!("run --resume c --ticks {end} --metrics b.csv"));
        desk.stdout(&format!("run vicsek --no-expect --ticks {end} --metrics whole.csv"));
        // The second part starts with its header, and the row that the first ends with.
        let (first, second) = (desk.text("a.csv"), desk.text("b.csv"));
        assert!(first.lines().chain(second.lines().skip(2)).eq(desk.text("whole.csv").lines()));
    }
}

#[test]
fn a_setting_can_go_back_to_its_first_value() {
    let (desk, key) = (Desk::new(), "flocks.particles.vicsek.noise");
    desk.stdout(&format!("run vicsek --set {key}=1 --ticks 5 --checkpoint c"));
    desk.stdout(&format!("run --resume c --set {key}=3 --ticks 10 --checkpoint c"));
    let events = format!("events=[{{at=5,set.{key}=3}},{{at=10,set.{key}=1}}]");
    assert_eq!(
        hash(&desk, &format!("run --resume c --set {key}=1 --ticks 15")),
        hash(&desk, &format!("run vicsek --set {key}=1 --set {events} --ticks 15"))
    );
}

#[test]
fn expectations_remember_the_time_before_the_checkpoint_and_can_be_edited() {
    let desk = Desk::new();
    let text = "world = { dt = 1, ticks = 9 }\nflocks.a = {}\nevents = { every = 1, spawn = { flock = 'a', count = 1 } }
                expect = { metric = 'count', when = 'always', min = 3 }";
    desk.write("s.toml", text);
    desk.stdout("run s.toml --ticks 5 --no-expect --checkpoint c");
    desk.fails("run s.toml --resume c", 1, "at least 3 always: found 1");
    desk.fails("run s.toml --resume c --set expect.min=2", 1, "at least 2 always: found 1");
    assert!(
        desk.stdout("run s.toml --resume c --set expect.flock=a").contains("from tick 6: found 7")
    );
    desk.write("s.toml", &text.replace("min = 3", "min = 1"));
    desk.stdout("run s.toml --resume c");
}

#[test]
fn no_output_replaces_a_mesh_or_the_scenario() {
    let desk = Desk::new();
    desk.write("mine/m.obj", "v 0 9 0\nv 1 9 0\nv 0 9 1\nf 1 2 3\n");
    let start = "run mine/pair.toml --ticks 1 --set obstacles.o={shape='mesh',file='m.obj'}";
    desk.stdout(&format!("{start} --checkpoint c --final-state mine/start.csv --render a.gif"));
    desk.fails(&format!("{start} --final-state mine/m.obj"), 2, "would be lost");
    for flag in ["--manifest mine/m.obj", "--manifest mine/pair.toml", "--render a.gif"] {
        desk.fails(&format!("run --resume c --ticks 2 {flag}"), 2, "would be lost");
    }
    desk.fails("run c", 2, "--resume");
}

#[test]
fn the_rows_up_to_the_last_checkpoint_outlast_a_kill() {
    let desk = Desk::new();
    let words = "run vicsek --ticks 1000000000 --checkpoint c --checkpoint-every 5 --metrics m.csv";
    desk.interrupt(words, "KILL", || desk.has("c"));
    let mut names = std::fs::read_dir(desk.0.path())
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap());
    assert!(
        desk.text(&names.find(|name| name.starts_with(".m.csv.")).unwrap())
            .contains("\n4,4.0,particles,100,")
    );
}

#[test]
fn a_checkpoint_that_the_run_has_not_passed_is_replaced_only_on_request() {
    let desk = Desk::new();
    desk.write("notes", "not a checkpoint");
    desk.stdout("run mine/pair.toml --ticks 3 --checkpoint early");
    desk.stdout("run --resume early --ticks 10 --checkpoint c");
    desk.stdout("run --resume early --ticks 20 --seed 9 --checkpoint branch");
    let before = desk.read("c");
    for (words, part) in [
        ("run mine/pair.toml --ticks 1 --checkpoint c", "at tick 10"),
        ("run mine/pair.toml --ticks 99 --checkpoint c", "`--resume c`"),
        ("run --resume early --ticks 99 --checkpoint c", "at tick 10"),
        ("run vicsek --ticks 99 --checkpoint c", "another scenario"),
        ("run --resume branch --ticks 99 --checkpoint c", "another branch"),
        ("run vicsek --ticks 1 --checkpoint notes", "no checkpoint"),
    ] {
        desk.fails(words, 2, part);
    }
    assert!(desk.read("c") == before && desk.text("notes") == "not a checkpoint");
    desk.stdout("run --resume c --ticks 11 --checkpoint early");
    desk.stdout("run --resume c --ticks 12 --seed 4 --checkpoint c");
    desk.stdout("run vicsek --ticks 1 --checkpoint c --overwrite");
    assert_eq!(desk.json("run --resume c --ticks 2")["boids"], 100);
}
