//! `flockwork sweep`.

use crate::support::*;

const GRID: &str = "sweep vicsek --vary flocks.particles.vicsek.noise=0:5:1 --with world.dt=1,1,1,1,2,2 \
                    --vary flocks.particles.spawn.count=20,40 --seeds 3";

#[test]
fn the_table_is_the_same_on_any_number_of_threads() {
    let desk = Desk::new();
    desk.stdout(&format!("{GRID} --ticks 20 --threads 1 --out one.csv --plot a.svg"));
    desk.stdout(&format!("{GRID} --ticks 20 --threads 5 --out five.csv --plot a.png"));
    let table = desk.text("one.csv");
    assert!(table == desk.text("five.csv") && !desk.has("one.csv.progress"));
    assert!(
        table.lines().count() == 37 && table.lines().last().unwrap().starts_with("5,2,40,2,20,40,"),
        "{table}"
    );
    // A dot for each of 6 noises on each of 2 curves.
    assert_eq!(desk.text("a.svg").matches("<circle").count(), 12);
    assert_eq!(tiny_skia::Pixmap::decode_png(&desk.read("a.png")).unwrap().width(), 1280);
}

#[cfg(unix)]
#[test]
fn an_interrupted_sweep_goes_on_where_it_stopped() {
    let desk = Desk::new();
    desk.stdout(&format!("{GRID} --ticks 600 --out whole.csv"));
    for signal in ["INT", "KILL"] {
        let words = format!("{GRID} --ticks 600 --threads 1 --out {signal}.csv");
        let journal = format!("{signal}.csv.progress");
        desk.interrupt(&words, signal, || {
            desk.has(&journal) && desk.text(&journal).lines().count() > 3
        });
        assert!(!desk.has(&format!("{signal}.csv")));
        assert!(desk.stdout(&words).contains("of them from before"));
        assert!(desk.read(&format!("{signal}.csv")) == desk.read("whole.csv"));
    }
}

#[test]
fn a_mistake_in_any_combination_is_found_before_the_first_run() {
    let desk = Desk::new();
    for (flags, part) in [
        ("--vary flocks.particles.vicsek.noise=1,-1", "noise=-1"),
        ("--vary flocks.particles.vicsek.nosie=1", "did you mean `noise`?"),
        ("--vary world.seed=1,2 --with world.dt=1", "has 1 values"),
        ("--with world.dt=1 --vary world.seed=1", "must follow"),
        ("--vary world.dt=1 --vary world.dt=2", "twice"),
        ("--vary world.seed=1,2 --seeds 2", "several seeds"),
        ("--vary world.ticks=1,2", "both set and varied"),
        ("--vary world.dt=1,2 --carry", "cannot change during a run"),
        ("--vary world.dt=1 --plot a.pdf", ".svg"),
        ("--seeds 9999999", "at most"),
        ("--burn-in 1000000000", "nothing to measure"),
        ("--measure order", "no metric"),
        ("--flock birds", "no flock"),
    ] {
        desk.fails(&format!("sweep vicsek --ticks 1000000000 --out a.csv {flags}"), 2, part);
        assert!(!desk.has("a.csv") && !desk.has("a.csv.progress"));
    }
}
