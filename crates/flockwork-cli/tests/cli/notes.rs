//! Notes go to standard error, from `check` and from `run`.

use crate::support::*;

#[test]
fn check_and_run_give_the_same_notes_and_json_stays_one_object() {
    let desk = Desk::new();
    desk.write("track.csv", "frame,x,y,U,V\n0,1,1,0,0\n1,2,2,0,0\n1,3,3,0,0\n");
    desk.write(
        "far.toml",
        "world = { space = 'xy', ticks = 1, bounds = { kind = 'wrap', min = [0, 0], max = [9, 9] } }
         flocks.'a=b' = { spawn = { file = 'track.csv', frame = 0 }, seek.target = [20, 4] }",
    );
    let [check, run] = ["check far.toml", "run far.toml --json --set flocks.'a=b'.spawn.frame=1"]
        .map(|words| desk.run(words));
    let notes = String::from_utf8(check.stderr).unwrap();
    assert!(notes.contains("lying at (2, 4)") && notes.contains("`U`, `V` are ignored"), "{notes}");
    assert_eq!(String::from_utf8(run.stderr).unwrap(), notes);
    let report: serde_json::Value = serde_json::from_slice(&run.stdout).unwrap();
    assert_eq!(report["boids"], 2);
}

#[test]
fn a_sweep_varies_the_frame_of_a_recording() {
    let desk = Desk::new();
    desk.write("mine/start.csv", "tick,time,x,y,z\n0,0,1,1,1\n1,1,2,2,2\n1,1,3,3,3\n");
    let words = "sweep mine/pair.toml --ticks 1 --vary flocks.pair.spawn.frame=0,1 --measure count";
    assert!(desk.run(&format!("{words} --out out.csv")).status.success());
    let table = desk.text("out.csv");
    let mut rows = table.lines().map(|row| Vec::from_iter(row.split(',')));
    let column = rows.next().unwrap().iter().position(|&name| name == "count").unwrap();
    assert!(rows.map(|row| row[column].parse::<f64>().unwrap()).eq([1.0, 2.0]), "{table}");
}
