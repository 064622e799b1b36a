//! Each row of a sweep is what the same run gives when it is done by hand.

use std::sync::atomic::AtomicBool;

use crate::support::*;

const NOISE: &str = "flocks.particles.vicsek.noise";

fn sweep(ticks: u64, change: impl FnOnce(&mut SweepSettings)) -> Sweep {
    let mut scenario = flockwork_scenario::built_in("vicsek").unwrap();
    scenario.set(&format!("world.ticks={ticks}")).unwrap();
    let mut settings = SweepSettings::default();
    settings.axes = vec![Axis::new(&format!("{NOISE}=1,3")).unwrap()];
    settings.metrics = vec!["polarization".into()];
    change(&mut settings);
    Sweep::new(&scenario, &settings, &Options::default()).unwrap()
}

/// The jobs are done last to first.
fn rows(sweep: &Sweep) -> Vec<String> {
    let mut results = SweepResults::new(sweep);
    for job in results.pending().into_iter().rev() {
        results.record(sweep.perform(job, &AtomicBool::new(false)).unwrap().unwrap()).unwrap();
    }
    String::from_utf8(written("out.csv", |file| results.write(file)))
        .unwrap()
        .lines()
        .map(Into::into)
        .collect()
}

fn order(simulation: &mut Simulation, ticks: u64) -> f64 {
    run(simulation, ticks).measure(&Metric::Polarization).unwrap()
}

#[test]
fn a_grid_with_a_tie_a_burn_in_and_seeds_matches_single_runs() {
    let sweep = sweep(9, |settings| {
        settings.axes[0].tie("world.index=grid,kd-tree").unwrap();
        settings.axes.push(Axis::new("flocks.particles.spawn.count=10:20:10").unwrap());
        (settings.seeds, settings.burn_in, settings.every) = (2, Some(4), 2);
    });
    let mut expected = vec![format!(
        "{NOISE},world.index,flocks.particles.spawn.count,seed,ticks,polarization,state_hash"
    )];
    for (noise, index) in [(1, "grid"), (3, "kd-tree")] {
        for (count, seed) in [(10, 0), (10, 1), (20, 0), (20, 1)] {
            let settings = format!(
                "{NOISE}={noise} world.index={index} flocks.particles.spawn.count={count} world.seed={seed}"
            );
            let mut single = built_in("vicsek", &settings.split(' ').collect::<Vec<_>>());
            let mean = (order(&mut single, 6) + order(&mut single, 2)) / 2.0;
            run(&mut single, 1);
            expected.push(format!(
                "{noise},{index},{count},{seed},9,{mean},{:016x}",
                single.state_hash()
            ));
        }
    }
    assert_eq!(rows(&sweep), expected);
}

#[test]
fn carrying_state_along_is_a_run_with_an_event() {
    let mut single = built_in(
        "vicsek",
        &[&format!("{NOISE}=1"), "world.seed=1", &format!("events={{ at = 5, set.{NOISE} = 3 }}")],
    );
    let last = format!("3,1,1,5,{},{:016x}", order(&mut single, 10), single.state_hash());
    assert_eq!(rows(&sweep(5, |settings| (settings.carry, settings.seeds) = (true, 2)))[4], last);
}

#[test]
fn a_journal_survives_a_torn_line_and_serves_only_the_same_jobs() {
    let directory = tempfile::tempdir().unwrap();
    let (path, first) = (directory.path().join("journal"), sweep(5, |_| {}));
    let record = |job: usize| {
        let result = first.perform(job, &AtomicBool::new(false)).unwrap().unwrap();
        SweepResults::open(&first, &path).unwrap().record(result).unwrap();
    };
    let pending = |sweep: &Sweep| SweepResults::open(sweep, &path).unwrap().pending();
    record(0);
    record(1);
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 9]).unwrap();
    assert_eq!(pending(&first), [1]);
    record(1);
    assert_eq!(pending(&sweep(5, |settings| settings.seeds = 2)), [1, 3]);
    assert_eq!(pending(&sweep(6, |_| {})), [0, 1]);

    std::fs::write(&path, "my notes").unwrap();
    assert!(SweepResults::open(&first, &path).is_err());
    assert_eq!(std::fs::read(&path).unwrap(), b"my notes");
}

#[test]
fn a_file_that_is_edited_during_a_sweep_gives_no_row() {
    let text = "world.ticks = 1\nflocks.a.spawn.file = 'start.csv'
                obstacles.o = { shape = 'mesh', file = 'first.obj' }
                events = { at = 0.02, spawn = { flock = 'a', file = 'later.csv' } }";
    let (rows, mesh) = ("x,y,z\n0,0,0\n", "v 0 9 0\nv 1 9 0\nv 0 9 1\nf 1 2 3\n");
    let files =
        [("start.csv", rows), ("later.csv", rows), ("first.obj", mesh), ("second.obj", mesh)];
    let directory = tempfile::tempdir().unwrap();
    let path = |name: &str| directory.path().join(name);
    let write = |name: &str, text: &str| std::fs::write(path(name), text).unwrap();
    write("s.toml", text);
    files.iter().for_each(|(name, text)| write(name, text));
    let axis = Axis::new("obstacles.o.file=first.obj,second.obj").unwrap();
    let settings = SweepSettings::default().with_axes(vec![axis]).with_carry(true);
    let scenario = flockwork_scenario::open(path("s.toml")).unwrap();
    let sweep = Sweep::new(&scenario, &settings, &Options::default()).unwrap();
    let results = || SweepResults::open(&sweep, &path("journal")).unwrap();

    for (name, text) in files {
        write(name, &text.replacen('0', "5", 1));
        let error = results().run(&false.into(), |_| {}).unwrap_err().to_string();
        assert!(error.contains(&format!("{name} has changed")), "{error}");
        assert_eq!(results().finished_runs(), 0);
        write(name, text);
    }
    results().run(&false.into(), |_| {}).unwrap();
    assert_eq!(results().finished_runs(), 2);
}
