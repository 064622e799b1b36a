//! No output is lost to the place that it is written to.

use std::fs::{self, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use flockwork_scenario::OutputFile;

use crate::support::*;

#[test]
fn a_link_is_written_through_even_if_its_target_does_not_exist_yet() {
    let desk = Desk::new();
    let link = |name: &str, target: &str| symlink(target, desk.0.path().join(name)).unwrap();
    link("a.csv", "mine/b.csv");
    link("mine/b.csv", "real.csv");
    link("loop.csv", "loop.csv");
    link("lost.csv", "nowhere/real.csv");
    let start = "run mine/pair.toml --ticks 1 --record";
    desk.fails(&format!("{start} a.csv --metrics mine/real.csv"), 2, "would be lost");
    desk.fails(&format!("{start} loop.csv"), 2, "cannot write loop.csv");
    desk.fails(&format!("{start} lost.csv"), 2, "cannot write lost.csv");
    desk.stdout(&format!("{start} a.csv"));
    assert!(desk.text("mine/real.csv").starts_with("tick,time,id"));
    assert!(["a.csv", "mine/b.csv"].iter().all(|name| desk.0.path().join(name).is_symlink()));
}

#[test]
fn a_file_of_another_user_in_a_sticky_directory_is_refused_before_the_run() {
    const NOBODY: u32 = 65534;
    let desk = Desk::new();
    // Only root can act as two users.
    if desk.0.path().metadata().unwrap().uid() != 0 {
        return;
    }
    desk.write("theirs.csv", "older");
    assert!(desk.command("cp", "--").args([FLOCKWORK, "flockwork"]).status().unwrap().success());
    for (name, mode) in [("", 0o1777), ("theirs.csv", 0o666), ("flockwork", 0o755)] {
        fs::set_permissions(desk.0.path().join(name), Permissions::from_mode(mode)).unwrap();
    }
    let record = |name: &str| {
        let words = format!("run vicsek --ticks 1 --record {name}");
        desk.command(desk.0.path().join("flockwork"), &words).uid(NOBODY).gid(NOBODY).output()
    };
    // Some containers have no second user, or run no program from their temporary directory.
    let Ok(output) = record("theirs.csv") else { return };
    assert_failed(&output, 2, "cannot be replaced");
    assert!(desk.text("theirs.csv") == "older" && !desk.has_unfinished_file());
    assert!(["own.csv"; 2].iter().all(|name| record(name).unwrap().status.success()));
}

#[test]
fn a_file_that_is_mounted_on_its_own_is_written_in_place_or_refused_before_the_run() {
    let (desk, words) = (Desk::new(), "run mine/pair.toml --ticks 1 --record inside.csv");
    desk.write("outside.csv", "older");
    desk.write("inside.csv", "");
    let mount = |options: &str| format!("mount -o {options} outside.csv inside.csv");
    let Some(output) = desk.run_with_mounts(&mount("bind,ro"), words) else { return };
    assert_failed(&output, 2, "cannot write inside.csv");
    assert!(desk.run_with_mounts(&mount("bind"), words).unwrap().status.success());
    assert!(desk.text("outside.csv").starts_with("tick,time,id") && !desk.has_unfinished_file());
}

#[test]
fn a_whole_file_that_cannot_take_its_name_is_kept() {
    let desk = Desk::new();
    let path = desk.0.path().join("a.csv");
    let mut file = OutputFile::create(&path).unwrap();
    file.write_all(b"hours of work").unwrap();
    fs::create_dir(&path).unwrap();
    let error = file.finish().unwrap_err().to_string();
    assert_eq!(desk.text(error.split_once("kept in ").unwrap().1), "hours of work");
}

#[test]
fn a_checkpoint_is_never_ahead_of_the_rows() {
    // The limit leaves room for the checkpoint. The rows outgrow it only when they are finished,
    // since until then they lie in a buffer or in several scratch files.
    for flags in
        ["--ticks 60 --record r.csv", "--ticks 100 --metrics r.csv", "--ticks 20 --record r.usda"]
    {
        let desk = Desk::new();
        let line = format!("ulimit -f 4; exec \"$0\" run mine/pair.toml --checkpoint c {flags}");
        let output = desk.command("sh", "-c").args([&line, FLOCKWORK]).output().unwrap();
        assert_failed(&output, 1, "cannot write r.");
        assert!(!desk.has("c"), "{flags}");
    }
}

#[test]
fn the_final_state_replaces_an_input_only_if_nothing_in_it_is_lost() {
    let desk = Desk::new();
    for (keys, file, is_replaced) in [
        ("", "x,y\n0,0\n", true),
        ("", "ID;X;Y;VX;VY\n4;0;0;1;0\n", true),
        (", frame = 1", "frame,id,x,y\n0,0,0,0\n1,0,1,0\n", false),
        (", read = ['goal', 'radius']", "x,y,goal_x,goal_y,radius\n0,0,8,3,0.3\n", false),
        ("", "x,y,name\n0,0,Rex\n", false),
        ("", "x,y\n0,0\n# measured twice\n", false),
        ("", "Tank 4\nx,y\n0,0\n", false),
        ("", "x (mm),y (mm)\n0,0\n", false),
    ] {
        desk.write(
            "s.toml",
            &format!("world.space = 'xy'\nflocks.a.spawn = {{ file = 's.csv'{keys} }}"),
        );
        desk.write("s.csv", file);
        assert!(desk.run("run s.toml --ticks 1 --checkpoint c --overwrite").status.success());
        for words in ["run --resume c --ticks 2", "run s.toml --ticks 2"] {
            desk.write("s.csv", file);
            let output = desk.run(&format!("{words} --final-state s.csv"));
            assert_eq!(output.status.code(), Some(if is_replaced { 0 } else { 2 }), "{file}");
            assert_eq!(desk.text("s.csv") != file, is_replaced, "{file}");
        }
    }
}
