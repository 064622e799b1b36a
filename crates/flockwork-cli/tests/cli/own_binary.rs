//! The example that adds a behavior has the whole command line.

use std::path::Path;

use crate::support::*;

#[test]
fn a_users_behavior_works_in_every_command() {
    let desk = Desk::new();
    desk.write("w.toml", include_str!("../../examples/own_binary/whirlpool.toml"));
    let program = Path::new(FLOCKWORK).with_file_name("examples").join("own_binary");
    let run = |words: &str| {
        let output =
            desk.command(&program, words).output().expect("`cargo test` builds the example");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    };

    run("run w.toml --ticks 400 --checkpoint c");
    let whole = run("run w.toml --json");
    assert_eq!(whole.matches("\"passed\": true").count(), 2);
    assert_eq!(run("run --resume c --ticks 1500 --json"), whole);
    assert!(run("schema").contains("Circles the origin."));
    run("sweep w.toml --ticks 5 --vary flocks.leaves.orbit.clockwise=true,false --out s.csv");
    run("bench w.toml --ticks 5");

    let wrong = desk.command(&program, "check w.toml --set flocks.leaves.orbit.radius=0").output();
    assert_failed(&wrong.unwrap(), 2, "must be positive");
    desk.fails("run --resume c", 2, "`flocks.leaves.orbit`: unknown key");
}
