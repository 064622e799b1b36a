//! A manifest says enough to repeat the run.

use serde_json::Value;

use crate::support::*;

fn manifest(simulation: &Simulation) -> Value {
    serde_json::from_slice(&written("m.json", |file| simulation.write_manifest(file))).unwrap()
}

/// This also shows that the defaults in the schema are those that the engine uses.
#[test]
fn the_resolved_settings_of_every_built_in_scenario_give_the_same_run() {
    for scenario in BuiltIn::ALL {
        let mut first = affordable(scenario.name(), &["world.seed=5", "world.settle.ticks=1"]);
        run(&mut first, 5);
        let manifest = manifest(&first);
        let text = toml::to_string(&manifest["settings"]).unwrap().replace("\"inf\"", "inf");
        let mut again = start(&text);
        run(&mut again, 5);
        assert_eq!(manifest["state_hash"], format!("{:016x}", again.state_hash()), "{text}");
    }
}

#[test]
fn defaults_are_filled_in_and_derived_values_stand_apart() {
    let text = "flocks.a = { spawn.file = 'a.csv', perception.range = 2, cohesion = [{}, { weight = 2 }] }";
    let manifest = manifest(&start_with(text, &[("a.csv", b"x,y,z\r\n1,2,3\r\n")]).unwrap());
    let flock = &manifest["settings"]["flocks"]["a"];
    assert_eq!(manifest["settings"]["world"]["dt"], 0.02);
    assert_eq!(flock["perception"]["fov"], 360.0);
    assert_eq!(flock["cohesion"][1]["falloff"], "quadratic");
    assert_eq!(manifest["derived"]["flocks.a.motion.max_speed"], 3.0);
    assert_eq!(
        manifest["files"]["a.csv"]["crc32"],
        format!("{:08x}", crc32fast::hash(b"x,y,z\n1,2,3\n"))
    );
}

#[test]
fn the_settings_are_those_before_any_event_also_after_resuming() {
    let mut simulation = start(
        "world = { dt = 1, seed = 3, bounds = { kind = 'wrap', min = [0, 0, 0], max = [50, 50, 50] } }
         flocks.a = { spawn.count = 1, perception.range = 2 }
         events = { at = 1, set = { world.bounds.max = [60, 60, 60], flocks.a.perception.range = 4 } }",
    );
    let first = manifest(&simulation);
    run(&mut simulation, 2);
    for later in [manifest(&simulation), manifest(&resume(&saved(&simulation)).unwrap())] {
        assert_eq!(later["derived"]["world.bounds.max"][0], 50.0);
        assert!(["seed", "settings", "derived"].iter().all(|key| later[key] == first[key]));
    }
}
