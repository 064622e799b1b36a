//! A run that is saved and resumed has the same bits as one that never stopped.

use bevy_ecs::prelude::Component;
use flockwork::prelude::{Boid, Crossing, Fly, Gait, Hold, Journey};
use flockwork::{Asleep, Checkpoint, Simd, Threads};

use crate::support::*;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

fn everything() -> Simulation {
    Simulation::new(&flockwork_scenario::open(format!("{FIXTURES}/format-1.toml")).unwrap())
        .unwrap()
}

#[test]
#[ignore = "slow, so CI runs it"]
fn every_built_in_scenario_resumes_to_the_bit_in_the_midst_of_a_ramp() {
    for scenario in BuiltIn::ALL {
        let plain = built_in(scenario.name(), &["world.settle.ticks=0", "world.ticks=0"]);
        let (flock, dt) =
            (plain.sample().flock_names().next().unwrap().to_owned(), plain.dt().as_secs_f64());
        let ramp = format!(
            "events={{ at = {}, over = {}, ramp = {{ 'flocks.{flock}.motion.cruise_speed' = {} }} }}",
            50.0 * dt,
            100.0 * dt,
            // A flock that comes from a source has no boids yet.
            0.9 * plain.sample().measure(&Metric::MeanSpeed).unwrap_or(1.0)
        );
        let mut straight = affordable(scenario.name(), &[&ramp]);
        run(&mut straight, 100);
        let mut resumed = resume(&saved(&straight)).unwrap();
        run(&mut straight, 100);
        run(&mut resumed, 100);
        assert_eq!(
            (resumed.tick(), resumed.state_hash()),
            (200, straight.state_hash()),
            "{}",
            scenario.name()
        );
    }
}

#[test]
#[ignore = "slow, so CI runs it"]
fn resuming_at_every_tick_changes_nothing_and_needs_no_other_file() {
    let (mut straight, mut hopping) = (everything(), everything());
    for simulation in [&mut straight, &mut hopping] {
        simulation.track_orientations();
    }
    for tick in 0..200 {
        if tick == 50 {
            for simulation in [&mut straight, &mut hopping] {
                simulation.set("flocks.doves.cohesion.weight=0.2").unwrap();
            }
        }
        // The files are named relative to a directory that the checkpoint does not know.
        hopping = resume(&saved(&hopping)).unwrap();
        assert_eq!(run(&mut hopping, 1).boids(), run(&mut straight, 1).boids(), "tick {tick}");
    }
    assert_eq!(hopping.verdicts(), straight.verdicts());
    assert!(saved(&hopping) == saved(&straight));
}

#[test]
fn the_files_of_format_1_open() {
    assert!(run(&mut everything(), 200).boids().len() == 23);

    let mut simulation =
        Simulation::resume(format!("{FIXTURES}/format-1.checkpoint"), &Options::default()).unwrap();
    assert_eq!((simulation.tick(), simulation.state_hash()), (100, 0x4960_f0ff_d6ee_e5f9));
    let state = written("state.csv", |file| simulation.sample().write_state(file));
    assert!(state == std::fs::read(format!("{FIXTURES}/format-1.csv")).unwrap());
    assert_eq!(run(&mut simulation, 100).boids().len(), 23);
    assert!(simulation.verdicts().iter().all(|verdict| verdict.passed == Some(true)));
}

#[test]
fn a_file_that_is_cut_short_or_changed_anywhere_is_refused() {
    let good = saved(&start("flocks.a.spawn.count = 3"));
    for place in 0..good.len() {
        assert_refused(resume(&good[..place]), &["cut short"]);
        let mut changed = good.clone();
        changed[place] ^= 0x10;
        let cause = match place {
            0..8 => "not a Flockwork checkpoint",
            8..12 => "newer than this version reads",
            _ => "corrupt",
        };
        assert_refused(resume(&changed), &[cause]);
    }
}

#[test]
fn a_false_length_with_a_true_checksum_takes_no_memory() {
    let mut forged = saved(&start("flocks.a.spawn.count = 3"));
    forged[16..24].copy_from_slice(&(u64::MAX / 2).to_le_bytes());
    let checksum = crc32fast::hash(&[&forged[..12], &forged[16..24]].concat());
    forged[24..28].copy_from_slice(&checksum.to_le_bytes());
    assert_refused(resume(&forged), &["cut short"]);
}

#[test]
fn the_checkpoint_of_a_game_is_no_scenario() {
    let mut bytes = Vec::new();
    Checkpoint::of(everything().world()).unwrap().write(&mut bytes).unwrap();
    assert_refused(resume(&bytes), &["holds no scenario"]);
}

#[test]
fn a_state_that_is_not_finite_is_refused_though_the_checksums_are_right() {
    let mut simulation = start("flocks.a.spawn.count = 3");
    let world = simulation.app_mut().world_mut();
    world.query::<&mut flockwork::Velocity>().iter_mut(world).next().unwrap().y = f32::NAN;
    assert_refused(resume(&saved(&simulation)), &["corrupt", "not finite"]);
}

/// Opens the stored checkpoint with this `name`, and checks it against the recording of its tick.
fn open_as_recorded(name: &str) -> Simulation {
    let simulation =
        Simulation::resume(format!("{FIXTURES}/{name}.checkpoint"), &Options::default()).unwrap();
    let recording = written("it.csv", |file| {
        let mut recorder = Recorder::new(file, &RecordSettings::default())?;
        recorder.record(&simulation.sample()).and_then(|()| recorder.finish())
    });
    assert!(recording == std::fs::read(format!("{FIXTURES}/{name}.csv")).unwrap());
    simulation
}

fn count<C: Component>(simulation: &Simulation) -> usize {
    let world = simulation.world();
    world.try_query::<(&C, &Boid)>().unwrap().iter(world).count()
}

#[test]
fn the_files_with_levels_plans_and_fields_open() {
    let mut simulation = open_as_recorded("town");
    for (metric, stored) in [
        ("exited", 1.0),
        ("queue:stall", 3.0),
        ("trip_time", 3.933_333),
        ("field:crumbs", 30.436_362),
        ("field:damp", 2_875.031_009),
    ] {
        let found = simulation.sample().measure(&simulation.metric(metric).unwrap()).unwrap();
        assert!((found - stored).abs() < 1e-5, "{metric} is {found}");
    }
    let it = &simulation;
    // These are components of single boids, which no scenario could have set.
    let own = [count::<Hold>, count::<Journey>, count::<Fly>];
    assert_eq!(own.map(|count| count(it)), [1; 3]);
    assert_eq!([count::<Crossing>(it), count::<Asleep>(it), count::<Gait>(it)], [1, 1, 21]);

    let afresh =
        Simulation::new(&flockwork_scenario::open(format!("{FIXTURES}/town.toml")).unwrap());
    for simulation in [&mut simulation, &mut afresh.unwrap()] {
        run(simulation, 160 - simulation.tick());
        assert_eq!(simulation.verdicts()[0].passed, Some(true));
    }
}

#[test]
fn the_files_with_crowds_open() {
    let mut simulation = open_as_recorded("crowds");
    run(&mut simulation, 60);
    assert!(simulation.verdicts().iter().all(|verdict| verdict.passed == Some(true)));
}

#[test]
fn walkers_formations_and_formulas_end_on_one_hash_on_any_threads_and_lanes_and_through_a_checkpoint()
 {
    let scenario = flockwork_scenario::open(format!("{FIXTURES}/crowds.toml")).unwrap();
    let mut plain =
        Simulation::new_with(&scenario, &Options::default().with_threads(Threads::single()))
            .unwrap();
    run(&mut plain, 120);
    assert!(plain.verdicts().iter().all(|verdict| verdict.passed == Some(true)));
    for (simd, threads) in Simd::available().zip(2..) {
        let options =
            Options::default().with_simd(simd).with_threads(Threads::new(threads).unwrap());
        let mut other = Simulation::new_with(&scenario, &options).unwrap();
        run(&mut other, 15 * threads as u64);
        let mut resumed = resume(&saved(&other)).unwrap();
        for simulation in [&mut other, &mut resumed] {
            run(simulation, 120 - simulation.tick());
            assert_eq!(simulation.state_hash(), plain.state_hash(), "{}", simd.name());
        }
    }
}
